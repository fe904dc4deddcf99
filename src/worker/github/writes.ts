// What the service writes to GitHub: comments, commit statuses, and the issues for keys.
import * as z from "zod";
import { UpstreamError } from "../upstream.ts";
import { type GitHub, unlessMissing } from "./client.ts";
import { CommentId, Time } from "./fields.ts";

const POST = `mutation Post($item: ID!, $body: String!) {
  addComment(input: { subjectId: $item, body: $body }) { commentEdge { node { id fullDatabaseId url createdAt } } }
}`;
const Posted = z
  .object({ id: z.string(), fullDatabaseId: CommentId, url: z.string(), createdAt: Time })
  .transform(({ id, fullDatabaseId, ...rest }) => ({ id: fullDatabaseId, nodeId: id, ...rest }));
export type Posted = z.infer<typeof Posted>;
const Post = z.object({ addComment: z.object({ commentEdge: z.object({ node: Posted }) }).nullable() });

export async function postComment(github: GitHub, item: string, body: string): Promise<Posted> {
  const { addComment } = await github.graphql(Post, POST, { item, body }, { content: "post" });
  if (!addComment) throw new UpstreamError("github", "GitHub cannot find the item.", { status: 404, refused: true });
  return addComment.commentEdge.node;
}

const REWRITE = `mutation Rewrite($id: ID!, $body: String!) {
  updateIssueComment(input: { id: $id, body: $body }) { clientMutationId }
}`;
const Rewrite = z.object({ updateIssueComment: z.object({}).nullable() });

/** False if GitHub cannot find the comment. */
export async function rewriteComment(github: GitHub, id: string, body: string): Promise<boolean> {
  return (await github.graphql(Rewrite, REWRITE, { id, body }, { content: "rewrite" })).updateIssueComment !== null;
}

export interface Status {
  sha: string;
  context: string;
  state: "pending" | "success" | "failure";
  description: string;
  target_url: string;
}

/** By id, the address to which GitHub redirects an old name: that name may be another repository's by now. */
export async function postStatus(github: GitHub, repositoryId: number, status: Status): Promise<void> {
  const parameters = { repositoryId, ...status, description: status.description.slice(0, 140) };
  await github.rest(z.unknown(), "POST /repositories/{repositoryId}/statuses/{sha}", parameters);
}

// The issues for keys go by the repository's id too.

const PAGE = 100;
const MOST_PAGES = 10;

type IssueId = { repositoryId: number; number: number };

const Issue = z.object({ number: z.number(), body: z.string().nullish(), created_at: Time });
/** A transferred issue answers with a redirect, which has none of these. Where it went, it is no longer ours. */
const IssueOrRedirect = z.object({ number: z.number().optional(), closed_at: Time.nullish() }).nullable().catch(null);

/** Resolves to its number. */
export async function openIssue(github: GitHub, repositoryId: number, title: string, body: string): Promise<number> {
  const route = "POST /repositories/{repositoryId}/issues";
  return (await github.rest(Issue, route, { repositoryId, title, body }, { content: "post" })).number;
}

/** The first issue since then that holds the marker. Search is of no use here, as its index lags. */
export async function findMarkedIssue(
  github: GitHub,
  repositoryId: number,
  marker: string,
  since: number,
): Promise<number | null> {
  const query = { repositoryId, state: "all", sort: "created", direction: "desc", per_page: PAGE };
  let found: number | null = null;
  for (let page = 1; page <= MOST_PAGES; page++) {
    const issues = await github.rest(z.array(Issue), "GET /repositories/{repositoryId}/issues", { ...query, page });
    found = issues.findLast(({ body }) => body?.includes(marker))?.number ?? found;
    if ((issues[PAGE - 1]?.created_at ?? 0) < since) break;
  }
  return found;
}

export async function hasIssue(github: GitHub, issue: IssueId): Promise<boolean> {
  return (
    (await callOnIssue(github, "GET /repositories/{repositoryId}/issues/{number}", issue))?.number === issue.number
  );
}

/** Resolves to when it was closed; null if it is open or gone. */
export async function setIssueState(github: GitHub, issue: IssueId, state: "open" | "closed"): Promise<number | null> {
  const route = "PATCH /repositories/{repositoryId}/issues/{number}";
  return (await callOnIssue(github, route, { ...issue, state }))?.closed_at ?? null;
}

/** Null if the issue is gone. */
function callOnIssue(github: GitHub, route: string, issue: IssueId & { state?: string }) {
  return unlessMissing(github.rest(IssueOrRedirect, route, { ...issue, request: { redirect: "manual" } }), 410);
}
