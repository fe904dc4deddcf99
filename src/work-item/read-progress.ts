// What a read leaves for the next one: the cursor, the doorbells still to look for, and its failures.
import type { Holds } from "../gates/order.ts";
import type { Thread } from "../github/thread.ts";
import { DAY } from "../time.ts";
import type { UpstreamError } from "../upstream.ts";
import { noteFailure } from "./failures.ts";
import { ItemMissing } from "./item-changes.ts";
import { type Plan, unseenIn } from "./read-plan.ts";
import { LAG_LIMIT, paceAfter } from "./schedule.ts";
import { replyKey } from "./sources/replies.ts";
import type { PendingDoorbell } from "./store/doorbells.ts";
import type { Tables } from "./store/store.ts";

type Store = Tables<"item" | "doorbells" | "events" | "outbox" | "workItem">;

export function noteProgress(
  store: Store,
  plan: Plan,
  thread: Thread,
  holds: Holds,
  lookupFailures: UpstreamError[],
): void {
  // The cursor stops before a reply that must wait, so the next read brings it again.
  const stop = thread.page.findIndex(({ node }) => replyKey(node) in holds.waiting);
  const reached = thread.page[(stop < 0 ? thread.page.length : stop) - 1];

  const unseen = unseenIn(thread, plan.doorbells);
  const lagging = new Set(unseen.filter(({ rungAt }) => thread.hasMore || plan.startedAt - rungAt < LAG_LIMIT));
  const kept = (doorbell: PendingDoorbell) =>
    lagging.has(doorbell) || ("commentId" in doorbell && holds.comments.has(doorbell.commentId));
  store.doorbells.markTried(plan.doorbells.filter(kept));
  store.doorbells.remove(plan.doorbells.filter((doorbell) => !kept(doorbell)));

  let streak = plan.item.lookupFailure;
  for (const error of lookupFailures) streak = noteFailure(store, "lookup", error, streak);
  store.item.update({
    ...(reached && { cursor: reached.cursor, cursorId: reached.node.id }),
    hasMore: thread.hasMore && stop < 0,
    waiting: holds.waiting,
    lookupFailure: lookupFailures.length ? streak : null,
    missingSince: null,
  });
}

export function noteRead({ item, outbox }: Store, plan: Plan, answerCounted: boolean): void {
  // GitHub is back, so failed writes need not sit out their backoff.
  if (plan.item.failure) outbox.retryNow("github");
  // A read that brought an answer was no part of a flood.
  const paceAt = answerCounted ? plan.item.paceAt : paceAfter(plan.item, plan.pending, plan.startedAt);
  item.update({ triedAt: plan.startedAt, paceAt, failure: null });
}

export function noteFailedRead(store: Store, { item, pending, startedAt }: Plan, error: UpstreamError): void {
  store.doorbells.markTried(pending);
  // The cursor finds their comments whenever GitHub is back.
  store.doorbells.remove(pending.filter(({ rungAt }) => startedAt - rungAt > DAY));
  const failure = noteFailure(store, "read", error, item.failure);
  const missingSince = error instanceof ItemMissing ? (item.missingSince ?? startedAt) : null;
  store.item.update({ triedAt: startedAt, paceAt: paceAfter(item, pending, startedAt), missingSince, failure });
}
