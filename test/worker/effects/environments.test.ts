import { describe, expect, test, vi } from "vitest";
import { envFor, tickmark } from "../../cli/launch.ts";
import { alice, bob, channels, DAY, faults, HOUR, MINUTE, SECOND, scene, walter } from "../../support/index.ts";

const AUDIENCE = "https://tickmark.example.com";
const SHA = "a".repeat(40);

async function started(policies = {}, origin = {}) {
  const t = await scene({ setup: ["--environments"], config: { actions: { audience: AUDIENCE }, policies } });
  t.github.app.webhookUrl = `${t.url}/webhooks/github`;
  return { t, run: t.repo.runs.start({ actor: walter, sha: SHA, ...origin }) };
}

const issueOf = (t, run) => t.repo.issues.find(({ title }) => title?.includes(String(run.id)));
const verdicts = (run) => run.reviews.map(({ environment_name, state }) => `${environment_name} ${state}`);
const cli = (t, ...args) => tickmark(args, envFor(t.url));

async function reach(t, run, environment = "production") {
  run.waitOn(environment);
  await t.advance(2 * SECOND);
  return issueOf(t, run) && t.item(issueOf(t, run));
}

async function pass(t, item, name = "production") {
  (await item.commentOf(name)).tick(alice);
  await t.advance(5 * SECOND);
}

/** A run that waits on production, and the item of its gate. */
async function held(policies = {}, origin = {}) {
  const { t, run } = await started(policies, origin);
  return { t, run, item: await reach(t, run) };
}

/** The same with a pass, which GitHub is not told of until `recover`. */
async function passedUnsent(policies = {}) {
  const { t, run, item } = await held(policies);
  const recover = t.github.traffic.fail("deployment", faults.outage);
  await pass(t, item);
  return { t, run, item, recover };
}

function asJob(t, run, method, body = undefined, claims = {}) {
  const token = t.actions.job({ repository: t.repo, actor: walter, runId: run.id }).token(AUDIENCE, claims);
  return t.api(method, `/v1/repos/${t.repo.fullName}/items/run-${run.id}/gates/production`, body, { token });
}

