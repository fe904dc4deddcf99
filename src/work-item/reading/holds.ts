import { PATIENCE } from "../schedule.ts";
import type { Rung } from "../store/doorbells.ts";
import type { RoundId } from "../store/rounds.ts";

/** A reply or a tick, and its place on the thread. */
export interface Act {
  key: string;
  commentId: number;
  at: number;
  isTick: boolean;
}

/** Keeps "the earliest answer first" true when one of them cannot be judged yet: those behind it wait too. */
export class Holds {
  /** The acts put off by this pass, and since when. */
  readonly waiting: Record<string, number> = {};
  readonly comments = new Set<number>();
  readonly gates = new Set<string>();
  readonly #before: Record<string, number>;
  readonly #unseen: Rung[];
  readonly #unreadFrom: number;

  /** `unseen` are fresh doorbells that the read lags behind. Comments from `unreadFrom` on are on later pages. */
  constructor(before: Record<string, number>, unseen: Rung[], unreadFrom: number) {
    this.#before = before;
    this.#unseen = unseen;
    this.#unreadFrom = unreadFrom;
  }

  /** Puts the act off, and says so, if a lookup for it failed or an earlier answer may yet turn up. */
  postpones(act: Act, rounds: RoundId[], lookupFailed: boolean): boolean {
    const since = this.#before[act.key] ?? Date.now();
    const behind = rounds.some(({ name }) => this.gates.has(name)) || (rounds.length > 0 && this.#mayFollowUnseen(act));
    if (!behind && !(lookupFailed && Date.now() - since < PATIENCE)) return false;
    this.waiting[act.key] = since;
    this.comments.add(act.commentId);
    for (const { name } of rounds) this.gates.add(name);
    return true;
  }

  #mayFollowUnseen({ commentId, at, isTick }: Act): boolean {
    if (isTick && at >= this.#unreadFrom) return true;
    return this.#unseen.some(
      (doorbell) =>
        doorbell.commentId === commentId || (doorbell.at <= at && (isTick || doorbell.commentId < commentId)),
    );
  }
}
