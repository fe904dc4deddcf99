// The issue of a key: when it is to be closed or reopened, which closing was the service's own, and the call itself.
import { closedAtOf, type Round } from "../../../rules/round.ts";
import { MINUTE, SECOND, wholeSecond } from "../../../time.ts";
import { setIssueState } from "../../github/writes.ts";
import { hasTimedOut, LATE_WRITE } from "../../upstream.ts";
import type { Item, KeyedIssue } from "../store/item.ts";
import type { Store } from "../store/store.ts";
import type { Sender } from "./sender.ts";

/** How far GitHub's clock may be behind ours. */
const SKEW = 5 * SECOND;
const CLOSE_AFTER = 10 * MINUTE;

/** The change that the issue is owed, and from when; null if it is as it should be. */
export function stateOwed({ rounds }: Store, { keyed }: Item): { state: "open" | "closed"; at: number } | null {
  if (!keyed) return null;
  const open = rounds.open();
  const isWanted = (round: Round) => closedAtOf(round) === null;
  if (open.length)
    return keyed.state !== "open" && open.some(isWanted) ? { state: "open", at: keyed.mayCloseUntil ?? 0 } : null;
  if (keyed.state === "closed") return null;
  return { state: "closed", at: Math.max(keyed.usedAt, rounds.lastEndAt() ?? 0) + CLOSE_AFTER };
}

/** The closing that a read shows, unless it is the service's own. One in the very second of the reopening may be a person's. */
export function closingByPerson(item: Item, closedAt: number | null): number | null {
  if (closedAt === null) return null;
  const { state, ownClosing: own, reopenedAt = Infinity } = item.keyed ?? {};
  const isOwn = own !== undefined && own.from <= closedAt && closedAt <= own.to;
  const followsReopening = state === "open" && closedAt >= reopenedAt;
  return isOwn && !followsReopening ? null : closedAt;
}

/** For a caller's write. `isKeyed` says that it named the item by its key. */
export function noteUse({ item, rounds }: Store, found: { isKeyed?: boolean; closedAt: number | null }): void {
  const { keyed } = item.get();
  if (!keyed && !found.isKeyed) return;
  // A person's closing must first cancel the gates that were open, so it is not undone before a read has seen it.
  const isClosed = found.closedAt !== null && rounds.open().length === 0;
  item.update({ keyed: { ...keyed, state: isClosed ? "closed" : (keyed?.state ?? "open"), usedAt: Date.now() } });
}

/** For a read that shows a person's closing. Once no open gate is still to learn of it, a later gate may reopen the issue. */
export function noteClosing({ item, rounds }: Store, closedAt: number): void {
  const { keyed } = item.get();
  const knowsOfIt = (round: Round) => closedAtOf(round) !== null || round.opening.item.closedAt === closedAt;
  if (keyed?.state === "open" && rounds.open().every(knowsOfIt)) item.update({ keyed: { ...keyed, state: "closed" } });
}

/** Closes or reopens the issue of a key. A gate can open during the call, so the closing is marked as ours before it. */
export const issueState: Sender<"issue-state"> = {
  async send({ store, github }) {
    const item = store.item.get();
    const owed = stateOwed(store, item);
    if (!owed || owed.at > Date.now()) return;
    const { state } = owed;
    const unsure = item.keyed?.state === "unknown" ? item.keyed.ownClosing : undefined;
    const sentAt = Date.now();
    const expected = { from: unsure?.from ?? sentAt - SKEW, to: sentAt + LATE_WRITE };
    note(store, { state: "unknown", ...(state === "closed" && { ownClosing: expected, mayCloseUntil: expected.to }) });
    const issue = { repositoryId: item.repositoryId, number: item.number };
    const closedAt = await setIssueState(github, issue, state).finally(() => {
      if (!hasTimedOut(sentAt)) note(store, { mayCloseUntil: item.keyed?.mayCloseUntil });
    });
    // Any closing after the reopening is a person's.
    const ended = unsure && { from: unsure.from, to: Math.min(unsure.to, Date.now()) };
    const ownClosing = closedAt === null ? ended : { from: closedAt, to: closedAt };
    note(store, {
      state,
      ...(ownClosing && { ownClosing }),
      reopenedAt: state === "open" ? wholeSecond(sentAt) : undefined,
    });
  },
  // The next write by its key takes it up again.
  onAbandoned: ({ store }) => store.item.update({ keyed: undefined }),
};

function note({ item }: Store, changes: Partial<KeyedIssue>): void {
  const { keyed } = item.get();
  if (keyed) item.update({ keyed: { ...keyed, ...changes } });
}
