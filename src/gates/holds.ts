// The earliest answer is taken first, from whatever source. These are the rules that keep that true.
import type { Via } from "../api/gate.ts";
import { MINUTE, wholeSecond } from "../time.ts";

/** How long a failed lookup is retried before the answer that needs it is refused. */
export const LOOKUP_RETRY_WINDOW = 10 * MINUTE;

/** Where something that a person did stands among the rest. */
export interface Place {
  key: string;
  via: Via;
  /** When the person acted. Only Slack gives more than whole seconds. */
  at: number;
  /** The reply, the record, or the comment that was ticked. 0 for a review. */
  commentId: number;
  /** It asks for changes, or takes an answer back. */
  objects: boolean;
}

export type Timed = Pick<Place, "via" | "at">;

/** False in a tie. Within one second only two Slack messages have times to compare. */
export const isSurelyBefore = (a: Timed, b: Timed): boolean =>
  a.via === "slack" && b.via === "slack" ? a.at < b.at : wholeSecond(a.at) < wholeSecond(b.at);

/** Each source keeps its own order. Between sources the earlier second goes first, and within a second a "no". */
export function inOrder<T extends Place>(all: T[]): T[] {
  const queues = [...new Set(all.map(({ via }) => via))].map((via) =>
    all.filter((each) => each.via === via).sort((a, b) => (via === "reply" ? a.commentId - b.commentId : a.at - b.at)),
  );
  const objectsThen = (queue: T[], { at }: T) =>
    queue.some((each) => each.objects && wholeSecond(each.at) === wholeSecond(at));
  const ordered: T[] = [];
  for (;;) {
    const heads = queues.flatMap((queue) =>
      queue[0] ? [{ queue, head: queue[0], objects: objectsThen(queue, queue[0]) }] : [],
    );
    const [next] = heads.sort(
      (a, b) =>
        wholeSecond(a.head.at) - wholeSecond(b.head.at) ||
        Number(b.objects) - Number(a.objects) ||
        RANK[a.head.via] - RANK[b.head.via],
    );
    if (!next) return ordered;
    ordered.push(next.head);
    next.queue.shift();
  }
}

/** For what is left of a tie. Words go before a tick, so that they are not refused as late. */
const RANK: Record<Via, number> = { reply: 0, review: 1, tick: 2, slack: 3 };

/** Answers that exist, or may, and that this read does not show. */
export interface Unseen {
  /** Changes that a delivery announced a moment ago. */
  changes: Pick<Place, "commentId" | "at">[];
  /** Slack answers that are stored and whose records are not on the ledger yet. One can arrive during a lookup. */
  records(): { at: number; gates: string[] }[];
  /** From this time on, comments are on later pages. */
  commentsFrom: number;
  /** Reviews are listed as their drafts were started, so a later page can hold any of them. */
  hasMoreReviews: boolean;
}

/** When an answer cannot be judged yet, the later answers to its gate wait too. */
export class Holds {
  /** What this sync has put off, and since when each has waited. */
  readonly waiting: Record<string, number> = {};
  readonly comments = new Set<number>();
  readonly gates = new Set<string>();
  /** Everything that waits does so only for a Slack record, so reading again is of no use until that is posted. */
  onlyForRecords = true;
  readonly #before: Record<string, number>;
  readonly #unseen: Unseen;

  constructor(before: Record<string, number>, unseen: Unseen) {
    this.#before = before;
    this.#unseen = unseen;
  }

  /** Puts it off, and says so, if a lookup for it is missing or an earlier answer to one of its gates may yet turn up. */
  postpones(place: Place, gates: string[], lookup: "done" | "failed" | "unfinished", now: number): boolean {
    const since = this.#before[place.key] ?? now;
    const needsLookup = lookup === "unfinished" || (lookup === "failed" && now - since < LOOKUP_RETRY_WINDOW);
    const needsRead = needsLookup || (gates.length > 0 && this.#mayFollowUnread(place));
    if (!needsRead && !gates.some((name) => this.gates.has(name) || this.#followsRecord(place, name))) return false;
    this.waiting[place.key] = since;
    this.comments.add(place.commentId);
    for (const name of gates) this.gates.add(name);
    if (needsRead) this.onlyForRecords = false;
    return true;
  }

  #followsRecord({ via, at }: Place, gate: string): boolean {
    const isEarlier = (time: number) => (via === "slack" ? time < at : wholeSecond(time) <= at);
    return this.#unseen.records().some((record) => record.gates.includes(gate) && isEarlier(record.at));
  }

  #mayFollowUnread({ via, commentId, at }: Place): boolean {
    const { changes, commentsFrom, hasMoreReviews } = this.#unseen;
    const isComment = via === "reply" || via === "slack";
    const mayFollowComment = via === "slack" ? wholeSecond(at) > commentsFrom : !isComment && at >= commentsFrom;
    if (mayFollowComment || hasMoreReviews) return true;
    return changes.some(
      (change) =>
        (commentId > 0 && change.commentId === commentId) ||
        (change.at <= at && (!isComment || change.commentId < commentId)),
    );
  }
}
