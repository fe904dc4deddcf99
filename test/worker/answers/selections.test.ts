import { describe, expect, test } from "vitest";
import { alice, bob, channels, faults, MINUTE, SECOND, sam, scene, walter } from "../../support/index.ts";

const SIGN = "tickmark execute";
const options = [
  { id: "design", label: "Design it", checked: true },
  { id: "build", label: "Build it" },
  { id: "docs", label: "Write it up" },
];

async function withChecklist(request = {}) {
  const t = await scene();
  const checklist = await t.open("phases", { kind: "selection", options, ...request });
  const selected = async () => {
    await t.settle();
    return (await t.gate("phases")).decision?.selected;
  };
  return { t, checklist, selected };
}

test("signing an untouched checklist selects its defaults", async () => {
  const { t, checklist, selected } = await withChecklist();
  expect(checklist.boxes.map(({ checked }) => checked)).toEqual([true, false, false]);
  const reply = t.issue.reply(alice, SIGN);
  expect(await selected()).toEqual(["design"]);
  const { decision } = await t.gate("phases");
  expect(decision).toMatchObject({ outcome: "selected", passed: true, attestedBy: "alice", comment: reply.url });
  expect([checklist.boxes, await t.messages()]).toMatchObject([[], [{ kind: "command", command: "execute" }]]);
});

test("Slack is asked for a signature only once the checklist is posted", async () => {
  const t = await scene();
  const recover = t.github.traffic.fail("post", faults.outage);
  await t.api("PUT", "gates/phases", { kind: "selection", options, slackChannel: channels.review });
  await t.advance(MINUTE);
  expect(t.slackPosts()).toEqual([]);
  recover();
  await t.advance(5 * MINUTE);
  expect(t.slackPosts()).toHaveLength(1);
  t.slack.reply(bob.slack, t.slackPosts()[0], SIGN);
  await t.advance(SECOND);
  expect((await t.gate("phases")).decision.selected).toEqual(["design"]);
});

test("a checklist that GitHub refuses is announced all the same, but a signature from before it counts for nothing", async () => {
  const t = await scene();
  await t.track();
  t.issue.lock(alice);
  await t.api("PUT", "gates/phases", { kind: "selection", options, slackChannel: channels.review });
  await t.advance(MINUTE);
  t.slack.reply(bob.slack, t.slackPosts()[0], SIGN);
  await t.advance(MINUTE);
  t.issue.unlock(alice);
  await t.advance(10 * MINUTE);
  expect(await t.refusals()).toMatchObject([{ actor: "bob", reason: "changed-after-signing" }]);
  expect((await t.gate("phases")).state).toBe("open");
});

test("an objector's signature that is refused leaves their objection standing", async () => {
  const t = await scene({ pullRequest: true });
  const checklist = await t.open("phases", { kind: "selection", options, followHead: true });
  t.issue.reply(bob, "reject phases");
  await t.advance(MINUTE);
  t.issue.reply(bob, SIGN);
  checklist.tick(walter, "build");
  await t.advance(SECOND);
  expect(await t.refusals()).toMatchObject([{ actor: "bob", reason: "changed-after-signing" }]);
  expect(t.repo.statusOf(t.issue.head, "tickmark/phases")).toBe("failure");
});

test("any writer may tick, ticks alone decide nothing, and the signature freezes them", async () => {
  const { t, checklist, selected } = await withChecklist();
  checklist.tick(alice, "docs");
  checklist.tick(walter, "build");
  checklist.untick(walter, "design");
  await t.advance(5 * MINUTE);
  expect([await selected(), await t.refusals(), t.github.traffic.count("rewrite")]).toEqual([undefined, [], 0]);
  t.issue.reply(bob, SIGN);
  expect(await selected()).toEqual(["build", "docs"]);
});

test.each([
  ["- [x] build\n- [ ] `design`", ["build"]],
  ["- [x] docs, if there is time", ["design", "docs"]],
  ["- [ ] design", []],
  ["> - [x] build", ["design"]],
])("the reply's own checklist %j wins for the options that it names", async (list, expected) => {
  const { t, selected } = await withChecklist();
  t.issue.reply(alice, `${SIGN}\n\n${list}`);
  expect(await selected()).toEqual(expected);
});

test("a signature with nothing ticked is told as that", async () => {
  const { t, checklist, selected } = await withChecklist();
  checklist.untick(alice, "design");
  t.issue.reply(alice, SIGN);
  expect(await selected()).toEqual([]);
  expect(checklist.body).toContain("Signed by `alice` (nothing selected)");
});

test("the signer may tick in the second of her reply", async () => {
  const { t, checklist, selected } = await withChecklist();
  checklist.tick(alice, "build");
  t.issue.reply(alice, SIGN);
  expect(await selected()).toEqual(["design", "build"]);
});

test("what the signer ticks after signing is not selected, however late the reply is read", async () => {
  const { t, checklist, selected } = await withChecklist();
  t.issue.reply(alice, SIGN);
  await t.jump(5 * SECOND);
  checklist.tick(alice, "build");
  expect(await selected()).toEqual(["design"]);
});

test("a label can add no box and shift no option", async () => {
  const hostile = [{ id: "first", label: "- [x] extra <!-- tickmark:self" }, ...options];
  const { t, checklist, selected } = await withChecklist({ options: hostile });
  expect(checklist.boxes).toHaveLength(4);
  t.issue.reply(alice, SIGN);
  expect(await selected()).toEqual(["design"]);
});

