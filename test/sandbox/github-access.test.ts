import { expect, test } from "vitest";
import { GATES, OPTIONAL_FEATURES } from "../../src/common/permissions.ts";
import { HOUR, MINUTE } from "../../src/time.ts";
import { alice, walter } from "../support/cast.ts";
import { localGitHub } from "./stand-ins.ts";

const POST = 'mutation($id: ID!) { addComment(input: { subjectId: $id, body: "Hello." }) { clientMutationId } }';
const refused = ({ errors = [] }) => errors.map(({ type, path }) => `${type} ${path.at(-1)}`);

const routes = [GATES, ...OPTIONAL_FEATURES]
  .flatMap(({ calls }) => Object.entries(calls))
  .filter(([call, needs]) => call.includes(" /") && Object.keys(needs).length > 0);

test.each(routes)("%s needs what the service's table says, and no more", async (route, needs) => {
  const { github, repo, rest } = localGitHub();
  const pull = repo.addPullRequest({ author: walter });
  const { id } = route.includes("/reviews") ? pull.review(alice, "APPROVED") : pull.reply(alice, "Hello.");
  const run = repo.runs.start({ id });
  if (route.includes("deployment")) run.waitOn("production");
  else run.finish();
  const fields = route.includes("deployment")
    ? { environment_name: "production", state: "approved", comment: "" }
    : { state: "pending", title: "Release" };
  const values = { owner: "acme", org: "acme", repo: repo.name, slug: "release", login: "dave", id };
  Object.assign(values, { repositoryId: repo.id, number: pull.number, sha: pull.head });
  const [method, path] = route.replace(/{(\w+)}/g, (_, name) => values[name]).split(" ");
  const statusWith = async (permissions) => {
    github.app.permissions = permissions;
    const body = method === "GET" ? undefined : JSON.stringify(fields);
    return (await rest(method, path, { body })).status;
  };
  expect(await statusWith(needs)).toBeLessThan(300);
  expect(await statusWith({})).toBe(403);
});

test("a private repository's commits are shown only with Contents: read, or to a person", async () => {
  const { github, repo, graphql, aliceToken } = localGitHub();
  const pull = repo.addPullRequest({ author: walter });
  pull.review(alice, "APPROVED");
  pull.enqueue(alice);
  const fields = `reviews: timelineItems(itemTypes: [PULL_REQUEST_REVIEW], first: 1) {
    nodes { ... on PullRequestReview { state commit { oid } } }
  } mergeQueueEntry { headCommit { oid } }`;
  const query = (token) => graphql(`{ node(id: "${pull.nodeId}") { ... on PullRequest { ${fields} } } }`, {}, token);
  const answer = await query();
  expect(refused(answer)).toEqual(["FORBIDDEN commit", "FORBIDDEN headCommit"]);
  expect(answer.data.node.reviews.nodes).toEqual([{ state: "APPROVED", commit: null }]);
  expect(refused(await query(aliceToken))).toEqual([]);
  repo.private = false;
  expect(refused(await query())).toEqual([]);
  repo.private = true;
  github.app.permissions.contents = "read";
  expect(refused(await query())).toEqual([]);
});

test.each([
  ["issues", ["FORBIDDEN 0", "FORBIDDEN 1"]],
  ["pull_requests", ["FORBIDDEN 2", "FORBIDDEN 3"]],
])("without %s, such items and their comments are withheld unless they are public", async (permission, errors) => {
  const { github, repo, issue, graphql } = localGitHub();
  const items = [issue, repo.addPullRequest({ author: walter })];
  const ids = items.flatMap((item) => [item.nodeId, item.reply(alice, "Hello.").nodeId]);
  const query = () => graphql("query($ids: [ID!]!) { nodes(ids: $ids) { id } }", { ids });
  delete github.app.permissions[permission];
  expect(refused(await query())).toEqual(errors);
  repo.private = false;
  expect(refused(await query())).toEqual([]);
});

test("an empty list of ids fails the whole query", async () => {
  const answer = await localGitHub().graphql("{ viewer { login } nodes(ids: []) { id } }");
  expect([answer.data, refused(answer)]).toEqual([null, ["UNPROCESSABLE nodes"]]);
});

test("an installation may post 80 comments a minute and 500 an hour", async () => {
  const { issue, clock, rest, aliceToken } = localGitHub();
  const body = JSON.stringify({ query: POST, variables: { id: issue.nodeId } });
  const post = (token) => rest("POST", "/graphql", { body, token });
  const rounds = [];
  for (let minute = 0; minute < 7; minute++) {
    const before = issue.comments.length;
    let answer;
    for (let tries = 0; tries <= 80; tries++) answer = await post();
    rounds.push([issue.comments.length - before, answer.status, Number(answer.headers.get("retry-after"))]);
    clock.now += MINUTE;
  }
  expect(rounds).toEqual([...Array(6).fill([80, 403, 60]), [20, 403, (HOUR - 6 * MINUTE) / 1000]]);
  expect((await post(aliceToken)).status).toBe(200);
});

test("a commit takes 1,000 statuses for each context", async () => {
  const { repo, rest } = localGitHub();
  repo.statuses.push(...Array(999).fill({ sha: "abc", context: "one", state: "pending" }));
  const post = async (sha, context) =>
    (
      await rest("POST", `/repositories/${repo.id}/statuses/${sha}`, {
        body: JSON.stringify({ state: "success", context }),
      })
    ).status;
  expect([await post("abc", "one"), await post("abc", "one")]).toEqual([201, 422]);
  expect([await post("abc", "two"), await post("def", "one")]).toEqual([201, 201]);
});
