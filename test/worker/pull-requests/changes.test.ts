// Gates that go by what a pull request changes, and by who changed it.
import { describe, expect, test } from "vitest";
import { alice, bob, carol, faults, HOUR, MINUTE, SECOND, sam, walter } from "../../support/index.ts";
import { GUARD, pullScene } from "../../support/pulls.ts";

const review = { autoOpen: true, followHead: true, reviews: true, paths: ["migrations/**", "!**/*.md"] };
const named = (...names) => names.map((filename) => ({ filename }));
const many = (count) => named(...Array.from({ length: count }, (_, at) => `src/${at}.ts`));
const [CODE, MIGRATION] = [named("src/app.ts", "migrations/README.md"), named("src/app.ts", "migrations/.drop.sql")];

/** A new pull request with these files, whose delivery is on its way. */
async function proposed(files, fields = {}) {
  const t = await pullScene({ config: { policies: { review } } });
  const item = t.another(t.repo.openPullRequest({ author: walter, files, ...fields }));
  const { pull } = item;
  return {
    ...t,
    ...item,
    status: (sha = pull.head) => t.status(sha),
    everShown: (sha = pull.head) => t.repo.statuses.filter((each) => each.sha === sha).map(({ state }) => state),
    findings: async () => (await item.events("paths.checked")).map(({ found }) => found),
    async push(files, commit) {
      pull.files = files;
      pull.push(walter, commit);
      await t.advance(MINUTE);
    },
  };
}

