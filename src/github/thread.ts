import { z } from "zod";
import type { History } from "../gates/history.ts";
import { UpstreamError } from "../upstream.ts";
import type { GitHub } from "./client.ts";
import { CommentId, type ItemState, onItem, STATE_FIELDS, stateOf, stateShape, Time } from "./fields.ts";
import { ACTOR_FIELDS, Actor } from "./people.ts";

const nodesOf = <T extends z.ZodType>(node: T) =>
  z
    .object({ nodes: z.array(node) })
    .nullable()
    .transform((connection) => connection?.nodes ?? []);

// Anyone can comment, so a reply comes without the bodies of its edits: they could run to 25 MB each.
const READ_THREAD = `query ReadThread($repository: ID!, $item: ID!, $first: Int!, $after: String, $gates: [ID!]!, $older: [ID!]!) {
  viewer { databaseId }
  repository: node(id: $repository) { ... on Repository { nameWithOwner } }
  item: node(id: $item) {
    ${onItem(`url ${STATE_FIELDS} comments(first: $first, after: $after) { pageInfo { hasNextPage } edges { cursor node { ...Reply } } }`)}
  }
  gates: nodes(ids: $gates) {
    ... on IssueComment {
      ...Comment
      userContentEdits(first: 100) { nodes { id editedAt deletedAt diff editor { ...Actor } } }
    }
  }
  older: nodes(ids: $older) { ...Reply }
}
fragment Actor on Actor { ${ACTOR_FIELDS} }
fragment Comment on IssueComment { fullDatabaseId url body createdAt updatedAt lastEditedAt author { ...Actor } }
fragment Reply on IssueComment {
  ...Comment id isMinimized
  edits: userContentEdits(first: 100) { nodes { editor { ...Actor } } }
  creation: userContentEdits(last: 1) { nodes { diff } }
}`;

const commentShape = {
  fullDatabaseId: CommentId,
  url: z.string(),
  body: z.string(),
  createdAt: Time,
  updatedAt: Time,
  lastEditedAt: Time.nullable(),
  author: Actor,
};

const Reply = z
  .object({
    ...commentShape,
    id: z.string(),
    isMinimized: z.boolean(),

    edits: nodesOf(z.object({ editor: Actor })),
    creation: nodesOf(z.object({ diff: z.string().nullable() })),
  })
  .transform(({ fullDatabaseId, id, edits, creation, lastEditedAt, ...reply }) => ({
    ...reply,
    id: fullDatabaseId,
    nodeId: id,
    editedAt: lastEditedAt ?? (edits.length ? reply.updatedAt : null),
    /** A history that is missing or cut short cannot vouch for the author. */
    editedByOther:
      (lastEditedAt !== null && !edits.length) ||
      edits.length >= 100 ||
      edits.some(({ editor }) => editor?.id !== reply.author?.id),
    firstBody: creation[0]?.diff ?? reply.body,
  }));
export type Reply = z.infer<typeof Reply>;

export type GateComment = History & { id: number; url: string; createdAt: number; updatedAt: number; edited: boolean };

const Edit = z.object({
  id: z.string(),
  editedAt: Time,
  deletedAt: z.string().nullable(),
  diff: z.string().nullable(),
  editor: Actor,
});
const GateComment = z.object({ ...commentShape, userContentEdits: nodesOf(Edit) }).transform(
  ({ fullDatabaseId, userContentEdits, lastEditedAt, ...comment }): GateComment => ({
    ...comment,
    id: fullDatabaseId,
    edited: lastEditedAt !== null,
    revisions: userContentEdits
      .map(({ id, editor, editedAt, deletedAt, diff }) => ({ id, editor, at: editedAt, body: deletedAt ? null : diff }))
      .reverse(),
  }),
);

const ReadThread = z.object({
  viewer: z.object({ databaseId: z.number() }),
  repository: z.object({ nameWithOwner: z.string() }).nullable(),
  item: z
    .object({
      ...stateShape,
      url: z.string(),
      comments: z.object({
        pageInfo: z.object({ hasNextPage: z.boolean() }),
        edges: z.array(z.object({ cursor: z.string(), node: Reply })),
      }),
    })
    .nullable(),
  gates: z.array(GateComment.nullable()),
  older: z.array(Reply.nullable()),
});

export interface ThreadQuery {
  repository: string;
  item: string;
  first: number;
  after: string | null;
  /** Node ids of our own comments, to be read with their whole history. */
  gates: string[];
  /** Node ids of comments behind the cursor, which would miss their edits. */
  older: string[];
}

export interface Thread extends ItemState {
  /** The account that the service posts as. */
  selfId: number;
  repository: string;
  url: string;
  page: { cursor: string; node: Reply }[];
  hasMore: boolean;
  gates: GateComment[];
  older: Reply[];
}

/** Everything that one pass needs, in one query. Null if the repository has no such item. */
export async function readThread(github: GitHub, query: ThreadQuery): Promise<Thread | null> {
  const { viewer, repository, item, gates, older } = await github.graphql(ReadThread, READ_THREAD, { ...query });
  if (!repository) {
    throw new UpstreamError("github", "GitHub does not show the repository.", { status: 404, refused: true });
  }
  if (!item) return null;
  return {
    ...stateOf(item),
    selfId: viewer.databaseId,
    repository: repository.nameWithOwner,
    url: item.url,
    page: item.comments.edges,
    hasMore: item.comments.pageInfo.hasNextPage,
    gates: gates.filter((gate) => gate !== null),
    older: older.filter((reply) => reply !== null),
  };
}

/** Every comment that a read brought, oldest first. */
export const commentsOf = ({ older, page }: Thread): Reply[] =>
  [...older, ...page.map(({ node }) => node)].sort((a, b) => a.id - b.id);
