import * as z from "zod";
import { type GitHub, unlessMissing } from "./client.ts";
import { CommentId, type ItemState, onItem, STATE_FIELDS, stateOf, stateShape } from "./fields.ts";
import { ACTOR_FIELDS, Actor } from "./people.ts";

export interface FoundItem extends ItemState {
  repository: string;
  repositoryId: number;
  repositoryNodeId: string;
  isPrivate: boolean;
  installationId: number | null;
  number: number;
  nodeId: string;
  url: string;
  author: { login: string; id: number } | null;
  /** It is locked, or has as many comments as GitHub allows. */
  refusesComments: boolean;
  /** The newest comment. */
  cursor: string | null;
  cursorId: number;
}

const MOST_COMMENTS = 2500;

const FIND_ITEM = `query FindItem($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    id databaseId nameWithOwner isPrivate
    issueOrPullRequest(number: $number) {
      ${onItem(`id url locked ${STATE_FIELDS} author { ${ACTOR_FIELDS} } comments(last: 1) { totalCount edges { cursor node { fullDatabaseId } } }`)}
    }
  }
}`;

const FindItem = z.object({
  repository: z
    .object({
      id: z.string(),
      databaseId: z.number(),
      nameWithOwner: z.string(),
      isPrivate: z.boolean(),
      issueOrPullRequest: z
        .object({
          ...stateShape,
          id: z.string(),
          url: z.string(),
          locked: z.boolean(),
          author: Actor,
          comments: z.object({
            totalCount: z.number(),
            edges: z.array(z.object({ cursor: z.string(), node: z.object({ fullDatabaseId: CommentId }) })),
          }),
        })
        .nullable(),
    })
    .nullable(),
});

/** GitHub shows no such item. These are the id and the present name of its repository, if it shows that. */
export type MissingItem = { repositoryId: number | null; repositoryName?: string };

export async function findItem(github: GitHub, number: number): Promise<FoundItem | MissingItem> {
  const { repository } = await github.graphql(FindItem, FIND_ITEM, { ...github.coordinates, number });
  const item = repository?.issueOrPullRequest;
  if (!item) return { repositoryId: repository?.databaseId ?? null, repositoryName: repository?.nameWithOwner };
  const newest = item.comments.edges[0];
  return {
    ...stateOf(item),
    repository: repository.nameWithOwner,
    repositoryId: repository.databaseId,
    repositoryNodeId: repository.id,
    isPrivate: repository.isPrivate,
    installationId: github.installationId,
    number,
    nodeId: item.id,
    url: item.url,
    author: item.author,
    refusesComments: item.locked || item.comments.totalCount >= MOST_COMMENTS,
    cursor: newest?.cursor ?? null,
    cursorId: newest?.node.fullDatabaseId ?? 0,
  };
}

/** Null if the comment is gone. */
export async function findCommentNodeId(github: GitHub, id: number): Promise<string | null> {
  const route = "GET /repos/{owner}/{repo}/issues/comments/{id}";
  return (
    (await unlessMissing(github.rest(z.object({ node_id: z.string() }), route, { ...github.coordinates, id })))
      ?.node_id ?? null
  );
}

/** From REST, since on a private repository GraphQL shows a commit only with Contents: read. */
export async function findReviewCommit(
  github: GitHub,
  review: { repositoryId: number; number: number; id: number },
): Promise<{ commit: string | null }> {
  const route = "GET /repositories/{repositoryId}/pulls/{number}/reviews/{id}";
  return { commit: (await github.rest(z.object({ commit_id: z.string().nullable() }), route, review)).commit_id };
}

const VISIBILITY = "query Visibility($id: ID!) { repository: node(id: $id) { ... on Repository { isPrivate } } }";
const Visibility = z.object({ repository: z.object({ isPrivate: z.boolean() }).nullable() });

/** Undefined if GitHub does not show the repository. */
export async function isPrivateNow(github: GitHub, nodeId: string): Promise<boolean | undefined> {
  return (await github.graphql(Visibility, VISIBILITY, { id: nodeId })).repository?.isPrivate;
}
