// The earliest act is judged first, from whatever source, so when one cannot be judged yet the later ones wait. If it
// may undo a pass, the earlier ones wait too.
import { type Act, compare, type Position } from "../../../rules/act.ts";
import { hashOf } from "../../../rules/history.ts";
import type { Stake } from "../../../rules/meaning.ts";
import { DAY, MINUTE, SECOND, wholeSecond } from "../../../time.ts";
import { type Doorbell, lagsBehind } from "../../github/delivery.ts";
import { commentsOf, type GateComment, type Reply, type Thread } from "../../github/thread.ts";
import type { Stored } from "../state/contested.ts";
import type { PendingDoorbell } from "../store/doorbells.ts";
import type { Plan } from "./read.ts";

/** How long a failed lookup is retried before the answer that needs it is refused. */
export const LOOKUP_RETRY_WINDOW = 10 * MINUTE;
/** The same for what may be a no, since giving that up lets the approvals behind it count. */
export const OBJECTION_RETRY_WINDOW = DAY;
/** How long later answers wait for a change that a delivery announced and reads do not show. */
const HOLD_FOR_LAG = 10 * SECOND;

/** An act as one read shows it. */
export interface Sighting extends Stake {
  act: Act;
  /** The same in every read. */
  key: string;
  /** The reply, the record, or the comment that was ticked. Null for a review or a signed answer. */
  commentId: number | null;
  /** Since when it has waited already, if no earlier read held it. */
  waitingSince?: number;
}

/** Acts that exist, or may, and that this read does not show. */
interface Unseen {
  /** Changes that a delivery announced a moment ago. */
  changes: { commentId: number | null; at: number }[];
  /** Answers from Slack or the page that are left for a later read. One can arrive during a lookup. */
  stored(): Stored[];
  /** The comments after this one are on later pages. */
  lastComment: Position | null;
  /** Reviews are listed as their drafts were started, so a later page can hold any of them. */
  hasMoreReviews: boolean;
}

export type LookupState = "done" | "failed" | "unfinished";

/** An approving review passes a gate even if its words hold a doubt or a stop. */
const mayPass = ({ act, takesBack }: Sighting): boolean =>
  !takesBack || (act.via === "review" && act.verdict === "approves");

export class Backlog {
  /** What this sync has put off, and since when each has waited. */
  readonly waiting: Record<string, number> = {};
  readonly comments = new Set<number | null>();
  readonly gates = new Set<string>();
  /** The gates on which what waits may undo a pass. */
  readonly contested = new Set<string>();
  /** Everything that waits does so only for a Slack record, so reading again is of no use until that is posted. */
  onlyForRecords = true;
  readonly #before: Record<string, number>;
  readonly #unseen: Unseen;

  constructor(before: Record<string, number>, unseen: Unseen) {
    this.#before = before;
    this.#unseen = unseen;
  }

  /** For an act that may undo a pass, before any act is judged. */
  foresee(sighting: Sighting, lookup: LookupState): void {
    if (this.#needsRead(sighting, lookup) || this.#followsStored(sighting))
      for (const name of sighting.gates) this.contested.add(name);
  }

  /** Puts it off, and says so, if it cannot be judged yet. */
  postpones(sighting: Sighting, lookup: LookupState): boolean {
    const { key, commentId, gates, takesBack } = sighting;
    const needsRead = this.#needsRead(sighting, lookup);
    const isBehind = gates.some((name) => this.gates.has(name) || (mayPass(sighting) && this.contested.has(name)));
    if (!needsRead && !isBehind && !this.#followsStored(sighting)) return false;
    this.waiting[key] = this.#since(sighting);
    this.comments.add(commentId);
    for (const name of gates) this.gates.add(name);
    for (const name of takesBack ? gates : []) this.contested.add(name);
    if (needsRead) this.onlyForRecords = false;
    return true;
  }

  #since({ key, waitingSince }: Sighting): number {
    return this.#before[key] ?? waitingSince ?? Date.now();
  }

  #needsRead(sighting: Sighting, lookup: LookupState): boolean {
    const { gates, takesBack } = sighting;
    const window = takesBack && gates.length ? OBJECTION_RETRY_WINDOW : LOOKUP_RETRY_WINDOW;
    if (lookup === "unfinished" || (lookup === "failed" && Date.now() - this.#since(sighting) < window)) return true;
    return gates.length > 0 && this.#mayFollowUnread(sighting);
  }

  #followsStored(sighting: Sighting): boolean {
    const { act, gates } = sighting;
    const goesFirst = (stored: Stored) =>
      compare(stored.position, act.position) <= 0 || (stored.takesBack && mayPass(sighting));
    return (
      gates.length > 0 &&
      this.#unseen.stored().some((stored) => stored.gates.some((name) => gates.includes(name)) && goesFirst(stored))
    );
  }

  #mayFollowUnread({ commentId, act: { position } }: Sighting): boolean {
    const { changes, lastComment, hasMoreReviews } = this.#unseen;
    // A tick or a review in the last comment's second may follow the next comment. A reply or a record was read before it.
    const isListed = commentId !== null && (position.type === "comment" || position.type === "instant");
    if (hasMoreReviews || (lastComment && compare(position, lastComment) >= (isListed ? 1 : 0))) return true;
    return changes.some(
      (change) =>
        (commentId !== null && change.commentId === commentId) ||
        (change.at <= position.at && (!isListed || (change.commentId ?? 0) < (commentId ?? 0))),
    );
  }
}

