import { SECOND, wholeSecond } from "../../../time.ts";
import { setIssueState } from "../../github/writes.ts";
import { hasTimedOut, LATE_WRITE } from "../../upstream.ts";
import { stateOwed } from "../state/keyed.ts";
import type { KeyedIssue } from "../store/item.ts";
import type { JobOf } from "../store/outbox.ts";
import type { Tables } from "../store/store.ts";
import type { Sender } from "./sender.ts";

/** How far GitHub's clock may be behind ours. */
const SKEW = 5 * SECOND;

/** Closes or reopens the issue of a key. A gate can open during the call, so the closing is marked as ours before it. */
export const issueState: Sender<JobOf<"issue-state">> = {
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

function note({ item }: Tables<"item">, changes: Partial<KeyedIssue>): void {
  const { keyed } = item.get();
  if (keyed) item.update({ keyed: { ...keyed, ...changes } });
}
