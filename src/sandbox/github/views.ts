// The model as GraphQL shows it. Functions are resolved only when a query asks for them.
import type { Account } from "./accounts.ts";
import type { Comment, Revision } from "./comment.ts";
import { connection, countLeading, type PageArguments } from "./connection.ts";
import type { Viewer } from "./credentials.ts";
import { failure } from "./graphql.ts";
import type { Issue } from "./issue.ts";
import { association, timestamp } from "./payloads.ts";
import type { Repository } from "./repository.ts";

export function actorView(account: Account | null): object | null {
  if (!account || account.deleted) return null;
  return { __typename: account.type, id: `U_${account.id}`, login: account.login, databaseId: account.id };
}

export function repositoryView(repository: Repository, viewer: Viewer): object {
  const item = (what: string, fits: (issue: Issue) => boolean) => (args: { number: number }) => {
    const issue = repository.issue(args.number);
    if (issue && fits(issue)) return issueView(issue, viewer);
    throw failure("NOT_FOUND", `Could not resolve to ${what} with the number of ${args.number}.`);
  };
  return {
    __typename: "Repository",
    id: repository.nodeId,
    databaseId: repository.id,
    name: repository.name,
    nameWithOwner: repository.fullName,
    owner: { __typename: "Organization", login: repository.owner },
    url: repository.url,
    isPrivate: repository.private,
    issueOrPullRequest: item("an issue or pull request", () => true),
    issue: item("an Issue", ({ head }) => !head),
    pullRequest: item("a PullRequest", ({ head }) => !!head),
  };
}

export function issueView(issue: Issue, viewer: Viewer): object {
  const now = issue.repository.github.now();
  const comments = (page: PageArguments): object =>
    connection(
      {
        name: "comments",
        items: issue.comments,
        count: countLeading(issue.comments, ({ original }) => original.visibleAt <= now),
        key: ({ id }) => id,
        view: (comment) => commentView(comment, viewer, now),
      },
      page,
    );
  return {
    __typename: issue.head ? "PullRequest" : "Issue",
    id: issue.nodeId,
    fullDatabaseId: String(issue.id),
    number: issue.number,
    url: issue.url,
    title: issue.title,
    body: issue.body,
    author: actorView(issue.author),
    state: issue.closedAt === null ? "OPEN" : "CLOSED",
    closed: issue.closedAt !== null,
    closedAt: timestamp(issue.closedAt),
    createdAt: () => timestamp(issue.createdAt),
    updatedAt: () => timestamp(issue.updatedAt),
    locked: issue.locked,
    headRefOid: issue.head,
    repository: () => repositoryView(issue.repository, viewer),
    comments,
  };
}

/** The comment as a read at the time `asOf` finds it. */
export function commentView(comment: Comment, viewer: Viewer, asOf: number): object {
  const { revisions, original, issue } = comment;
  const seen = countLeading(revisions, ({ visibleAt }) => visibleAt <= asOf);
  const latest = revisions[seen - 1] ?? original;
  const edited = latest !== original;
  const userContentEdits = (page: PageArguments): object => {
    // Newest first, and empty until the first edit, which brings the original with it.
    const items = edited ? revisions.slice(0, seen).reverse() : [];
    return connection({ name: "userContentEdits", items, count: items.length, key: (_, i) => i, view: editView }, page);
  };
  return {
    __typename: "IssueComment",
    id: comment.nodeId,
    fullDatabaseId: String(comment.id),
    databaseId: comment.id,
    url: comment.url,
    body: latest.body,
    createdAt: () => timestamp(original.at),
    updatedAt: () => timestamp(latest.at),
    lastEditedAt: edited ? timestamp(latest.at) : null,
    editor: edited ? actorView(latest.editor) : null,
    author: actorView(comment.author),
    authorAssociation: association(comment),
    isMinimized: comment.minimized,
    viewerDidAuthor: comment.author?.id === viewer.account.id,
    issue: () => issueView(issue, viewer),
    pullRequest: () => (issue.head ? issueView(issue, viewer) : null),
    repository: () => repositoryView(issue.repository, viewer),
    userContentEdits,
  };
}

function editView({ id, at, body, editor, deletedAt }: Revision): object {
  return {
    id,
    createdAt: () => timestamp(at),
    editedAt: timestamp(at),
    deletedAt: timestamp(deletedAt),
    diff: deletedAt === null ? body : "deleted",
    editor: actorView(editor),
  };
}
