// What a read leaves for the next one: the cursors, the doorbells still to look for, and its failures.
import { DAY, MINUTE, SECOND } from "../../../time.ts";
import { LAG_LIMIT } from "../../github/delivery.ts";
import type { Thread } from "../../github/thread.ts";
import { UpstreamError } from "../../upstream.ts";
import { paceAfter } from "../schedule.ts";
import { noteRetargeting } from "../state/contested.ts";
import { noteFailure } from "../state/failures.ts";
import type { Lookups } from "../state/lookups.ts";
import type { PendingDoorbell } from "../store/doorbells.ts";
import type { Item } from "../store/item.ts";
import type { Store } from "../store/store.ts";
import { type Backlog, unseenIn } from "./backlog.ts";
import { type Plan, stampsAfter } from "./read.ts";
import { replyKey, reviewKey } from "./sources.ts";

/** Reviews are found by time, so each read overlaps the last. It must outlast any lag, or a review is lost for good. */
const REVIEW_OVERLAP = 10 * MINUTE;

export class ItemMissing extends UpstreamError {
  constructor() {
    super("github", "GitHub cannot find the item.", { status: 404 });
  }
}

export function noteProgress(store: Store, plan: Plan, thread: Thread, backlog: Backlog, lookups: Lookups): void {
  // The cursor stops before a reply that must wait, so the next read brings it again.
  const stop = thread.page.findIndex(({ node }) => replyKey(node) in backlog.waiting);
  const reached = thread.page[(stop < 0 ? thread.page.length : stop) - 1];
  // The reviews' cursor moves on regardless, so one that must wait is asked for by id.
  const waitingReviews = thread.reviews.filter((review) => reviewKey(review) in backlog.waiting);
  for (const { id: reviewId, nodeId, submittedAt: at } of waitingReviews) {
    const hasRung = plan.pending.some((doorbell) => "reviewId" in doorbell && doorbell.reviewId === reviewId);
    if (!hasRung) store.doorbells.add({ kind: "reviewed", reviewId, nodeId, at });
  }

  const unseen = unseenIn(thread, plan.doorbells);
  const lagging = new Set(unseen.filter(({ rungAt }) => thread.hasMore || plan.startedAt - rungAt < LAG_LIMIT));
  const kept = (doorbell: PendingDoorbell) =>
    lagging.has(doorbell) ||
    (doorbell.kind === "first-round" && (thread.moreReviews !== null || waitingReviews.length > 0)) ||
    ("commentId" in doorbell && backlog.comments.has(doorbell.commentId)) ||
    ("reviewId" in doorbell && reviewKey({ id: doorbell.reviewId }) in backlog.waiting);
  store.doorbells.markTried(plan.doorbells.filter(kept));
  if (plan.doorbells.some(({ kind }) => kind === "retargeted")) noteRetargeting(store);
  store.doorbells.remove(plan.doorbells.filter((doorbell) => !kept(doorbell)));
  store.deliveries.forget(unseen.filter((doorbell) => !kept(doorbell)));

  let streak = plan.item.lookupFailure;
  for (const error of lookups.failures) streak = noteFailure(store, "lookup", error, streak);
  store.item.update({
    ...(reached && { cursor: reached.cursor, cursorId: reached.node.id }),
    reviews: reviewsAfter(plan, thread, waitingReviews.length > 0),
    hasMore: (thread.hasMore && stop < 0) || thread.moreReviews !== null || lookups.unfinished,
    waiting: backlog.waiting,
    waitsOnlyForRecords: backlog.onlyForRecords,
    remarksDueAt: remarksDueAt(store, plan, thread, lookups.failures.length > 0),
    lookupFailure: lookups.failures.length ? streak : null,
    lookupProgress: lookups.progress,
    missingSince: null,
    hidesEdits: thread.hidesEdits,
    stamps: stampsAfter(plan, thread, backlog.comments),
    // Stored with the rest, so that an idle look writes the row once.
    triedAt: plan.startedAt,
  });
}

function reviewsAfter(
  { item: { reviews }, startedAt }: Plan,
  { moreReviews }: Thread,
  someWait: boolean,
): Item["reviews"] {
  if (moreReviews || someWait) return { ...reviews, cursor: moreReviews };
  return { ...reviews, since: Math.max(reviews.since, startedAt - REVIEW_OVERLAP), cursor: null };
}

/** At once if only their number kept them waiting. A failed lookup, or a comment that the read did not show, needs time. */
function remarksDueAt({ remarks }: Store, plan: Plan, thread: Thread, lookupFailed: boolean): number | null {
  const missing = plan.remarks.filter(({ commentId }) => !thread.older.some(({ id }) => id === commentId));
  for (const { commentId, since } of missing) if (plan.startedAt - since >= LAG_LIMIT) remarks.remove(commentId);
  const [oldest] = remarks.oldest(1);
  if (!oldest) return null;
  const isStuck = lookupFailed || (missing.length > 0 && missing.length === plan.remarks.length);
  return Date.now() + (isStuck ? Math.min(Math.max(Date.now() - oldest.since, SECOND), 20 * SECOND) : 0);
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
  const old = pending.filter(({ rungAt }) => startedAt - rungAt > DAY);
  store.doorbells.remove(old);
  store.deliveries.forget(old);
  const failure = noteFailure(store, "read", error, item.failure);
  const missingSince = error instanceof ItemMissing ? (item.missingSince ?? startedAt) : null;
  store.item.update({
    triedAt: startedAt,
    paceAt: paceAfter(item, pending, startedAt),
    missingSince,
    failure,
    lookupProgress: {},
  });
}