describe("asking", () => {
  test("the gate has the environment's name and policy, and the run's requester and commit", async () => {
    const { t, run } = await started({ "prod-eu": { kind: "approval", excludeRequester: true } }, { actor: bob });
    const item = await reach(t, run, "Prod EU");
    expect((await item.gate("prod-eu")).requestedBy).toMatchObject({ actor: "bob", sha: SHA, ref: "main" });
    (await item.commentOf("prod-eu")).tick(bob);
    await t.advance(MINUTE);
    expect(verdicts(run)).toEqual([]);
    await pass(t, item, "prod-eu");
    await t.advance(DAY);
    expect(verdicts(run)).toEqual(["Prod EU approved"]);
    expect(run.reviews[0].comment).toBe(`Approved by alice. ${(await item.gate("prod-eu")).comment}`);
    expect(t.github.traffic.count("deployment")).toBe(1);
    expect((await cli(t, "why", `${t.repo.fullName}#run-${run.id}`)).stdout).toContain("to Prod EU was approved.");
  });

  test("a pull request's branch, which may be a fork's, is not named as the repository's own", async () => {
    const { item } = await held({}, { event: "pull_request_target", branch: "main" });
    expect((await item.gate("production")).requestedBy).not.toHaveProperty("ref");
    expect((await item.commentOf("production")).body).not.toMatch(/refs\/heads|undefined/);
  });

  test("a policy that allows no such approval rejects, and says why", async () => {
    const { run, item } = await held({ production: { kind: "approval", followHead: true } });
    expect([item, verdicts(run)]).toEqual([undefined, ["production rejected"]]);
    expect(run.reviews[0].comment).toMatch(/could not ask.*followHead/);
  });

  const claim = (t, run, environment) =>
    t.repo.deliver("deployment_protection_rule", alice, {
      action: "requested",
      environment,
      deployment_callback_url: `${t.url}/elsewhere/actions/runs/${run.id}/deployment_protection_rule`,
    });

  test("a delivery that GitHub does not confirm opens nothing", async () => {
    const { t, run } = await started();
    t.github.deliveries.mode = "lose";
    run.waitOn("staging");
    t.github.deliveries.mode = "deliver";
    claim(t, run, "production");
    await t.advance(HOUR);
    expect([issueOf(t, run), verdicts(run)]).toEqual([undefined, []]);
  });

  test("a delivery is only a doorbell: its address, sender and spelling are not used", async () => {
    const { t, run } = await started();
    t.github.deliveries.mode = "lose";
    run.waitOn("production");
    t.github.deliveries.mode = "deliver";
    claim(t, run, "PRODUCTION");
    await t.advance(2 * SECOND);
    const item = t.item(issueOf(t, run));
    expect((await item.gate("production")).requestedBy.actor).toBe("walter");
    await pass(t, item);
    expect(verdicts(run)).toEqual(["production approved"]);
  });

  test("a delivery that is early, or repeated, opens one round", async () => {
    const { t, run } = await started();
    t.repo.lagMs = 20 * SECOND;
    t.github.deliveries.mode = "repeat";
    expect(await reach(t, run)).toBeUndefined();
    await t.advance(2 * MINUTE);
    expect(await (await reach(t, run)).gate("production")).toMatchObject({ round: 1, state: "open" });
  });

  test("a run is asked about although its repository lost its name to another meanwhile", async () => {
    const { t, run } = await started();
    const recover = t.github.traffic.fail("run", faults.outage);
    await reach(t, run);
    const formerName = t.repo.fullName;
    t.repo.rename(walter, `${formerName}-renamed`);
    t.addRepository(formerName);
    recover();
    await t.advance(MINUTE);
    await pass(t, t.item(issueOf(t, run)));
    expect(verdicts(run)).toEqual(["production approved"]);
  });

  test("sync makes up for a lost delivery, and asks only once", async () => {
    const { t, run } = await started();
    t.github.deliveries.mode = "lose";
    await reach(t, run);
    t.github.deliveries.mode = "deliver";
    const sync = async () => expect((await cli(t, "sync", `${t.repo.fullName}#run-${run.id}`)).code).toBe(0);
    await sync();
    await t.advance(2 * SECOND);
    await sync();
    const item = t.item(issueOf(t, run));
    await pass(t, item);
    await sync();
    expect([verdicts(run), (await item.gate("production")).round]).toEqual([["production approved"], 1]);
  });

  test.each(["open", "passed", "released"])("a new attempt is asked afresh, with the last one %s", async (state) => {
    const { t, run, item, recover } = await (state === "passed" ? passedUnsent() : held());
    if (state === "released") await pass(t, item);
    const before = verdicts(run);
    run.finish("cancelled");
    run.rerun(bob);
    await reach(t, run);
    recover?.();
    await t.advance(HOUR);
    expect(verdicts(run)).toEqual(before);
    expect(await item.gate("production")).toMatchObject({ round: 2, state: "open", requestedBy: { rerunBy: "bob" } });
    await pass(t, item);
    expect(verdicts(run)).toEqual([...before, "production approved"]);
  });

  test("a pass does not release a later attempt whose delivery was lost, which is then asked", async () => {
    const { t, run, item } = await held();
    t.github.deliveries.mode = "lose";
    run.rerun();
    run.waitOn("production");
    t.github.deliveries.mode = "deliver";
    await pass(t, item);
    expect(verdicts(run)).toEqual([]);
    expect((await cli(t, "why", item.issue.reference)).stdout).toContain("no longer waited for production");
    await pass(t, item);
    expect([verdicts(run), (await item.gate("production")).round]).toEqual([["production approved"], 2]);
  });

  test("a pass is for its own environment, and for the jobs that wait then", async () => {
    const { t, run, item } = await held();
    await reach(t, run, "staging");
    await pass(t, item, "staging");
    await reach(t, run, "staging");
    await t.advance(HOUR);
    expect([verdicts(run), (await item.gate("staging")).round]).toEqual([["staging approved"], 2]);
  });

  test("of two environments with one gate name, the later takes the earlier's place", async () => {
    const { t, run } = await started();
    await reach(t, run, "prod eu");
    await pass(t, await reach(t, run, "prod/eu"), "prod-eu");
    expect(verdicts(run)).toEqual(["prod eu rejected", "prod/eu approved"]);
  });
});

