import { expect, test } from "vitest";
import { alice, bob, sam } from "../support/cast.ts";
import { localGitHub } from "./stand-ins.ts";

const QUERY = `query($id: ID!, $since: DateTime, $after: String) { node(id: $id) { ... on PullRequest {
  headRefOid baseRefName isDraft mergeQueueEntry { headCommit { oid } }
  timelineItems(since: $since, itemTypes: [PULL_REQUEST_REVIEW], first: 10, after: $after) {
    pageInfo { endCursor }
    nodes { ... on PullRequestReview {
      id fullDatabaseId url body state submittedAt createdAt updatedAt lastEditedAt isMinimized
      author { login } commit { oid } userContentEdits(first: 5) { nodes { diff editor { login } } }
    } }
  }
} } }`;

function withPull(fields = {}) {
  const g = localGitHub();
  g.github.app.permissions.contents = "read";
  const pull = g.repo.openPullRequest({ author: sam, ...fields });
  const query = (variables = {}, token = undefined) => g.graphql(QUERY, { id: pull.nodeId, ...variables }, token);
  const reviews = async (...args) => (await query(...args)).data.node.timelineItems.nodes;
  const events = () => g.sent.map(({ headers, body }) => `${headers()["x-github-event"]}.${JSON.parse(body).action}`);
  return { ...g, pull, query, reviews, events, last: () => JSON.parse(g.sent.at(-1).body) };
}

test("a draft is opened, readied and retargeted, and another can share its head", async () => {
  const { pull, repo, query, events, last } = withPull({ draft: true });
  expect((await query()).data.node).toMatchObject({ isDraft: true, baseRefName: "main" });
  pull.markReady(sam);
  pull.retarget(sam, "release");
  expect(last()).toMatchObject({ changes: { base: { ref: { from: "main" } } }, pull_request: { draft: false } });
  expect((await query()).data.node).toMatchObject({ isDraft: false, baseRefName: "release" });
  expect(events()).toEqual(["pull_request.opened", "pull_request.ready_for_review", "pull_request.edited"]);
  expect(repo.addPullRequest({ author: bob, head: pull.head }).head).toBe(pull.head);
});

test("a review submitted late is found by its time and missed by a cursor; until then only its author sees it", async () => {
  const { pull, clock, query, reviews, aliceToken } = withPull();
  const early = pull.startReview(alice);
  pull.review(bob, "COMMENTED", "Hm.");
  const { nodes, pageInfo } = (await query()).data.node.timelineItems;
  expect(nodes).toMatchObject([{ state: "COMMENTED" }]);
  expect((await reviews({}, aliceToken))[0]).toMatchObject({ state: "PENDING", submittedAt: null });
  clock.now += 60_000;
  early.submit("APPROVED", "Fine.");
  expect(await reviews({ after: pageInfo.endCursor })).toEqual([]);
  expect(await reviews({ since: "2026-03-02T10:01:00Z" })).toMatchObject([
    { body: "Fine.", createdAt: "2026-03-02T10:00:00Z", submittedAt: "2026-03-02T10:01:00Z", lastEditedAt: null },
  ]);
});

test("a review lags its delivery, follows an updated branch, and can be edited and dismissed", async () => {
  const { pull, repo, clock, reviews, events, graphql, last } = withPull();
  repo.lagMs = 2000;
  const review = pull.review(alice, "APPROVED");
  expect(last().review).toMatchObject({ node_id: review.nodeId });
  expect(await reviews()).toEqual([]);
  clock.now += 2000;
  const head = pull.updateBranch(sam);
  review.edit(bob, "Forged.");
  review.dismiss(bob);
  expect(await reviews()).toMatchObject([{ state: "APPROVED", body: "", commit: { oid: head } }]);
  clock.now += 2000;
  const { data } = await graphql(
    `{ nodes(ids: ["${review.nodeId}"]) { ... on PullRequestReview { state editor { login } } } }`,
  );
  expect(data.nodes).toEqual([{ state: "DISMISSED", editor: { login: "bob" } }]);
  expect(events().slice(-2)).toEqual(["pull_request_review.edited", "pull_request_review.dismissed"]);
});

test("the merge queue names the pull request only in a ref, and a push takes it out", async () => {
  const { pull, query, last } = withPull();
  const oid = pull.enqueue(alice);
  expect(last().merge_group).toMatchObject({
    head_sha: oid,
    head_ref: expect.stringMatching(/queue\/main\/pr-2-\w{40}$/),
  });
  expect((await query()).data.node.mergeQueueEntry).toEqual({ headCommit: { oid } });
  pull.push(sam);
  expect((await query()).data.node.mergeQueueEntry).toBeNull();
});

test("an App hears only what it subscribes to, and a field that it may not read is null beside an error", async () => {
  const { pull, github, query, events } = withPull();
  github.app.events = ["merge_group"];
  delete github.app.permissions.merge_queues;
  github.withheld.add("userContentEdits");
  pull.review(alice, "APPROVED");
  pull.enqueue(alice);
  const { data, errors } = await query();
  expect(events()).toEqual(["pull_request.opened"]);
  expect(data.node).toMatchObject({ mergeQueueEntry: null, timelineItems: { nodes: [{ userContentEdits: null }] } });
  expect(errors.map(({ type, path }) => `${type} ${path.at(-1)}`)).toEqual([
    "FORBIDDEN mergeQueueEntry",
    "FORBIDDEN userContentEdits",
  ]);
});
