// What happens to rounds when the item changes under them, or their time runs out.
import { endAtDeadline, isPastDeadline } from "../gates/lifecycle.ts";
import { deadlineOf, followsHead, type Round } from "../gates/round.ts";
import type { Thread } from "../github/thread.ts";
import { timeOf } from "../slack/inbound.ts";
import { UpstreamError } from "../upstream.ts";
import type { Context } from "./context.ts";
import type { Plan } from "./read-plan.ts";
import { endRound, openRound } from "./rounds.ts";
import { MISSING_FOR } from "./schedule.ts";

/** Applies a push or a closing. `live` is from before the read, which knows no later round. */
export function followItem(context: Context, thread: Thread, live: Round[]): void {
  const { store, config } = context;
  for (const round of live.map((before) => store.rounds.get(before))) {
    const { life, opening } = round;
    if (!round.current || thread.updatedAt < opening.item.updatedAt) continue;
    const closedAt = thread.closedAt === opening.item.closedAt ? null : thread.closedAt;
    if (life.state === "open" && closedAt !== null && life.closedAt === null)
      store.rounds.update(round, { life: { ...life, closedAt } });
    if (!followsHead(round) || !thread.head || thread.head === round.question.digest) continue;
    if (closedAt === null && config.gates.enabled)
      openRound(context, round.name, { ...round.question, digest: thread.head }, thread);
    else endRound(context, round, { state: "cancelled", cause: "closed" });
  }
}

export class ItemMissing extends UpstreamError {
  constructor() {
    super("github", "GitHub cannot find the item.", { status: 404 });
  }
}

/** Cancels everything, and says so, if the item was deleted or transferred. Under its old ids the two look the same. */
export function noticeGone(context: Context, { pending }: Plan, thread: Thread | null): boolean {
  const { store } = context;
  if (!pending.some(({ kind }) => kind === "gone")) {
    if (thread) return false;
    if (Date.now() - (store.item.get().missingSince ?? Infinity) < MISSING_FOR) throw new ItemMissing();
  }
  for (const round of store.rounds.open()) endRound(context, round, { state: "cancelled", cause: "gone" });
  store.doorbells.remove(store.doorbells.all());
  store.item.update({ hasMore: false, waiting: {} });
  return true;
}

/** Ends the rounds that are past their expiry or the item's closing, unless an answer given in time is on its way. */
export function expireRounds(context: Context, readAt: number, heldGates: Set<string>): void {
  const { store } = context;
  for (const round of store.rounds.open()) {
    if (!isPastDeadline(round, readAt)) continue;
    const deadline = deadlineOf(round);
    const mayBeAnswered =
      heldGates.has(round.name) ||
      store.records.pending().some(({ kind, ts }) => kind !== "work-item.reply" && timeOf(ts) < deadline) ||
      store.doorbells.all().some(({ kind, at }) => kind === "written" && at < deadline);
    if (!mayBeAnswered) endRound(context, round, endAtDeadline(round));
  }
}
