import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { commentPayload, repositoryPayload } from "../../../src/sandbox/github/payloads.ts";
import { alice, channels } from "../../support/cast.ts";
import { figure, table, verdict } from "../report.ts";
import { send } from "../rig/http.ts";
import { inParallel, median, timed } from "../rig/sampling.ts";
import { app } from "../rig/stand-in.ts";
import { GATE, NO_RECONCILING, SLACK_SIGNING_SECRET, Tickmark } from "../rig/tickmark.ts";

const [KB, MB] = [1024, 1024 * 1024];
export const QUICKLY_MS = 1000;
const TRIES = 3;

/** Each `prepare` readies input of a size, and returns the one request that is timed. */
const LIMITS = [
  { name: "GitHub delivery, 25 MB", limit: 25 * MB, prepare: githubDelivery },
  { name: "Slack delivery, 1 MB", limit: MB, prepare: slackDelivery },
  { name: "API body, 64 KB", limit: 64 * KB, prepare: put((size) => `${"{".padEnd(size - 1)}}`) },
  { name: "`prompt`, 8,000 characters", limit: 8000, prepare: put((size) => ({ prompt: "[".repeat(size) })) },
  { name: "Options, 50", limit: 50, prepare: put(selection) },
  { name: "Open gates, 20", limit: 20, prepare: lastGate },
  { name: "`limit`, 1,000 messages", limit: 1000, prepare: pageOfMessages },
  { name: "`wait`, 60 s, on a decided gate", limit: 60, prepare: waitOnDecided },
];

export async function limits({ scripts }) {
  const tickmark = await Tickmark.start(scripts.product, NO_RECONCILING);
  await tickmark.tick(await tickmark.open());
  const rows = [];
  for (const { name, limit, prepare } of LIMITS) {
    const [at, past] = [await answerTo(tickmark, prepare, limit), await answerTo(tickmark, prepare, limit + 1, true)];
    assert.ok(at.status < 300, `${name}: at the limit the answer is ${at.status}.`);
    assert.ok(past.status >= 400 && past.status < 500, `${name}: past the limit the answer is ${past.status}.`);
    const cells = [at, past].map(({ status, ms }) => `${status} in ${figure(ms)} ms`);
    rows.push([name, ...cells, verdict(Math.max(at.ms, past.ms) <= QUICKLY_MS)]);
  }
  await tickmark.stop();
  return { tables: [table(["Limit", "At it", "One past it", "Within 1 s"], rows)] };
}

async function answerTo(tickmark, prepare, size, isPast = false) {
  const statuses = new Set();
  const times = await inParallel(TRIES, 1, async () => {
    const request = await prepare(tickmark, size, isPast);
    await tickmark.standIn.quiet();
    return timed(async () => statuses.add((await request()).status));
  });
  assert.equal(statuses.size, 1, `The same request was answered ${[...statuses].join(" and ")}.`);
  return { status: [...statuses][0], ms: median(times) };
}

const hmac = (secret, text) => createHmac("sha256", secret).update(text).digest("hex");

/** The JSON of `build(filling)`, filled to exactly `size` bytes. */
const filledTo = (size, build) => JSON.stringify(build("x".repeat(size - JSON.stringify(build("")).length)));

/**
 * On a connection of its own, since a refusal leaves the body unread. workerd then resets the connection, which can
 * overtake its answer, so a body past the limit is announced in full and only begun.
 */
const post =
  ({ worker }, path, headers, body, isPast) =>
  () =>
    send(worker.url + path, {
      method: "POST",
      headers: { ...headers, "content-length": body.length },
      body: isPast ? body.slice(0, KB) : body,
      agent: false,
    });

async function githubDelivery(tickmark, size, isPast) {
  const { issue } = await tickmark.open();
  const payload = { ...commentPayload(issue.seed(alice, "A note.")), repository: repositoryPayload(issue.repository) };
  const body = Buffer.from(filledTo(size, (filling) => ({ action: "created", ...payload, filling })));
  const headers = {
    "content-type": "application/json",
    "x-github-event": "issue_comment",
    "x-hub-signature-256": `sha256=${hmac(app.webhookSecret, body)}`,
  };
  return post(tickmark, "/webhooks/github", headers, body, isPast);
}

function slackDelivery(tickmark, size, isPast) {
  const seconds = String(Math.floor(Date.now() / 1000));
  const ts = `${seconds}.000001`;
  const event = { type: "message", user: alice.slack, channel: channels.review, ts, thread_ts: ts };
  const body = filledTo(size, (text) => ({ type: "event_callback", event: { ...event, text } }));
  const headers = {
    "content-type": "application/json",
    "x-slack-request-timestamp": seconds,
    "x-slack-signature": `v0=${hmac(SLACK_SIGNING_SECRET, `v0:${seconds}:${body}`)}`,
  };
  return post(tickmark, "/webhooks/slack", headers, body, isPast);
}

function put(requestOf) {
  return (tickmark, size) => () =>
    tickmark.attempt("PUT", tickmark.standIn.addIssue(), `gates/${GATE}`, requestOf(size));
}

function selection(size) {
  const options = Array.from({ length: size }, (_, at) => ({ id: `option-${at}`, label: "x".repeat(300) }));
  return { kind: "selection", options };
}

async function lastGate(tickmark, size) {
  const issue = tickmark.standIn.addIssue();
  for (let at = 1; at < size; at++) await tickmark.api("PUT", issue, `gates/gate-${at}`, { kind: "approval" });
  return () => tickmark.attempt("PUT", issue, "gates/last", { kind: "approval" });
}

async function pageOfMessages(tickmark, size) {
  const { issue } = await tickmark.open();
  for (let at = 0; at < size; at++) issue.seed(alice, `Note ${at}.`);
  await tickmark.sync(issue);
  assert.equal((await tickmark.api("GET", issue, "messages?limit=1000")).messages.length, 1000);
  return () => tickmark.attempt("GET", issue, `messages?limit=${size}`);
}

async function waitOnDecided(tickmark, size) {
  const comment = await tickmark.open();
  await tickmark.tick(comment);
  return () => tickmark.attempt("GET", comment.issue, `gates/${GATE}?wait=${size}`);
}
