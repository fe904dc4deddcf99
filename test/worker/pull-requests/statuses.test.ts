import { describe, expect, test } from "vitest";
import {
  alice,
  bob,
  carol,
  channels,
  DAY,
  dave,
  defaultConfig,
  faults,
  HOUR,
  MINUTE,
  SECOND,
  TEAM,
  walter,
} from "../../support/index.ts";
import { GUARD, pullScene } from "../../support/pulls.ts";

async function unheard(t, act) {
  t.github.deliveries.mode = "lose";
  const result = await act();
  t.github.deliveries.mode = "deliver";
  return result;
}

test("a new base takes a pass's success away, though the thread cannot be read", async () => {
  const t = await pullScene();
  await t.pass(alice);
  await t.advance(MINUTE);
  t.github.traffic.fail("read", faults.outage);
  t.pull.retarget(walter, "release");
  await t.advance(10 * SECOND);
  expect(t.status()).toBe("pending");
});

describe("a decided gate's thread is still read", () => {
  test.each([
    ["a new base", (t) => t.pull.retarget(walter, "release"), "pending"],
    ["an objection", (t) => t.pull.reply(bob, "reject: it leaks"), "failure"],
  ])("so %s whose delivery was lost takes the pass away", async (_, change, status) => {
    const t = await pullScene();
    await t.pass(alice);
    await t.advance(HOUR);
    await unheard(t, () => change(t));
    await t.advance(31 * MINUTE);
    expect(t.status()).toBe(status);
  });

  test("so a lost merge queue delivery is made up for, once", async () => {
    const t = await pullScene({ setup: ["--merge-queue"] });
    await t.pass(alice);
    const commit = await unheard(t, () => t.pull.enqueue(walter));
    await t.advance(HOUR);
    expect(t.repo.statuses.filter(({ sha }) => sha === commit)).toMatchObject([{ state: "success" }]);
  });

  test.each([
    ["was rejected", (twin) => twin.pull.reply(bob, "reject: no")],
    ["was cancelled", (twin) => twin.api("DELETE", "gates/review")],
  ])("so the lost closing of a twin whose gate %s is made up for, by a sync at once", async (_, end) => {
    const t = await pullScene({ config: { reconcileSeconds: 3600 } });
    const twin = t.twin();
    await twin.open("review", GUARD);
    await end(twin);
    await t.pass(alice);
    await unheard(t, () => twin.pull.close(walter));
    await t.api("POST", "sync");
    await t.settle();
    expect(t.status()).toBe("success");
  });

  test("at half the decision's age and at least daily, one call a look, until the pull request closes", async () => {
    const t = await pullScene();
    await t.pass(alice);
    t.github.traffic.reset();
    await t.advance(DAY);
    expect(t.github.traffic.count("read")).toBe(18);
    await t.advance(4 * DAY);
    expect((await t.alarmAt()) - t.github.traffic.calls.at(-1).at).toBe(DAY);
    await unheard(t, () => t.pull.close(walter));
    await t.advance(DAY);
    expect(await t.alarmAt()).toBeNull();
  });
});

test("a twin holds the commit as soon as its round opens, however slow its read", async () => {
  const t = await pullScene();
  await t.pass(alice);
  const twin = t.twin();
  await twin.track();
  twin.pull.reply(carol, "Looking.");
  const held = t.github.traffic.hold(({ variables }) => Boolean(variables?.reviewsSince));
  const settling = t.settle();
  await held.arrived;
  await twin.api("PUT", "gates/review", GUARD);
  await expect.poll(() => t.status(), { timeout: 8000 }).toBe("pending");
  held.release();
  await settling;
});

describe("a pass that lapses", () => {
  test("takes its status back, leaves the standing decisions, and cannot be asked for by its round", async () => {
    const t = await pullScene();
    const request = { ...GUARD, validForSeconds: 600 };
    await t.pass(alice, request);
    await t.advance(598 * SECOND);
    expect([t.status(), Object.keys((await t.decisions()).decisions)]).toEqual(["success", ["review"]]);
    const recover = t.github.traffic.fail("read", faults.outage);
    await t.advance(2 * SECOND);
    expect([t.status(), (await t.decisions()).decisions]).toEqual(["pending", {}]);
    recover();
    expect((await t.api("PUT", "gates/review", { ...request, round: 1 })).status).toBe(409);
  });

  test("is asked about again where a policy opens the gate", async () => {
    const policies = { review: { ...GUARD, autoOpen: true, validForSeconds: 600 } };
    const t = await pullScene({ config: { policies } });
    await t.pass(alice, { approvers: ["alice"] });
    await t.advance(HOUR);
    expect([await t.standing(), (await t.gate("review")).waitingFor]).toEqual([[2, "open", "pending"], ["alice"]]);
  });
});

test.each([
  ["an objection", (t) => t.pull.reply(bob, "reject: it leaks"), true],
  ["a withdrawal", (t) => t.pull.reply(alice, "unapprove"), true],
  ["an objection after the closing", (t) => [t.pull.close(walter), t.pull.reply(bob, "reject: it leaks")], true],
  ["a push", (t) => t.pull.push(walter), false],
])("%s overturns a pass: %s", async (_, act, isOverturned) => {
  const t = await pullScene();
  await t.pass(alice);
  act(t);
  await t.settle();
  const { decision } = await t.gate("review", 1);
  expect([decision.passed, decision.overturnedAt]).toEqual([
    true,
    isOverturned ? new Date(t.now()).toISOString() : undefined,
  ]);
});