/** For what is left of a tie. Words go before a tick, so that they are not refused as late. */
const RANK: Record<Act["via"], number> = { reply: 0, review: 1, tick: 2, slack: 3, passkey: 4, dismissal: 5 };

/** The earliest first. Within one second each source keeps its own order, and a source that may hold a no goes first. */
export function inOrder<T extends { act: Act; takesBack: boolean }>(entries: T[]): T[] {
  const slotOf = ({ via, position }: Act) => `${via} ${wholeSecond(position.at)}`;
  const objecting = new Set(entries.flatMap(({ act, takesBack }) => (takesBack ? [slotOf(act)] : [])));
  const rankOf = (act: Act) => RANK[act.via] + (objecting.has(slotOf(act)) ? 0 : Object.keys(RANK).length);
  return entries.toSorted((a, b) => compare(a.act.position, b.act.position) || rankOf(a.act) - rankOf(b.act));
}

/** What later answers must wait for: Slack records, changes that the read lags behind, and its later pages. */
export function backlogFor({ item, doorbells, startedAt }: Plan, thread: Thread, stored: Unseen["stored"]): Backlog {
  const fresh = unseenIn(thread, doorbells).filter(
    ({ kind, rungAt }) => kind !== "queued" && startedAt - rungAt < HOLD_FOR_LAG,
  );
  const changes = fresh.map((doorbell) => ({
    at: doorbell.at,
    commentId: "commentId" in doorbell ? doorbell.commentId : null,
  }));
  const last = thread.hasMore && thread.page.at(-1)?.node;
  const lastComment = last ? ({ type: "comment", at: last.createdAt, id: last.id } as const) : null;
  return new Backlog(item.waiting, { changes, stored, lastComment, hasMoreReviews: thread.moreReviews !== null });
}

/** The doorbells whose change the read does not show: it lags, or they are on a later page. */
export function unseenIn(thread: Thread, doorbells: PendingDoorbell[]): PendingDoorbell[] {
  const comments = new Map([...commentsOf(thread), ...thread.gates].map((comment) => [comment.id, comment]));
  const deleted = new Set(doorbells.flatMap((doorbell) => (doorbell.kind === "deleted" ? [doorbell.commentId] : [])));
  const isUnseen = (doorbell: Doorbell): boolean => {
    if ("commentId" in doorbell && deleted.has(doorbell.commentId)) return comments.has(doorbell.commentId);
    if (doorbell.kind === "written") return !shows(comments.get(doorbell.commentId), doorbell.hash, doorbell.at);
    if (doorbell.kind === "queued") return thread.queueCommit !== doorbell.commit && !thread.queueNeeds;
    if (!("reviewId" in doorbell)) return lagsBehind(thread, doorbell);
    const review = thread.reviews.find(({ id }) => id === doorbell.reviewId);
    return !review || (doorbell.kind === "dismissed" && review.state !== "DISMISSED");
  };
  return doorbells.filter(isUnseen);
}

function shows(comment: Reply | GateComment | undefined, hash: string, at: number): boolean {
  if (!comment) return false;
  if (comment.updatedAt !== at) return comment.updatedAt > at;
  const earlier = "revisions" in comment ? comment.revisions.map(({ body }) => body) : [comment.firstBody];
  return [comment.body, ...earlier.reverse()].some((body) => body !== null && hashOf(body) === hash);
}