describe("paths", () => {
  test("a change outside them succeeds with no round, in four calls a push, and one inside them asks", async () => {
    const t = await proposed(CODE);
    await t.advance(SECOND);
    const first = t.pull.head;
    expect(t.repo.statuses).toMatchObject([{ state: "success", description: expect.stringContaining("Not needed") }]);
    const calls = () => t.github.traffic.count() - t.github.traffic.count("auth");
    expect(calls()).toBe(4);
    t.pull.push(walter);
    await t.advance(SECOND);
    expect([calls(), t.status(), t.status(first)]).toEqual([8, "success", "pending"]);
    expect([(await t.api("GET", "gates/review")).status, t.pull.comments]).toEqual([404, []]);

    await t.push(MIGRATION);
    expect([await t.standing(), t.everShown()]).toEqual([[1, "open", "pending"], ["pending"]]);
    expect((await t.events("paths.checked")).at(-1)).toMatchObject({ found: "match", file: "migrations/.drop.sql" });
  });

  test.each([
    ["moved out of them", [{ filename: "old/1.sql", previous_filename: "migrations/1.sql" }], "match"],
    ["removed", [{ filename: "migrations/1.sql", status: "removed" }], "match"],
    ["on the third page", [...many(250), ...MIGRATION], "match"],
    ["past the end of GitHub's list", [...many(3000), ...MIGRATION], "too-many"],
  ])("a file that is %s opens the gate", async (_, files, found) => {
    const t = await proposed(files);
    await t.advance(SECOND);
    expect([await t.standing(), t.everShown()]).toEqual([[1, "open", "pending"], ["pending"]]);
    expect(await t.findings()).toEqual([found]);
  });

  test.each(["vendor/lib/src/**", "vendor/*/src/**", "**/*.sql"])(
    "a bump of a submodule that may hold %s opens the gate",
    async (path) => {
      const t = await pullScene({ config: { policies: { review: { ...review, paths: [path] } } } });
      const files = [...named("README.md", "vendor/NOTICE"), { filename: "vendor/lib", blob_url: null }];
      const item = t.another(t.repo.openPullRequest({ author: walter, files }));
      await t.advance(SECOND);
      expect(t.status(item.pull.head)).toBe("pending");
      expect(await item.events("paths.checked")).toMatchObject([{ found: "match", file: "vendor/lib/" }]);
    },
  );

  test.each([
    ["is dismissed", "overturned", (_, review) => review.dismiss(carol)],
    ["is followed by a doubt", "overturned", (pull) => pull.reply(bob, "do not merge")],
    ["is followed by a remark", "left", (pull) => pull.reply(bob, "Thanks.")],
  ])("an approval that %s after an exempt push has its pass %s", async (_, fate, act) => {
    const t = await proposed(MIGRATION);
    await t.advance(MINUTE);
    const review = t.pull.review(bob, "APPROVED");
    await t.advance(MINUTE);
    await t.push(CODE);
    act(t.pull, review);
    await t.advance(MINUTE);
    const { round, decision } = await t.gate("review");
    expect([round, decision.overturnedAt ? "overturned" : "left", t.status()]).toEqual([1, fate, "success"]);
  });

  test("a no to a closed pull request whose gate they ended still stands when it is reopened", async () => {
    const t = await proposed(MIGRATION);
    await t.advance(MINUTE);
    await t.push(CODE);
    t.pull.close(walter);
    await t.advance(MINUTE);
    t.pull.reply(bob, "reject: it leaks");
    await t.advance(MINUTE);
    expect((await t.gate("review")).objections).toMatchObject([{ actor: "bob" }]);
    t.pull.reopen(walter);
    await t.advance(MINUTE);
    expect(await t.standing()).toEqual([2, "open", "failure"]);
  });

  test("a file that becomes a symlink is listed twice, and counted once", async () => {
    const t = await proposed([
      { filename: "link", status: "removed" },
      { filename: "link", status: "added" },
    ]);
    await t.advance(SECOND);
    expect(t.everShown()).toEqual(["success"]);
  });

  test("the longest list that is whole is read to its end", async () => {
    const t = await proposed([...many(2998), { filename: "gone.ts", status: "removed" }]);
    await t.advance(SECOND);
    expect(t.everShown()).toEqual(["success"]);
  });

  test("a list that cannot be read opens the gate, and the next push looks again", async () => {
    const t = await proposed(CODE);
    t.github.traffic.fail("files", faults.outage, 1);
    await t.advance(MINUTE);
    expect(await t.standing()).toEqual([1, "open", "pending"]);
    await t.push(CODE);
    expect([await t.standing(), await t.findings()]).toEqual([
      [1, "stale", "success"],
      ["unreadable", "none"],
    ]);
  });

  test.each([
    ["another head", (pull) => pull.push(walter), (pull, head) => pull.push(walter, head)],
    ["another base", (pull) => pull.retarget(walter, "staged"), (pull) => pull.retarget(walter, "main")],
  ])("a list that is made during a brief visit to %s exempts nothing", async (_, leave, comeBack) => {
    const t = await proposed(MIGRATION);
    const { head } = t.pull;
    await t.deliver();
    t.github.deliveries.mode = "lose";
    t.github.traffic.intercept(async ({ kind }, proceed) => {
      if (kind !== "files") return proceed();
      await t.jump(SECOND);
      leave(Object.assign(t.pull, { files: CODE }));
      const reply = await proceed();
      comeBack(Object.assign(t.pull, { files: MIGRATION }), head);
      return reply;
    });
    await t.settle();
    expect([t.everShown(head), await t.findings()]).toEqual([["pending"], ["moved"]]);
  });

  test("a comment during the list only has it made again", async () => {
    const t = await proposed(CODE);
    const held = t.github.traffic.hold("files");
    const settling = t.settle();
    await held.arrived;
    await t.jump(SECOND);
    t.pull.reply(sam, "Coverage went up.");
    held.release();
    await settling;
    expect([t.everShown(), t.github.traffic.count("files")]).toEqual([["success"], 2]);
  });

  test.each(["send", "lose"])("a new base is looked at again, if deliveries %s", async (mode) => {
    const t = await proposed(CODE);
    await t.advance(MINUTE);
    if (mode === "lose") t.github.deliveries.mode = mode;
    t.pull.files = MIGRATION;
    t.pull.retarget(walter, "release");
    await t.advance(mode === "lose" ? HOUR : SECOND);
    expect(await t.standing()).toEqual([1, "open", "pending"]);
  });

  test("a new base takes the success away until its files can be read", async () => {
    const t = await proposed(CODE);
    await t.advance(MINUTE);
    const recover = t.github.traffic.fail("read", faults.outage);
    t.pull.retarget(walter, "release");
    await t.advance(10 * SECOND);
    expect(t.status()).toBe("pending");
    recover();
    await t.advance(MINUTE);
    expect(t.everShown()).toEqual(["success", "pending", "success"]);
  });

  test("a draft that changes its base loses its success", async () => {
    const t = await proposed(CODE);
    await t.advance(MINUTE);
    t.pull.convertToDraft(walter);
    t.pull.retarget(walter, "release");
    await t.advance(SECOND);
    expect(t.status()).toBe("pending");
  });

  test("a draft is asked again once it has been asked, so that an old pass does not speak for it", async () => {
    const t = await proposed(MIGRATION);
    await t.advance(MINUTE);
    (await t.commentOf("review")).tick(alice);
    await t.advance(MINUTE);
    await t.push(CODE);
    t.pull.convertToDraft(walter);
    await t.push(MIGRATION);
    expect(await t.standing()).toEqual([2, "open", "pending"]);
  });

  test("a round that an exemption ends says so, and promises no newer one", async () => {
    const t = await proposed(MIGRATION);
    await t.advance(MINUTE);
    const comment = await t.commentOf("review");
    await t.push(CODE);
    expect(comment.body).toContain("No longer needed");
    expect(await t.events("gate.stale")).toMatchObject([{ round: 1, cause: "exempt" }]);
  });

  test("a pass ends when a later change is exempt, and does not come back with its commit", async () => {
    const t = await proposed(MIGRATION);
    await t.advance(MINUTE);
    const passed = t.pull.head;
    (await t.commentOf("review")).tick(alice);
    await t.advance(MINUTE);
    await t.push(CODE);
    expect([t.status(), t.status(passed), (await t.decisions()).decisions]).toEqual(["success", "pending", {}]);
    t.pull.files = MIGRATION;
    t.pull.push(walter, passed);
    expect((await t.api("PUT", "gates/review", {})).body).toMatchObject({ round: 2, state: "open" });
    await t.advance(MINUTE);
    expect(await t.standing()).toEqual([2, "open", "pending"]);
  });

  test("an objection outlasts a new base that takes the files away", async () => {
    const t = await proposed(MIGRATION);
    await t.advance(MINUTE);
    t.pull.reply(bob, "reject review");
    await t.advance(MINUTE);
    t.pull.files = CODE;
    t.pull.retarget(walter, "release");
    await t.advance(MINUTE);
    expect([t.status(), t.everShown().includes("success")]).toEqual(["failure", false]);
  });

  test.each([
    ["review", (pull) => pull.review(bob, "CHANGES_REQUESTED", "Not this.")],
    ["reply", (pull) => pull.reply(bob, "reject")],
  ])("a %s against a pass stands, though it is first read after a new base took the files away", async (_, object) => {
    const t = await proposed(MIGRATION);
    await t.advance(MINUTE);
    (await t.commentOf("review")).tick(alice);
    await t.advance(MINUTE);
    t.github.deliveries.mode = "lose";
    object(t.pull);
    await t.jump(2 * SECOND);
    t.pull.files = CODE;
    t.pull.retarget(walter, "release");
    await t.api("POST", "sync");
    await t.advance(SECOND);
    expect(t.everShown()).toEqual(["pending", "success", "failure"]);
  });

  test.each([
    ["has never asked", CODE, (pull) => pull.reply(bob, "reject review"), 1],
    ["has never asked, in a review", CODE, (pull) => pull.review(bob, "CHANGES_REQUESTED", "reject review: no"), 1],
    ["has asked before", MIGRATION, (pull) => pull.reply(bob, "reject review"), 2],
    ["has asked before, with no name", MIGRATION, (pull) => pull.reply(bob, "reject"), 2],
  ])("a no opens a gate that they left out and that %s, and keeps it asking", async (_, files, object, round) => {
    const t = await proposed(files);
    await t.advance(MINUTE);
    await t.push(CODE);
    object(t.pull);
    await t.advance(SECOND);
    expect([await t.standing(), await t.refusals()]).toEqual([[round, "open", "failure"], []]);
    await t.push(CODE);
    expect([await t.standing(), t.everShown()]).toEqual([[round + 1, "open", "failure"], ["failure"]]);
    t.pull.reply(bob, `approve review round ${round + 1}`);
    await t.advance(SECOND);
    expect(await t.standing()).toEqual([round + 1, "decided", "success"]);
  });

  test("a no with no name opens no gate that has never asked, and its writer is told what would", async () => {
    const t = await proposed(CODE);
    await t.advance(MINUTE);
    t.pull.reply(bob, "reject");
    await t.advance(SECOND);
    expect([t.status(), await t.refusals()]).toEqual(["success", [{ actor: "bob", reason: "stale-round" }]]);
    expect(t.told(bob)).toContain("`reject review");
  });

  test("a caller that asks is answered by a person, now and after a push", async () => {
    const t = await proposed(CODE);
    await t.advance(MINUTE);
    await t.open("review", { prompt: "Look anyway." });
    expect(await t.standing()).toEqual([1, "open", "pending"]);
    await t.push(CODE);
    expect([await t.standing(), t.everShown()]).toEqual([[2, "open", "pending"], ["pending"]]);
  });

  test("it never outvotes a twin, whichever comes first, and shows once the twin has gone", async () => {
    const t = await proposed(MIGRATION);
    await t.advance(MINUTE);
    const { head } = t.pull;
    const exempt = t.repo.openPullRequest({ author: walter, head, base: "staged", files: CODE });
    await t.advance(MINUTE);
    expect(t.everShown()).not.toContain("success");
    t.github.deliveries.mode = "lose";
    t.pull.close(walter);
    await t.advance(2 * HOUR);
    expect([t.status(), exempt.comments]).toEqual(["success", []]);
  });

  test("a twin that comes later takes the success away, and a push of the exempt one does not bring it back", async () => {
    const t = await proposed(CODE);
    await t.advance(MINUTE);
    const { head } = t.pull;
    t.repo.openPullRequest({ author: walter, head, base: "release", files: MIGRATION });
    await t.advance(MINUTE);
    await t.push(CODE);
    await t.push(CODE, head);
    expect(t.everShown(head).lastIndexOf("success")).toBe(0);
  });

  test.each([
    [MIGRATION, ["pending"]],
    [CODE, ["success"]],
  ])("it waits for a twin that has been announced and cannot be read yet (%#)", async (files, shown) => {
    const t = await pullScene({ config: { policies: { review } } });
    const recover = t.github.traffic.fail("read", faults.outage);
    const { head } = t.repo.openPullRequest({ author: walter, files });
    await t.advance(10 * SECOND);
    recover();
    t.repo.openPullRequest({ author: walter, head, base: "staged", files: CODE });
    await t.advance(5 * MINUTE);
    const states = t.repo.statuses.filter(({ sha }) => sha === head).map(({ state }) => state);
    expect([...new Set(states)]).toEqual(shown);
  });

  test.each(["hold", "lose"])("a push that moves a twin too shows no success, if its deliveries %s", async (mode) => {
    const t = await proposed(CODE);
    const twin = t.repo.openPullRequest({ author: walter, head: t.pull.head, base: "release", files: CODE });
    await t.advance(MINUTE);
    const head = t.pull.push(walter);
    t.github.deliveries.mode = mode;
    twin.files = MIGRATION;
    twin.push(walter, head);
    await t.advance(MINUTE);
    expect(new Set(t.everShown(head))).toEqual(new Set(["pending"]));
  });

  test.each([true, false])("a twin that is exempt too, or stays behind, only delays it (%s)", async (follows) => {
    const t = await proposed(CODE);
    const first = t.pull.head;
    const twin = t.repo.openPullRequest({ author: walter, head: first, base: "release", files: CODE });
    await t.advance(MINUTE);
    const head = t.pull.push(walter);
    if (follows) twin.push(walter, head);
    await t.advance(10 * SECOND);
    expect([t.status(head), t.status(first)]).toEqual(["success", follows ? "pending" : "success"]);
    expect(t.repo.statuses.map(({ description }) => description).join()).not.toContain("Passed on");
  });

  test("a view that lags behind an announced change of base exempts nothing", async () => {
    const t = await proposed(CODE);
    await t.advance(MINUTE);
    t.pull.push(walter);
    const { updatedAt } = t.pull;
    t.pull.retarget(walter, "release");
    Object.assign(t.pull, { base: "main", updatedAt });
    await t.advance(SECOND);
    expect(t.everShown()).not.toContain("success");
    Object.assign(t.pull, { base: "release" });
    await t.advance(MINUTE);
    expect(t.status()).toBe("success");
  });

  test("a head that was left just before the closing does not stay green", async () => {
    const t = await proposed(CODE);
    await t.advance(MINUTE);
    const { head } = t.pull;
    t.pull.push(walter);
    t.pull.close(walter);
    await t.advance(MINUTE);
    expect(t.status(head)).toBe("pending");
  });

  test("the merge queue's commit gets the success, and a merged pull request keeps it and is read no more", async () => {
    const t = await proposed(CODE);
    t.repo.private = false;
    await t.advance(MINUTE);
    const queued = t.pull.enqueue(walter);
    await t.advance(MINUTE);
    t.pull.close(walter);
    await t.advance(MINUTE);
    expect([t.everShown(queued), t.everShown(), await t.alarmAt()]).toEqual([["success"], ["success"], null]);
  });

  test("wider paths in the settings reach a pull request that was exempt", async () => {
    const t = await proposed(CODE);
    await t.advance(MINUTE);
    await t.restart({ config: { policies: { review: { ...review, paths: ["src/**"] } } } });
    await t.advance(HOUR);
    expect(await t.standing()).toEqual([1, "open", "pending"]);
  });
});

