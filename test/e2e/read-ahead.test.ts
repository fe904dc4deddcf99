import { expect, test } from "vitest";
import { alice, bob, DAY, faults, MINUTE, scene } from "../support/index.ts";

const PATIENCE = { timeout: 20_000 };

async function openGate() {
  const t = await scene({ vars: { READS_AHEAD: "yes" } });
  const comment = await t.open("spec-quiz");
  t.github.traffic.reset();
  return { t, comment, calls: (kind) => t.github.traffic.count(kind) };
}

test("a delivery starts its read before any alarm has run, and the alarm does not repeat it", async () => {
  const { t, comment, calls } = await openGate();
  comment.tick(alice);
  await t.deliver();
  expect((await t.api("GET", "gates/spec-quiz?wait=20")).body.state).toBe("decided");
  await t.advance(DAY);
  expect([calls("read"), calls("rewrite"), await t.alarmAt()]).toEqual([1, 1, null]);
});

test("a tick that is delivered during that read gets a read of its own", async () => {
  const { t, comment, calls } = await openGate();
  const held = t.github.traffic.hold("read", { applied: true });
  t.issue.reply(alice, "Reading it now.");
  await t.deliver();
  await held.arrived;
  comment.tick(bob);
  await t.deliver();
  held.release();
  await t.settle();
  expect((await t.gate("spec-quiz")).decision.attestedBy).toBe("bob");
  expect(calls("read")).toBe(2);
});

test("a crash during that read loses nothing, since the delivery and the alarm are stored", async () => {
  const { t, comment } = await openGate();
  const held = t.github.traffic.hold("read");
  comment.tick(alice);
  await t.deliver();
  await held.arrived;
  await t.restart();
  held.release();
  await t.settle();
  expect((await t.gate("spec-quiz")).decision.attestedBy).toBe("alice");
});

test("if that read fails, the alarm tries again", async () => {
  const { t, comment, calls } = await openGate();
  t.github.traffic.fail("read", faults.outage, 1);
  comment.tick(alice);
  await t.deliver();
  await expect.poll(() => calls("read"), PATIENCE).toBe(1);
  await t.advance(MINUTE / 2);
  expect([(await t.gate("spec-quiz")).state, calls("read")]).toEqual(["decided", 2]);
});