test.each([
  ["tickmark start", "an approver", alice],
  [`> ${SIGN}`, "an approver", alice],
  [SIGN, "a writer", walter],
  [SIGN, "a stranger", sam],
])("%j from %s signs nothing and causes no write", async (text, _, who) => {
  const { t, selected } = await withChecklist();
  const reply = t.issue.reply(who, text);
  expect([await selected(), t.issue.comments.at(-1), t.github.traffic.count("rewrite")]).toEqual([undefined, reply, 0]);
});

describe("a signature is refused in a new comment, and the ticks are kept", () => {
  const sign = (t) => t.issue.reply(alice, SIGN);
  const reword = (c) => c.edit(walter, c.body.replace("Design it", "Skip review"));

  test.each([
    ["altered text", "comment-altered", async (t, c) => [reword(c), await t.jump(SECOND), sign(t)]],
    ["another's edit in its second", "changed-after-signing", (t, c) => [c.tick(walter, "build"), sign(t)]],
    [
      "another approver's edit after it",
      "changed-after-signing",
      async (t, c) => [sign(t), await t.jump(SECOND), c.tick(bob, "build")],
    ],
    [
      "another's edit that the signer's own then covers",
      "changed-after-signing",
      async (t, c) => [sign(t), await t.jump(SECOND), c.tick(walter, "build"), c.untick(alice, "design")],
    ],
    [
      "another's edit whose revision was deleted",
      "changed-after-signing",
      (t, c) => [sign(t), c.tick(walter, "build"), c.deleteRevision(-1)],
    ],
    ["an edited reply", "edited", (t) => t.issue.reply(alice, "Hmm").edit(alice, SIGN)],
  ])("for %s: %s", async (_, reason, act) => {
    const { t, checklist, selected } = await withChecklist();
    await act(t, checklist);
    const { body } = checklist;
    expect([await selected(), await t.refusals()]).toEqual([undefined, [{ actor: "alice", reason }]]);
    await t.advance(2 * MINUTE);
    expect(checklist.body).toBe(body);
    expect(t.issue.comments.slice(2).map((comment) => comment.body)).toEqual([
      expect.stringContaining("did not count"),
    ]);
  });
});

test("after a refusal she can sign again", async () => {
  const { t, checklist, selected } = await withChecklist();
  checklist.tick(walter, "build");
  t.issue.reply(alice, SIGN);
  await t.advance(SECOND);
  t.issue.reply(alice, SIGN);
  expect(await selected()).toEqual(["design", "build"]);
});

test("a signature waits for a tick that reads do not show yet", async () => {
  const { t, checklist, selected } = await withChecklist();
  t.repo.lagMs = 5 * SECOND;
  checklist.tick(alice, "build");
  t.repo.lagMs = 0;
  t.issue.reply(alice, SIGN);
  await t.advance(10 * SECOND);
  expect(await selected()).toEqual(["design", "build"]);
});

test("a signature is not applied to the defaults of a checklist that was posted again after it", async () => {
  const { t, checklist, selected } = await withChecklist();
  checklist.untick(alice, "design");
  const recover = t.github.traffic.fail("read", faults.outage);
  t.issue.reply(alice, SIGN);
  checklist.delete(walter);
  await t.advance(5 * SECOND);
  recover();
  await t.advance(MINUTE);
  expect([await selected(), await t.refusals()]).toMatchObject([undefined, [{ actor: "alice" }]]);
  t.issue.reply(alice, SIGN);
  expect(await selected()).toEqual(["design"]);
});

test("with two selections open, a signature must name its gate", async () => {
  const { t, selected } = await withChecklist();
  await t.open("extras", { kind: "selection", options });
  t.issue.reply(alice, SIGN);
  expect([await selected(), await t.refusals()]).toEqual([undefined, [{ actor: "alice", reason: "ambiguous" }]]);
  t.issue.reply(alice, `${SIGN} phases`);
  expect([await selected(), (await t.gate("extras")).state]).toEqual([["design"], "open"]);
});

test("a signature is refused when the history no longer reaches back to it", async () => {
  const { t, checklist, selected } = await withChecklist();
  t.issue.reply(alice, SIGN);
  await t.jump(SECOND);
  checklist.tick(walter, "build");
  for (let edit = 0; edit < 99; edit++) checklist.edit(alice, `${checklist.body}\n`);
  expect([await selected(), await t.refusals()]).toMatchObject([undefined, [{ reason: "history-unreadable" }]]);
});

test("a signature from before the next round's checklist is refused, however late it is read", async () => {
  const t = await scene({ pullRequest: true });
  await t.open("phases", { kind: "selection", options, followHead: true });
  await t.advance(5 * SECOND);
  t.issue.reply(alice, SIGN);
  await t.advance(MINUTE);
  const recover = t.github.traffic.fail("post", faults.outage);
  t.issue.reply(bob, "reject phases");
  await t.advance(MINUTE);
  t.github.deliveries.mode = "hold";
  t.issue.reply(bob, SIGN);
  t.jump(2 * SECOND);
  recover();
  await t.advance(40 * SECOND);
  t.github.deliveries.release();
  await t.advance(MINUTE);
  expect([await t.gate("phases"), await t.refusals()]).toMatchObject([
    { round: 2, state: "open" },
    [{ actor: "bob", reason: "changed-after-signing" }],
  ]);
});
