// Writing comments so that each is posted once, and is known as ours afterwards.
import { MINUTE, SECOND } from "../../../time.ts";
import { withNonce } from "../../github/comments.ts";
import { type Posted, postComment, rewriteComment } from "../../github/writes.ts";
import { CALL_TIMEOUT, UpstreamError } from "../../upstream.ts";
import type { Purpose, SentBody } from "../store/comments.ts";
import type { Store } from "../store/store.ts";
import type { Sending } from "./sender.ts";

/** After a post of unknown fate, reads get this long to show it before it is sent again. */
const CONFIRMATION_WINDOW = 5 * SECOND;
/** A call that got no answer may still be on its way. A second note would notify people twice, and no gate waits for it. */
const UNANSWERED_NOTE_WINDOW = MINUTE;
/** When a write of unknown fate is checked on again. */
export const RECHECK_AFTER = [10 * SECOND, MINUTE, 10 * MINUTE];

export async function post(
  { store, github, entry: { key, version } }: Sending,
  text: string,
  purpose: Purpose,
  onPosted?: (posted: Posted, write: SentBody) => void,
): Promise<void> {
  const body = withNonce(text);
  // Stored first, so that a crash during the call leaves the post unconfirmed and not forgotten.
  const write = store.transaction(() => {
    store.outbox.update(key, { unconfirmedUntil: Date.now() + CALL_TIMEOUT });
    return store.writes.add(body, { subject: key, purpose, commentId: null });
  });
  const posted = await postComment(github, store.item.get().nodeId, body).catch((error: unknown) => {
    const mayHaveLanded = !(error instanceof UpstreamError) || error.mayHaveLanded;
    const isUnanswered = error instanceof UpstreamError && error.cause.status === undefined;
    const window = purpose.type === "note" && isUnanswered ? UNANSWERED_NOTE_WINDOW : CONFIRMATION_WINDOW;
    store.outbox.update(key, { unconfirmedUntil: mayHaveLanded ? Date.now() + window : null });
    if (!mayHaveLanded) store.writes.remove(write.hash);
    throw error;
  });
  store.transaction(() => {
    confirm(store, write, posted);
    onPosted?.(posted, write);
    store.outbox.complete(key, version);
  });
}

/** Notes that a post has arrived, whether its reply said so or a read found it. */
export function confirm({ writes, doorbells }: Store, { hash }: SentBody, { id }: Posted): void {
  writes.place(hash, id);
  // Its delivery may have come before its reply did.
  doorbells.remove(
    doorbells.all().filter((echo) => echo.kind === "written" && echo.commentId === id && echo.hash === hash),
  );
}

/** False if GitHub cannot find the comment. */
export function rewrite(
  sending: Sending,
  comment: { id: number; nodeId: string },
  text: string,
  about: Pick<SentBody, "subject" | "purpose">,
): Promise<boolean> {
  const body = withNonce(text);
  sending.store.writes.add(body, { ...about, commentId: comment.id });
  // The comment is about to change, and the next read should not need two calls to find that out.
  const { [comment.nodeId]: stamp, ...stamps } = sending.store.item.get().stamps ?? {};
  if (stamp) sending.store.item.update({ stamps });
  return overwriting(sending, () => rewriteComment(sending.github, comment.nodeId, body));
}

/**
 * GitHub has no compare-and-set, and a write that timed out can still land on top of a later one. So the job is marked
 * for resending before the call, which covers a crash too, and the mark is dropped once the outcome is known.
 */
export function overwriting<T>({ store, entry }: Sending, write: () => Promise<T>): Promise<T> {
  const times = RECHECK_AFTER.map((delay) => Date.now() + CALL_TIMEOUT + delay);
  store.outbox.setResendAt(entry.key, times);
  return write().then(
    (result) => {
      store.outbox.setResendAt(entry.key, entry.resendAt);
      return result;
    },
    (error: unknown) => {
      if (error instanceof UpstreamError && !error.mayHaveLanded) store.outbox.setResendAt(entry.key, entry.resendAt);
      throw error;
    },
  );
}
