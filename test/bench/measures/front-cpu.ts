import assert from "node:assert/strict";
import { createHmac, generateKeyPairSync } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { commentPayload, repositoryPayload } from "../../../src/sandbox/github/payloads.ts";
import { alice, channels } from "../../support/cast.ts";
import { figure, table } from "../report.ts";
import { bundleVariant } from "../rig/bundles.ts";
import { send, succeed } from "../rig/http.ts";
import { inParallel, median, medians } from "../rig/sampling.ts";
import { app } from "../rig/stand-in.ts";
import {
  API_TOKEN,
  GATE,
  NO_RECONCILING,
  SLACK_SIGNING_SECRET,
  startTickmarkWorker,
  Tickmark,
} from "../rig/tickmark.ts";
import { withCpuClock } from "../rig/workerd.ts";

const STARTS = 3;
const WARM_REQUESTS = 9;
const hmac = (secret, text) => createHmac("sha256", secret).update(text).digest("hex");

/** The front Worker's CPU for each route: as a new process's first request, and after that. */
export async function frontCpu({ scripts }) {
  const script = await bundleVariant(
    "replay",
    `import app from ${JSON.stringify(scripts.product)};
     import { replaying } from "./replay.ts";
     export * from ${JSON.stringify(scripts.product)};
     export default replaying(app);`,
  );
  const vars = { RECEIPT_KEY: generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }) };
  const tickmark = await Tickmark.start(script, NO_RECONCILING, vars);
  const { standIn, worker } = tickmark;
  const comment = await tickmark.open();
  await tickmark.tick(comment);
  await standIn.quiet();
  standIn.receiver = undefined;

  const rows = [];
  for (const [name, path, options] of routes(comment.issue)) {
    await succeed(worker.url + path, options);
    const { answers: REPLAY } = await succeed(`${worker.url}/__recording`);
    const start = () => startTickmarkWorker(script, standIn, NO_RECONCILING, { ...vars, REPLAY });
    const { cold, warm } = medians(await inParallel(STARTS, 1, () => cpuOf(start, path, options)));
    rows.push([name, figure(cold, 1), figure(warm, 1)]);
  }
  await tickmark.stop();
  return { tables: [table(["Route", "Cold, ms", "Warm, ms"], rows)] };
}

async function cpuOf(start, path, options) {
  const worker = await withCpuClock(start);
  // The kernel brings a thread's clock up to date when it goes to sleep.
  const clock = () => sleep(3).then(worker.cpuMs);
  const once = async () => {
    const before = await clock();
    const { status, text } = await send(worker.url + path, options);
    assert.ok(status < 300, `${path} answered ${status}: ${text}`);
    return (await clock()) - before;
  };
  // Opens the connection, and runs none of the product.
  await succeed(`${worker.url}/__nothing`);
  const [cold, ...later] = await inParallel(1 + WARM_REQUESTS, 1, once);
  await worker.stop();
  return { cold, warm: median(later) };
}

function routes(issue) {
  const { repository, number } = issue;
  const item = `/v1/repos/${repository.fullName}/items/${number}`;
  const post = (headers, body) => ({
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body,
  });
  const bearer = { authorization: `Bearer ${API_TOKEN}` };
  const api = (name, body) => {
    const [method, path] = name.split(" ");
    const address = path
      .replace("ITEM", item)
      .replace("NAME", GATE)
      .replace("OWNER", "acme")
      .replace("REPO", "widgets");
    return [`\`${name}\``, address, { method, headers: bearer, body: JSON.stringify(body) }];
  };
  const delivery = JSON.stringify({
    action: "created",
    repository: repositoryPayload(repository),
    ...commentPayload(issue.seed(alice, "A note.")),
  });
  const message = {
    type: "message",
    channel: channels.review,
    user: alice.slack,
    text: "Hi",
    ts: "2.0",
    thread_ts: "1.0",
  };
  const event = JSON.stringify({ type: "event_callback", event_id: "Ev1", event: message });
  const timestamp = Math.floor(Date.now() / 1000);
  const tool = { name: "decisions", arguments: { item: `${repository.fullName}#${number}` } };
  return [
    [
      "`POST /webhooks/github`",
      "/webhooks/github",
      post(
        { "x-github-event": "issue_comment", "x-hub-signature-256": `sha256=${hmac(app.webhookSecret, delivery)}` },
        delivery,
      ),
    ],
    [
      "`POST /webhooks/slack`",
      "/webhooks/slack",
      post(
        {
          "x-slack-request-timestamp": timestamp,
          "x-slack-signature": `v0=${hmac(SLACK_SIGNING_SECRET, `v0:${timestamp}:${event}`)}`,
        },
        event,
      ),
    ],
    api("PUT ITEM"),
    api("GET ITEM/gates/NAME"),
    api("GET ITEM/gates/NAME/receipt"),
    api("PUT ITEM/gates/NAME", { digest: "next" }),
    api("DELETE ITEM/gates/NAME"),
    api("PUT ITEM/slack-thread", { channel: channels.review, threadTs: "1.0" }),
    api("GET ITEM/decisions"),
    api("GET ITEM/rounds"),
    api("GET ITEM/events"),
    api("GET ITEM/messages"),
    api("GET ITEM/refinements"),
    api("POST ITEM/sync"),
    api("DELETE ITEM/text?actor=alice"),
    api("GET /v1/repos/OWNER/REPO/items"),
    api("GET /v1/owners/OWNER/gates"),
    api("GET /v1/owners/OWNER/repos"),
    api("GET /v1/doctor"),
    api("GET /healthz"),
    api("GET /receipt-key.pem"),
    api("GET /openapi.json"),
    [
      "`POST /mcp`, the tool `decisions`",
      "/mcp",
      post(
        { ...bearer, accept: "application/json, text/event-stream" },
        JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: tool }),
      ),
    ],
  ];
}
