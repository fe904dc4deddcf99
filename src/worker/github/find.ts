// Looks up items, repositories and an owner's installation.
import * as z from "zod";
import { type Config, ownerOf } from "../../common/config/config.ts";
import type { Budget } from "../upstream.ts";
import { GitHub, NotInstalled, unlessMissing } from "./client.ts";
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

const Item = z.object({
  ...stateShape,
  id: z.string(),
  url: z.string(),
  locked: z.boolean(),
  author: Actor,
  comments: z.object({
    totalCount: z.number(),
    edges: z.array(z.object({ cursor: z.string(), node: z.object({ fullDatabaseId: CommentId }) })),
  }),
});
const Shown = z.object({ databaseId: z.number(), nameWithOwner: z.string(), isPrivate: z.boolean() });
const FindItem = z.object({
  repository: Shown.extend({ id: z.string(), issueOrPullRequest: Item.nullable() }).nullable(),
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
  const comment = github.rest(z.object({ node_id: z.string() }), route, { ...github.coordinates, id });
  return (await unlessMissing(comment))?.node_id ?? null;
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

export type Repository = { id: number; name: string };
export type FoundRepository = Repository & { isPrivate: boolean };

const FIND_REPOSITORY = `query FindRepository($owner: String!, $repo: String!) {
  repository(owner: $owner, name: $repo) { databaseId nameWithOwner isPrivate }
}`;
const FindRepository = z.object({ repository: Shown.nullable() });

/** Resolves to the repository with the name that it has now, or null if GitHub shows none. */
export async function findRepository(config: Config, name: string): Promise<FoundRepository | null> {
  const github = new GitHub(config, name);
  try {
    const { repository: found } = await github.graphql(FindRepository, FIND_REPOSITORY, github.coordinates);
    return found && { id: found.databaseId, name: found.nameWithOwner, isPrivate: found.isPrivate };
  } catch (error) {
    if (error instanceof NotInstalled) return null;
    throw error;
  }
}

const PER_PAGE = 100;
const PAGES_AT_ONCE = 10;

const Installation = z.object({ id: z.number() });
const Repositories = z.array(
  z.object({ id: z.number(), full_name: z.string() }).transform(({ id, full_name }) => ({ id, name: full_name })),
);

/** A client for what concerns an owner and no one repository. Null if the App is not installed there. */
export async function clientOfOwner(config: Config, owner: string, budget?: Budget): Promise<GitHub | null> {
  const github = new GitHub(config, `${owner}/*`, { budget });
  if (config.github.credential.mode === "token") return github;
  for (const route of ["GET /orgs/{owner}/installation", "GET /users/{owner}/installation"]) {
    const found = await unlessMissing(github.asApp(Installation, route, { owner }));
    if (found) return new GitHub(config, github.repository, { budget, installationId: found.id });
  }
  return null;
}

export interface RepositoryPage {
  repositories: Repository[];
  /** The next of GitHub's pages. */
  next: number | null;
}

/** The owner's repositories that the App or the token can see, from one of GitHub's pages on. */
export async function findRepositories(config: Config, owner: string, firstPage: number): Promise<RepositoryPage> {
  const github = await clientOfOwner(config, owner);
  const repositories: Repository[] = [];
  if (!github) return { repositories, next: null };
  for (let page = firstPage; page < firstPage + PAGES_AT_ONCE; page++) {
    const paging = { per_page: PER_PAGE, page };
    const some =
      config.github.credential.mode === "app"
        ? (await github.rest(z.object({ repositories: Repositories }), "GET /installation/repositories", paging))
            .repositories
        : await github.rest(Repositories, "GET /user/repos", paging);
    repositories.push(...some.filter(({ name }) => ownerOf(name) === owner));
    if (some.length < PER_PAGE) return { repositories, next: null };
  }
  return { repositories, next: firstPage + PAGES_AT_ONCE };
}
