import { expect, test } from "vitest";
import { alice, bob, carol, channels, MINUTE, SECOND, scene } from "../../support/index.ts";
import { GUARD, pullScene } from "../../support/pulls.ts";

const APPROVAL = { kind: "approval", digest: "v1" };
const under = (policy) => ({ config: { policies: { deploy: { kind: "approval", ...policy } } } });

test.each([
  { quorum: 2 },
  { approvers: ["bob"] },
  { exclude: ["carol"] },
  { via: ["reply"] },
  { strict: true },
  { excludeAuthor: true },
  { validForSeconds: 60 },
])("a round does not pass once its policy has %j, and the next one opens under that", async (policy) => {
  const t = await scene();
  const comment = await t.open("deploy", APPROVAL);
  t.github.deliveries.mode = "lose";
  comment.tick(alice);
  await t.restart(under(policy));
  await t.gate("deploy");
  await t.advance(MINUTE);
  expect((await t.gate("deploy", 1)).state).toBe("stale");
  expect(await t.gate("deploy")).toMatchObject({ round: 2, state: "open", digest: "v1", request: policy });
  expect(await t.refusals()).toEqual([{ actor: "alice", reason: "stale-round" }]);
  expect((await t.api("PUT", "gates/deploy", APPROVAL)).body.round).toBe(2);
});

test.each([
  {},
  { quorum: 1, strict: false, exclude: [] },
  { notify: ["bob"], slackChannel: channels.review, title: "New" },
])("a policy of %j tightens nothing, so the round goes on", async (policy) => {
  const t = await scene();
  const comment = await t.open("deploy", APPROVAL);
  await t.restart(under(policy));
  comment.tick(alice);
  await t.advance(SECOND);
  expect((await t.gate("deploy")).decision).toMatchObject({ round: 1, passed: true });
});

test("a pull request's gate needs the new quorum, and its approvers are mentioned again", async () => {
  const t = await pullScene();
  await t.open("review", GUARD);
  await t.restart({ config: { policies: { review: { kind: "approval", quorum: 2 } } } });
  await t.gate("review");
  await t.advance(MINUTE);
  const comment = await t.commentOf("review");
  expect(comment.body).toContain("Round 2");
  expect(comment.body).toContain("@bob");
  for (const [who, status] of [
    [bob, "pending"],
    [carol, "success"],
  ]) {
    comment.tick(who);
    await t.advance(MINUTE);
    expect(t.status()).toBe(status);
  }
});

test("a request that says `private: false` asks the same as a stored one that left it out", async () => {
  const t = await scene();
  (await t.open("deploy", APPROVAL)).tick(alice);
  await t.settle();
  const { body } = await t.api("PUT", "gates/deploy", { ...APPROVAL, private: false, round: 1 });
  expect(body).toMatchObject({ round: 1, decision: { passed: true } });
});
