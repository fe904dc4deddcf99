import { wordingOf } from "../gates/history.ts";
import type { Doorbell } from "../github/delivery.ts";
import type { Reply } from "../github/thread.ts";
import type { Posted } from "../github/writes.ts";
import { SECOND } from "../time.ts";
import type { Context } from "./context.ts";
import { markShown } from "./gates.ts";
import { roundOf } from "./store/outbox.ts";
import { idOf, type RoundId } from "./store/rounds.ts";

/** Asks for a comment to be read although no delivery has named it. */
export const lookAt = ({ id, nodeId }: { id: number; nodeId: string }): Doorbell => ({
  kind: "look",
  commentId: id,
  nodeId,
  hash: "",
  at: 0,
});

/** Notes that a post has arrived, whether its reply said so or a read found it. */
export function adopt(context: Context, { hash, subject }: { hash: string; subject: string }, posted: Posted): void {
  const { store } = context;
  store.writes.place(hash, posted.id);
  // Its delivery may have come before its reply did.
  store.doorbells.remove(
    store.doorbells.all().filter((doorbell) => doorbell.commentId === posted.id && doorbell.hash === hash),
  );

  const round = roundOf(subject);
  if (round) attach(context, round, posted);
  const record = store.records.find(subject);
  if (record?.kind === "work-item.reply") store.records.close(record.key);
  else if (record) {
    store.records.put({ ...record, commentId: posted.id });
    store.doorbells.add({ ...lookAt(posted), kind: "written", hash, at: posted.createdAt });
  }
}

/** Finds our posts whose replies were lost. True if it found one, whose history the next read must then fetch. */
export function findLostPosts(context: Context, replies: Reply[], selfId: number): boolean {
  const { store } = context;
  const unplaced = new Map(store.writes.unplaced().map((write) => [write.wording, write]));
  let found = false;
  for (const { id, nodeId, url, createdAt, body, firstBody, author } of replies) {
    const write = author?.id === selfId && (unplaced.get(wordingOf(firstBody)) ?? unplaced.get(wordingOf(body)));
    if (!write) continue;
    const roundId = roundOf(write.subject);
    const round = roundId && store.rounds.get(roundId);
    unplaced.delete(write.wording);
    adopt(context, write, { id, nodeId, url, createdAt });
    // A job that was owed again since has more to say than this post does.
    if (!round?.comment) store.outbox.settle(write.subject, 0);
    if (round && round.state !== "open") store.outbox.owe({ type: "comment", ...idOf(round) });
    found = true;
  }
  return found;
}

/** Makes a comment the round's own; or retires it, if the round has one already. */
function attach(context: Context, id: RoundId, { createdAt, ...comment }: Posted): void {
  const { store } = context;
  const round = store.rounds.get(id);
  store.rounds.put({
    ...round,
    comment: round.comment ?? comment,
    firstCommentId: Math.min(round.firstCommentId ?? Infinity, comment.id),
  });
  markShown(context, id, Math.min(Date.now(), createdAt + SECOND));
  if (round.comment)
    store.outbox.owe({ type: "duplicate", ...idOf(id), commentId: comment.id, nodeId: comment.nodeId });
  else store.addEvent({ type: "gate.posted", ...idOf(id) });
}

/** The open round's comment was deleted. */
export function replaceComment({ store }: Context, id: RoundId): void {
  store.rounds.update(id, { comment: null, missingSince: null, deletions: store.rounds.get(id).deletions + 1 });
  store.outbox.owe({ type: "comment", ...idOf(id) });
}
