// The index of an owner's rounds, and the pages in which it is read.
import * as z from "zod";
import { State } from "../../api/gate.ts";
import { formatItem } from "../../api/item.ts";
import { type Failing, isLasting, LASTING, type ListedGate, type OwnerGates } from "../../api/listing.ts";
import { Problem } from "../../api/problem.ts";
import type { OwnerGatesQuery } from "../../api/queries.ts";
import { type Config, configOf } from "../../common/config/config.ts";
import { pageOf } from "../../rules/kinds.ts";
import { iso, MINUTE } from "../../time.ts";
import type { Database } from "../database.ts";
import type { Env } from "../objects.ts";
import { UpstreamError } from "../upstream.ts";
import { approverCheck } from "./approver.ts";

/** A round as its item reports it, with what it takes to tell who may still answer. */
export interface RoundEntry extends Omit<ListedGate, "page" | "stuck"> {
  /** It is reported at once, so that a round turns stuck on time even if its item is not woken. */
  failing: Failing | null;
  repositoryId: number;
  /** `owner/repo` */
  repository: string;
  number: number;
  /** Of an item with no thread. */
  key?: string;
  narrowing: { approvers?: string[]; exclude?: string[]; excludedIds: number[] };
  answeredIds: number[];
}

/** Rounds are ordered by their opening, and then by when the index first heard of them. */
type Position = { openedAt: number; seq: number };

interface Filter extends Pick<Listing, "state" | "repositoryIds" | "newestFirst"> {
  until: number;
  /** Only the rounds for which a call has been failing since this time or longer. */
  failingSince?: string;
}

export function indexRound(db: Database, entry: RoundEntry): void {
  const { repositoryId, repository, number, name, round, state, openedAt } = entry;
  db.transaction(() => {
    // An item may not have heard of a rename, so only `renameRepository` changes the name.
    db.run("INSERT OR IGNORE INTO listed_repositories VALUES (?, ?)", repositoryId, repository);
    db.run(
      `INSERT INTO listed_rounds (repository_id, number, name, round, state, opened_at, data) VALUES (?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT (repository_id, number, name, round) DO UPDATE SET state = excluded.state, data = excluded.data
         WHERE data != excluded.data`,
      repositoryId,
      number,
      name,
      round,
      state,
      Date.parse(openedAt),
      JSON.stringify(entry),
    );
  });
}

function roundsAfter(db: Database, from: Position, filter: Filter, limit: number) {
  const { index, conditions } = searchFor(filter);
  const [beyond, order] = filter.newestFirst ? ["<", "opened_at DESC, seq DESC"] : [">", "opened_at, seq"];
  const rows = db.all<Position & { data: string; repositoryName: string }>(
    `SELECT opened_at AS openedAt, seq, data,
         (SELECT name FROM listed_repositories WHERE id = repository_id) AS repositoryName
       FROM listed_rounds WHERE seq IN (
         SELECT seq FROM listed_rounds INDEXED BY ${index}
         WHERE ${conditions.map(([sql]) => `${sql} AND`).join(" ")} (opened_at, seq) ${beyond} (?, ?) AND opened_at < ?
         ORDER BY ${order} LIMIT ?
       ) ORDER BY ${order}`,
    ...conditions.map(([, value]) => value),
    from.openedAt,
    from.seq,
    filter.until,
    limit,
  );
  return rows.map(({ data, repositoryName, ...position }) => ({
    ...position,
    entry: { ...(JSON.parse(data) as RoundEntry), repository: repositoryName },
  }));
}

type Condition = [sql: string, value: string];

/** Each filter has an index of its own, so that few rounds are read only to be left out. */
function searchFor({ state, repositoryIds, failingSince }: Filter): { index: string; conditions: Condition[] } {
  const among = (column: string, values: unknown[]): Condition => [
    `${column} IN (SELECT value FROM json_each(?))`,
    JSON.stringify(values),
  ];
  const scope = [
    ...(repositoryIds ? [among("repository_id", repositoryIds)] : []),
    among("state", state ? [state] : State.options),
  ];
  if (failingSince) {
    const isStuck = `data ->> '$.failing.since' <= ? OR data ->> '$.failing.operation' IN ('${LASTING.join("', '")}')`;
    const failing: Condition = [`data ->> '$.failing' IS NOT NULL AND (${isStuck})`, failingSince];
    return { index: "listed_failing", conditions: [...scope, failing] };
  }
  if (repositoryIds) return { index: "listed_by_repository", conditions: scope };
  if (state) return { index: "listed_by_state", conditions: [["state = ?", state]] };
  return { index: "listed_by_time", conditions: [] };
}

