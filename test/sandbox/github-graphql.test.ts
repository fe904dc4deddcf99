import { describe, expect, test } from "vitest";
import { alice, bob, sam, walter } from "../support/cast.ts";
import { localGitHub } from "./stand-ins.ts";

const COMMENT = `query($id: ID!) { node(id: $id) { ... on IssueComment {
  fullDatabaseId body lastEditedAt author { __typename login }
  userContentEdits(first: 100) { nodes { editedAt deletedAt diff editor { login } } } } } }`;
const PAGE = `query($id: ID!, $first: Int, $last: Int, $after: String) { node(id: $id) { ... on Issue {
  comments(first: $first, last: $last, after: $after) { totalCount nodes { body } pageInfo { hasNextPage endCursor } } } } }`;
const POST = `mutation($id: ID!, $body: String!) {
  addComment(input: { subjectId: $id, body: $body }) { commentEdge { node { id body } } } }`;

const read = async (g, comment) => (await g.graphql(COMMENT, { id: comment.nodeId })).data.node;
const history = async (g, comment) => (await read(g, comment)).userContentEdits.nodes;
const page = async (g, variables) => (await g.graphql(PAGE, { id: g.issue.nodeId, ...variables })).data.node.comments;

describe("edit history", () => {
  test("is empty until the first edit, which adds two entries, newest first and in whole seconds", async () => {
    const g = localGitHub();
    const comment = g.issue.reply(bob, "- [ ] done");
    comment.edit(alice, "- [ ] done");
    expect(await history(g, comment)).toEqual([]);
    comment.tick(alice);
    expect(await history(g, comment)).toEqual([
      { editedAt: "2026-03-02T10:00:00Z", deletedAt: null, diff: "- [x] done", editor: { login: "alice" } },
      { editedAt: "2026-03-02T10:00:00Z", deletedAt: null, diff: "- [ ] done", editor: { login: "bob" } },
    ]);
  });

  test("keeps the original and the latest 99", async () => {
    const g = localGitHub();
    const comment = g.issue.reply(bob, "original");
    for (let edit = 1; edit <= 150; edit++) comment.edit(bob, `edit ${edit}`);
    const diffs = (await history(g, comment)).map(({ diff }) => diff);
    expect([diffs.length, diffs[0], ...diffs.slice(-2)]).toEqual([100, "edit 150", "edit 52", "original"]);
  });

  test("a deleted revision keeps its editor, and a deleted account does not", async () => {
    const g = localGitHub();
    const comment = g.issue.reply(bob, "one");
    comment.edit(walter, "two");
    comment.deleteRevision(-1);
    g.github.accounts.remove(bob);
    expect(await history(g, comment)).toMatchObject([
      { diff: "deleted", deletedAt: "2026-03-02T10:00:00Z", editor: { login: "walter" } },
      { diff: "one", editor: null },
    ]);
    expect(await read(g, comment)).toMatchObject({ body: "two", author: null });
  });

  test("a box in a code fence cannot be ticked", () => {
    const comment = localGitHub().issue.reply(bob, "````\n```\n- [ ] example\n````\r\n- [ ] real\r\n");
    comment.tick(alice);
    expect(comment.body).toBe("````\n```\n- [ ] example\n````\r\n- [x] real\r\n");
  });
});

test("reads lag behind deliveries, but a write's own response does not", async () => {
  const g = localGitHub();
  const old = g.issue.seed(bob, "- [ ] done");
  g.repo.lagMs = 1500;
  old.tick(alice);
  const posted = await g.graphql(POST, { id: g.issue.nodeId, body: "new" });
  expect(posted.data.addComment.commentEdge.node.body).toBe("new");
  expect(g.sent).toHaveLength(2);
  expect((await page(g, { first: 9 })).nodes).toEqual([{ body: "- [ ] done" }]);
  expect(await read(g, g.issue.comments[1])).toBeNull();
  g.clock.now += 1500;
  expect((await page(g, { first: 9 })).nodes).toEqual([{ body: "- [x] done" }, { body: "new" }]);
});

