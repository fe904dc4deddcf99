import { Webhook } from "standardwebhooks";
import { afterEach, expect, test, vi } from "vitest";
import { alice, bob, channels, DAY, faults, HOUR, MINUTE, SECOND, scene, secrets } from "../../support/index.ts";

afterEach(() => vi.useRealTimers());

/** The library checks the timestamp against the clock, so that is set to when the call arrived. */
function verified({ body, headers, at }) {
  vi.setSystemTime(at);
  return new Webhook(secrets.CALLBACK_SECRET).verify(body, headers);
}

async function withGate(request = {}) {
  const t = await scene({ callback: true });
  return { t, comment: await t.open("spec-quiz", request) };
}

test.each([
  ["decided", (_, comment) => comment.tick(alice)],
  ["cancelled", (t) => t.api("DELETE", "gates/spec-quiz")],
  ["cancelled", (t) => t.issue.reply(bob, "tickmark stop")],
  ["stale", (t) => t.api("PUT", "gates/spec-quiz", { digest: "b" })],
  ["expired", (t) => t.advance(61 * SECOND)],
])("a round that is %s is posted once, signed as Standard Webhooks", async (state, end) => {
  const { t, comment } = await withGate({ prompt: "Naïve 🎉", expiresInSeconds: 60 });
  await end(t, comment);
  await t.settle();
  const timestamp = new Date(t.now()).toISOString();
  await t.advance(5 * MINUTE);
  const data = { workItem: t.issue.reference, gate: await t.gate("spec-quiz", 1) };
  expect(t.callbacks.calls.map(verified)).toEqual([{ type: `gate.${state}`, timestamp, data }]);
});

test.each([
  [bob, "reject deploy: not yet"],
  [alice, "withdraw deploy"],
])("a pass that is overturned is posted again, under another id (%#)", async (who, words) => {
  const t = await scene({ callback: true });
  (await t.open("deploy", { kind: "approval" })).tick(alice);
  await t.advance(MINUTE);
  t.issue.reply(who, words);
  await t.advance(5 * MINUTE);
  const gate = await t.gate("deploy", 1);
  const calls = t.callbacks.calls.filter((call) => verified(call).data.gate.round === 1);
  const data = { workItem: t.issue.reference, gate };
  expect(calls.map(verified)).toEqual([
    expect.objectContaining({ type: "gate.decided" }),
    { type: "gate.overturned", timestamp: gate.decision.overturnedAt, data },
  ]);
  expect(calls[1].headers["webhook-id"]).not.toBe(calls[0].headers["webhook-id"]);
  const { schemas } = (await t.api("GET", "/openapi.json")).body.components;
  expect(schemas.Callback.properties.type.enum).toContain("gate.overturned");
});

test("an answer that leaves the round open is not posted", async () => {
  const { t, comment } = await withGate({ quorum: 2 });
  comment.tick(alice);
  await t.settle();
  expect([(await t.gate("spec-quiz")).answers, t.callbacks.calls]).toMatchObject([[{}], []]);
});

test.each([
  ["a 503", faults.outage],
  ["a 404", { status: 404 }],
  ["a broken connection", faults.disconnect],
])("after %s it is sent again within 5 s, under the same id", async (_, fault) => {
  const { t, comment } = await withGate();
  t.callbacks.fail("*", fault, 2);
  comment.tick(alice);
  await t.advance(HOUR);
  const [first, second] = t.callbacks.calls;
  expect(second.at - first.at).toBeLessThanOrEqual(5 * SECOND);
  expect(t.callbacks.calls.map(({ headers }) => headers["webhook-id"])).toEqual(
    Array(3).fill(first.headers["webhook-id"]),
  );
});

test("it is retried for a day, each time freshly signed, and then visibly given up", async () => {
  const { t, comment } = await withGate();
  t.callbacks.fail("*", faults.outage);
  comment.tick(alice);
  await t.advance(2 * DAY);
  const { calls } = t.callbacks;
  expect(Math.floor((calls.at(-1).at - calls[0].at) / HOUR)).toBe(24);
  expect(await t.events("upstream.abandoned")).toMatchObject([{ service: "callback" }]);
  expect(await t.alarmAt()).toBeNull();
  expect(verified(calls.at(-1))).toEqual(verified(calls[0]));
});

test("a redirect is not followed", async () => {
  const { t, comment } = await withGate();
  t.callbacks.fail("*", { status: 307, headers: { location: `${t.urls.callback}/elsewhere` } }, 1);
  comment.tick(alice);
  await t.settle();
  expect(t.callbacks.calls).toHaveLength(1);
  expect(await t.events("upstream.failed")).toMatchObject([{ service: "callback", status: 307 }]);
});

test("a caller cannot name an address of its own", async () => {
  const t = await scene({ callback: true });
  expect((await t.api("PUT", "gates/spec-quiz", { callbackUrl: t.urls.callback })).status).toBe(422);
});

test("one that keeps failing holds up neither GitHub nor the next round's, which has its own id", async () => {
  const { t, comment } = await withGate();
  t.callbacks.fail(({ body }) => JSON.parse(body).data.gate.round === 1, faults.outage);
  comment.tick(alice);
  await t.settle();
  (await t.open("spec-quiz", { digest: "b" })).tick(alice);
  await t.settle();
  expect([comment.boxes, (await t.decisions()).history.length]).toEqual([[], 2]);
  expect(new Set(t.callbacks.calls.map(({ headers }) => headers["webhook-id"])).size).toBe(2);
});

test("it does not wait for GitHub", async () => {
  const { t } = await withGate();
  t.github.traffic.fail("*", faults.rateLimit(3600));
  await t.api("DELETE", "gates/spec-quiz");
  await t.settle();
  expect(t.callbacks.calls).toHaveLength(1);
});

test.each([
  ["reject deploy", true],
  ["withdraw deploy", false],
])(
  "a pass is held back while %j is still to be judged, and then says if it is overturned",
  async (words, isOverturned) => {
    const t = await scene({ callback: true });
    const comment = await t.open("deploy", { kind: "approval", slackChannel: channels.review });
    t.callbacks.fail("*", faults.outage, 1);
    comment.tick(alice);
    await t.settle();
    const recover = t.github.traffic.fail("post", faults.outage);
    t.slack.reply(bob.slack, t.slackPosts()[0], words);
    await t.advance(20 * SECOND);
    expect(t.callbacks.calls).toHaveLength(1);
    recover();
    await t.advance(2 * MINUTE);
    const calls = t.callbacks.calls.map(verified);
    expect(calls.filter(({ type }) => type === "gate.overturned")).toHaveLength(Number(isOverturned));
    const [, { data }, ...more] = calls.filter(({ type }) => type === "gate.decided");
    expect([more, data.gate.decision.contested, "overturnedAt" in data.gate.decision]).toEqual([
      [],
      undefined,
      isOverturned,
    ]);
  },
);
