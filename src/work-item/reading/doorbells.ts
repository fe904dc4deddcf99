import { hashOf } from "../../gates/history.ts";
import type { GateComment, Reply, Thread, ThreadQuery } from "../../github/thread.ts";

import type { Rung } from "../store/doorbells.ts";
import type { Item } from "../store/item.ts";
import { roundOf } from "../store/outbox.ts";
import type { Round } from "../store/rounds.ts";
import type { Store } from "../store/store.ts";

/** A small first page keeps the query's cost at one point. */
const PAGE = { usual: 25, full: 100 };
const MAX_OLDER = 50;
const MAX_ENDED = 10;

export interface Plan {
  query: ThreadQuery;
  /** The rounds whose comments it reads. */
  rounds: Round[];
  /** The doorbells that it looks for. The rest must wait for the next read. */
  doorbells: Rung[];
}

/** One query for the new comments, every open round's comment, and whatever else the doorbells name. */
export function planRead(store: Store, item: Item, live: Round[], rung: Rung[]): Plan {
  const open = live.filter(({ state }) => state === "open");
  const rounds = new Map(open.flatMap((round) => (round.comment ? [[round.comment.id, round] as const] : [])));
  const room = rounds.size + MAX_ENDED;
  const older = new Map<number, string>();
  const doorbells = rung.filter(({ commentId, nodeId }) => {
    if (!commentId || rounds.has(commentId) || older.has(commentId)) return true;
    const id = roundOf(store.writes.subjectOf(commentId));
    const round = id && store.rounds.get(id);
    if (round?.comment?.id === commentId) return rounds.size < room && rounds.set(commentId, round);
    return commentId > item.cursorId || (older.size < MAX_OLDER && older.set(commentId, nodeId));
  });
  const query = {
    repository: item.repositoryNodeId,
    item: item.nodeId,
    first: item.hasMore || rung.length > PAGE.usual || Object.keys(item.waiting).length ? PAGE.full : PAGE.usual,
    after: item.cursor,
    gates: [...rounds.values()].flatMap(({ comment }) => comment?.nodeId ?? []),
    older: [...older.values()],
  };
  return { query, rounds: [...rounds.values()], doorbells };
}

/** The doorbells whose change the read does not show: it lags, or they are on a later page. */
export function unseenIn(thread: Thread, doorbells: Rung[]): Rung[] {
  const comments = new Map<number, Reply | GateComment>(
    [...thread.page.map(({ node }) => node), ...thread.older, ...thread.gates].map((comment) => [comment.id, comment]),
  );
  const deleted = new Set(doorbells.filter(({ kind }) => kind === "deleted").map(({ commentId }) => commentId));
  return doorbells.filter(({ kind, commentId, hash, at }) => {
    const comment = comments.get(commentId);
    if (deleted.has(commentId)) return comment !== undefined;
    if (kind === "written") return !comment || !shows(comment, hash, at);
    if (kind === "closed") return (thread.closedAt ?? 0) < at && thread.updatedAt <= at;
    return kind === "pushed" && thread.head !== hash && thread.updatedAt <= at;
  });
}

function shows(comment: Reply | GateComment, hash: string, at: number): boolean {
  if (comment.updatedAt !== at) return comment.updatedAt > at;
  const earlier = "revisions" in comment ? comment.revisions.map(({ body }) => body) : [comment.firstBody];
  return [comment.body, ...earlier.reverse()].some((body) => body !== null && hashOf(body) === hash);
}