describe("excludeContributors", () => {
  const request = { ...GUARD, excludeContributors: true };

  test.each([
    ["wrote a commit", (pull) => pull.push(walter, undefined, { author: bob, committer: null })],
    ["committed one", (pull) => pull.push(walter, undefined, { author: null, committer: bob })],
    ["pushed one before anything was asked", (pull) => pull.push(bob, undefined, { author: sam, committer: sam })],
  ])("whoever %s cannot approve, and another can", async (_, contribute) => {
    const t = await pullScene();
    contribute(t.pull);
    t.pull.push(walter);
    await t.advance(MINUTE);
    await t.pass(bob, request);
    expect(await t.refusals()).toMatchObject([{ actor: bob.login, reason: "not-eligible" }]);
    expect((await t.commentOf("review")).body).toContain("committed or pushed");
    t.pull.reply(alice, "approve review");
    await t.advance(MINUTE);
    expect(await t.standing()).toEqual([1, "decided", "success"]);
  });

  test("a name on a commit does not silence its owner's no, nor make their ending it a yes", async () => {
    const t = await pullScene();
    t.pull.push(walter, undefined, { author: bob });
    await t.open("review", request);
    await t.advance(MINUTE);
    t.pull.reply(bob, "reject review");
    await t.advance(MINUTE);
    expect(await t.standing()).toEqual([1, "decided", "failure"]);
    t.pull.reply(bob, "approve review");
    await t.advance(MINUTE);
    expect(await t.standing()).toEqual([2, "open", "pending"]);
  });

  test("a push whose delivery comes after its pusher's approval undoes the pass", async () => {
    const t = await pullScene();
    t.github.deliveries.mode = "hold";
    t.pull.push(bob, undefined, { author: sam, committer: sam });
    await t.advance(MINUTE);
    await t.pass(bob, request);
    await t.api("POST", "sync");
    expect((await t.gate("review")).decision.passed).toBe(true);
    t.github.deliveries.release();
    await t.advance(MINUTE);
    expect(await t.standing()).toEqual([2, "open", "pending"]);
  });

  test("in a quorum that outlasts a push, an earlier approval is checked again", async () => {
    const t = await pullScene();
    await t.pass(bob, { kind: "approval", quorum: 2, excludeContributors: true });
    t.pull.push(walter, undefined, { author: bob });
    t.pull.reply(carol, "approve review");
    await t.advance(MINUTE);
    expect(await t.gate("review")).toMatchObject({ state: "open", answers: [{ actorId: carol.id }] });
  });

  test("nobody passes while the commits cannot all be seen, and the gate says why", async () => {
    const t = await pullScene();
    t.github.deliveries.mode = "lose";
    for (let count = 0; count < 250; count++) t.pull.push(walter);
    await t.pass(alice, request);
    await t.api("POST", "sync");
    expect(await t.gate("review")).toMatchObject({ state: "open", blocked: expect.stringContaining("250 commits") });
  });

  test("an approval waits out an outage of the list", async () => {
    const t = await pullScene();
    const recover = t.github.traffic.fail("commits", faults.outage);
    await t.pass(alice, request);
    expect(await t.standing()).toEqual([1, "open", "pending"]);
    recover();
    await t.advance(MINUTE);
    expect(await t.standing()).toEqual([1, "decided", "success"]);
  });

  test("it needs a pull request, and a request cannot turn it off", async () => {
    const t = await pullScene({ config: { policies: { fixed: { kind: "approval", excludeContributors: true } } } });
    const replies = [
      await t.item().api("PUT", "gates/fixed", {}),
      await t.api("PUT", "gates/fixed", { excludeContributors: false }),
    ];
    expect(replies.map(({ status, body }) => [status, body.detail.split(":")[0]])).toEqual([
      [422, "excludeContributors"],
      [422, "excludeContributors"],
    ]);
  });
});

