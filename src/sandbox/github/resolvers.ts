// The model as GraphQL shows it, with only the fields that the service asks for. Functions are resolved on demand.
// An error that stands in place of an object makes that field null, and is listed beside the data.
import type { GraphQLError } from "graphql";
import { type Account, restLogin } from "./accounts.ts";
import { canSee, isGranted, mayRead, permissionFor, type Viewer } from "./credentials.ts";
import type { GitHub } from "./github.ts";
import { connection, countLeading, failure, forbidden, type PageArguments } from "./graphql.ts";
import { Issue, MOST_COMMENTS, PullRequest } from "./issue.ts";
import { timestamp } from "./payloads.ts";
import { Comment, Post, Review, type Revision } from "./posts.ts";
import { Repository } from "./repository.ts";

const LARGEST_COMMENT_BYTES = 262_144;
/** A write's own response never lags. */
const AT_ONCE = Number.POSITIVE_INFINITY;

/** The fields of Query and Mutation, for one viewer. */
export function rootResolvers(github: GitHub, viewer: Viewer): object {
  const find = (id: string) => {
    const node = github.nodes.get(id);
    const item = node instanceof Post ? node.issue : node;
    const repository = item instanceof Issue ? item.repository : item;
    const gone = (node instanceof Post && node.deleted) || (item instanceof Issue && item.gone);
    return repository && !gone && canSee(viewer, repository) ? node : undefined;
  };

  // The error is returned and not thrown, so that in `nodes` it takes the place of one entry only.
  const node = (id: string): object => {
    const found = find(id);
    const now = github.now();
    if (found instanceof Repository) return repositoryView(found, viewer);
    if (found instanceof Issue) return issueView(found, viewer);
    if (found instanceof Post && !mayRead(viewer, found.issue.repository, permissionFor(found.issue)))
      return forbidden();
    if (found instanceof Comment && found.original.visibleAt <= now) return commentView(found, now);
    if (found instanceof Review && showsReview(found, viewer, now)) return reviewView(found, viewer, now);
    return unresolved(id);
  };

  return {
    viewer: () => ({ ...actorView(viewer.account), login: restLogin(viewer.account) }),
    node: ({ id }: { id: string }) => node(id),
    nodes({ ids }: { ids: string[] }) {
      // The schema allows it, but what GitHub does with it is not known, so nothing may rely on it.
      if (ids.length === 0) throw failure("UNPROCESSABLE", "The sandbox refuses an empty list of node ids.");
      if (ids.length > 100) throw failure("ARGUMENT_LIMIT", "You may not provide more than 100 node ids.");
      return ids.map(node);
    },
    user({ login }: { login: string }) {
      const account = github.accounts.find(login);
      if (account?.type === "User") return actorView(account);
      throw failure("NOT_FOUND", `Could not resolve to a User with the login of '${login}'.`);
    },
    organization: ({ login }: { login: string }) => ({
      team({ slug }: { slug: string }) {
        if (!isGranted(viewer, "members", "read")) throw forbidden();
        const team = github.accounts.team(`${login}/${slug}`);
        const items = [...(team ?? [])].flatMap(
          ([id, state]) => (state === "active" && github.accounts.findById(id)) || [],
        );
        return (
          team && { members: (page: PageArguments) => connection({ name: "members", items, view: actorView }, page) }
        );
      },
    }),
    repository({ owner, name }: { owner: string; name: string }) {
      const repository = github.repository(`${owner}/${name}`);
      if (repository && canSee(viewer, repository)) return repositoryView(repository, viewer);
      throw failure("NOT_FOUND", `Could not resolve to a Repository with the name '${owner}/${name}'.`);
    },
    addComment({ input }: { input: { subjectId: string; body: string } }) {
      const issue = find(input.subjectId);
      if (!(issue instanceof Issue)) throw unresolved(input.subjectId);
      checkWrite(viewer, issue, input.body);
      if (issue.comments.length >= MOST_COMMENTS)
        throw failure("FORBIDDEN", `Commenting is disabled on issues with more than ${MOST_COMMENTS} comments`);
      const comment = issue.reply(viewer.account, input.body);
      return { clientMutationId: null, commentEdge: { node: commentView(comment, AT_ONCE) } };
    },
    updateIssueComment({ input }: { input: { id: string; body: string } }) {
      const comment = find(input.id);
      if (!(comment instanceof Comment)) throw unresolved(input.id);
      checkWrite(viewer, comment.issue, input.body);
      const { account, installation } = viewer;
      if (!installation && comment.author?.id !== account.id && !comment.issue.repository.canWrite(account)) {
        throw failure("FORBIDDEN", `${account.login} does not have the correct permissions to edit this comment.`);
      }
      comment.edit(account, input.body);
      return { clientMutationId: null };
    },
  };
}

