// The earliest answer is taken first. These are the rules that keep that true.
import { MINUTE } from "../time.ts";

/** How long a failed lookup is retried before the answer that needs it is refused. */
export const LOOKUP_RETRY_WINDOW = 10 * MINUTE;

/** Where something that a person did stands on the thread. */
export interface Place {
  key: string;
  /** The reply itself, or the comment that was ticked. */
  commentId: number;
  at: number;
  isTick: boolean;
}

/** Replies go by id. A tick takes its place by time, after the replies of its own second, since those can say no. */
export function inOrder<T extends Place>(all: T[]): T[] {
  const ticks = all.filter(({ isTick }) => isTick).sort((a, b) => a.at - b.at);
  const replies = all.filter(({ isTick }) => !isTick).sort((a, b) => a.commentId - b.commentId);
  const ticksBefore = (time: number) => {
    const later = ticks.findIndex(({ at }) => at >= time);
    return ticks.splice(0, later < 0 ? ticks.length : later);
  };
  return [...replies.flatMap((reply) => [...ticksBefore(reply.at), reply]), ...ticks];
}

/** When an answer cannot be judged yet, the later answers to its gate wait too. */
export class Holds {
  /** What this sync has put off, and since when each has waited. */
  readonly waiting: Record<string, number> = {};
  readonly comments = new Set<number>();
  readonly gates = new Set<string>();
  readonly #before: Record<string, number>;
  readonly #unseen: Pick<Place, "commentId" | "at">[];
  readonly #unreadFrom: number;

  /** `unseen` are changes that a delivery announced and the read does not show. Comments from `unreadFrom` on are on later pages. */
  constructor(before: Record<string, number>, unseen: Pick<Place, "commentId" | "at">[], unreadFrom: number) {
    this.#before = before;
    this.#unseen = unseen;
    this.#unreadFrom = unreadFrom;
  }

  /** Puts it off, and says so, if a lookup for it failed or an earlier answer to one of its gates may yet turn up. */
  postpones(place: Place, gates: string[], lookupFailed: boolean, now: number): boolean {
    const since = this.#before[place.key] ?? now;
    const behind = gates.some((name) => this.gates.has(name)) || (gates.length > 0 && this.#mayFollowUnseen(place));
    if (!behind && !(lookupFailed && now - since < LOOKUP_RETRY_WINDOW)) return false;
    this.waiting[place.key] = since;
    this.comments.add(place.commentId);
    for (const name of gates) this.gates.add(name);
    return true;
  }

  #mayFollowUnseen({ commentId, at, isTick }: Place): boolean {
    if (isTick && at >= this.#unreadFrom) return true;
    return this.#unseen.some(
      (change) => change.commentId === commentId || (change.at <= at && (isTick || change.commentId < commentId)),
    );
  }
}
