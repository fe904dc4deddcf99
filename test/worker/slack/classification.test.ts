import { describe, expect, test } from "vitest";
import { alice, bob, carol, channels, faults, MINUTE, SECOND, sam, scene } from "../../support/index.ts";

const { review, chat, unlisted } = channels;
const SELF = "<!-- tickmark:self -->";
const ENVELOPE = "<!-- tickmark:event";

/** Ways to bring about each result of reading the gate. */
const gates = {
  open: (t) => t.open("deploy", { kind: "approval" }),
  none: async (t) => [await gates.open(t), await t.api("DELETE", "gates/deploy")],
  unknown: () => {},
};

async function inThread(channel, gate, settings = {}) {
  const t = await scene(settings);
  const root = t.slack.post({ user: bob.slack, channel, text: "About the cache" });
  await t.api("PUT", "slack-thread", { channel, threadTs: root.ts });
  await gates[gate](t);
  await t.advance(SECOND);
  const postedBefore = { github: t.issue.comments.length, slack: t.slackPosts().length };
  return {
    t,
    say: (text, who = alice) => t.slack.reply(who.slack, root, text),
    records: () => t.issue.comments.slice(postedBefore.github).map(({ body }) => body),
    notices: () =>
      t
        .slackPosts()
        .slice(postedBefore.slack)
        .map(({ text }) => text),
  };
}

/** Makes every read of the rounds throw, until the returned function is called. */
async function damageRounds(t) {
  await t.sql("UPDATE rounds SET data = '!' || data");
  return () => t.sql("UPDATE rounds SET data = substr(data, 2)");
}

test.each([
  ["tickmark stop", "open", review, "control.command", "a command"],
  ["tickmark stop", "none", review, "control.command", "a command"],
  ["approve", "open", review, "gate.feedback", "answer to the open gate"],
  ["Why now?", "open", review, "gate.feedback", "recorded for the work item"],
  ["Why now?", "unknown", review, "gate.feedback", "recorded for the work item"],
])("%j with the gate %s in %s is %s, and reaches the inbox by the ledger", async (text, gate, channel, kind, line) => {
  const { t, say, records } = await inThread(channel, gate);
  const { ts } = say(text);
  const recover = t.github.traffic.fail("post", faults.outage);
  await t.settle();
  expect(await t.events("channel.reply_received")).toMatchObject([{ kind, gate }]);
  expect(await t.messages()).toEqual([]);
  recover();
  await t.advance(MINUTE);
  const envelope = JSON.stringify({ type: kind, source: "slack", actor: { slack: alice.slack, github: "alice" }, ts });
  const [record] = records();
  for (const part of [line, text, `${ENVELOPE} ${envelope} -->`]) expect(record).toContain(part);
  expect(record).not.toContain(SELF);
  expect(record.includes("answer to the open gate")).toBe(line === "answer to the open gate");
  const command = kind === "control.command" ? "stop" : null;
  const { url } = t.issue.comments.find(({ body }) => body === record);
  expect(await t.messages()).toMatchObject([{ actor: "alice", source: "slack", text, command, comment: url }]);
});

test.each([
  ["none", review],
  ["open", chat],
  ["unknown", chat],
])(
  "with the gate %s in %s a message is a plain reply: marked, quoted, and in the inbox before it is recorded",
  async (gate, channel) => {
    const { t, say, records, notices } = await inThread(channel, gate);
    say("Nobody needs `tickmark stop` yet");
    const recover = t.github.traffic.fail("post", faults.outage);
    await t.settle();
    expect(await t.events("channel.reply_received")).toMatchObject([{ kind: "work-item.reply", gate }]);
    const inbox = [{ kind: "reply", actor: "alice", source: "slack", text: "Nobody needs `tickmark stop` yet" }];
    expect(await t.messages()).toMatchObject(inbox);
    recover();
    await t.advance(2 * MINUTE);
    expect(records()).toEqual([expect.stringMatching(/^> Nobody needs.*<!-- tickmark:self -->/ms)]);
    expect(records()[0]).not.toMatch(/tickmark stop|tickmark:event/);
    expect([await t.messages(), notices()]).toMatchObject([inbox, []]);
  },
);

test.each([
  ["tickmark stop", chat, "control.command"],
  ["approve\ntickmark stop", chat, "control.command"],
  ["tickmark stop", unlisted, "control.command"],
  ["approve", unlisted, "work-item.reply"],
])("%j in %s is dropped for want of %s, and the thread is told", async (text, channel, grant) => {
  const { t, say, records, notices } = await inThread(channel, "open");
  say(text);
  await t.settle();
  expect(await t.events("channel.dropped")).toMatchObject([{ reason: "not-granted" }]);
  expect([records(), await t.messages(), notices()]).toEqual([[], [], [expect.stringContaining(grant)]]);
});

test.each(["open", "unknown"])(
  "an answer with the gate %s and no grant does not count, and the thread is told",
  async (gate) => {
    const { t, say, notices } = await inThread(chat, gate);
    say("approved");
    await t.advance(2 * MINUTE);
    expect([(await t.decisions()).history, notices()]).toEqual([[], [expect.stringContaining("gate.feedback")]]);
  },
);