/** With `for`, a page looks at this many open rounds, or `limit` if that is more, however few of them it keeps. */
const MOST_EXAMINED = 500;
/** In characters. A round can wait for thousands of people. */
const LARGEST_PAGE = 2_000_000;
const BATCH = 101;
/** A call that has been failing for less than this is a blip, which the service gets over by itself. */
const STUCK_AFTER = 5 * MINUTE;

export interface GatesFilter extends OwnerGatesQuery {
  /** The account that `for` must be, where a login is not proof enough. */
  forId?: number;
  /** Not with `since`. */
  newestFirst?: boolean;
}

export interface Listing extends GatesFilter {
  owner: string;
  /** Null for all of them. */
  repositoryIds: number[] | null;
}

/** The last round that a page dealt with, and what GitHub had said towards the next one when the calls ran out. */
const Cursor = z.object({ openedAt: z.int(), seq: z.int(), known: z.record(z.string(), z.boolean()).optional() });
type Cursor = z.infer<typeof Cursor>;

/** One page of an owner's rounds. It is short, with a `next`, when it meets a limit on rows, size or calls. */
export async function pageOfRounds(db: Database, env: Env, listing: Listing): Promise<OwnerGates> {
  const config = configOf(env);
  const { owner, repositoryIds, since = 0, until = Number.MAX_SAFE_INTEGER, limit, for: login, forId: id } = listing;
  const state = listing.state ?? (login ? "open" : undefined);
  if (login && state !== "open") return { gates: [], next: null };
  const { after, newestFirst } = listing;
  const { known, ...start } = after ? decode(after) : { openedAt: newestFirst ? until : 0, seq: 0 };
  const mayAnswer = login && approverCheck(env, owner, { login, id }, known);

  const stuckSince = iso(Date.now() - STUCK_AFTER);
  const filter = { state, until, repositoryIds, newestFirst, failingSince: listing.stuck ? stuckSince : undefined };

  const gates: ListedGate[] = [];
  let position = start.openedAt < since ? { openedAt: since, seq: 0 } : start;
  let [examined, size] = [0, 0];
  for (;;) {
    const count = mayAnswer ? BATCH : Math.min(BATCH, limit + 1 - gates.length);
    const rows = roundsAfter(db, position, filter, count);
    for (const { entry, ...place } of rows) {
      if (gates.length === limit || examined++ === Math.max(limit, MOST_EXAMINED) || size > LARGEST_PAGE)
        return { gates, next: encode(position) };
      const isWanted = mayAnswer ? await mayAnswer(entry).catch(unlessTeamIsHidden) : true;
      if (typeof isWanted !== "boolean") return { gates, next: encode({ ...position, known: isWanted.known }) };
      if (isWanted) {
        gates.push(listed(entry, config, stuckSince));
        size += entry.waitingFor.join().length;
      }
      position = place;
    }
    if (rows.length < count) return { gates, next: null };
  }
}

/** Nobody can answer that round, and it must hide no other. */
function unlessTeamIsHidden(error: unknown): false {
  if (error instanceof UpstreamError && error.cause.team) return false;
  throw error;
}

function listed(entry: RoundEntry, { publicUrl }: Config, stuckSince: string): ListedGate {
  const { name, round, kind, title, requestedBy, state, openedAt, endedAt, expiresAt, waitingFor, comment } = entry;
  const { blocked, failing } = entry;
  const asked = { workItem: formatItem(entry), name, round, kind, title, requestedBy };
  const page = pageOf(publicUrl, entry, entry);
  const stuck = failing && (isLasting(failing) || failing.since <= stuckSince) ? failing : null;
  return { ...asked, state, openedAt, endedAt, expiresAt, waitingFor, comment, page, blocked, stuck };
}

const encode = (cursor: Cursor): string => Buffer.from(JSON.stringify(cursor)).toString("base64url");

function decode(text: string): Cursor {
  try {
    return Cursor.parse(JSON.parse(Buffer.from(text, "base64url").toString()));
  } catch {
    throw new Problem("invalid-request", "after: expected the `next` of an earlier page");
  }
}
