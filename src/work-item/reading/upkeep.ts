import { deadlineOf } from "../../gates/decide.ts";
import type { Thread } from "../../github/thread.ts";
import { timeOf } from "../../slack/inbound.ts";
import type { Context } from "../context.ts";
import { endRound, openRound } from "../gates.ts";
import { replaceComment } from "../own-comments.ts";
import { refuse } from "../refusals.ts";
import { EXPIRY_GRACE, endAtDeadline, overdueAt } from "../schedule.ts";
import type { Rung } from "../store/doorbells.ts";
import { followsHead, idOf, type Round } from "../store/rounds.ts";

/** Applies a push or a closing before any answer is judged. `live` is from before the read, which knows no later round. */
export function followItem(context: Context, thread: Thread, live: Round[]): void {
  const { store, config } = context;
  for (const round of live.map((before) => store.rounds.get(before))) {
    if (!round.current || thread.updatedAt < round.openedOn.updatedAt) continue;
    const closedAt = thread.closedAt === round.openedOn.closedAt ? null : thread.closedAt;
    if (round.state === "open" && closedAt !== null && round.closedAt === null)
      store.rounds.update(round, { closedAt });
    if (!followsHead(round) || !thread.head || thread.head === round.question.digest) continue;
    if (closedAt === null && config.gates.enabled)
      openRound(context, round.name, { ...round.question, digest: thread.head }, thread);
    else endRound(context, round, { state: "cancelled", cause: "closed" });
  }
}

/** A comment that reads do not show may only be lagging, and posting it again too early would double it. */
export function noticeDeletions(context: Context, thread: Thread, read: Round[], doorbells: Rung[]): void {
  const { store } = context;
  for (const before of read.map((round) => store.rounds.get(round))) {
    if (before.state !== "open" || !before.comment) continue;
    const { id } = before.comment;
    const missingSince = thread.gates.some((gate) => gate.id === id) ? null : (before.missingSince ?? Date.now());
    const round = missingSince === before.missingSince ? before : store.rounds.update(before, { missingSince });
    const announced = doorbells.some(({ kind, commentId }) => kind === "deleted" && commentId === id);
    const overdue = Date.now() >= overdueAt(round);
    if (missingSince !== null && (announced || (overdue && round.question.kind === "selection")))
      replaceComment(context, round);
    // A rewrite settles it, since writes do not lag.
    else if (overdue) store.outbox.owe({ type: "comment", ...idOf(round) });
  }
}

/** What may be concluded from absence, and so only after the whole thread has been read and judged. */
export function concludeFromAbsence(context: Context, startedAt: number, heldGates: Set<string>): void {
  const { store } = context;
  const doorbells = store.doorbells.all();

  for (const { key, service, doubtUntil } of store.outbox.heads()) {
    if (service !== "github" || doubtUntil === null || doubtUntil > startedAt) continue;
    const announced = doorbells.some(({ hash }) => store.writes.find(hash)?.subject === key);
    if (!announced) store.outbox.update(key, { doubtUntil: null });
  }

  for (const record of store.records.pending()) {
    if (record.commentId === null || doorbells.some(({ commentId }) => commentId === record.commentId)) continue;
    refuse(
      context,
      record.press ? [record.press] : [],
      { actor: record.account.github, via: "slack", heard: record },
      "edited",
    );
    store.records.close(record.key);
  }

  const records = store.records.pending().filter(({ kind }) => kind !== "work-item.reply");
  for (const round of store.rounds.open()) {
    const deadline = deadlineOf(round);
    const isDue = round.closedAt !== null || startedAt >= deadline + EXPIRY_GRACE;
    const mayBeAnswered =
      heldGates.has(round.name) ||
      records.some(({ ts }) => timeOf(ts) < deadline) ||
      doorbells.some(({ kind, at }) => kind === "written" && at < deadline);
    if (isDue && !mayBeAnswered) endRound(context, round, endAtDeadline(round));
  }
}
