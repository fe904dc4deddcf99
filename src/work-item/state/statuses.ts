// The commits on which a pull request has a say: its head, which others may share, and the merge queue's.
import { type ItemView, type Round, type RoundId, reopensOnPush } from "../../gates/round.ts";
import { ifSharedEntry, queueStatusEntry } from "../store/entries.ts";
import type { Item } from "../store/item.ts";
import type { Tables } from "../store/store.ts";

type Store = Tables<"item" | "rounds" | "outbox">;

/** The head for which this round speaks to the pull requests that share it; null if there is none. */
export function commitOf(round: Round, { unfollowed }: Item): string | null {
  if (Object.hasOwn(unfollowed, round.name)) return unfollowed[round.name] ?? null;
  return reopensOnPush(round) && !round.itemClosed ? (round.question.digest ?? null) : null;
}

/** The pull request has come to a commit or left it. That changes its status only if another pull request shares it. */
export function tellTwins({ outbox }: Tables<"outbox">, round: RoundId, sha: string): void {
  const entry = ifSharedEntry(round, sha);
  outbox.enqueue(outbox.find(entry.key) ?? entry);
}

/** Call it whenever a gate's current round is replaced or ends. `before` is the round as it was. */
export function noteFollowing(store: Store, before: Round, after: Round): void {
  const item = store.item.get();
  const { [after.name]: sha, ...others } = item.unfollowed;
  if (!reopensOnPush(after)) {
    if (reopensOnPush(before)) store.item.update({ unfollowed: { ...others, [after.name]: commitOf(before, item) } });
  } else if (Object.hasOwn(item.unfollowed, after.name)) {
    store.item.update({ unfollowed: others });
    if (sha) tellTwins(store, after, sha);
  }
}

/** A gate that no longer follows the head has not passed for it, so it holds back whichever commit the open pull request is at. */
export function moveUnfollowed(store: Store, { head, closedAt }: ItemView): void {
  const now = closedAt === null ? head : null;
  for (const [name, before] of Object.entries(store.item.get().unfollowed)) {
    const round = store.rounds.current(name);
    if (!round || before === now) continue;
    store.item.update({ unfollowed: { ...store.item.get().unfollowed, [name]: now } });
    for (const sha of [before, now]) if (sha) tellTwins(store, round, sha);
  }
}

/** Gives the merge queue's commit the status of each gate that its head has one for. */
export function answerQueue(store: Store): void {
  const { queue, unfollowed } = store.item.get();
  if (!queue) return;
  const others = Object.keys(unfollowed).flatMap((name) => store.rounds.current(name) ?? []);
  for (const round of [...store.rounds.live().filter(reopensOnPush), ...others])
    store.outbox.enqueue(queueStatusEntry(round, queue));
}