describe("answering", () => {
  test.each([
    ["Changes requested by bob", ({ item }) => item.issue.reply(bob, "reject production: not today")],
    ["Cancelled because the item was stopped", ({ item }) => item.issue.reply(bob, "tickmark stop")],
    ["Cancelled because the item was closed", ({ item }) => item.issue.close(bob)],
    ["Cancelled through the API", ({ item }) => item.api("DELETE", "gates/production")],
    ["Expired without a decision", ({ t }) => t.advance(HOUR)],
    ["Superseded by a newer run", ({ t }) => reach(t, t.repo.runs.start({ actor: walter }))],
  ])("any other end rejects: %s", async (why, end) => {
    const { t, run, item } = await held({ production: { kind: "approval", expiresInSeconds: 3600 } });
    await end({ t, item });
    await t.advance(MINUTE);
    const comment = `${why}. ${(await item.gate("production")).comment}`;
    expect(run.reviews).toEqual([{ environment_name: "production", state: "rejected", comment }]);
  });

  test.each([
    ["reject production", "the pass was overturned", "deliver", 0],
    ["reject production", "the pass was overturned", "lose", 2 * MINUTE],
    ["reject production", "the pass was overturned", "lose", HOUR],
    ["tickmark stop", "the item was stopped", "deliver", 0],
    ["tickmark stop", "the item was stopped", "lose", HOUR],
  ])("%s undoes an unsent pass: %s (%s, after %i ms)", async (words, why, mode, ms) => {
    const { t, run, item, recover } = await passedUnsent();
    await t.advance(ms);
    t.github.deliveries.mode = mode;
    item.issue.reply(bob, words);
    await t.advance(mode === "lose" ? MINUTE : 0);
    recover();
    await t.advance(HOUR);
    expect(run.reviews).toMatchObject([{ state: "rejected", comment: expect.stringContaining(why) }]);
  });

  test("a contested pass releases nothing", async () => {
    const { t, run, item, recover } = await passedUnsent();
    const thread = t.slack.post({ user: bob.slack, channel: channels.review, text: "Deploying." });
    await item.api("PUT", "slack-thread", { channel: thread.channel, threadTs: thread.ts });
    const canPost = t.github.traffic.fail("post", faults.outage);
    t.slack.reply(bob.slack, thread, "reject production");
    await t.settle();
    recover();
    await t.advance(5 * MINUTE);
    expect([(await item.gate("production")).decision.contested, verdicts(run)]).toEqual([true, []]);
    canPost();
    await t.advance(HOUR);
    expect(verdicts(run)).toEqual(["production rejected"]);
  });

  test("a tightened policy asks again, and the run goes on waiting", async () => {
    const { t, run, item } = await held();
    await t.restart({ config: { policies: { production: { kind: "approval", quorum: 2 } } } });
    await item.api("POST", "sync");
    await t.advance(MINUTE);
    await pass(t, item);
    expect([verdicts(run), (await item.gate("production")).round]).toEqual([[], 2]);
    (await item.commentOf("production")).tick(bob);
    await t.advance(MINUTE);
    expect(verdicts(run)).toEqual(["production approved"]);
  });

  test("a run whose issue is deleted is rejected", async () => {
    const { t, run, item } = await held();
    item.issue.delete(alice);
    await t.advance(HOUR);
    expect(verdicts(run)).toEqual(["production rejected"]);
  });

  test("a no that GitHub has yet to hear of is not overtaken by a later round's pass", async () => {
    const { t, run, item } = await held();
    const recover = t.github.traffic.fail("deployment", faults.outage);
    item.issue.reply(bob, "reject");
    await t.advance(10 * MINUTE);
    await item.api("PUT", "gates/production", { kind: "approval", digest: "other" });
    await cli(t, "sync", `${t.repo.fullName}#run-${run.id}`);
    await t.advance(SECOND);
    recover();
    await pass(t, item);
    expect(await item.gate("production")).toMatchObject({ round: 3, decision: { passed: true } });
    await t.advance(HOUR);
    expect(verdicts(run)).toEqual(["production rejected"]);
  });

  test("a no is sent even if another job has asked meanwhile", async () => {
    const { t, run, item } = await held();
    const recover = t.github.traffic.fail("deployment", faults.outage);
    item.issue.reply(bob, "reject production");
    await t.advance(SECOND);
    await reach(t, run);
    recover();
    await t.advance(HOUR);
    expect(verdicts(run)).toEqual(["production rejected"]);
  });

  test.each([false, true])("a lost reply loses nothing, and releases once (a next job waits: %s)", async (next) => {
    const { t, run, item } = await held();
    t.github.traffic.fail("deployment", faults.lostReply, 1);
    (await item.commentOf("production")).tick(alice);
    await t.settle();
    expect(verdicts(run)).toEqual(["production approved"]);
    if (next) run.waitOn("production");
    await t.advance(HOUR);
    expect(verdicts(run)).toEqual(["production approved"]);
    expect(await item.gate("production")).toMatchObject({ round: next ? 2 : 1, blocked: null });
  });

  test("an approval whose reply is lost does not release a next job that no delivery told of", async () => {
    const { t, run, item } = await held();
    t.github.traffic.fail("deployment", faults.lostReply, 1);
    (await item.commentOf("production")).tick(alice);
    await t.settle();
    t.github.deliveries.mode = "lose";
    run.waitOn("production");
    t.github.deliveries.mode = "deliver";
    await t.advance(HOUR);
    expect(verdicts(run)).toEqual(["production approved"]);
    expect(await item.gate("production")).toMatchObject({ round: 2, state: "open" });
    expect((await cli(t, "why", `${t.repo.fullName}#run-${run.id}`)).stdout).toContain("is asked afresh");
    await pass(t, item);
    expect(verdicts(run)).toEqual(["production approved", "production approved"]);
  });

  test.each([
    ["is sent again if the run is as it was", () => {}, ["production approved"], 1],
    ["is asked for again if the run has moved on", (run) => run.waitOn("staging"), [], 2],
  ])("an approval that met an outage %s", async (_, meanwhile, expected, round) => {
    const { t, run, item, recover } = await passedUnsent();
    meanwhile(run);
    recover();
    await t.advance(HOUR);
    expect([verdicts(run), (await item.gate("production")).round]).toEqual([expected, round]);
  });

  test("a rejection that fails in between does not clear the doubt about an approval", async () => {
    const { t, run, item } = await held();
    t.github.traffic.fail("deployment", faults.lostReply, 1);
    (await item.commentOf("production")).tick(alice);
    await t.settle();
    t.github.deliveries.mode = "lose";
    run.waitOn("production");
    t.github.deliveries.mode = "deliver";
    const recover = t.github.traffic.fail("deployment", faults.outage);
    await t.restart({ config: { gates: { enabled: false } } });
    await t.advance(MINUTE);
    await t.restart({ config: { gates: { enabled: true } } });
    recover();
    await t.advance(HOUR);
    expect([verdicts(run), (await item.gate("production")).round]).toEqual([["production approved"], 2]);
  });

  test("two passes that met an outage each release their own environment once", async () => {
    const { t, run, item, recover } = await passedUnsent();
    await pass(t, await reach(t, run, "staging"), "staging");
    recover();
    await t.advance(HOUR);
    expect([verdicts(run), (await item.gate("production")).round]).toEqual([["staging approved"], 2]);
    await pass(t, item);
    expect(verdicts(run)).toEqual(["staging approved", "production approved"]);
  });

  test("an override releases the job, and GitHub is told that it was one", async () => {
    const { t, run, item } = await held({ production: { kind: "approval", quorum: 2, overriders: ["bob"] } });
    item.issue.reply(bob, "override production round 1: the site is down");
    await t.advance(MINUTE);
    expect(run.reviews).toMatchObject([{ state: "approved", comment: expect.stringContaining("override by bob") }]);
  });

  test.each([
    ["refs/heads/main", ["production rejected"]],
    ["refs/heads/next", []],
  ])("a newer run that asks with a token supersedes only on the same branch: %s", async (ref, expected) => {
    const { t, run, item } = await held();
    const { workflow } = (await item.gate("production")).requestedBy;
    const newer = t.repo.runs.start({ actor: walter });
    const claims = { ref, event_name: "push", workflow_ref: workflow.replace(/@.*/, `@${ref}`) };
    expect((await asJob(t, newer, "PUT", { kind: "approval" }, claims)).status).toBe(201);
    await t.advance(MINUTE);
    expect(verdicts(run)).toEqual(expected);
  });

  test("an approval that a restart cut short is not sent again while it may still land", async () => {
    const { t, run, item } = await held();
    const call = t.github.traffic.hold("deployment");
    (await item.commentOf("production")).tick(alice);
    t.settle().catch(() => {});
    await call.arrived;
    await t.restart();
    await t.advance(50 * SECOND);
    call.release();
    await vi.waitFor(() => expect(verdicts(run)).toEqual(["production approved"]));
    await t.advance(HOUR);
    expect(t.github.traffic.count("deployment")).toBe(1);
  });

  test("doctor fails until an installation that hears the event has accepted the permission", async () => {
    const { t } = await started();
    expect((await cli(t, "doctor")).code).toBe(0);
    t.github.traffic.intercept(async ({ path }, proceed) => {
      if (path !== "/app/installations") return proceed();
      const all = await (await proceed()).json();
      return Response.json(all.map((each) => ({ ...each, permissions: { ...each.permissions, deployments: "read" } })));
    });
    expect((await cli(t, "doctor")).stdout).toMatch(/^fail.* installation.*lacks deployments: write/im);
  });

  test("a refused answer is stuck, doctor names the permission, and granting it releases the run", async () => {
    const { t, run, item } = await held();
    t.github.app.permissions.deployments = "read";
    await pass(t, item);
    for (const ms of [6 * MINUTE, 3 * HOUR]) {
      await t.advance(ms);
      expect((await item.gate("production")).blocked).toContain("Deployments: write");
      const { code, stdout } = await cli(t, "doctor");
      expect(code).not.toBe(0);
      expect(stdout).toMatch(/^fail.* environments.*lacks deployments: write/im);
      expect(stdout).toMatch(new RegExp(`stuck .*${item.issue.reference} production.*Deployments: write`));
    }
    t.github.app.permissions.deployments = "write";
    await t.advance(2 * HOUR);
    expect([verdicts(run), (await item.gate("production")).blocked]).toEqual([["production approved"], null]);
  });
});

