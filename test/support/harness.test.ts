import { expect, test } from "vitest";
import { alice, channels, DAY, faults, HOUR, MINUTE, SoftwarePasskey, scene } from "./index.ts";

test("a scene with passkeys is its own publicUrl, before and after a restart", async () => {
  const t = await scene({ passkeys: [new SoftwarePasskey(alice)] });
  await t.open("plan", { kind: "approval" });
  await t.restart();
  const { origin } = new URL((await t.gate("plan")).page);
  expect(origin).toBe(t.publicUrl);
  expect((await fetch(`${origin}/healthz`)).status).toBe(200);
});

test("nothing happens until the test settles, and then without any time passing", async () => {
  const t = await scene();
  const start = t.now();
  (await t.open("spec-quiz")).tick(alice);
  await t.deliver();
  expect((await t.gate("spec-quiz")).state).toBe("open");
  await t.settle();
  const { openedAt, attestedAt } = (await t.gate("spec-quiz")).decision;
  expect([Date.parse(openedAt), Date.parse(attestedAt), t.now()]).toEqual([start, start, start]);
});

test("advancing stops at each alarm, on a clock that the stand-ins share", async () => {
  const t = await scene();
  await t.open("spec-quiz");
  const [start, firstAlarm] = [t.now(), await t.alarmAt()];
  await t.advance(DAY);
  const reads = t.repo.calls.filter(({ kind, at }) => kind === "read" && at > start);
  expect(reads[0].at).toBeGreaterThanOrEqual(firstAlarm);
  expect(new Set(reads.map(({ at }) => at)).size).toBeGreaterThanOrEqual(DAY / HOUR);
  expect(t.now()).toBe(start + DAY);
});

test("an earlier test's open gate makes no calls in a later one", async () => {
  await (await scene()).open("spec-quiz");
  const t = await scene();
  await t.advance(DAY);
  expect(t.github.traffic.calls).toEqual([]);
});

test("the Worker's logs and rows can be read", async () => {
  const t = await scene();
  const comment = await t.open("spec-quiz");
  t.github.traffic.fail("read", faults.disconnect, 1);
  comment.tick(alice);
  await t.advance(MINUTE);
  expect((await t.logs()).join("\n")).toContain("upstream.failed");
  expect(JSON.stringify(await t.tables())).toContain("spec-quiz");
});

test("a restart keeps the storage, and runs again the alarm that it cut short", async () => {
  const t = await scene();
  (await t.open("spec-quiz")).tick(alice);
  const held = t.github.traffic.hold("read");
  const settling = t.settle();
  await held.arrived;
  await t.restart({ callback: true });
  held.release();
  await settling;
  expect((await t.gate("spec-quiz")).state).toBe("open");
  await t.settle();
  expect(t.callbacks.calls.map(({ body }) => JSON.parse(body).type)).toEqual(["gate.decided"]);
});

test("in token mode the service posts as alice, and Slack is wired both ways", async () => {
  const t = await scene({ mode: "token" });
  const comment = await t.open("deploy", { kind: "approval", slackChannel: channels.review });
  expect(comment.author).toBe(alice);
  t.slack.press(alice.slack, t.slackPosts()[0], "Approve");
  await t.settle();
  expect((await t.gate("deploy")).decision).toMatchObject({ via: "slack", credential: "token" });
});

test("in real time, deliveries and alarms run by themselves", async () => {
  const t = await scene({ realTime: true });
  await t.api("PUT", "gates/spec-quiz", {});
  await expect.poll(() => t.issue.comments, { timeout: 20_000 }).toHaveLength(1);
  t.issue.comments[0].tick(alice);
  expect((await t.api("GET", "gates/spec-quiz?wait=20")).body.state).toBe("decided");
});
