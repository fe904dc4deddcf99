// The commits on which a pull request has a say: its head, which others may share, and the merge queue's.
import { decisionOf, type ItemView, type Round, reopensOnPush, type Standing } from "../../../rules/round.ts";
import { type GateOrRound, type NewEntry, statusEntry, statuses } from "../store/entries.ts";
import type { Item } from "../store/item.ts";
import type { Store } from "../store/store.ts";

/** The head for which this round speaks to the pull requests that share it; null if there is none. */
export function commitOf(round: Round, { unfollowed }: Item): string | null {
  if (Object.hasOwn(unfollowed, round.name)) return unfollowed[round.name] ?? null;
  return reopensOnPush(round) && !round.itemClosed ? (round.question.digest ?? null) : null;
}

/** The same for a gate, which its paths may have exempted. */
export function headOf({ item, standings }: Store, name: string, round?: Round): string | null {
  return standings.get(name).exemption?.head ?? (round ? commitOf(round, item.get()) : null);
}

/** The pull request has come to a commit or left it. That changes its status only if another pull request shares it. */
export function twinsEntry({ outbox }: Store, gate: GateOrRound, sha: string): NewEntry {
  const entry = statusEntry(gate, { sha, onlyIfShared: true });
  return outbox.find(entry.key) ?? entry;
}

/** Call it whenever a gate's current round changes or is replaced. */
export function noteSuccession(store: Store, before: Round, after: Round): void {
  if (before.round === after.round && reopensOnPush(before) === reopensOnPush(after)) return;
  const item = store.item.get();
  const { [after.name]: held, ...others } = item.unfollowed;
  if (!reopensOnPush(after)) {
    if (reopensOnPush(before)) store.item.update({ unfollowed: { ...others, [after.name]: commitOf(before, item) } });
  } else if (Object.hasOwn(item.unfollowed, after.name)) {
    store.item.update({ unfollowed: others });
    if (held) store.outbox.enqueue(twinsEntry(store, after, held));
  }

  // The commit that the last round was about loses its pass, and no longer holds back a pull request that shares it.
  const { followHead, digest } = before.question;
  if (!followHead || !digest || (after.question.followHead && after.question.digest === digest)) return;
  const round = after.question.followHead ? before : after;
  if (round === before && !decisionOf(before)?.passed) store.outbox.enqueue(twinsEntry(store, before, digest));
  else for (const entry of statuses(round, digest, item.queue)) store.outbox.enqueue(entry);
}

/** Call it when a gate's exemption begins or ends. It replaces whatever hold the gate had on a commit. */
export function noteExemption(store: Store, before: Standing, after: Standing): void {
  const { [after.name]: held, ...unfollowed } = store.item.get().unfollowed;
  if (after.exemption) store.item.update({ unfollowed });
  const left = after.exemption ? held : before.exemption?.head;
  if (left) store.outbox.enqueue(twinsEntry(store, after, left));
}

/** A gate that no longer follows the head has not passed for it, so it holds back whichever commit the open pull request is at. */
export function moveUnfollowed(store: Store, { head, closedAt }: ItemView): void {
  const now = closedAt === null ? head : null;
  for (const [name, before] of Object.entries(store.item.get().unfollowed)) {
    const round = store.rounds.current(name);
    if (!round || before === now) continue;
    store.item.update({ unfollowed: { ...store.item.get().unfollowed, [name]: now } });
    if (before) store.outbox.enqueue(twinsEntry(store, round, before));
    // Even with no twin there now, one that has been closed may have left the commit green.
    for (const entry of now ? statuses(round, now, null) : []) store.outbox.enqueue(entry);
  }
}

/** The pull request has had a say on a commit's status, so it must follow its head and its place in the merge queue. */
export const hasStatus = ({ rounds, standings, item }: Store): boolean =>
  rounds.live().some(reopensOnPush) || Object.keys(item.get().unfollowed).length > 0 || standings.exempt().length > 0;
