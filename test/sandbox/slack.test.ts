import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { faults } from "../support/traffic.ts";
import { Slack } from "../support/watched.ts";

function localSlack() {
  const clock = { now: 1_772_445_600_250 };
  const sent = [];
  const slack = new Slack({ now: () => clock.now, send: (d) => sent.push(d), signingSecret: "s", botToken: "xoxb-1" });
  const request = (method, args) =>
    slack.fetch(
      new Request(`http://127.0.0.1/api/${method}`, {
        method: "POST",
        body: new URLSearchParams({ token: "xoxb-1", channel: "C0TEAM", ...args }),
      }),
    );
  return { slack, clock, sent, request, call: async (method, args) => (await request(method, args)).json() };
}

const section = (text) => ({ type: "section", text: { type: "mrkdwn", text } });
const actions = (label, value) => ({
  type: "actions",
  elements: [{ type: "button", action_id: "go", value, text: { type: "plain_text", text: label } }],
});

test("a refusal is HTTP 200 with ok: false, and scopes come in a header", async () => {
  const response = await localSlack().request("auth.test", { token: "xoxb-other" });
  expect([response.status, await response.json()]).toEqual([200, { ok: false, error: "invalid_auth" }]);
  expect(response.headers.get("x-oauth-scopes")).toContain("chat:write");
});

test.each([
  ["a section", 3000, section],
  ["a button's label", 75, (text) => actions(text, "v")],
  ["a button's value", 2000, (text) => actions("Go", text)],
])("%s holds %i characters", async (_, limit, block) => {
  const { call } = localSlack();
  const post = (length) => call("chat.postMessage", { blocks: JSON.stringify([block("x".repeat(length))]) });
  expect((await post(limit)).ok).toBe(true);
  expect(await post(limit + 1)).toEqual({ ok: false, error: "invalid_blocks" });
});

test("history is newest first, leaves out replies, and takes each ts from the clock", async () => {
  const { call } = localSlack();
  const { ts } = await call("chat.postMessage", { text: "first" });
  await call("chat.postMessage", { text: "reply", thread_ts: ts });
  await call("chat.postMessage", { text: "second" });
  expect((await call("conversations.history")).messages).toMatchObject([
    { text: "second", ts: "1772445600.250003" },
    { text: "first", ts: "1772445600.250001" },
  ]);
  expect((await call("conversations.history", { oldest: ts })).messages).toHaveLength(1);
});

test("an update without blocks removes the buttons", async () => {
  const { slack, call } = localSlack();
  const { ts } = await call("chat.postMessage", { blocks: JSON.stringify([actions("Go", "v")]) });
  await call("chat.update", { ts, text: "over" });
  expect(() => slack.press("U0ALICE", slack.find("C0TEAM", ts))).toThrow(/no button/);
});

test("a press is a form, signed at the time that it is sent", async () => {
  const { slack, call, clock, sent } = localSlack();
  const { message } = await call("chat.postMessage", { blocks: JSON.stringify([actions("Go", "v")]) });
  slack.press("U0ALICE", message, "Go");
  clock.now += 600_000;
  const { body, headers } = sent.at(-1);
  expect(JSON.parse(new URLSearchParams(body).get("payload"))).toMatchObject({
    user: { id: "U0ALICE" },
    actions: [{ action_id: "go", value: "v" }],
  });
  const digest = createHmac("sha256", "s").update(`v0:1772446200:${body}`).digest("hex");
  expect(headers()["x-slack-signature"]).toBe(`v0=${digest}`);
});

test("the bot hears its own posts, and hears a mention twice", async () => {
  const { slack, call, sent } = localSlack();
  const { message } = await call("chat.postMessage", { text: "hello" });
  slack.reply("U0ALICE", message, `<@${slack.bot.user}> hi`);
  const [echo, plain, mention] = sent.map(({ body }) => JSON.parse(body).event);
  expect(echo.bot_id).toBe(slack.bot.bot_id);
  expect([plain.type, mention.type, mention.ts]).toEqual(["message", "app_mention", plain.ts]);
});

test("a broken connection reaches the caller", async () => {
  const { slack, call } = localSlack();
  slack.traffic.fail("chat.postMessage", faults.disconnect);
  await expect(call("chat.postMessage", { text: "hello" })).rejects.toThrow(/connection lost/);
});

test("a press carries what was typed in the message's input, or null", async () => {
  const { slack, call, sent } = localSlack();
  const element = { type: "plain_text_input", action_id: "text" };
  const input = { type: "input", block_id: "why", label: { type: "plain_text", text: "Why?" }, element };
  const { message } = await call("chat.postMessage", { blocks: JSON.stringify([input, actions("Go", "v")]) });
  for (const typed of ["a < b", undefined]) slack.press("U0ALICE", message, "Go", typed);
  const values = sent.slice(1).map(({ body }) => JSON.parse(new URLSearchParams(body).get("payload")).state.values);
  expect(values.map(({ why }) => why.text.value)).toEqual(["a < b", null]);
});

test("a broadcast reply shows in the channel, and an ephemeral message in no history", async () => {
  const { slack, call } = localSlack();
  const { ts } = await call("chat.postMessage", { text: "first" });
  await call("chat.postMessage", { text: "loud", thread_ts: ts, reply_broadcast: "true" });
  await call("chat.postEphemeral", { text: "quiet", user: "U0SAM" });
  expect((await call("conversations.history")).messages.map(({ text }) => text)).toEqual(["loud", "first"]);
  expect(slack.ephemerals).toMatchObject([{ recipient: "U0SAM", text: "quiet" }]);
});

test("a history is refused outside its channel, and without its scope", async () => {
  const { slack, call } = localSlack();
  slack.channelsWithoutBot.add("C0TEAM");
  expect((await call("conversations.history")).error).toBe("not_in_channel");
  slack.scopes = ["chat:write"];
  expect((await call("conversations.history")).error).toBe("missing_scope");
});
