// What the next read asks GitHub for, and what it turned out not to show.
import { hashOf } from "../gates/history.ts";
import { Holds } from "../gates/order.ts";
import { commentOf, followsHead, isOpen, type Round } from "../gates/round.ts";
import type { Doorbell } from "../github/delivery.ts";
import { commentsOf, type GateComment, type Reply, type Thread, type ThreadQuery } from "../github/thread.ts";
import { SECOND } from "../time.ts";
import type { PendingDoorbell } from "./store/doorbells.ts";
import type { Item } from "./store/item.ts";
import type { Tables } from "./store/store.ts";

/** A small first page keeps the query's cost at one point. */
const PAGE = { usual: 25, full: 100 };
const MAX_OLDER = 50;
const MAX_ENDED = 10;
/** How long later answers wait for a change that a delivery announced and reads do not show. */
const HOLD_FOR_LAG = 10 * SECOND;

/** The query, and the state that it was made from. A read says nothing of what came later. */
export interface Plan {
  query: ThreadQuery;
  startedAt: number;
  item: Item;
  live: Round[];
  /** The rounds whose comments it reads. */
  rounds: Round[];
  pending: PendingDoorbell[];
  /** The pending doorbells that it looks for. The rest must wait for the next read. */
  doorbells: PendingDoorbell[];
}

/** The echo of our own write is not worth a read, nor is a change that no gate depends on. */
export function isWorthReading(
  { writes, doorbells, rounds }: Tables<"writes" | "doorbells" | "rounds">,
  doorbell: Doorbell,
): boolean {
  switch (doorbell.kind) {
    case "written":
      return writes.find(doorbell.hash)?.commentId !== doorbell.commentId;
    case "deleted":
      return writes.purposeOf(doorbell.commentId) !== undefined || doorbells.about(doorbell.commentId).length > 0;
    case "pushed":
      return rounds.live().some(followsHead);
    case "closed":
    case "gone":
      return rounds.open().length > 0;
    case "look":
    case "unlocked":
      return true;
  }
}

/** One query for the new comments, every open round's comment, and whatever else the doorbells name. */
export function planRead(store: Tables<"item" | "rounds" | "doorbells" | "writes">): Plan {
  const [item, live, pending] = [store.item.get(), store.rounds.live(), store.doorbells.all()];
  const rounds = new Map<number, Round>();
  for (const round of live.filter(isOpen)) if (round.comment.state !== "unsent") rounds.set(round.comment.id, round);
  const room = rounds.size + MAX_ENDED;
  const older = new Map<number, string>();
  const doorbells = pending.filter((doorbell) => {
    if (!("commentId" in doorbell)) return true;
    const { commentId, nodeId } = doorbell;
    if (rounds.has(commentId) || older.has(commentId)) return true;
    const purpose = store.writes.purposeOf(commentId);
    const round = purpose?.type === "round" && store.rounds.get(purpose);
    if (round && commentOf(round)?.id === commentId) return rounds.size < room && rounds.set(commentId, round);
    return commentId > item.cursorId || (older.size < MAX_OLDER && older.set(commentId, nodeId));
  });
  const query = {
    repository: item.repositoryNodeId,
    item: item.nodeId,
    first: item.hasMore || pending.length > PAGE.usual || Object.keys(item.waiting).length ? PAGE.full : PAGE.usual,
    after: item.cursor,
    gates: [...rounds.values()].flatMap((round) => commentOf(round)?.nodeId ?? []),
    older: [...older.values()],
  };
  return { query, startedAt: Date.now(), item, live, rounds: [...rounds.values()], pending, doorbells };
}

/** What later answers must wait for: changes that the read lags behind, and comments on its later pages. */
export function holdsFor({ item, doorbells, startedAt }: Plan, thread: Thread): Holds {
  const fresh = unseenIn(thread, doorbells).filter(({ rungAt }) => startedAt - rungAt < HOLD_FOR_LAG);
  const unseen = fresh.map((doorbell) => ({
    at: doorbell.at,
    commentId: "commentId" in doorbell ? doorbell.commentId : 0,
  }));
  const last = thread.page.at(-1)?.node;
  return new Holds(item.waiting, unseen, thread.hasMore && last ? last.createdAt : Infinity);
}

/** The doorbells whose change the read does not show: it lags, or they are on a later page. */
export function unseenIn(thread: Thread, doorbells: PendingDoorbell[]): PendingDoorbell[] {
  const comments = new Map([...commentsOf(thread), ...thread.gates].map((comment) => [comment.id, comment]));
  const deleted = new Set(doorbells.flatMap((doorbell) => (doorbell.kind === "deleted" ? [doorbell.commentId] : [])));
  const isUnseen = (doorbell: Doorbell): boolean => {
    if ("commentId" in doorbell && deleted.has(doorbell.commentId)) return comments.has(doorbell.commentId);
    const mayLag = thread.updatedAt <= doorbell.at;
    switch (doorbell.kind) {
      case "written":
        return !shows(comments.get(doorbell.commentId), doorbell.hash, doorbell.at);
      case "closed":
        return mayLag && (thread.closedAt ?? 0) < doorbell.at;
      case "pushed":
        return mayLag && thread.head !== doorbell.head;
      default:
        return false;
    }
  };
  return doorbells.filter(isUnseen);
}

function shows(comment: Reply | GateComment | undefined, hash: string, at: number): boolean {
  if (!comment) return false;
  if (comment.updatedAt !== at) return comment.updatedAt > at;
  const earlier = "revisions" in comment ? comment.revisions.map(({ body }) => body) : [comment.firstBody];
  return [comment.body, ...earlier.reverse()].some((body) => body !== null && hashOf(body) === hash);
}
