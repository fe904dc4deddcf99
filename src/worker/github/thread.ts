// The one query that reads an item for a sync, and the one for inline comments.
import * as z from "zod";
import { hashOf } from "../../rules/history.ts";
import type { EvidenceState } from "../../rules/withdrawal.ts";
import { UpstreamError } from "../upstream.ts";
import type { GitHub } from "./client.ts";
import { CommentId, onItem, PageInfo, STATE_FIELDS, stateOf, stateShape, Time } from "./fields.ts";
import { ACTOR_FIELDS, Actor } from "./people.ts";

export interface ThreadQuery {
  repository: string;
  item: string;
  first: number;
  after: string | null;
  /** Node ids of our own comments, to be read with their whole history. */
  gates: string[];
  /** Our comments that are only checked to be unchanged: their stamps, by node id. */
  stamped?: Record<string, string>;
  /** Node ids of comments behind the cursor, which would miss their edits. */
  older: string[];
  /** A review gets its id when its draft is started, so reviews are found by time. */
  reviewsSince: string;
  reviewsAfter: string | null;
  /** Node ids of the reviews that deliveries have named. */
  namedReviews: string[];
  /** Node ids of the replies and reviews that counted answers rest on. */
  evidence: string[];
  /** Also ask for the pull request's place in the merge queue. */
  withQueue?: boolean;
  withFileCount?: boolean;
}

const nodesOf = <T extends z.ZodType>(node: T) =>
  z
    .object({ nodes: z.array(node) })
    .nullable()
    .transform((connection) => connection?.nodes ?? []);

// Anyone can comment, so a reply comes without the bodies of its edits: they could run to 25 MB each.
const POST_FIELDS = `id fullDatabaseId url body createdAt updatedAt lastEditedAt isMinimized author { ...Actor }
  edits: userContentEdits(first: 100) { nodes { editor { ...Actor } } }
  creation: userContentEdits(last: 1) { nodes { diff deletedAt } }`;
const REVIEWS = `reviews: timelineItems(itemTypes: [PULL_REQUEST_REVIEW], since: $reviewsSince, first: $first, after: $reviewsAfter) {
  pageInfo { hasNextPage endCursor } nodes { ...Review }
}`;
const GATE_FIELDS = `... on IssueComment {
    fullDatabaseId url body createdAt updatedAt lastEditedAt author { ...Actor }
    userContentEdits(first: 100) { nodes { id editedAt deletedAt diff editor { ...Actor } } }
  }`;
const STAMP_FIELDS = "... on IssueComment { id body userContentEdits(first: 1) { nodes { id } } }";
const EVIDENCE_FIELDS =
  "id ... on IssueComment { updatedAt lastEditedAt isMinimized } ... on PullRequestReview { updatedAt lastEditedAt isMinimized state }";

/** Without a comment's history a tick or an edited reply is refused aloud. Everything else can still be judged. */
const HISTORY_FIELDS = ["userContentEdits", "edits", "creation", "diff", "editor"];
/** These need permissions that nothing else does. Without them only the merge queue's commit goes without a status. */
const QUEUE_PERMISSIONS: Record<string, string> = {
  mergeQueueEntry: "Merge queues: read",
  headCommit: "Contents: read",
};
const MAY_BE_WITHHELD = [...HISTORY_FIELDS, ...Object.keys(QUEUE_PERMISSIONS)];
const QUEUE = "mergeQueueEntry { headCommit { oid } }";

/** The query and its variables. GitHub may refuse an empty list of ids, so those are left out. */
export function threadRequest(asked: ThreadQuery) {
  const { gates, stamped = {}, older, namedReviews, evidence, withQueue, withFileCount, ...variables } = asked;
  const lists = [
    { name: "gates", fields: GATE_FIELDS, ids: gates },
    { name: "stamped", fields: STAMP_FIELDS, ids: Object.keys(stamped) },
    { name: "older", fields: "...Reply", ids: older },
    { name: "namedReviews", fields: "...Review", ids: namedReviews },
    // GitHub takes 100 ids at a time, and 20 gates can hold 980 answers.
    ...Array.from({ length: Math.ceil(evidence.length / 100) }, (_, at) => ({
      name: `evidence${at}`,
      fields: EVIDENCE_FIELDS,
      ids: evidence.slice(at * 100, (at + 1) * 100),
    })),
  ].filter(({ ids }) => ids.length > 0);
  const query = `query ReadThread(
  $repository: ID!, $item: ID!, $first: Int!, $after: String, $reviewsSince: DateTime, $reviewsAfter: String
  ${lists.map(({ name }) => `$${name}: [ID!]!`).join(", ")}
) {
  viewer { databaseId login }
  repository: node(id: $repository) { ... on Repository { nameWithOwner isPrivate } }
  item: node(id: $item) {
    ${onItem(`url ${STATE_FIELDS} comments(first: $first, after: $after) { totalCount pageInfo { hasNextPage } edges { cursor node { ...Reply } } }`, `totalCommentsCount ${REVIEWS} ${withQueue ? QUEUE : ""} ${withFileCount ? "changedFiles" : ""}`)}
  }
  ${lists.map(({ name, fields }) => `${name}: nodes(ids: $${name}) { ${fields} }`).join("\n")}
}
fragment Actor on Actor { ${ACTOR_FIELDS} }
fragment Reply on IssueComment { ${POST_FIELDS} }
fragment Review on PullRequestReview { ${POST_FIELDS} state submittedAt }`;
  return { query, variables: { ...variables, ...Object.fromEntries(lists.map(({ name, ids }) => [name, ids])) } };
}

