// The model as GraphQL shows it. Functions are resolved only when a query asks for them.
// An error that stands in place of an object makes that field null, and is listed beside the data.

import type { Account } from "./accounts.ts";
import { isGranted, mayRead, permissionFor, type Viewer } from "./credentials.ts";
import { connection, countLeading, failure, forbidden, type PageArguments } from "./graphql.ts";
import type { Issue } from "./issue.ts";
import { association, timestamp } from "./payloads.ts";
import type { Comment, Post, Review, Revision } from "./posts.ts";
import { PullRequest } from "./pull-request.ts";
import type { Repository } from "./repository.ts";

export function actorView(account: Account | null): object | null {
  if (!account || account.deleted) return null;
  return { __typename: account.type, id: `U_${account.id}`, login: account.login, databaseId: account.id };
}

export function repositoryView(repository: Repository, viewer: Viewer): object {
  if (!mayRead(viewer, repository, "metadata")) return forbidden();
  return {
    __typename: "Repository",
    id: repository.nodeId,
    databaseId: repository.id,
    name: repository.name,
    nameWithOwner: repository.fullName,
    owner: { __typename: repository.github.ownerType(repository.owner), login: repository.owner },
    url: repository.url,
    isPrivate: repository.private,
    issueOrPullRequest({ number }: { number: number }) {
      const issue = repository.issue(number);
      if (issue) return issueView(issue, viewer);
      throw failure("NOT_FOUND", `Could not resolve to an issue or pull request with the number of ${number}.`);
    },
  };
}

export function issueView(issue: Issue, viewer: Viewer): object {
  if (!mayRead(viewer, issue.repository, permissionFor(issue))) return forbidden();
  const now = issue.repository.github.now();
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
    repository: () => repositoryView(issue.repository, viewer),
    comments(page: PageArguments) {
      const items = issue.comments;
      const count = countLeading(items, ({ original }) => original.visibleAt <= now);
      const view = (comment: Comment) => commentView(comment, viewer, now);
      return connection({ name: "comments", items, count, key: ({ id }) => id, view }, page);
    },
    ...(issue instanceof PullRequest && pullRequestFields(issue, viewer, now)),
  };
}

function pullRequestFields(pull: PullRequest, viewer: Viewer, now: number): object {
  // In the order of their ids, so a cursor misses a review that was started early and submitted late.
  const reviews = (name: string, page: PageArguments, keep = (_: Review) => true): object => {
    const items = pull.reviews.filter((review) => showsReview(review, viewer, now) && keep(review));
    const view = (review: Review): object => reviewView(review, viewer, now);
    return connection({ name, items, key: ({ id }) => id, view }, page);
  };
  return {
    headRefOid: pull.head,
    baseRefName: pull.base,
    isDraft: pull.draft,
    totalCommentsCount: () =>
      pull.comments.length +
      pull.reviews
        .filter((review) => review.submittedAt)
        .flatMap((review) => [review, ...review.inline])
        .filter(({ body }) => body).length,
    changedFiles: new Set(pull.files.map(({ filename }) => filename)).size,
    mergeQueueEntry() {
      if (!isGranted(viewer, "merge_queues", "read")) return forbidden();
      return pull.queueCommit && { headCommit: commitView(pull.queueCommit, pull.repository, viewer) };
    },
    reviews: (page: PageArguments) => reviews("reviews", page),
    timelineItems({ since, itemTypes, ...page }: PageArguments & { since?: string | null; itemTypes?: string[] }) {
      if (itemTypes?.join() !== "PULL_REQUEST_REVIEW") throw new Error("The sandbox's timeline has only reviews.");
      const from = since ? Date.parse(since) : 0;
      return reviews("timelineItems", page, ({ submittedAt, original }) => (submittedAt ?? original.at) >= from);
    },
  };
}

function commitView(oid: string, repository: Repository, viewer: Viewer): object {
  return mayRead(viewer, repository, "contents") ? { oid } : forbidden();
}

/** A pending review shows to its author, which in token mode can be the service. */
export function showsReview(review: Review, viewer: Viewer, asOf: number): boolean {
  return review.stateAsOf(asOf).state !== "PENDING" || review.author?.id === viewer.account.id;
}

export function reviewView(review: Review, viewer: Viewer, asOf: number): object {
  const { state, at } = review.stateAsOf(asOf);
  return {
    ...postView(review, viewer, asOf, at),
    __typename: "PullRequestReview",
    state,
    submittedAt: state === "PENDING" ? null : timestamp(review.submittedAt),
    commit: () => commitView(review.commit, review.issue.repository, viewer),
    comments: (page: PageArguments) =>
      connection({ name: "comments", items: review.inline, view: (each) => postView(each, viewer, asOf) }, page),
  };
}

export function commentView(comment: Comment, viewer: Viewer, asOf: number): object {
  return { ...postView(comment, viewer, asOf), __typename: "IssueComment" };
}

/** The post as a read at the time `asOf` finds it. `changedAt` is its last change that was no edit. */
function postView(post: Post, viewer: Viewer, asOf: number, changedAt = 0): object {
  const { revisions, original, issue } = post;
  const seen = countLeading(revisions, ({ visibleAt }) => visibleAt <= asOf);
  const latest = revisions[seen - 1] ?? original;
  const edited = latest !== original;
  const userContentEdits = (page: PageArguments): object => {
    // Newest first, and empty until the first edit, which brings the original with it.
    const items = edited ? revisions.slice(0, seen).reverse() : [];
    return connection({ name: "userContentEdits", items, view: editView }, page);
  };
  return {
    id: post.nodeId,
    fullDatabaseId: String(post.id),
    databaseId: post.id,
    url: post.url,
    body: latest.body,
    createdAt: () => timestamp(original.at),
    updatedAt: () => timestamp(Math.max(latest.at, changedAt)),
    lastEditedAt: edited ? timestamp(latest.at) : null,
    editor: edited ? actorView(latest.editor) : null,
    author: actorView(post.author),
    authorAssociation: association(post),
    isMinimized: post.minimized,
    viewerDidAuthor: post.author?.id === viewer.account.id,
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