test("classifying changes no gate state", async () => {
  const { t, say } = await inThread(review, "open");
  const before = await t.sql("SELECT * FROM rounds");
  for (const text of ["approve", "reject", "tickmark stop"]) say(text);
  t.github.traffic.fail("post", faults.outage);
  await t.settle();
  expect(await t.events("channel.reply_received")).toHaveLength(3);
  expect(await t.sql("SELECT * FROM rounds")).toEqual(before);
});

test("on a public repository a no contests the pass for as long as its writer cannot be verified", async () => {
  const { t, say } = await inThread(review, "unknown");
  t.repo.private = false;
  (await gates.open(t)).tick(alice);
  await t.advance(SECOND);
  const recover = t.github.traffic.fail("read", faults.outage);
  say("reject", bob);
  await t.advance(MINUTE);
  expect((await t.gate("deploy")).decision).toMatchObject({ passed: true, contested: true });
  recover();
  await t.advance(10 * MINUTE);
  expect(await t.events("gate.overturned")).toMatchObject([{ actor: "bob" }]);
});

describe("when the read of the gate throws", () => {
  test.each([
    ["approve", review, "gate.feedback", "decided"],
    ["approve", chat, "work-item.reply", "open"],
    ["tickmark stop", review, "control.command", "cancelled"],
  ])("%j in %s is kept, and is delivered once as %s when it reads again", async (text, channel, kind, state) => {
    const { t, say, records } = await inThread(channel, "open");
    const mend = await damageRounds(t);
    say(text);
    await t.deliver();
    expect(t.receipts.at(-1).status).toBe(200);
    await t.advance(2 * MINUTE);
    await mend();
    await t.advance(5 * MINUTE);
    expect(await t.events("channel.reply_received")).toMatchObject([{ kind }]);
    const carried = records().filter((body) => body.includes("from Slack"));
    expect([carried, await t.messages()]).toMatchObject([{ length: 1 }, [{ text }]]);
    expect((await t.gate("deploy")).state).toBe(state);
  });

  test("the gate is unknown if only an earlier round that the message needs is unreadable", async () => {
    const { t, say } = await inThread(chat, "none");
    await gates.open(t);
    await t.sql("UPDATE rounds SET data = '!' || data WHERE round = 1");
    say("[x] done");
    await t.settle();
    await t.sql("UPDATE rounds SET data = substr(data, 2) WHERE round = 1");
    expect(await t.events("channel.reply_received")).toMatchObject([{ kind: "work-item.reply", gate: "unknown" }]);
  });

  test("a no is kept until its writer can be verified", async () => {
    const { t, say } = await inThread(review, "open");
    const mend = await damageRounds(t);
    say("reject");
    await t.advance(2 * MINUTE);
    await mend();
    await t.advance(5 * MINUTE);
    expect((await t.gate("deploy")).decision).toMatchObject({ passed: false, via: "slack" });
  });

  test("an unlisted member is dropped all the same, since the gate is not read for them", async () => {
    const { t, say } = await inThread(review, "open");
    await damageRounds(t);
    say("approve", sam);
    await t.deliver();
    expect(await t.events("channel.dropped")).toMatchObject([{ reason: "unauthorized-actor" }]);
    expect((await t.logs()).join()).not.toContain("gate.unreadable");
  });
});

test.each([
  ["a stranger", sam],
  ["an approver with no Slack id in the configuration", carol],
])("%s is dropped, and nothing is recorded, kept or said", async (_, who) => {
  const { t, say, records, notices } = await inThread(review, "open");
  say("approve: Rosebud", who);
  await t.settle();
  expect((await t.events()).filter(({ type }) => type.startsWith("channel."))).toMatchObject([
    { type: "channel.dropped", reason: "unauthorized-actor", user: who.slack },
  ]);
  expect([records(), notices(), await t.messages()]).toEqual([[], [], []]);
  expect(JSON.stringify(await t.tables())).not.toContain("Rosebud");
});

describe("Slack and the judge read one configuration", () => {
  test("with gates disabled the read is none", async () => {
    const { t, say } = await inThread(review, "unknown", { config: { gates: { enabled: false } } });
    say("approve");
    await t.settle();
    expect(await t.events("channel.reply_received")).toMatchObject([{ kind: "work-item.reply", gate: "none" }]);
  });

  test("a changed keyword is a command to both, and the old one to neither", async () => {
    const { t, say } = await inThread(review, "open", { config: { keywords: { stop: "bot stop" } } });
    say("approve with comments: tickmark stop");
    await t.advance(SECOND);
    say("bot stop");
    await t.settle();
    const kinds = (await t.events("channel.reply_received")).map(({ kind }) => kind);
    expect(kinds).toEqual(["gate.feedback", "control.command"]);
    expect(await t.messages()).toMatchObject([{ command: null }, { command: "stop" }]);
    expect(await t.gate("deploy")).toMatchObject({ state: "decided", stopped: { actor: "alice" } });
  });
});