const commentShape = {
  fullDatabaseId: CommentId,
  url: z.string(),
  body: z.string(),
  createdAt: Time,
  updatedAt: Time,
  lastEditedAt: Time.nullable(),
  author: Actor,
};

const Post = z.object({
  ...commentShape,
  id: z.string(),
  isMinimized: z.boolean(),
  edits: nodesOf(z.object({ editor: Actor })),
  creation: nodesOf(z.object({ diff: z.string().nullable(), deletedAt: z.string().nullable() })),
});

function replyOf({ fullDatabaseId, id, edits, creation, lastEditedAt, ...reply }: z.infer<typeof Post>) {
  // A revision that somebody has deleted reads "deleted".
  const first = creation.find(({ deletedAt }) => !deletedAt)?.diff;
  return {
    ...reply,
    id: fullDatabaseId,
    nodeId: id,
    editedAt: lastEditedAt ?? (edits.length ? reply.updatedAt : null),
    /** A history that is missing or cut short cannot vouch for the author. */
    editedByOther:
      (lastEditedAt !== null && !edits.length) ||
      edits.length >= 100 ||
      edits.some(({ editor }) => editor?.id !== reply.author?.id),
    hasFirstBody: typeof first === "string",
    firstBody: first ?? reply.body,
  };
}

const Reply = Post.transform(replyOf);
export type Reply = z.infer<typeof Reply>;

/** A draft, which only its author's token shows, comes out as null. */
const Review = Post.extend({
  state: z.string(),
  submittedAt: Time.nullable(),
}).transform(({ state, submittedAt, ...post }) =>
  submittedAt === null ? null : { ...replyOf(post), state, submittedAt },
);
export type Review = NonNullable<z.infer<typeof Review>>;

/** A single inline comment comes with an empty review. */
export const isOnlyInline = ({ state, body }: Review): boolean => state === "COMMENTED" && !body.trim();

export type InlineComment = Reply & { review: string };

const Evidence = z.object({
  id: z.string(),
  updatedAt: Time,
  lastEditedAt: Time.nullable(),
  isMinimized: z.boolean(),
  state: z.string().optional(),
});

/** Changes with every edit. It takes in both the body and the history, since either can lag behind the other. */
const stampOf = (body: string, [newest]: { id: string }[]): string => `${newest?.id} ${hashOf(body)}`;

const Stamped = z.object({ id: z.string(), body: z.string(), userContentEdits: nodesOf(z.object({ id: z.string() })) });

const Edit = z.object({
  id: z.string(),
  editedAt: Time,
  deletedAt: z.string().nullable(),
  diff: z.string().nullable(),
  editor: Actor,
});
const GateComment = z
  .object({ ...commentShape, userContentEdits: nodesOf(Edit) })
  .transform(({ fullDatabaseId, userContentEdits, lastEditedAt, ...comment }) => ({
    ...comment,
    id: fullDatabaseId,
    edited: lastEditedAt !== null,
    stamp: stampOf(comment.body, userContentEdits),
    revisions: userContentEdits
      .map(({ id, editor, editedAt, deletedAt, diff }) => ({ id, editor, at: editedAt, body: deletedAt ? null : diff }))
      .reverse(),
  }));
export type GateComment = z.infer<typeof GateComment>;

const ReadThread = z
  .object({
    viewer: z.object({ databaseId: z.number(), login: z.string() }),
    repository: z.object({ nameWithOwner: z.string(), isPrivate: z.boolean() }).nullable(),
    item: z
      .object({
        ...stateShape,
        url: z.string(),
        changedFiles: z.number().optional(),
        totalCommentsCount: z.number().nullish(),
        mergeQueueEntry: z.object({ headCommit: z.object({ oid: z.string() }).nullable() }).nullish(),
        comments: z.object({
          totalCount: z.number(),
          pageInfo: z.object({ hasNextPage: z.boolean() }),
          edges: z.array(z.object({ cursor: z.string(), node: Reply })),
        }),
        reviews: z.object({ pageInfo: PageInfo, nodes: z.array(Review.nullable()) }).optional(),
      })
      .nullable(),
    gates: z.array(GateComment.nullable()).default([]),
    stamped: z.array(Stamped.nullable()).default([]),
    older: z.array(Reply.nullable()).default([]),
    namedReviews: z.array(Review.nullable()).default([]),
  })
  .catchall(z.array(Evidence.nullable()));

