import { describe, expect, test } from "vitest";
import { ask } from "../../src/action/ask.ts";
import { cancelIfOpen } from "../../src/action/cancel.ts";
import { captured } from "../cli/launch.ts";
import { alice, bob, channels, MINUTE, scene, secrets } from "../support/index.ts";
import { GUARD, pullScene } from "../support/pulls.ts";
import { step } from "./job.ts";

const run = (entry, env) => captured((streams) => entry({ env, ...streams }));

test("a run that the service's own issue or comment started fails before it asks", async () => {
  const t = await scene();
  await t.api("PUT", `/v1/repos/${t.repo.fullName}/items/run-76/gates/deploy`, { kind: "approval" });
  await t.settle();
  const own = t.repo.issues.at(-1);
  const [service, person] = [{ id: 1 }, { id: alice.id }];
  const issue = { number: own.number, body: own.body, user: service };
  const start = async (GITHUB_EVENT_NAME, event) => {
    const inputs = { url: t.url, token: secrets.API_TOKEN, name: "triage", timeout: 1 };
    const env = { GITHUB_REPOSITORY: t.repo.fullName, GITHUB_EVENT_NAME };
    return (await run(ask, step(inputs, { event, env }).main)).stdout;
  };
  for (const action of ["opened", "closed", "reopened"])
    expect(await start("issues", { action, issue, sender: service })).toContain("own issues started");
  const comment = { body: own.comments[0].body };
  expect(await start("issue_comment", { issue, comment, sender: service })).toContain("own comments started");
  expect((await t.item(own).api("GET", "gates/triage")).status).toBe(404);

  await start("issues", { action: "labeled", issue, sender: person });
  expect((await t.item(own).gate("triage")).state).toBe("open");
});

describe.each([
  ["its input", { "follow-head": true }, {}],
  ["a policy", {}, { policies: { review: GUARD } }],
])("a gate that follows the head because of %s", (_, inputs, config) => {
  /** Runs both steps of a job. */
  async function job(t, event, more = {}, env = {}) {
    const given = { url: t.url, token: secrets.API_TOKEN, name: "review", timeout: 5, ...inputs, ...more };
    const runner = step(given, { event, env: { GITHUB_REPOSITORY: t.issue.reference.split("#")[0], ...env } });
    const { code } = await run(ask, runner.main);
    await run(cancelIfOpen, runner.post());
    return [code, runner.outputs().outcome];
  }
  const pushOf = (t, sha) => ({ pull_request: { number: t.issue.number, head: { sha } } });

  test("passes only the job of the approved commit, and an older job leaves the round alone", async () => {
    const t = await pullScene({ config });
    const old = t.issue.head;
    await t.open("review", GUARD);
    t.issue.push(bob);
    await t.advance(MINUTE);
    expect(await job(t, pushOf(t, old), { prompt: "The old commit?" })).toEqual([5, "stale"]);
    expect(await t.standing()).toEqual([2, "open", "pending"]);

    (await t.commentOf("review")).tick(alice);
    await t.advance(MINUTE);
    const item = t.issue.number;
    expect(await job(t, pushOf(t, old))).toEqual([5, "stale"]);
    expect(await job(t, { workflow_run: { head_sha: old } }, { item }, { GITHUB_SHA: t.issue.head })).toEqual([
      5,
      "stale",
    ]);
    expect(await job(t, {}, { item }, { GITHUB_SHA: old })).toEqual([5, "stale"]);
    expect(await job(t, {}, { item })).toEqual([2, undefined]);
    expect(await job(t, pushOf(t, old), { digest: t.issue.head })).toEqual([2, undefined]);
    expect(await job(t, pushOf(t, t.issue.head))).toEqual([0, "approved"]);
    expect(await job(t, {}, { item }, { GITHUB_SHA: t.issue.head })).toEqual([0, "approved"]);
  });

  test("passes a merge queue's job on the pull request's pass, unless the job asks for more", async () => {
    const t = await pullScene({ config });
    await t.pass(alice);
    const event = {
      merge_group: { head_ref: `refs/heads/gh-readonly-queue/release/pr-9-0/pr-${t.issue.number}-${"c".repeat(40)}` },
    };
    expect(await job(t, event, { prompt: "The queue's commit?" })).toEqual([0, "approved"]);
    expect(await job(t, event, { quorum: 2 })).toEqual([2, undefined]);
    expect(await t.standing()).toEqual([1, "decided", "success"]);
    // The service has not heard of this push.
    t.issue.push(bob);
    expect(await job(t, event)).toEqual([2, undefined]);
  });
});

test.each([
  ["approval", "reject deploy: zebra"],
  ["question", "answer deploy: zebra"],
])("Slack's words at a gate of kind %s reach only a private repository's log", async (kind, words) => {
  const t = await scene();
  await t.open("deploy", { kind, prompt: "Go?", digest: "v1", slackChannel: channels.review });
  t.slack.reply(bob.slack, t.slackPosts()[0], words);
  await t.advance(MINUTE);
  const inputs = { url: t.url, token: secrets.API_TOKEN, name: "deploy", item: t.issue.number, timeout: 5 };
  const question = { kind, prompt: "Go?", digest: "v1", "slack-channel": channels.review };
  const showsWords = async (isPrivate) => {
    const event = { repository: { private: isPrivate } };
    const job = step({ ...inputs, ...question }, { env: { GITHUB_REPOSITORY: t.repo.fullName }, event });
    const post = { ...job.main, STATE_pending: JSON.stringify({ item: t.issue.reference, name: "deploy", round: 1 }) };
    return JSON.stringify([await run(ask, job.main), job.summary(), await run(cancelIfOpen, post)]).includes("zebra");
  };
  expect([await showsWords(true), await showsWords(false)]).toEqual([true, false]);
});
