import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { envFor, tickmark } from "../../cli/launch.ts";
import { alice, channels, DAY, faults, HOUR, MINUTE, SECOND, scene, walter } from "../../support/index.ts";

const narrow = { name: "narrow", tokenSha256: createHash("sha256").update("narrow").digest("hex") };
const approval = { kind: "approval" };

/** Repositories outlast their test, so each test has an owner of its own. */
async function ownerScene(owner, settings = {}) {
  const callers = [{ ...narrow, repositories: [`${owner}/other`] }];
  const t = await scene({ ...settings, config: { repositories: [`${owner}/*`], callers } });
  const repo = t.addRepository(`${owner}/app`);
  const item = t.item(
    settings.pullRequest ? repo.addPullRequest({ author: walter }) : repo.addIssue({ author: walter }),
  );
  const list = async (query, as) =>
    (await t.api("GET", `/v1/owners/${owner}/gates?${query}`, undefined, as)).body.gates;
  const stuck = async (query = "") =>
    (await list(`stuck=true&${query}`)).map(({ name, state, stuck }) => `${name} ${state} ${stuck.operation}`);
  const checks = async () => (await t.api("GET", "/v1/doctor")).body.checks.filter(({ name }) => /^stuck/.test(name));
  const advance = async (ms) => {
    await t.settle();
    await t.advance(ms);
  };
  return { t, repo, item, list, stuck, checks, advance };
}

