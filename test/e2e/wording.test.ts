// What a reply means is tested in gates/wording.test.ts. These are the parts that need the thread, the clock or Slack.
import { expect, test } from "vitest";
import { alice, bob, carol, channels, MINUTE, SECOND, sam, scene } from "../support/index.ts";

const approval = { kind: "approval" };
const selection = { kind: "selection", options: ["build", "migrate"].map((id) => ({ id, label: id, checked: true })) };

async function say(t, ...replies) {
  for (const [who, text] of replies) t.issue.reply(who, text);
  await t.advance(6 * SECOND);
}
const stateOf = async (t, name) => (await t.gate(name)).state;

test("one comment serves all the refusals of a read, and a person is told once for each reason and round", async () => {
  const t = await scene();
  for (const name of ["one", "two"]) await t.open(name, approval);
  t.github.traffic.reset();
  await say(t, [alice, "lgtm"], [bob, "I approve"], [sam, "approve one"]);
  const { body } = t.issue.comments.at(-1);
  for (const part of ["@alice", "@bob", "`approve one`", "`reject two:`", "<!-- tickmark:self -->"])
    expect(body).toContain(part);
  expect(body).not.toContain("sam");

  await say(t, [alice, "lgtm"]);
  expect([t.github.traffic.count("post"), t.github.traffic.count("rewrite")]).toEqual([1, 0]);
  await say(t, [alice, "approve one?"]);
  expect([t.github.traffic.count("post"), (await t.refusals()).length]).toEqual([2, 4]);
});

test("the App's login and a Slack mention of the bot stand for the word tickmark", async () => {
  const t = await scene();
  await t.open("phases", { ...selection, slackChannel: channels.review });
  await t.open("design", approval);
  await t.advance(SECOND);
  t.slack.reply(bob.slack, t.slackPosts()[0], `<@${t.slack.bot.user}> execute`);
  await t.settle();
  await say(t, [alice, `@${t.github.app.bot.login}[bot], approve design`], [alice, `@${t.github.app.bot.login} stop`]);
  expect(Object.keys((await t.decisions()).decisions)).toEqual(["phases", "design"]);
  expect((await t.messages()).map(({ command }) => command)).toEqual(["execute", null, "stop"]);
});

test("a mailed reply counts above an unquoted copy of our comment, marker and all, and the copy says nothing", async () => {
  const t = await scene();
  const [design, phases] = [await t.open("design", approval), await t.open("phases", selection)];
  const header = "Fra: Acme\r\nSendt: 3.11.2026 09:12\r\nEmne: Re: Plan\r\n\r\n";
  await say(
    t,
    [alice, `Not yet\r\n\r\n${header}${phases.body}`],
    [bob, `reject design: no\r\n\r\n${header}${design.body}`],
  );
  expect([await stateOf(t, "phases"), (await t.gate("design")).decision.passed, await t.refusals()]).toEqual([
    "open",
    false,
    [],
  ]);
  expect((await t.messages()).map(({ kind }) => kind)).toEqual(["reply", "reply"]);
});

test("an agent's own marker still counts beside such a copy", async () => {
  const t = await scene();
  const { body } = await t.open("design", approval);
  await say(t, [alice, `approve\n\n${body}\n\n<!-- tickmark:self -->`]);
  expect([await stateOf(t, "design"), await t.messages()]).toEqual(["open", []]);
});

test("the keyword in a sentence is no command, and a second signature stays with its gate", async () => {
  const t = await scene();
  for (const name of ["phases", "targets"]) await t.open(name, selection);
  await say(t, [alice, "Please don't tickmark execute yet"]);
  await say(t, [alice, "- [ ] `migrate` not needed\n`tickmark execute phases`"]);
  await say(t, [bob, "tickmark execute phases"]);
  expect([(await t.gate("phases")).decision.selected, await stateOf(t, "targets")]).toEqual([["build"], "open"]);
  expect((await t.refusals()).map(({ reason }) => reason)).toEqual(["not-decisive", "stale-round"]);
  expect((await t.messages())[0].kind).toBe("reply");
});

test("a bare answer to the gate just decided does not pass the next, and one that names the next does", async () => {
  const t = await scene();
  (await t.open("staging", approval)).tick(alice);
  await t.settle();
  await t.open("production", approval);
  await t.advance(SECOND);
  await say(t, [bob, "lgtm"]);
  expect([await stateOf(t, "production"), await t.refusals()]).toEqual([
    "open",
    [{ actor: "bob", reason: "stale-round" }],
  ]);
  await say(t, [bob, "approve production"]);
  expect(await stateOf(t, "production")).toBe("decided");
});

test("nor does an answer to the commit just decided pass the next commit, even by name", async () => {
  const t = await scene({ pullRequest: true });
  (await t.open("review", { ...approval, followHead: true })).tick(alice);
  await t.advance(5 * MINUTE);
  t.issue.push(bob);
  await t.advance(SECOND);
  await say(t, [bob, "lgtm review"]);
  expect(await t.gate("review")).toMatchObject({ round: 2, state: "open" });
});

test("whoever objects after a pass is told that it stopped nothing", async () => {
  const t = await scene();
  await t.open("design", approval);
  await say(t, [alice, "approve"]);
  await say(t, [bob, "reject: wrong build"], [alice, "unapprove"], [carol, "lgtm"]);
  await t.advance(10 * MINUTE);
  await say(t, [carol, "rejected"]);
  expect((await t.refusals()).map(({ actor }) => actor)).toEqual(["bob", "alice"]);
  await say(t, [carol, "reject design"]);
  for (const who of [alice, bob, carol])
    expect(t.told(who)).toContain("nothing above changed that: Approved by `alice`");
  expect((await t.gate("design")).decision.passed).toBe(true);
});

test("a strict gate takes only the phrase with its name, and any tick or request for changes", async () => {
  const t = await scene();
  const comment = await t.open("deploy", { ...approval, strict: true, quorum: 3 });
  await say(t, [alice, "approved"], [bob, "approve deploy\n\nHold it until Monday."]);
  expect((await t.refusals()).map(({ reason }) => reason)).toEqual(["not-decisive", "not-decisive"]);
  expect(t.told(bob)).toContain("`approve deploy` and nothing else");
  comment.tick(bob);
  await say(t, [alice, "Approve deploy."]);
  await say(t, [carol, "rejected: not today"]);
  expect((await t.gate("deploy")).answers.map(({ outcome }) => outcome)).toEqual([
    "approved",
    "approved",
    "changes-requested",
  ]);
});
