// What a read tells about our own comments: one that arrived unseen, one that did not, one that is gone or changed.
import { alterationIn, widened, wordingOf } from "../../../rules/history.ts";
import { hasChecklist } from "../../../rules/kinds.ts";
import { canReopen, isOpen, type Round, type RoundId } from "../../../rules/round.ts";
import { nonceIn } from "../../github/comments.ts";
import type { Doorbell } from "../../github/delivery.ts";
import type { GateComment, Reply, Thread } from "../../github/thread.ts";
import { attachComment, overdueAt, replaceComment } from "../effects/comment.ts";
import { confirm } from "../effects/posting.ts";
import { attachRecord } from "../effects/record.ts";
import { MAX_RESTORES } from "../state/views.ts";
import type { SentBody } from "../store/comments.ts";
import { commentEntry, commentKey } from "../store/entries.ts";
import type { Store } from "../store/store.ts";
import { commentIn, type Plan } from "./read.ts";

/** Finds our posts whose replies were lost. True if it found one, whose history the next read must then fetch. */
export function findLostPosts(store: Store, comments: Reply[], selfId: number): boolean {
  const unplaced = new Set(store.writes.unplaced());
  let found = false;
  for (const { id, nodeId, url, createdAt, body, firstBody, author } of comments) {
    const write = author?.id === selfId && (writeOf(firstBody, unplaced) ?? writeOf(body, unplaced));
    if (!write) continue;
    const { purpose } = write;
    const posted = { id, nodeId, url, createdAt };
    const round = purpose.type === "round" ? store.rounds.get(purpose) : undefined;
    unplaced.delete(write);
    confirm(store, write, posted);
    if (round) attachComment(store, round, posted);
    if (purpose.type === "record") attachRecord(store, purpose.record, posted, write);
    // If the round changed while this was being posted, its entry has a later version and is sent again.
    if (!round || round.posting.comment.state === "unsent") store.outbox.complete(write.subject, 0);
    if (round && !isOpen(round)) store.outbox.enqueue(commentEntry(round));
    found = true;
  }
  return found;
}

/** By its nonce too, since any writer can reword a comment and delete its first revision. */
function writeOf(body: string, writes: Set<SentBody>): SentBody | undefined {
  return [...writes].find(({ nonce, wording }) => wording === wordingOf(body) || (nonce && nonce === nonceIn(body)));
}

/** Call it after a read of the whole thread that began at `readAt`, and did not find them. */
export function retryUnconfirmedPosts({ item, outbox, doorbells, writes }: Store, readAt: number): void {
  for (const { key, job, unconfirmedUntil } of outbox.unconfirmed()) {
    if (unconfirmedUntil === null || unconfirmedUntil > readAt) continue;
    const announced = doorbells
      .all()
      .some((echo) => echo.kind === "written" && writes.find(echo.hash)?.subject === key);
    if (announced) continue;
    outbox.update(key, { unconfirmedUntil: null });
    if (job.type === "comment" && readAt < Infinity) item.update({ postMissedAt: readAt });
  }
}

/** A comment that reads do not show may only be lagging, and posting it again too early would double it. */
export function noticeDamagedComments(store: Store, thread: Thread, read: RoundId[], doorbells: Doorbell[]): void {
  for (const before of read.map((id) => store.rounds.get(id))) {
    const { comment } = before.posting;
    if (!isOpen(before) || comment.state === "unsent") continue;
    const { id, nodeId, url, state } = comment;
    if (thread.gates.some((gate) => gate.id === id)) {
      if (state === "missing") store.rounds.updatePosting(before, { comment: { state: "posted", id, nodeId, url } });
      continue;
    }

    if (state !== "missing")
      store.rounds.updatePosting(before, { comment: { ...comment, state: "missing", since: Date.now() } });
    const round = store.rounds.get(before);
    const announced = doorbells.some((doorbell) => doorbell.kind === "deleted" && doorbell.commentId === id);
    const overdue = Date.now() >= overdueAt(round);
    if (announced || (overdue && hasChecklist(round.question))) replaceComment(store, round);
    // A rewrite shows whether it is there, since writes do not lag.
    else if (overdue) store.outbox.enqueue(commentEntry(round));
  }
}

/** Call it after a read of the whole thread. A record that was posted and is not there is judged as deleted, in the next. */
export function noticeDeletedRecords({ records, doorbells, item }: Store): void {
  for (const record of records.pending()) {
    if (record.deleted || record.commentId === null || doorbells.about(record.commentId).length) continue;
    records.put({ ...record, deleted: true });
    item.update({ hasMore: true });
  }
}

/** A history of one post and one tick is the usual case, and is not worth a write to remember. */
const SHORT_HISTORY = 2;

/** A checklist is left alone: a rewrite would clear its ticks, and a signature is checked against its history. */
const isWatched = (round: Round): boolean => !hasChecklist(round.question) && (isOpen(round) || canReopen(round));

/** Notes that somebody changed a comment's words, and has them put back. Call it before the read's acts are judged. */
export function noticeAlterations(store: Store, plan: Plan, thread: Thread): void {
  for (const round of plan.rounds.map((id) => store.rounds.get(id)).filter(isWatched)) {
    const comment = commentIn(thread, round);
    if (comment) checkComment(store, round, comment, thread.hidesEdits);
  }
  noticeInDeletedComments(store, plan, thread);
}

function checkComment({ rounds, writes, outbox }: Store, round: Round, comment: GateComment, isWithheld: boolean) {
  const { body, revisions } = comment;
  const { posting } = round;
  const written = writes.wordings(commentKey(round));
  const alteration = alterationIn({ ...comment, written, isWithheld }, posting.alteration, posting.checkedEdit);
  const checkedEdit = isWithheld || revisions.length <= SHORT_HISTORY ? posting.checkedEdit : revisions.at(-1)?.id;
  const isSame = alteration?.from === posting.alteration?.from && alteration?.until === posting.alteration?.until;
  const needsWarning = alteration && !posting.alteration;
  const { restores = 0 } = posting;
  const isRestored = (needsWarning || !written.has(wordingOf(body))) && restores < MAX_RESTORES;
  if (!isSame || isRestored || checkedEdit !== posting.checkedEdit)
    rounds.updatePosting(round, { alteration, checkedEdit, restores: restores + Number(isRestored) });
  if (isRestored) outbox.enqueue(commentEntry(round));
}

/** A deleted comment takes its history along, so only a delivery can tell that it had been changed. */
function noticeInDeletedComments({ rounds, writes, outbox }: Store, plan: Plan, thread: Thread): void {
  for (const doorbell of plan.pending) {
    if (doorbell.kind !== "written" || thread.gates.some(({ id }) => id === doorbell.commentId)) continue;
    const purpose = writes.purposeOf(doorbell.commentId);
    const round = purpose?.type === "round" && rounds.get(purpose);
    if (!round || !isWatched(round) || writes.wordings(commentKey(round)).has(doorbell.wording ?? doorbell.hash))
      continue;
    const { posting } = round;
    rounds.updatePosting(round, {
      alteration: widened(posting.alteration, { from: doorbell.at, until: doorbell.rungAt }),
    });
    if (!posting.alteration) outbox.enqueue(commentEntry(round));
  }
}
