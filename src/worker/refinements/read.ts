// Reads an item's refinements from GitHub.

import * as z from "zod";
import { formatItem, type ItemName } from "../../api/item.ts";
import { Problem } from "../../api/problem.ts";
import type { Refinements } from "../../api/refinements.ts";
import type { Config } from "../../common/config/config.ts";
import { log } from "../../log.ts";
import { canonical } from "../../rules/eligibility.ts";
import { GitHub } from "../github/client.ts";
import { PageInfo } from "../github/fields.ts";
import { ACTOR_FIELDS, Actor, hasRole } from "../github/people.ts";
import { UpstreamError } from "../upstream.ts";
import { type Access, screener, selectRefinements, type ThreadComment, weigh } from "./authority.ts";

/** In characters. At two bytes each this stays well inside an object's 128 MB and the 32 MiB that a call may return. */
export const LARGEST_TEXT = 8_000_000;

const ITEM_FIELDS = `url title body author { login }
  comments(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes {
      fullDatabaseId url body createdAt lastEditedAt isMinimized
      author { ${ACTOR_FIELDS} } editor { ${ACTOR_FIELDS} }
    }
  }`;

const QUERY = `query Refinements($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    databaseId nameWithOwner
    issueOrPullRequest(number: $number) { ... on Issue { ${ITEM_FIELDS} } ... on PullRequest { ${ITEM_FIELDS} } }
  }
}`;

const Comment = z
  .object({
    fullDatabaseId: z.coerce.number(),
    url: z.string(),
    body: z.string(),
    createdAt: z.string(),
    lastEditedAt: z.string().nullable(),
    isMinimized: z.boolean(),
    author: Actor,
    editor: Actor,
  })
  .transform(({ fullDatabaseId, lastEditedAt, isMinimized, ...rest }) => ({
    ...rest,
    id: fullDatabaseId,
    editedAt: lastEditedAt,
    minimized: isMinimized,
  }));

const Item = z.object({
  url: z.url(),
  title: z.string(),
  body: z.string(),
  author: z.object({ login: z.string() }).nullable(),
  comments: z.object({
    pageInfo: PageInfo,
    nodes: z.array(Comment),
  }),
});

const Page = z.object({
  repository: z
    .object({ databaseId: z.number(), nameWithOwner: z.string(), issueOrPullRequest: Item.nullable() })
    .nullable(),
});

/** Reads the whole thread live and stores nothing. It fails rather than answer from part of one. */
export async function readRefinements(config: Config, name: ItemName): Promise<Refinements> {
  const github = new GitHub(config, name.repository);
  let writers: ReturnType<typeof writersOf> | undefined;
  const screen = screener((person) => writers?.access(person), config);
  const comments: ThreadComment[] = [];
  const unread: ThreadComment[] = [];
  for (let after: string | null = null; ; ) {
    const { repository, repositoryId, item } = await readPage(github, name, after);
    writers ??= writersOf(github, repositoryId);
    unread.push(...item.comments.nodes);
    const { hasNextPage, endCursor } = item.comments.pageInfo;
    // Pages come first, so that running out of outside calls costs some authors and not the whole thread.
    // Only a thread too large to hold asks early, which lets go of what strangers wrote.
    if (!hasNextPage || textLength(comments) + textLength(unread) > LARGEST_TEXT) {
      // Authors first: an editor matters only on a comment whose author has access.
      await writers.askAbout(unread);
      await writers.askAbout(unread);
      comments.push(...unread.splice(0).map(screen));
    }
    if (textLength(comments) > LARGEST_TEXT) throw tooLong(name);
    if (hasNextPage) {
      if (!endCursor || endCursor === after) throw new UpstreamError("github", "GitHub gave no next page to read.");
      after = endCursor;
      continue;
    }
    const { title, body, author, url } = item;
    const workItem = formatItem({ repository, number: name.number });
    const thread = { workItem, repository, host: new URL(url).host, title, body, author: author?.login ?? null };
    const result = selectRefinements({ ...thread, comments }, writers.access);
    if (result) return result;
    throw new UpstreamError("github", `No commenter's write access could be checked. ${writers.lastFailure()}`);
  }
}

async function readPage(github: GitHub, name: ItemName, after: string | null) {
  const { repository } = await github.graphql(Page, QUERY, { ...github.coordinates, number: name.number, after });
  const item = repository?.issueOrPullRequest;
  if (item) return { repository: repository.nameWithOwner, repositoryId: repository.databaseId, item };
  if (after) throw new UpstreamError("github", `${formatItem(name)} went away while it was being read.`);
  throw new Problem("not-found", `GitHub has no issue or pull request ${formatItem(name)} that the service may see.`);
}

const textLength = (comments: ThreadComment[]): number => comments.reduce((sum, { body }) => sum + body.length, 0);

function tooLong(name: ItemName): Problem {
  const detail = `The comments that count on ${formatItem(name)} hold over ${LARGEST_TEXT / 1e6} million characters.`;
  return new Problem("upstream-failed", `${detail} Hide or delete the longest.`);
}

/** A Worker may wait on six connections at once. */
const AT_ONCE = 6;

/** Who has write access, asked once a person and remembered for one request only. */
function writersOf(github: GitHub, repositoryId: number) {
  /** Undefined for someone whose lookup failed. */
  const asked = new Map<string, boolean | undefined>();
  const access: Access = ({ login }) => asked.get(canonical(login));
  let lastFailure = "";

  const lookUp = (login: string) =>
    hasRole(github, repositoryId, { id: null, login }, "write").catch((error: unknown) => {
      if (!(error instanceof UpstreamError)) throw error;
      log("refinements.lookup_failed", { repository: github.repository, login, cause: error.message });
      lastFailure = error.message;
      return undefined;
    });

  async function askAbout(comments: ThreadComment[]): Promise<void> {
    const weights = comments.map((comment) => weigh(comment, access));
    const logins = new Set(weights.flatMap((weight) => ("ask" in weight ? weight.ask.login : [])));
    const queue = [...logins].filter((login) => !asked.has(canonical(login))).values();
    const work = async (): Promise<void> => {
      for (const login of queue) asked.set(canonical(login), await lookUp(login));
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }

  return { access, askAbout, lastFailure: () => lastFailure };
}
