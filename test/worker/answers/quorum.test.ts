import { describe, expect, test } from "vitest";
import { alice, bob, carol, channels, faults, MINUTE, scene, walter } from "../../support/index.ts";

async function needing(quorum, request = {}) {
  const t = await scene();
  return { t, comment: await t.open("deploy", { kind: "approval", quorum, ...request }) };
}

test("after each counted answer the box is cleared, and the comment lists who has answered and who may", async () => {
  const { t, comment } = await needing(2);
  comment.tick(alice);
  await t.settle();
  expect(await t.gate("deploy")).toMatchObject({ state: "open", decision: null, answers: [{ actor: "alice" }] });
  expect(comment.boxes).toMatchObject([{ checked: false }]);
  expect(comment.body).toMatch(/Answered \(1 of 2\).*`alice`/);
  expect(comment.body).toMatch(/May answer:\*\* `bob`, `carol`/);
  comment.tick(bob);
  await t.settle();
  expect((await t.gate("deploy")).decision).toMatchObject({ attestedBy: "bob", approvedBy: ["alice", "bob"] });
  expect(comment.body).toContain("Approved by `alice`, `bob`");
});

test("the comment of a pass leads to the words of each approver who had some", async () => {
  const { t, comment } = await needing(2);
  const reply = t.issue.reply(alice, "approved with comments: rename the zebra");
  await t.settle();
  comment.tick(bob);
  await t.settle();
  expect(comment.body).toContain(`by \`alice\`, \`bob\`**\n\nRead the comments of [\`alice\`](${reply.url}).\n`);
});

test("a tick, a Slack press and a reply add up, and the last one is the decision's", async () => {
  const { t, comment } = await needing(3, { slackChannel: channels.review });
  comment.tick(alice);
  await t.settle();
  t.slack.press(bob.slack, t.slackPosts()[0], "Approve");
  await t.settle();
  const reply = t.issue.reply(carol, "approve");
  await t.settle();
  const { decision } = await t.gate("deploy");
  expect(decision).toMatchObject({ attestedBy: "Carol", via: "reply", comment: reply.url });
  expect(decision.answers.map(({ via }) => via)).toEqual(["tick", "slack", "reply"]);
  expect(await t.events("answer.counted")).toHaveLength(3);
});

test.each([
  ["a second tick", (_, comment) => comment.tick(bob)],
  ["a reply", (t) => t.issue.reply(bob, "approve")],
  ["a Slack press", (t) => t.slack.press(bob.slack, t.slackPosts()[0], "Approve")],
  ["a tick under a new login", (t, comment) => [t.github.accounts.rename(bob, "carol"), comment.tick(bob)]],
])("one account counts once: %s is refused as already answered", async (_, again) => {
  const { t, comment } = await needing(2, { slackChannel: channels.review });
  comment.tick(bob);
  await t.settle();
  again(t, comment);
  await t.settle();
  expect(await t.gate("deploy")).toMatchObject({ state: "open", answers: [{ actorId: bob.id }] });
  expect([await t.refusals(), comment.boxes]).toMatchObject([[{ reason: "already-answered" }], [{ checked: false }]]);
});

test.each([
  ["another approver", bob],
  ["the one who had approved", alice],
])("one request for changes, from %s, ends the round", async (_, who) => {
  const { t } = await needing(3);
  t.issue.reply(alice, "approve");
  t.issue.reply(who, "reject: not on a Friday");
  await t.settle();
  const { decision } = await t.gate("deploy");
  expect(decision).toMatchObject({ passed: false, outcome: "changes-requested", attestedBy: who.login });
});

test("an earlier approver's comments are not lost behind a later bare approval", async () => {
  const { t } = await needing(2);
  t.issue.reply(alice, "approved with comments: watch the error rate");
  t.issue.reply(bob, "approve");
  await t.settle();
  const { outcome, answers } = (await t.gate("deploy")).decision;
  expect([outcome, answers[0].text]).toEqual([
    "approved-with-comments",
    "approved with comments: watch the error rate",
  ]);
});

test("answers do not carry over to the next round", async () => {
  const { t, comment } = await needing(2);
  comment.tick(alice);
  await t.settle();
  (await t.open("deploy", { kind: "approval", quorum: 2, digest: "b" })).tick(bob);
  await t.settle();
  expect(await t.gate("deploy")).toMatchObject({ state: "open", answers: [{ actor: "bob" }] });
});

describe("while the box cannot be cleared", () => {
  async function tickedByAlice() {
    const { t, comment } = await needing(2);
    t.github.traffic.fail("rewrite", faults.outage);
    comment.tick(alice);
    await t.settle();
    return { t, comment };
  }

  test("the next approver can untick and tick", async () => {
    const { t, comment } = await tickedByAlice();
    comment.untick(bob);
    comment.tick(bob);
    await t.settle();
    expect([(await t.gate("deploy")).decision.approvedBy, await t.refusals()]).toEqual([["alice", "bob"], []]);
  });

  test.each([bob, walter])("an edit by $login that leaves it ticked is no second answer", async (who) => {
    const { t, comment } = await tickedByAlice();
    comment.edit(who, `${comment.body}\n`);
    await t.advance(2 * MINUTE);
    expect(await t.gate("deploy")).toMatchObject({ state: "open", answers: [{ actor: "alice" }] });
  });
});

test("when a second approver unticks and ticks before the first tick is read, both count or the first is told", async () => {
  const { t, comment } = await needing(2);
  comment.tick(alice);
  comment.untick(bob);
  comment.tick(bob);
  await t.settle();
  const heardOf = [...(await t.gate("deploy")).answers, ...(await t.refusals())];
  expect(heardOf.map(({ actor }) => actor).sort()).toEqual(["alice", "bob"]);
});

test.each([
  ["more than are authorized", { quorum: 4 }],
  ["more than the approvers", { quorum: 2, approvers: ["alice"] }],
  ["one approver spelt twice", { quorum: 2, approvers: ["alice", "@Alice"] }],
  ["an approver who is not authorized", { quorum: 2, approvers: ["alice", "walter"] }],
  ["more than are left after `exclude`", { quorum: 3, exclude: ["CAROL"] }],
  ["more than are left without the author", { quorum: 3, excludeAuthor: true }],
  ["the only approver excluded", { approvers: ["alice"], exclude: ["alice"] }],
  ["a selection", { kind: "selection", options: [{ id: "a", label: "A" }], quorum: 2 }],
])("a quorum is a 422 for %s", async (_, request) => {
  const t = await scene();
  const item = t.item(t.repo.addIssue({ author: bob }));
  const { status, body } = await item.api("PUT", "gates/deploy", { kind: "approval", ...request });
  expect([status, body.detail]).toEqual([422, expect.stringContaining("quorum")]);
});

test.each([[{}], [{ [bob.slack]: "carol" }]])(
  "a yes from a Slack member who no longer stands for its person completes no quorum: %j",
  async (members) => {
    const t = await scene();
    const comment = await t.open("deploy", { kind: "approval", quorum: 2, slackChannel: channels.review });
    t.slack.press(bob.slack, t.slackPosts()[0], "Approve");
    await t.advance(MINUTE);
    await t.restart({ config: { authorizedUsers: ["alice", "bob", "carol"], slack: { members } } });
    comment.tick(alice);
    await t.advance(MINUTE);
    expect(await t.gate("deploy")).toMatchObject({ state: "open", answers: [{ actor: "alice" }] });
  },
);
