import { describe, expect, test } from "vitest";
import { alice, bob, faults, MINUTE, SECOND, sam, scene } from "../../support/index.ts";
import { GUARD, pullScene } from "../../support/pulls.ts";
import { callTool, connect } from "../mcp/client.ts";
import { APPROVAL, callersOf, denial } from "./callers.ts";

/** An item whose gate `plan` has passed, so that no round is open. */
async function betweenRounds(settings = {}) {
  const t = await scene(settings);
  (await t.open("plan", APPROVAL)).tick(alice);
  await t.advance(MINUTE);
  return Object.assign(t, {
    inSlack: (who, text) => t.slack.reply(who.slack, t.slackPosts()[0], text),
    async say(who, text) {
      const reply = t.issue.reply(who, text);
      await t.advance(SECOND);
      return reply;
    },
    /** Who stopped the item, and the gates whose passes hold. */
    standing: async () => [(await t.gate("plan")).stopped?.actor, Object.keys((await t.decisions()).decisions)],
  });
}
const STOPPED = ["bob", []];
const RUNNING = [undefined, ["plan"]];

test("a stop cancels the open rounds, ends every wait for them, and is told", async () => {
  const t = await betweenRounds();
  const comment = await t.open("deploy", APPROVAL);
  await t.open("spec-quiz");
  const { wait, ask, action, httpHook, commandHook } = callersOf(t);
  const waits = [wait("deploy"), ask("deploy"), action("deploy"), httpHook(), commandHook()];
  await expect.poll(t.object.sockets, { timeout: 30_000 }).toBe(waits.length);
  const { url } = await t.say(bob, "That is the wrong cluster, tickmark stop");

  expect(await Promise.all(waits)).toEqual([6, 6, [6, "stopped"], denial(/bob/), denial(/bob/)]);
  expect(await t.events("gate.cancelled")).toMatchObject(Array(4).fill({ cause: "stopped" }));
  expect(await t.gate("deploy")).toMatchObject({ state: "cancelled", stopped: { actor: "bob", comment: url } });
  expect([comment.boxes, t.told(bob)]).toEqual([[], expect.stringMatching(/has stopped.*`tickmark resume`/)]);
});

test("a stop between rounds holds back every caller, until it is lifted", async () => {
  const t = await betweenRounds();
  await t.say(bob, "tickmark stop");
  const { wait, ask, action, httpHook, commandHook } = callersOf(t);
  expect(await t.standing()).toEqual(STOPPED);
  for (const name of ["plan", "deploy"]) {
    expect(await t.api("PUT", `gates/${name}`, APPROVAL)).toMatchObject({ status: 409, body: { code: "stopped" } });
    expect([await ask(name), await action(name)]).toEqual([6, [6, "stopped"]]);
  }
  expect([await wait("plan"), await httpHook(), await commandHook()]).toEqual([6, denial(/bob/), denial(/bob/)]);
  const [mcp, plan] = [await connect(t), { item: t.issue.reference, name: "plan" }];
  expect([await callTool(mcp, "ask", { ...plan, ...APPROVAL }), await callTool(mcp, "wait", plan)]).toMatchObject([
    { isError: true, sentence: expect.stringContaining("bob stopped") },
    { sentence: expect.stringContaining("allows nothing: bob stopped") },
  ]);
  expect((await t.api("GET", "rounds")).body.rounds).toHaveLength(1);

  await t.say(alice, "tickmark resume");
  expect([await t.standing(), t.told(alice)]).toEqual([RUNNING, expect.stringContaining("has lifted the stop")]);
  expect([await ask("plan"), (await t.api("PUT", "gates/deploy", APPROVAL)).status]).toEqual([0, 201]);
  expect((await t.events()).filter(({ type }) => type.startsWith("item."))).toMatchObject([
    { type: "item.stopped", actor: "bob" },
    { type: "item.resumed", actor: "alice" },
  ]);
});

test.each([
  ["tickmark resume", alice, RUNNING],
  ["Tickmark start, with the other cluster", bob, RUNNING],
  ["tickmark resume", sam, STOPPED],
  ["Do not say tickmark resume yet", alice, STOPPED],
  ["> tickmark resume", alice, STOPPED],
  ["tickmark resume\ntickmark stop", alice, STOPPED],
  ["approve plan", alice, STOPPED],
])("after a stop, %j (%#)", async (text, who, standing) => {
  const t = await betweenRounds();
  await t.say(bob, "tickmark stop");
  await t.say(who, text);
  expect(await t.standing()).toEqual(standing);
});

test.each(["tickmark stop", "tickmark pause"])("a resume that %j spoils is refused aloud", async (other) => {
  const t = await betweenRounds();
  await t.say(bob, "tickmark stop");
  const { length } = t.issue.comments;
  await t.say(alice, `tickmark resume\n${other}`);
  const said = t.issue.comments.slice(length + 1).map(({ body }) => body);
  expect([await t.standing(), said.join()]).toEqual([
    STOPPED,
    expect.stringMatching(/two commands.*`tickmark resume`/s),
  ]);
});

