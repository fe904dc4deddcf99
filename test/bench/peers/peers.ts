import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { alice } from "../../support/cast.ts";
import { scratch } from "../rig/bundles.ts";
import { succeed } from "../rig/http.ts";
import { timed } from "../rig/sampling.ts";
import { app, StandIn } from "../rig/stand-in.ts";
import { timeTick } from "../rig/tickmark.ts";
import { startWorkerd } from "../rig/workerd.ts";
import { tickerIn, variablesFor } from "./thread-query.ts";

export const startFloorWorker = (script) => startWorkerd(script, { ROWS: "Rows" }, { SECRET: app.webhookSecret });

export async function startFloor(script) {
  const [standIn, worker] = await Promise.all([StandIn.start(), startFloorWorker(script)]);
  standIn.receiver = worker.url;
  return {
    standIn,
    rowsOf: async (issue) => (await succeed(`${worker.url}/?item=${issue.number}`)).rows,
    stop: () => Promise.all([worker.stop(), standIn.stop()]),
  };
}

/** `captured` is the product's query and its gate's comment, so that the peers ask and get the same. */
export async function startProbot(captured) {
  const standIn = await StandIn.start();
  const child = fork(join(import.meta.dirname, "probot-app.ts"), { stdio: ["ignore", 2, 2, "ipc"] });
  const { id: appId, privateKey, webhookSecret: secret } = standIn.github.app;
  const options = { appId, privateKey, secret, baseUrl: standIn.url };
  child.send({ options, captured, journalPath: join(scratch, "probot.jsonl") });
  [standIn.receiver] = await once(child, "message", { signal: AbortSignal.timeout(60_000) });
  return {
    standIn,
    async tick() {
      const comment = seedGate(standIn, captured);
      const read = async () => (await succeed(`${standIn.receiver}/${comment.issue.number}`)).attestedBy;
      const ms = await timeTick(comment, read);
      await standIn.acknowledged;
      return ms;
    },
    async stop() {
      child.disconnect();
      await standIn.stop();
    },
  };
}

/** No service at all: the query alone, on an open connection. */
export async function startRoundTrip(captured) {
  const standIn = await StandIn.start();
  const headers = { authorization: `bearer ${standIn.github.credentials.personalToken(alice)}`, "user-agent": "bench" };
  return {
    standIn,
    tick() {
      const comment = seedGate(standIn, captured);
      comment.tick(alice);
      const ids = { repository: standIn.repository.nodeId, issue: comment.issue.nodeId, comment: comment.nodeId };
      const body = JSON.stringify({ query: captured.query, variables: variablesFor(captured, ids) });
      return timed(async () => {
        const { data } = await succeed(`${standIn.url}/graphql`, { method: "POST", headers, body });
        assert.equal(tickerIn(data), alice.login);
      });
    },
    stop: () => standIn.stop(),
  };
}

const seedGate = (standIn, { body }) => standIn.addIssue().seed(standIn.github.app.bot, body);
