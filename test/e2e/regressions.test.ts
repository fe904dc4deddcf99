// Faults that the simulation found, each as its shrunk history.
import { expect, test } from "vitest";
import { alice, bob, faults, MINUTE, SECOND, scene } from "../support/index.ts";

const warnings = (t) => t.issue.comments.flatMap(({ body }) => body.match(/^⚠️.*/gm) ?? []);

test("a refusal is shown although the round that took over was cancelled before it was posted", async () => {
  const t = await scene();
  await t.open("deploy", { kind: "approval", digest: "first" });
  t.issue.reply(alice, "approve");
  await t.jump(5 * SECOND);
  await t.api("PUT", "gates/deploy", { kind: "approval", digest: "second" });
  await t.api("DELETE", "gates/deploy");
  await t.advance(MINUTE);
  expect(await t.refusals()).toEqual([{ actor: "alice", reason: "stale-round" }]);
  expect(warnings(t)).toEqual([expect.stringContaining("alice")]);
});

test("reads that lag half a minute do not double a comment, nor lose the tick on it", async () => {
  const t = await scene();
  t.repo.lagMs = 30 * SECOND;
  const comment = await t.open("deploy", { kind: "approval" });
  t.issue.reply(bob, "What about the cache?");
  await t.advance(35 * SECOND);
  comment.tick(alice);
  await t.advance(5 * MINUTE);
  expect(t.github.traffic.count("post")).toBe(1);
  expect((await t.gate("deploy")).decision?.attestedBy).toBe("alice");
});

test("a refusal is shown although the same read brings the deciding answer", async () => {
  const t = await scene();
  const comment = await t.open("deploy", { kind: "approval" });
  const recover = t.github.traffic.fail("read", faults.outage);
  t.issue.reply(bob, "looks good, but wait");
  await t.advance(5 * SECOND);
  comment.tick(alice);
  recover();
  await t.advance(MINUTE);
  expect((await t.gate("deploy")).state).toBe("decided");
  expect(warnings(t)).toEqual([expect.stringContaining("bob")]);
});