test("a stranger stops nothing, and neither does a pause", async () => {
  const t = await betweenRounds();
  await t.say(sam, "tickmark stop");
  await t.say(bob, "tickmark pause");
  expect(await t.standing()).toEqual(RUNNING);
});

test("the words that lift a stop are those of the settings", async () => {
  const t = await betweenRounds({ config: { keywords: { resume: "", start: "bot go" } } });
  await t.say(bob, "tickmark stop");
  expect([t.told(bob), (await t.api("PUT", "gates/plan", APPROVAL)).body.detail]).toEqual(
    Array(2).fill(expect.stringContaining("bot go")),
  );
  await t.say(bob, "bot go");
  expect(await t.standing()).toEqual(RUNNING);
});

test.each([
  ["stop", "resume", RUNNING],
  ["resume", "stop", STOPPED],
])("a %s in Slack that reaches the ledger after a later %s keeps its turn", async (first, second, standing) => {
  const t = await betweenRounds();
  if (first === "resume") await t.say(bob, "tickmark stop");
  t.slack.deliveries.mode = "hold";
  t.inSlack(bob, `tickmark ${first}`);
  await t.advance(2 * SECOND);
  await t.say(bob, `tickmark ${second}`);
  t.slack.deliveries.release();
  await t.advance(MINUTE);
  expect([await t.standing(), (await t.messages()).at(-1).source]).toEqual([standing, "slack"]);
});

test.each([
  ["a stop", "tickmark stop", RUNNING],
  ["a resume", "tickmark resume", STOPPED],
])("%s whose delivery is lost is found by the next request", async (_, text, before) => {
  const t = await betweenRounds();
  if (before === STOPPED) await t.say(bob, "tickmark stop");
  t.github.deliveries.mode = "lose";
  t.issue.reply(bob, text);
  await t.advance(10 * MINUTE);
  expect((await t.api("PUT", "gates/plan", APPROVAL)).status).toBe(before === STOPPED ? 200 : 409);
});

test("a stop in Slack lets nothing pass while GitHub will not take its record", async () => {
  const t = await betweenRounds();
  const comment = await t.open("deploy", APPROVAL);
  const recover = t.github.traffic.fail("post", faults.outage);
  t.inSlack(bob, "tickmark stop");
  await t.advance(SECOND);
  comment.tick(alice);
  await t.advance(MINUTE);
  expect([(await t.gate("deploy")).state, (await t.decisions()).decisions]).toEqual(["open", {}]);
  recover();
  await t.advance(5 * MINUTE);
  expect([(await t.gate("deploy")).state, await t.standing()]).toEqual(["cancelled", STOPPED]);
  t.inSlack(bob, "tickmark resume");
  await t.advance(SECOND);
  expect([await t.standing(), t.slackPosts().at(-1).text]).toEqual([RUNNING, expect.stringContaining("lifted")]);
});

test("a gate that follows the head goes on through a stop", async () => {
  const t = await pullScene();
  const comment = await t.open("review", GUARD);
  t.issue.reply(bob, "tickmark stop");
  await t.advance(SECOND);
  expect([await t.standing(), (await t.gate("review")).stopped]).toEqual([[1, "open", "pending"], null]);
  comment.tick(alice);
  await t.advance(SECOND);
  expect([await t.standing(), (await t.decisions()).decisions]).toMatchObject([
    [1, "decided", "success"],
    { review: {} },
  ]);
  expect([await callersOf(t).wait("review"), (await t.api("PUT", "gates/review", GUARD)).status]).toEqual([0, 200]);
  t.pull.push(bob);
  await t.advance(MINUTE);
  expect([await t.standing(), (await t.api("PUT", "gates/plan", APPROVAL)).status]).toEqual([
    [2, "open", "pending"],
    409,
  ]);
});

describe("an edit", () => {
  test.each([
    ["edited away before it is read", false, (reply) => reply.edit(bob, "Never mind")],
    ["hidden before it is read", false, (reply) => reply.minimize(alice)],
    ["edited into a resume", true, (reply) => reply.edit(bob, "tickmark resume")],
    ["deleted", true, (reply) => reply.delete(bob)],
  ])("lifts no stop: one that is %s stands", async (_, isRead, change) => {
    const t = await betweenRounds();
    const reply = t.issue.reply(bob, "tickmark stop");
    if (isRead) await t.advance(SECOND);
    change(reply);
    await t.advance(MINUTE);
    expect(await t.standing()).toEqual(STOPPED);
  });

  test.each([
    ["stop", RUNNING],
    ["resume", STOPPED],
  ])("that makes a %s does nothing, and its writer is told", async (command, standing) => {
    const t = await betweenRounds();
    if (standing === STOPPED) await t.say(bob, "tickmark stop");
    (await t.say(alice, "Hello")).edit(alice, `tickmark ${command}`);
    await t.advance(MINUTE);
    expect([await t.standing(), t.told(alice)]).toEqual([standing, expect.stringContaining("edited")]);
  });
});