test("a contributor whose review ends their objection is told that it is no approval", async () => {
  const t = await pullScene();
  t.issue.push(bob);
  await t.open("review", { ...GUARD, reviews: true, excludeContributors: true });
  for (const verdict of ["CHANGES_REQUESTED", "APPROVED"]) {
    await t.advance(MINUTE);
    t.issue.review(bob, verdict);
  }
  await t.advance(MINUTE);
  expect(await t.standing()).toEqual([2, "open", "pending"]);
  expect(t.told(bob)).toContain("rules that account out");
});

test("a queue's commit for an earlier base stays pending, and the head green, when a twin leaves that head", async () => {
  const policies = { review: { autoOpen: true, followHead: true, paths: ["db/**"] } };
  const t = await pullScene({ setup: ["--merge-queue"], config: { policies } });
  const open = (fields) => t.repo.openPullRequest({ author: walter, files: [{ filename: "app.ts" }], ...fields });
  const twin = open();
  const pull = open({ head: twin.head, base: "release" });
  await t.advance(10 * SECOND);
  pull.enqueue(walter);
  const { queueCommit } = pull;
  await t.advance(10 * SECOND);
  pull.retarget(walter, "main");
  await t.advance(10 * SECOND);
  twin.push(walter);
  await t.advance(10 * SECOND);
  expect([t.status(queueCommit), t.status(pull.head)]).toEqual(["pending", "success"]);
});