test("a cursor outlives its comment, and a page holds 100 at most", async () => {
  const g = localGitHub();
  const comments = ["a", "b", "c", "d"].map((body) => g.issue.seed(sam, body));
  const { pageInfo } = await page(g, { first: 2 });
  for (const comment of comments.slice(0, 2)) comment.delete(alice);
  expect(await page(g, { first: 1, after: pageInfo.endCursor })).toMatchObject({
    totalCount: 2,
    nodes: [{ body: "c" }],
    pageInfo: { hasNextPage: true },
  });
  expect((await page(g, { last: 1 })).nodes).toEqual([{ body: "d" }]);
  expect((await g.graphql(PAGE, { id: g.issue.nodeId, first: 101 })).errors[0].type).toBe("EXCESSIVE_PAGINATION");
});

test("one deleted id leaves the others usable, beside a NOT_FOUND error", async () => {
  const g = localGitHub();
  const [gone, kept] = [g.issue.seed(sam, "gone"), g.issue.seed(sam, "kept")];
  gone.delete(alice);
  const query = "query($ids: [ID!]!) { nodes(ids: $ids) { ... on IssueComment { body } } }";
  expect(await g.graphql(query, { ids: [gone.nodeId, kept.nodeId] })).toMatchObject({
    data: { nodes: [null, { body: "kept" }] },
    errors: [{ type: "NOT_FOUND", path: ["nodes", 0] }],
  });
});

test("the App has two spellings of its login, and its comment an id past 2^32", async () => {
  const g = localGitHub();
  await g.graphql(POST, { id: g.issue.nodeId, body: "hello" });
  const node = await read(g, g.issue.comments[0]);
  expect(node).toMatchObject({ author: { __typename: "Bot", login: "tickmark" } });
  expect(BigInt(node.fullDatabaseId)).toBeGreaterThan(2n ** 32n);
  expect((await g.graphql("{ viewer { login } }")).data.viewer.login).toBe("tickmark[bot]");
  expect(JSON.parse(g.sent[0].body).comment.user.login).toBe("tickmark[bot]");
});

test("a field that GitHub does not have is refused", async () => {
  const result = await localGitHub().graphql("{ viewer { shoeSize } }");
  expect(result).toEqual({ errors: [expect.objectContaining({ message: expect.stringContaining("shoeSize") })] });
});

test("a field that GitHub has and the stand-in lacks is an error, and no silent null", async () => {
  const { errors } = await localGitHub().graphql("{ viewer { bio } }");
  expect(errors).toMatchObject([{ message: "The sandbox does not serve bio." }]);
});

test("a former name leads to the renamed repository until another takes it", async () => {
  const g = localGitHub();
  const lookUp = async () =>
    (await g.graphql('{ repository(owner: "Acme", name: "widgets") { databaseId nameWithOwner } }')).data.repository;
  g.repo.rename(alice, "acme/gadgets");
  expect(await lookUp()).toEqual({ databaseId: g.repo.id, nameWithOwner: "acme/gadgets" });
  const redirect = await g.rest("GET", "/repos/acme/widgets/collaborators/bob/permission");
  expect(redirect.status).toBe(301);
  expect((await g.rest("GET", new URL(redirect.headers.get("location")).pathname)).body.permission).toBe("write");
  const usurper = g.github.addRepository("acme/widgets");
  expect(await lookUp()).toEqual({ databaseId: usurper.id, nameWithOwner: "acme/widgets" });
});

test("a transfer changes every id", async () => {
  const g = localGitHub();
  const comment = g.issue.seed(bob, "hello");
  const moved = g.issue.transfer(alice, g.github.addRepository("acme/other"));
  expect(await read(g, comment)).toBeNull();
  expect((await read(g, moved.comments[0])).body).toBe("hello");
  expect(JSON.parse(g.sent[0].body)).toMatchObject({ action: "transferred", issue: { id: g.issue.id } });
});

test("a locked issue refuses the App but not a writer, and nobody may post too much", async () => {
  const g = localGitHub();
  g.issue.lock(alice);
  const post = (body, token) => g.graphql(POST, { id: g.issue.nodeId, body }, token);
  expect((await post("hello")).errors[0].message).toMatch(/locked/);
  expect((await post("hello", g.aliceToken)).errors).toBeUndefined();
  expect((await post("é".repeat(131_073), g.aliceToken)).errors[0].message).toMatch(/too long/);
});
