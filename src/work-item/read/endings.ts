// What happens to rounds when the item changes under them, or their time runs out.
import { coversRepository } from "../../config/config.ts";
import { endAtDeadline, isOutdated, isPastDeadline, remind, remindAt } from "../../gates/lifecycle.ts";
import { autoOpenGates } from "../../gates/policy.ts";
import { deadlineOf, isOpen, type Round, reopensOnPush } from "../../gates/round.ts";
import type { ItemState } from "../../github/fields.ts";
import type { Thread } from "../../github/thread.ts";
import { timeOf } from "../../slack/inbound.ts";
import { wholeSecond } from "../../time.ts";
import { UpstreamError } from "../../upstream.ts";
import { MISSING_FOR } from "../schedule.ts";
import { askAgain, cancelAll, commit, endRound } from "../state/commit.ts";
import type { Context } from "../state/context.ts";
import { answerQueue, moveUnfollowed, tellTwins } from "../state/statuses.ts";
import type { PendingDoorbell } from "../store/doorbells.ts";
import type { Plan } from "./plan.ts";

const NO_CALLER = { caller: null, actor: null, actorId: null, run: null };

/** Applies a closing, a push, a new base, a reopening or a place in the merge queue. The plan is from before the read, which knows no later round. */
export function followItem(context: Context, { live, doorbells }: Plan, item: ItemState): void {
  for (const { name, round } of live) {
    const before = context.store.rounds.get({ name, round });
    if (before.current && item.updatedAt >= before.opening.item.updatedAt)
      followRound(context, before, item, doorbells);
  }
  autoOpen(context, item, doorbells);
  moveUnfollowed(context.store, item);
  if (doorbells.some(({ kind }) => kind === "queued")) answerQueue(context.store);
}

function followRound(context: Context, before: Round, item: ItemState, doorbells: PendingDoorbell[]): void {
  const { store, config } = context;
  const { life, opening, question } = before;
  const closedAt = item.closedAt === opening.item.closedAt ? null : item.closedAt;
  if (life.state === "open" && closedAt !== null && life.closedAt === null)
    store.rounds.update(before, { life: { ...life, closedAt } });
  if (!reopensOnPush(before) || !question.digest) return;

  // Release 0.1.0 did not note the base.
  if (!opening.item.base)
    store.rounds.update(before, { opening: { ...opening, item: { ...opening.item, base: item.base } } });
  if (item.closedAt !== null && !before.itemClosed) {
    store.rounds.update(before, { itemClosed: { updatedAt: item.updatedAt } });
    if (!isOpen(before)) tellTwins(store, before, question.digest);
  }
  if (!isOutdated(before, item) && !wasRestarted(before, item, doorbells)) return;
  if (closedAt !== null) endRound(context, before, { state: "cancelled", cause: "closed" });
  // With gates off, a new commit simply has no status. The gate goes on following it once they are back on.
  else if (config.gates.enabled || item.head === question.digest) askAgain(context, before, item);
}

/** A closing or a change of base can be undone before any read shows it. Asking again on a delivery's word passes nothing. */
function wasRestarted({ opening }: Round, item: ItemState, doorbells: PendingDoorbell[]): boolean {
  const restarts = doorbells.filter(({ kind }) => kind === "reopened" || kind === "retargeted");
  // In a request's own second, only a delivery that came after it can be news. The round that it opens is no request's.
  const isNews = ({ at, rungAt }: PendingDoorbell) =>
    at > opening.item.updatedAt ||
    (at === opening.item.updatedAt &&
      opening.cause === "request" &&
      at === wholeSecond(opening.at) &&
      rungAt >= opening.at);
  return restarts.some((doorbell) => isNews(doorbell) && doorbell.at <= item.updatedAt);
}

/** Opens the gates that a policy puts on every pull request. It goes by state, so any read makes up for a lost delivery. */
export function autoOpen(context: Context, item: ItemState, doorbells: PendingDoorbell[]): void {
  const { store, config } = context;
  const { repository } = store.item.get();
  if (
    !item.head ||
    item.draft ||
    item.closedAt !== null ||
    !config.gates.enabled ||
    !coversRepository(config, repository)
  )
    return;
  for (const name of autoOpenGates(config.policies, repository)) {
    const last = store.rounds.current(name);
    if (last && (reopensOnPush(last) || item.updatedAt < last.opening.item.updatedAt)) continue;
    // A cancelled gate stays cancelled until the pull request changes.
    const hasChanged = !last?.question.followHead || isOutdated(last, item) || wasRestarted(last, item, doorbells);
    const wasDisabled = last?.life.state === "cancelled" && last.life.cause === "disabled";
    if (hasChanged || wasDisabled) askAgain(context, { name, request: {}, requestedBy: NO_CALLER }, item);
  }
}

export class ItemMissing extends UpstreamError {
  constructor() {
    super("github", "GitHub cannot find the item.", { status: 404 });
  }
}

/** Cancels everything, and says so, if the item was deleted or transferred. Under its old ids the two look the same. */
export function noticeGone(context: Context, { pending }: Plan, thread: Thread | null): boolean {
  if (!pending.some(({ kind }) => kind === "gone")) {
    if (thread) return false;
    if (Date.now() - (context.store.item.get().missingSince ?? Infinity) < MISSING_FOR) throw new ItemMissing();
  }
  stopReading(context, "gone");
  return true;
}

export function stopReading(context: Context, cause: "gone" | "disabled"): void {
  const { doorbells, deliveries, remarks, item } = context.store;
  cancelAll(context, cause);
  deliveries.forget(doorbells.all());
  doorbells.remove(doorbells.all());
  remarks.clear();
  item.update({ hasMore: false, waiting: {}, remarksDueAt: null });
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
      store.doorbells.all().some(({ kind, at }) => (kind === "written" || kind === "reviewed") && at < deadline);
    if (!mayBeAnswered) endRound(context, round, endAtDeadline(round));
  }
}

/** After a read, so that nobody who has just answered is reminded. */
export function sendReminders(context: Context, readAt: number, heldGates: Set<string>): void {
  for (const round of context.store.rounds.open()) {
    if ((remindAt(round) ?? Infinity) <= readAt && !heldGates.has(round.name)) commit(context, remind(round));
  }
}