function unresolved(id: string): GraphQLError {
  return failure("NOT_FOUND", `Could not resolve to a node with the global id of '${id}'.`);
}

function checkWrite(viewer: Viewer, issue: Issue, body: string): void {
  if (!isGranted(viewer, permissionFor(issue), "write")) throw forbidden();
  if (issue.locked && !issue.repository.canWrite(viewer.account)) {
    throw failure("UNPROCESSABLE", "Unable to create comment because issue is locked.");
  }
  if (!body.trim()) throw failure("UNPROCESSABLE", "Body can't be blank");
  if (Buffer.byteLength(body) > LARGEST_COMMENT_BYTES) {
    throw failure("UNPROCESSABLE", "Body is too long (maximum is 65536 characters)");
  }
}

function actorView(account: Account | null): object | null {
  if (!account || account.deleted) return null;
  return { __typename: account.type, login: account.login, databaseId: account.id };
}

function repositoryView(repository: Repository, viewer: Viewer): object {
  if (!mayRead(viewer, repository, "metadata")) return forbidden();
  return {
    __typename: "Repository",
    id: repository.nodeId,
    databaseId: repository.id,
    nameWithOwner: repository.fullName,
    isPrivate: repository.private,
    issueOrPullRequest({ number }: { number: number }) {
      const issue = repository.issue(number);
      if (issue) return issueView(issue, viewer);
      throw failure("NOT_FOUND", `Could not resolve to an issue or pull request with the number of ${number}.`);
    },
  };
}

function issueView(issue: Issue, viewer: Viewer): object {
  if (!mayRead(viewer, issue.repository, permissionFor(issue))) return forbidden();
  const now = issue.repository.github.now();
  return {
    __typename: issue.head ? "PullRequest" : "Issue",
    id: issue.nodeId,
    url: issue.url,
    title: issue.title,
    body: issue.body,
    author: actorView(issue.author),
    closed: issue.closedAt !== null,
    closedAt: timestamp(issue.closedAt),
    updatedAt: () => timestamp(issue.updatedAt),
    locked: issue.locked,
    comments(page: PageArguments) {
      const items = issue.comments;
      const count = countLeading(items, ({ original }) => original.visibleAt <= now);
      const view = (comment: Comment) => commentView(comment, now);
      return connection({ name: "comments", items, count, key: ({ id }) => id, view }, page);
    },
    ...(issue instanceof PullRequest && pullRequestFields(issue, viewer, now)),
  };
}

function pullRequestFields(pull: PullRequest, viewer: Viewer, now: number): object {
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
    timelineItems({ since, itemTypes, ...page }: PageArguments & { since?: string | null; itemTypes?: string[] }) {
      if (itemTypes?.join() !== "PULL_REQUEST_REVIEW") throw new Error("The sandbox's timeline has only reviews.");
      const from = since ? Date.parse(since) : 0;
      // In the order of their ids, so a cursor misses a review that was started early and submitted late.
      const items = pull.reviews.filter(
        (review) => showsReview(review, viewer, now) && (review.submittedAt ?? review.original.at) >= from,
      );
      const view = (review: Review): object => reviewView(review, viewer, now);
      return connection({ name: "timelineItems", items, key: ({ id }) => id, view }, page);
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

function reviewView(review: Review, viewer: Viewer, asOf: number): object {
  const { state, at } = review.stateAsOf(asOf);
  return {
    ...postView(review, asOf, at),
    __typename: "PullRequestReview",
    state,
    submittedAt: state === "PENDING" ? null : timestamp(review.submittedAt),
    commit: () => commitView(review.commit, review.issue.repository, viewer),
    comments: (page: PageArguments) =>
      connection({ name: "comments", items: review.inline, view: (each) => postView(each, asOf) }, page),
  };
}

function commentView(comment: Comment, asOf: number): object {
  return { ...postView(comment, asOf), __typename: "IssueComment" };
}

/** The post as a read at the time `asOf` finds it. `changedAt` is its last change that was no edit. */
function postView(post: Post, asOf: number, changedAt = 0): object {
  const { revisions, original } = post;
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
    url: post.url,
    body: latest.body,
    createdAt: () => timestamp(original.at),
    updatedAt: () => timestamp(Math.max(latest.at, changedAt)),
    lastEditedAt: edited ? timestamp(latest.at) : null,
    editor: edited ? actorView(latest.editor) : null,
    author: actorView(post.author),
    isMinimized: post.minimized,
    userContentEdits,
  };
}

function editView({ id, at, body, editor, deletedAt }: Revision): object {
  const diff = deletedAt === null ? body : "deleted";
  return { id, editedAt: timestamp(at), deletedAt: timestamp(deletedAt), diff, editor: actorView(editor) };
}