export type Thread = NonNullable<Awaited<ReturnType<typeof readThread>>>;

/** Everything that one sync needs, in one query. Null if the repository has no such item. */
export async function readThread(github: GitHub, query: ThreadQuery) {
  const request = threadRequest(query);
  const { data, withheld } = await github.partialGraphql(ReadThread, request.query, request.variables, MAY_BE_WITHHELD);
  const { viewer, repository, item, gates, stamped, older, namedReviews, ...evidence } = data;
  if (!repository) {
    throw new UpstreamError("github", "GitHub does not show the repository.", { status: 404, refused: true });
  }
  if (!item) return null;
  const { nodes = [], pageInfo } = item.reviews ?? {};
  const allComments = item.totalCommentsCount;
  const reviews = new Map(
    [...nodes, ...namedReviews].filter((review) => review !== null).map((review) => [review.id, review]),
  );
  return {
    ...stateOf(item),
    /** The account that the service posts as. */
    selfId: viewer.databaseId,
    selfLogin: viewer.login,
    repository: repository.nameWithOwner,
    isPrivate: repository.isPrivate,
    url: item.url,
    /** How many files a pull request changes, if that was asked. */
    changedFiles: item.changedFiles,
    page: item.comments.edges,
    hasMore: item.comments.pageInfo.hasNextPage,
    gates: gates.filter((gate) => gate !== null),
    /** A comment that was only checked by its stamp has changed, or is gone. */
    missesEdits: stamped.some(
      (each) => !each || stampOf(each.body, each.userContentEdits) !== query.stamped?.[each.id],
    ),
    older: older.filter((reply) => reply !== null),
    reviews: [...reviews.values()],
    /** The cursor at which the reviews go on, if this read did not bring them all. */
    moreReviews: pageInfo?.hasNextPage ? pageInfo.endCursor : null,
    /** A review is empty, or the pull request counts more comments than its thread holds. */
    mayHaveInline:
      typeof allComments === "number" &&
      (allComments > item.comments.totalCount || [...reviews.values()].some(isOnlyInline)),
    /** GitHub would not show who edited a comment, or how. */
    hidesEdits: withheld.some((field) => HISTORY_FIELDS.includes(field)),
    /** The commit that the merge queue tests for it. */
    queueCommit: item.mergeQueueEntry?.headCommit?.oid ?? null,
    /** The permission without which GitHub would not say. */
    queueNeeds: withheld.map((field) => QUEUE_PERMISSIONS[field]).find(Boolean) ?? null,
    /** By node id. What was asked for and is not here has been deleted. */
    evidence: new Map<string, EvidenceState>(
      Object.values(evidence)
        .flat()
        .flatMap((each) => (each ? [[each.id, { ...each, isDismissed: each.state === "DISMISSED" }]] : [])),
    ),
  };
}

const INLINE_QUERY = `query ReadInline($reviews: [ID!]!, $after: String) {
  nodes(ids: $reviews) {
    ... on PullRequestReview { id comments(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes { ${POST_FIELDS} } } }
  }
}
fragment Actor on Actor { ${ACTOR_FIELDS} }`;
/** More would pass GitHub's limit on the nodes of one query. */
const REVIEWS_AT_ONCE = 40;

const ReadInline = z.object({
  nodes: z.array(
    z.object({ id: z.string(), comments: z.object({ pageInfo: PageInfo, nodes: z.array(Reply) }) }).nullable(),
  ),
});

/** The comments on lines of code that came with these reviews, each with its review's node id. */
export async function readInline(github: GitHub, ids: string[], after: string | null = null): Promise<InlineComment[]> {
  const found: InlineComment[] = [];
  for (let from = 0; from < ids.length; from += REVIEWS_AT_ONCE) {
    const variables = { reviews: ids.slice(from, from + REVIEWS_AT_ONCE), after };
    const { data } = await github.partialGraphql(ReadInline, INLINE_QUERY, variables, HISTORY_FIELDS);
    for (const review of data.nodes) {
      if (!review) throw new UpstreamError("github", "GitHub does not show a review's inline comments yet.");
      const { pageInfo, nodes } = review.comments;
      found.push(...nodes.map((comment) => ({ ...comment, review: review.id })));
      if (pageInfo.hasNextPage) found.push(...(await readInline(github, [review.id], pageInfo.endCursor)));
    }
  }
  return found;
}

/** Every comment that a read brought, oldest first. */
export const commentsOf = ({ older, page }: Thread): Reply[] =>
  [...new Map([...older, ...page.map(({ node }) => node)].map((comment) => [comment.id, comment])).values()].sort(
    (a, b) => a.id - b.id,
  );
