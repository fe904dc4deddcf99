// What a pull request changes, and who wrote it. GitHub pins neither list to a commit, and cuts both short.
import * as z from "zod";
import { type Budget, UpstreamError } from "../upstream.ts";
import type { GitHub } from "./client.ts";

const PER_PAGE = 100;
const MOST_FILES = 3000;
const MOST_COMMITS = 250;

/** A pull request, and the head that it is taken to be at. */
interface PullAt {
  repositoryId: number;
  number: number;
  head: string;
}

const File = z.object({
  filename: z.string(),
  previous_filename: z.string().nullish(),
  status: z.string(),
  contents_url: z.string().nullish(),
  /** Null for a submodule. */
  blob_url: z.string().nullish(),
});

/** Null where no account has the commit's e-mail address, and sometimes an empty object. */
const Writer = z.object({ id: z.number().optional() }).nullable();
const Commit = z.object({ sha: z.string(), author: Writer, committer: Writer });

/** "moved" if the list is of another commit, and "too-many" if it is not whole. */
export async function listFiles(github: GitHub, pull: PullAt, budget: Budget) {
  const route = "GET /repositories/{repositoryId}/pulls/{number}/files";
  const files = await allPages(github, File, route, pull, (count) => count < MOST_FILES && !budget.spent);
  if (!files) return "too-many";
  // A file's address names the head, unless the file was removed and so is only in the base.
  const commits = files.map(
    ({ status, contents_url }) => status !== "removed" && contents_url?.match(/\bref=(\w+)$/)?.[1],
  );
  if (commits.some((commit) => commit && commit !== pull.head)) return "moved";
  // A file that becomes a symlink is listed twice, and counted once.
  const count = new Set(files.map(({ filename }) => filename)).size;
  // A renamed file has two names. A submodule's ends in a slash, like the folder that it is.
  const names = files.flatMap(({ filename, previous_filename, blob_url }) =>
    [filename, previous_filename ?? []].flat().map((name) => (blob_url === null ? `${name}/` : name)),
  );
  return { count, names };
}

/** The ids of the authors and committers. Fails unless every commit up to the head was seen. */
export async function listCommitters(github: GitHub, pull: PullAt): Promise<number[]> {
  const route = "GET /repositories/{repositoryId}/pulls/{number}/commits";
  const commits = await allPages(github, Commit, route, pull, (count) => count < MOST_COMMITS);
  if (!commits) {
    const detail = `GitHub lists only ${MOST_COMMITS} commits of a pull request, so its contributors are not all known. Squash some.`;
    throw new UpstreamError("github", detail, { refused: true });
  }
  if (!commits.some(({ sha }) => sha === pull.head))
    throw new UpstreamError("github", "GitHub does not list the head among the pull request's commits yet.");
  return commits.flatMap(({ author, committer }) => [author?.id ?? [], committer?.id ?? []].flat());
}

/** Null for a list of more than one page that outgrows its limit. */
async function allPages<T>(
  github: GitHub,
  entry: z.ZodType<T>,
  route: string,
  { repositoryId, number }: PullAt,
  isWithinLimit: (count: number) => boolean,
): Promise<T[] | null> {
  const all: T[] = [];
  for (let page = 1; ; page++) {
    const entries = await github.rest(z.array(entry), route, { repositoryId, number, per_page: PER_PAGE, page });
    all.push(...entries);
    if (all.length >= PER_PAGE && !isWithinLimit(all.length)) return null;
    if (entries.length < PER_PAGE) return all;
  }
}
