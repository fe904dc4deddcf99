// One job that GitHub holds up or refuses must not leave anything else wrong.
import { expect, test } from "vitest";
import { alice, bob, faults, HOUR, MINUTE, SECOND, scene, walter } from "../../support/index.ts";
import { GUARD, pullScene } from "../../support/pulls.ts";

const spent = { status: 403, headers: { "x-ratelimit-remaining": "0", "retry-after": "60" } };

test.each([
  ["a secondary limit holds only posts", faults.rateLimit(60), "failure"],
  ["so does one that GraphQL only words", faults.untypedRateLimit, "failure"],
  ["a spent quota holds every call", spent, "success"],
])("met by a post, %s", async (_, fault, status) => {
  const t = await pullScene();
  await t.pass(alice);
  t.github.traffic.reset();
  t.github.traffic.fail("post", fault, 1);
  await t.api("PUT", "gates/other", { kind: "approval" });
  await t.settle();
  await t.twin().api("PUT", "gates/other", { kind: "approval" });
  t.issue.reply(bob, "reject review: it drops an index");
  await t.advance(59 * SECOND);
  expect([t.status(), t.github.traffic.count("post")]).toEqual([status, 1]);
  await t.advance(MINUTE);
  expect([t.status(), (await t.gate("other")).comment]).toEqual(["failure", expect.any(String)]);
});

test("a limit that one repository's post meets does not keep another's gate from being posted", async () => {
  const t = await scene();
  t.github.traffic.fail("post", faults.rateLimit(600), 1);
  await t.api("PUT", "gates/plan", { kind: "approval" });
  await t.settle();
  const other = t.item(t.addRepository("acme/unlimited").addIssue({ author: walter }));
  await other.open("plan", { kind: "approval" });
  expect([t.issue.comments.length, other.issue.comments.length]).toEqual([0, 1]);
});

test("a twin's hold is recorded when its PUT returns, though it cannot send its status yet", async () => {
  const t = await pullScene();
  const comment = await t.open("review", GUARD);
  const twin = t.twin();
  await twin.track();
  t.github.traffic.fail("read", { ...faults.outage, headers: { "retry-after": "60" } }, 1);
  await twin.api("POST", "sync");
  expect((await twin.api("PUT", "gates/review", GUARD)).body.state).toBe("open");
  comment.tick(alice);
  await t.advance(2 * MINUTE);
  expect((await t.gate("review")).state).toBe("decided");
  expect(t.repo.statuses.map(({ state }) => state)).not.toContain("success");
});

test.each([15 * SECOND, 5 * MINUTE])(
  "a post that lands unannounced %i ms after its round ended stops asking",
  async (late) => {
    const t = await scene();
    t.github.deliveries.mode = "lose";
    let land;
    const remove = t.github.traffic.intercept((call, proceed) => {
      if (call.kind !== "post") return proceed();
      remove();
      land = proceed;
      return Response.json({}, { status: 504 });
    });
    await t.api("PUT", "gates/deploy", { kind: "approval" });
    await t.settle();
    await t.api("DELETE", "gates/deploy");
    await t.advance(late);
    await land();
    expect(t.issue.comments[0].boxes).toHaveLength(1);
    await t.advance(4 * late);
    expect(t.issue.comments[0].boxes).toEqual([]);
    await t.advance(HOUR);
    expect(await t.alarmAt()).toBeNull();
  },
);

test("refused statuses are retried without reading each other, and all arrive in the end", async () => {
  const t = await pullScene();
  await t.open("review", GUARD);
  const recover = t.github.traffic.fail("status", faults.forbidden);
  const heads = [];
  const rowsPerAttempt = async (pushes) => {
    while (heads.length < pushes) {
      t.issue.push(walter);
      heads.push(t.issue.head);
      await t.jump(MINUTE);
      await t.settle();
    }
    await t.object.rowsRead();
    const before = t.github.traffic.count("status");
    await t.api("POST", "sync");
    await t.settle();
    return (await t.object.rowsRead()) / (t.github.traffic.count("status") - before);
  };
  const few = await rowsPerAttempt(5);
  expect(await rowsPerAttempt(40)).toBeLessThan(1.2 * few);
  expect((await t.gate("review")).blocked).toContain("403");
  recover();
  await t.advance(HOUR);
  expect(heads.map((head) => t.status(head))).toEqual(heads.map(() => "pending"));
}, 60_000);

test.each(["app", "token"])(
  "deleting a repository cancels the open rounds of all its items, in %s mode",
  async (mode) => {
    const t = await scene({ mode });
    const items = [t, t.item(t.repo.addIssue({ author: walter }))];
    for (const item of items) await item.open("deploy", { kind: "approval" });
    t.repo.delete(alice);
    await t.settle();
    const { gates } = (await t.api("GET", `/v1/owners/${t.repo.owner}/gates`)).body;
    const own = gates.filter(({ workItem }) => workItem.startsWith(`${t.repo.fullName}#`));
    expect(own.map(({ state }) => state)).toEqual(["cancelled", "cancelled"]);
  },
);

test.each([
  ["the doorbells of a burst", "status", (t) => t.github.traffic],
  ["failing callbacks", "*", (t) => t.callbacks],
])(
  "a retry reads no more rows as %s pile up",
  async (_, kind, trafficOf) => {
    const t = await pullScene({ callback: true });
    const traffic = trafficOf(t);
    const recover = traffic.fail(kind, faults.forbidden);
    const attempts = () => (kind === "status" ? traffic.count(kind) : traffic.calls.length);
    let rounds = 0;
    const rowsPerAttempt = async (wanted) => {
      for (; rounds < wanted; rounds++) {
        await t.api("PUT", "gates/review", GUARD);
        await t.settle();
        await t.api("DELETE", "gates/review");
        if (kind === "status") t.issue.push(walter);
      }
      await t.settle();
      await t.object.rowsRead();
      const before = attempts();
      await t.api("POST", "sync");
      await t.settle();
      return (await t.object.rowsRead()) / (attempts() - before);
    };
    const few = await rowsPerAttempt(35);
    expect(await rowsPerAttempt(70)).toBeLessThan(1.2 * few);
    const stuck = async () => {
      const { gates } = (await t.api("GET", `/v1/owners/${t.repo.owner}/gates?stuck=true&limit=100`)).body;
      return gates.filter(({ workItem }) => workItem === t.issue.reference);
    };
    await t.jump(6 * MINUTE);
    await t.settle();
    expect(await stuck()).toHaveLength(kind === "status" ? 1 : 70);
    recover();
    // A retry can be an hour away, and with so many jobs the list follows a minute later.
    await t.advance(HOUR + MINUTE);
    expect(await stuck()).toEqual([]);
  },
  120_000,
);
