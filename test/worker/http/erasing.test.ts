import { expect, test } from "vitest";
import { alice, bob, channels, faults, HOUR, MINUTE, SECOND, scene } from "../../support/index.ts";

const APPROVAL = { kind: "approval", slackChannel: channels.review };
const start = () => scene({ callback: true, pullRequest: true });
const stored = async (t) => JSON.stringify(await t.tables());
const erase = async (t, login) => expect((await t.api("DELETE", `text?actor=${login}`)).status).toBe(200);

test("a person's words leave every table and every unsent callback, and no later read brings them back", async () => {
  const t = await start();
  const recover = t.callbacks.fail("*", faults.outage);
  await t.open("deploy", { ...APPROVAL, quorum: 2 });
  await t.open("db", { kind: "question", prompt: "Which?" });
  await t.advance(SECOND);
  const reply = t.issue.reply(bob, "answer db: zebra one");
  t.issue.review(bob, "COMMENTED", "zebra two");
  t.slack.press(bob.slack, t.slackPosts()[0], "Approve", "zebra three");
  await t.advance(SECOND);
  t.issue.reply(alice, "approve deploy with comments: giraffe");
  await t.advance(SECOND);
  t.slack.reply(bob.slack, t.slackPosts()[0], "zebra four");
  await t.advance(SECOND);
  expect(await stored(t)).toContain("zebra");

  await erase(t, "@BOB");
  expect(await stored(t)).not.toContain("zebra");
  t.callbacks.calls.length = 0;
  recover();
  reply.edit(bob, "zebra five");
  await t.advance(HOUR);
  const { decisions } = await t.decisions();
  expect(decisions.db).toMatchObject({ attestedBy: "bob", passed: true, text: null });
  expect(decisions.deploy.answers.map(({ text }) => text)).toEqual([null, "approve deploy with comments: giraffe"]);
  expect(t.callbacks.calls).toHaveLength(2);
  expect(JSON.stringify([t.callbacks.calls, await t.tables()])).not.toContain("zebra");
  expect(await t.events("text.erased")).toHaveLength(1);
});

test.each([
  ["a typed objection still counts", (t, m) => t.slack.reply(bob.slack, m, "reject: zebra"), "bob"],
  ["a press still counts", (t, m) => t.slack.press(bob.slack, m, "Request changes", "zebra"), "bob"],
  ["a typed approval is dropped", (t, m) => t.slack.reply(bob.slack, m, "approve with comments: zebra"), "alice"],
])("of Slack messages that are not recorded yet, %s", async (_, say, decider) => {
  const t = await start();
  const comment = await t.open("deploy", APPROVAL);
  const recover = t.github.traffic.fail("post", faults.outage);
  say(t, t.slackPosts()[0]);
  await t.advance(SECOND);
  comment.tick(alice);
  await t.advance(SECOND);
  await erase(t, "bob");
  expect(await stored(t)).not.toContain("zebra");
  recover();
  await t.advance(MINUTE);
  expect((await t.gate("deploy")).decision).toMatchObject({ attestedBy: decider, passed: decider === "alice" });
  expect([...t.issue.comments.map(({ body }) => body), await stored(t)].join()).not.toContain("zebra");
});

test("a person who was renamed is erased under today's login, wherever they wrote", async () => {
  const t = await start();
  await t.open("deploy", APPROVAL);
  t.github.accounts.rename(bob, "robert");
  t.issue.reply(bob, "zebra one");
  t.slack.reply(bob.slack, t.slackPosts()[0], "zebra two");
  await t.settle();
  await erase(t, "robert");
  expect(await stored(t)).not.toContain("zebra");
});

test.each([
  ["today's login", "alicia", false],
  ["the earlier login", "alice", false],
  ["today's login, from storage that has no accounts", "alicia", true],
])("words under an earlier login are erased by %s", async (_, login, isOld) => {
  const t = await start();
  await t.open("deploy", APPROVAL);
  t.issue.reply(alice, "approve deploy with comments: zebra one");
  t.issue.reply(bob, "giraffe");
  await t.advance(SECOND);
  t.slack.reply(alice.slack, t.slackPosts()[0], "zebra two");
  await t.advance(SECOND);
  if (isOld) await t.sql("UPDATE messages SET data = json_remove(data, '$.actorId')");
  t.github.accounts.rename(alice, "alicia");
  await erase(t, login);
  expect(await stored(t)).not.toContain("zebra");
  expect(await stored(t)).toContain("giraffe");
});

test("erasing a login's new holder spares the words of its earlier one", async () => {
  const t = await scene({ config: { authorizedUsers: [{ permission: "write" }] } });
  await t.open("deploy", APPROVAL);
  t.issue.reply(bob, "giraffe");
  await t.advance(SECOND);
  t.github.accounts.rename(bob, "robert");
  const newcomer = t.github.accounts.add("bob");
  t.repo.setRole(newcomer, "write");
  t.issue.reply(newcomer, "zebra");
  await t.advance(SECOND);
  await erase(t, "bob");
  expect(await stored(t)).not.toContain("zebra");
  expect(await stored(t)).toContain("giraffe");
});

test("a repository that has left the settings can still be erased from", async () => {
  const t = await scene();
  await t.open("deploy", { kind: "approval" });
  t.issue.reply(alice, "reject deploy: zebra");
  await t.advance(MINUTE);
  await t.restart({ config: { repositories: ["acme/other"] } });
  expect(await stored(t)).toContain("zebra");
  await erase(t, "alice");
  expect(await stored(t)).not.toContain("zebra");
});

test("erasing by a key reaches the issue that it has left behind", async () => {
  const t = await scene();
  const path = `/v1/repos/${t.repo.fullName}/items/clean`;
  await t.api("PUT", `${path}/gates/go`, { kind: "approval" });
  await t.advance(MINUTE);
  const first = t.repo.issues.at(-1);
  first.reply(alice, "reject go: zebra");
  await t.advance(MINUTE);
  first.lock(alice);
  expect((await t.api("PUT", `${path}/gates/go`, { kind: "approval" })).status).toBe(201);
  const { body } = await t.api("DELETE", `${path}/text?actor=alice`);
  expect([body.erased, await t.item(first).messages()]).toMatchObject([1, [{ text: null }]]);
});