describe("after a change of base", () => {
  async function retargeted() {
    const t = await pullScene();
    await t.open("review", { ...GUARD, reviews: true });
    const draft = t.pull.startReview(bob);
    await t.advance(MINUTE);
    t.pull.retarget(walter, "release");
    await t.advance(2 * SECOND);
    return Object.assign(t, { draft });
  }

  test("a review settles as a reply does, and the comment and the decision show the base", async () => {
    const t = await retargeted();
    t.pull.review(alice, "APPROVED");
    await t.advance(MINUTE);
    expect(await t.refusals()).toEqual([{ actor: "alice", reason: "stale-round" }]);
    expect((await t.commentOf("review")).body).toContain("into release");
    t.pull.review(alice, "APPROVED");
    await t.settle();
    expect(await t.gate("review")).toMatchObject({ base: "release", decision: { passed: true, base: "release" } });
  });

  test("a review that was begun before it passes nothing, however late it is submitted", async () => {
    const t = await retargeted();
    await t.advance(HOUR);
    t.draft.submit("APPROVED");
    await t.settle();
    expect([await t.standing(), await t.refusals()]).toEqual([
      [2, "open", "pending"],
      [{ actor: "bob", reason: "stale-round" }],
    ]);
  });
});

test("a no that is read after its gate has stopped following the head still fails the commit", async () => {
  const t = await pullScene();
  await t.open("review", GUARD);
  await t.advance(5 * SECOND);
  t.github.deliveries.mode = "lose";
  t.repo.lagMs = 10 * SECOND;
  t.pull.reply(bob, "reject review");
  t.repo.lagMs = 0;
  await t.advance(2 * SECOND);
  await t.open("review", { kind: "approval", digest: "v1" });
  expect(t.status()).toBe("pending");
  await t.advance(5 * MINUTE);
  expect(t.status()).toBe("failure");
});

const BY_TEAM = { authorizedUsers: [...defaultConfig.authorizedUsers, { team: TEAM }] };

test.each([
  ["is judged", "failure", (t) => t.pull.reply(bob, "reject review")],
  [
    "waits for a lookup",
    "pending",
    (t) => [t.github.traffic.fail("team", faults.outage), t.pull.reply(dave, "reject review")],
  ],
  [
    "waits for its inline comments",
    "pending",
    (t) => {
      t.github.traffic.fail((call) => !!call.variables?.reviews, faults.outage);
      const draft = t.pull.startReview(bob);
      draft.comment("A nit.");
      draft.submit("COMMENTED", "reject review");
    },
  ],
  [
    "waits for its Slack record",
    "pending",
    (t) => [t.github.traffic.fail("post", faults.outage), t.slack.reply(bob.slack, t.slackPosts()[0], "reject review")],
  ],
])(
  "a no that %s keeps a twin from turning the commit green, while its own status is held up",
  async (_, state, say) => {
    const t = await pullScene({ setup: ["--teams"], config: BY_TEAM });
    await t.pass(alice, { ...GUARD, slackChannel: channels.review });
    const twin = t.twin();
    const comment = await twin.open("review", GUARD);
    await t.advance(SECOND);
    // An earlier failure leaves its status backing off, so the rejection is not sent for a while.
    const recover = t.github.traffic.fail("status", faults.outage);
    t.pull.reply(alice, "withdraw review");
    await t.advance(SECOND);
    (await t.commentOf("review")).tick(alice);
    await t.advance(10 * MINUTE);
    recover();
    const { length } = t.repo.statuses;
    say(t);
    await t.settle();
    comment.tick(alice);
    await t.advance(10 * MINUTE);
    expect(new Set(t.repo.statuses.slice(length).map(({ state }) => state))).toEqual(new Set([state]));
  },
);

test("so does a waiting no to a gate that its paths leave out", async () => {
  const review = { autoOpen: true, followHead: true, paths: ["migrations/**"] };
  const t = await pullScene({ setup: ["--teams"], config: { ...BY_TEAM, policies: { review } } });
  const changing = (filename, more) =>
    t.another(t.repo.openPullRequest({ author: walter, files: [{ filename }], ...more }));
  const recover = t.github.traffic.fail("status", faults.outage);
  const { pull } = changing("src/a.ts");
  await t.advance(10 * MINUTE);
  recover();
  const twin = changing("migrations/a.sql", { head: pull.head, base: "release" });
  await t.advance(5 * SECOND);
  t.github.traffic.fail("team", faults.outage);
  pull.reply(dave, "reject review");
  await t.settle();
  (await twin.commentOf("review")).tick(alice);
  await t.advance(5 * SECOND);
  expect([(await twin.gate("review")).decision.passed, t.status(pull.head)]).toEqual([true, "pending"]);
});

test("a secondary limit that a rewrite meets keeps no rejected commit green", async () => {
  const t = await pullScene();
  await t.open("review", GUARD);
  t.github.traffic.fail("rewrite", faults.rateLimit(1800));
  (await t.commentOf("review")).tick(alice);
  await t.advance(MINUTE);
  const before = t.status();
  t.pull.reply(bob, "reject review");
  await t.advance(MINUTE);
  expect([before, t.status()]).toEqual(["success", "failure"]);
});