describe("a job of the run", () => {
  test("cannot release it with a round of its own, nor keep the rule from asking", async () => {
    const { t, run } = await started();
    expect((await asJob(t, run, "PUT", { kind: "approval" })).status).toBe(201);
    await t.advance(2 * SECOND);
    const item = t.item(issueOf(t, run));
    t.github.deliveries.mode = "lose";
    run.waitOn("production");
    t.github.deliveries.mode = "deliver";
    await pass(t, item);
    expect((await asJob(t, run, "PUT", { kind: "approval", round: 2 })).status).toBe(201);
    await reach(t, run);
    expect([verdicts(run), (await item.gate("production")).round]).toEqual([[], 3]);
    await pass(t, item);
    expect(verdicts(run)).toEqual(["production approved"]);
  });

  test("cannot cancel or replace the rule's round until GitHub has its answer", async () => {
    const { t, run, item } = await held();
    const replace = async () => (await asJob(t, run, "PUT", { kind: "approval", title: "Mine" })).status;
    expect([(await asJob(t, run, "DELETE")).status, await replace()]).toEqual([403, 403]);
    const recover = t.github.traffic.fail("deployment", faults.outage);
    await pass(t, item);
    expect(await replace()).toBe(403);
    recover();
    await t.advance(MINUTE);
    expect([verdicts(run), await replace()]).toEqual([["production approved"], 201]);
  });
});