test("a refused post blocks at once, is stuck after five minutes, and fails doctor until it is mended", async () => {
  const { t, item, list, stuck, checks, advance } = await ownerScene("posts");
  await item.open("sound", approval);
  const recover = t.github.traffic.fail("post", faults.forbidden);
  const since = new Date(t.now()).toISOString();
  await item.api("PUT", "gates/plan", approval);
  await advance(5 * MINUTE - SECOND);
  const { blocked } = await item.gate("plan");
  expect(blocked).toContain("403");
  expect(await list("")).toMatchObject([
    { name: "sound", blocked: null, stuck: null },
    { name: "plan", blocked, stuck: null },
  ]);
  expect([await stuck(), await checks()]).toMatchObject([[], [{ status: "ok" }]]);

  await advance(SECOND);
  const [gate, ...others] = await list("stuck=true");
  expect([gate.name, others, Date.parse(gate.stuck.since)]).toEqual(["plan", [], Date.parse(since)]);
  expect(gate.stuck).toMatchObject({ operation: "comment", detail: blocked });
  expect(await list("stuck=false")).toHaveLength(2);
  expect(await list("stuck=true", { token: "narrow" })).toEqual([]);
  expect(await checks()).toEqual([
    { name: `stuck ${gate.workItem} plan, round 1`, status: "failed", detail: expect.stringContaining(blocked) },
  ]);
  const { stdout } = await tickmark(["waiting", "posts", "--stuck"], envFor(t.url));
  expect(stdout).toMatch(/TROUBLE\nposts\/app#\d+ +plan .*Its comment has been failing since .*403.*\n$/);

  recover();
  await item.api("POST", "sync");
  await t.settle();
  expect(await list("")).toMatchObject([{ blocked: null }, { blocked: null, stuck: null }]);
  expect(await checks()).toMatchObject([{ status: "ok" }]);
});

test("a failing read holds up the open rounds, and not one that has ended", async () => {
  const { t, item, stuck, advance } = await ownerScene("reads");
  await item.open("kept", approval);
  await item.open("dropped", approval);
  const recover = t.github.traffic.fail("read", faults.outage);
  await advance(7 * MINUTE);
  expect(await stuck()).toEqual(["kept open read", "dropped open read"]);
  await item.api("DELETE", "gates/dropped");
  await t.restart();
  await advance(SECOND);
  expect((await stuck()).filter((line) => line.endsWith("read"))).toEqual(["kept open read"]);
  recover();
  await advance(6 * MINUTE);
  expect(await stuck()).toEqual([]);
});

test("an ended round is stuck on its callback, until a sync delivers it or it is given up", async () => {
  const { t, item, stuck, advance } = await ownerScene("callbacks", { callback: true });
  let recover = t.callbacks.fail("*", faults.outage);
  (await item.open("first", approval)).tick(alice);
  await advance(6 * MINUTE);
  expect([await stuck(), await stuck("state=open")]).toEqual([["first decided callback"], []]);
  recover();
  await item.api("POST", "sync");
  await t.settle();
  expect(await stuck()).toEqual([]);

  recover = t.callbacks.fail("*", faults.outage);
  (await item.open("second", approval)).tick(alice);
  await advance(6 * MINUTE);
  expect(await stuck()).toEqual(["second decided callback"]);
  await advance(DAY + HOUR);
  expect(await stuck()).toEqual([]);
});

test("a decided round is stuck on its status", async () => {
  const { t, item, stuck, advance } = await ownerScene("statuses", { pullRequest: true });
  const comment = await item.open("review", { ...approval, followHead: true });
  t.github.traffic.fail("status", faults.outage);
  comment.tick(alice);
  await advance(6 * MINUTE);
  expect(await stuck()).toEqual(["review decided status"]);
});

test("a round whose Slack notice waits behind a failing one is stuck too", async () => {
  const { t, item, stuck, advance } = await ownerScene("notices");
  const request = { ...approval, slackChannel: channels.review };
  const comment = await item.open("first", request);
  t.slack.traffic.fail("chat.postMessage", faults.outage);
  comment.tick(alice);
  await t.settle();
  await item.open("second", request);
  await advance(6 * MINUTE);
  expect(await stuck()).toEqual(["first decided notice", "second open notice"]);
});

test("a new round has its own five minutes, however long ago the item's reads began to fail", async () => {
  const { t, item, stuck, advance } = await ownerScene("streaks");
  await item.open("old", approval);
  const recover = t.github.traffic.fail("read", faults.outage);
  await advance(2 * MINUTE);
  await item.api("DELETE", "gates/old");
  await advance(10 * MINUTE);
  recover();
  await item.api("PUT", "gates/new", approval);
  t.github.traffic.fail("read", faults.outage);
  await advance(5 * MINUTE - SECOND);
  expect(await stuck()).toEqual([]);
  await advance(SECOND);
  expect(await stuck()).toEqual(["new open read"]);
});

test("rounds that wait out a rate limit which another item met are stuck too, until it ends", async () => {
  const { t, repo, item, list, stuck, advance } = await ownerScene("quotas");
  const [idle, other] = [1, 2].map(() => t.item(repo.addIssue({ author: walter })));
  await idle.open("unread", approval);
  await other.open("dropped", approval);
  await item.track();
  t.github.traffic.fail("read", faults.rateLimit(900), 1);
  await item.api("POST", "sync");
  await other.api("DELETE", "gates/dropped");
  await advance(7 * MINUTE);
  expect(await stuck()).toEqual(["unread open read", "dropped cancelled comment"]);
  expect((await list("stuck=true"))[0].stuck.detail).toContain("rate limit");
  await advance(9 * MINUTE);
  expect(await stuck()).toEqual([]);
});

test.each([
  ["quorum", { quorum: 3 }, { authorizedUsers: ["alice", "bob"] }, "3 must answer, but only 2 may"],
  ["approvers", { approvers: ["bob"] }, { authorizedUsers: ["alice"] }, "each of them is unauthorized"],
  ["nobody", {}, { authorizedUsers: [] }, "nobody is left"],
])("a round that new settings leave with no %s is blocked and stuck at once", async (owner, request, config, cause) => {
  const { t, item, stuck, advance } = await ownerScene(`no-${owner}`);
  await item.open("plan", { ...approval, ...request });
  await t.restart({ config: { repositories: [`no-${owner}/*`], ...config } });
  expect((await item.gate("plan")).blocked).toContain(cause);
  await advance(SECOND);
  expect(await stuck()).toEqual(["plan open passing"]);
});

test("a team that GitHub does not show blocks its round at once, hides no other, and clears once it shows", async () => {
  const { t, item, list, stuck, advance } = await ownerScene("teams", { setup: ["--teams"] });
  await item.open("typo", { ...approval, approvers: ["teams/relaese"] });
  await item.open("plan", approval);
  expect((await item.gate("typo")).blocked).toContain("teams/relaese");
  expect(await stuck()).toEqual(["typo open teams"]);
  expect((await list("for=alice")).map(({ name }) => name)).toEqual(["plan"]);
  t.github.accounts.setTeam("teams/relaese", [alice]);
  await advance(MINUTE);
  expect([(await item.gate("typo")).blocked, await stuck()]).toEqual([null, []]);
});

test.each([
  [{ slackChannel: channels.chat }, expect.stringContaining("gate.feedback")],
  [
    { slackChannel: channels.chat, kind: "selection", options: [{ id: "a", label: "A" }] },
    expect.stringContaining("control.command"),
  ],
  [{ slackChannel: channels.review, approvers: ["carol"] }, expect.stringContaining("Slack id")],
  [{ slackChannel: channels.review, approvers: ["bob"] }, null],
])("a round that only Slack passes is blocked if nobody can answer there: %j", async (request, blocked) => {
  const t = await scene();
  await t.open("deploy", { ...approval, via: ["slack"], ...request });
  expect((await t.gate("deploy")).blocked).toEqual(blocked);
});
