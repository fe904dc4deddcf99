// Every reason for the object to wake, worked out from storage.
import { hasChecklist } from "../gates/kinds/index.ts";
import { EXPIRY_GRACE, endAtDeadline, remindAt } from "../gates/lifecycle.ts";
import { closedAtOf, deadlineOf, type End, type Round } from "../gates/round.ts";
import { earliest, HOUR, MINUTE, SECOND } from "../time.ts";
import type { PendingDoorbell } from "./store/doorbells.ts";
import type { Item } from "./store/item.ts";
import type { OutboxEntry } from "./store/outbox.ts";

/** How long closing and expiry wait for their last read. */
const LAST_READ_WINDOW = 10 * MINUTE;
/** How long something must stay out of sight before it is suspected of being deleted. */
export const MISSING_FOR = 10 * SECOND;
/** How long reads are repeated for a change that a delivery announced and they do not show. */
export const LAG_LIMIT = 2 * MINUTE;

/** This many doorbells are read as they come. After that they are gathered into one read in every PACE. */
const BURST = 8;
const PACE = 5 * SECOND;
/** This many doorbells on the heels of a read are no person's doing. More will follow, so they are gathered for a moment. */
const RUSH = 3;
const GATHER = SECOND;

export interface ItemStatus {
  item: Item;
  doorbells: PendingDoorbell[];
  open: Round[];
  unconfirmed: OutboxEntry[];
  reconcileSeconds: number;
  /** `CONFIG.repositories` has the repository, by the name that it had at the last read. */
  isConfigured: boolean;
  /** A Slack record has yet to be posted. */
  isRecording: boolean;
}

type Times = (number | null)[];

/** When the thread is next read; null if there is no reason to. */
export function nextRead(status: ItemStatus): number | null {
  const { item, doorbells, open, unconfirmed, reconcileSeconds, isConfigured, isRecording } = status;
  const { triedAt, failure } = item;
  /** At `due`, and after that less and less often. */
  const from = (due: number) =>
    due > triedAt ? due : triedAt + Math.min(Math.max(triedAt - due, SECOND / 2), 20 * SECOND);
  const pacedUntil = pacedAt(item, doorbells);
  const paced = (at: number) => Math.max(at, pacedUntil);
  const reconcileAt = ({ opening: { at } }: Round) =>
    Math.max(at, triedAt) + Math.min(HOUR, Math.max(reconcileSeconds * SECOND, (triedAt - at) / 10));
  const endsItem = ({ kind }: PendingDoorbell) => open.length > 0 && (kind === "closed" || kind === "gone");

  // These do not wait for a backoff. A new delivery suggests that GitHub is back, and a last read has only ten minutes.
  const urgent: Record<string, Times> = {
    newDoorbell: doorbells.map(({ tried }) => (tried ? null : pacedUntil)),
    closingAnnounced: doorbells.filter(endsItem).map(({ rungAt }) => paced(from(rungAt))),
    closing: open.map(closedAtOf).map((closedAt) => closedAt && from(closedAt)),
    expiry: open.map(({ expiresAt }) => expiresAt && from(expiresAt + EXPIRY_GRACE)),
  };
  const routine: Record<string, Times> = {
    nextPage: [item.hasMore ? triedAt : null],
    laggingDoorbell: doorbells.map(({ rungAt }) => paced(from(rungAt))),
    waitingAnswer: Object.values(item.waitsOnlyForRecords && isRecording ? {} : item.waiting).map((since) =>
      paced(from(since)),
    ),
    unconfirmedPost: unconfirmed.map(({ unconfirmedUntil }) => unconfirmedUntil && from(unconfirmedUntil)),
    missingComment: open.map(overdueAt).filter((at) => at > triedAt && at < Infinity),
    reminder: open.map(remindAt).map((at) => at && from(at)),
    leftSettings: [!isConfigured && open.length ? from(triedAt) : null],
    reconcile: open.map(reconcileAt),
  };

  const [first, planned] = [urgent, routine].map((reasons) => earliest(Object.values(reasons).flat()));
  return earliest([first, planned === null ? null : (failure?.retryAt ?? planned)]);
}

/** Remarks that were left for later are read when nothing else is due. */
export function nextRemarksRead({ remarksDueAt, failure }: Item): number | null {
  return remarksDueAt === null ? null : Math.max(remarksDueAt, failure?.retryAt ?? 0);
}

export interface Lapse {
  at: number;
  end: End;
}

/** When and how an open round ends even though the thread could not be read for a last time. */
export function lapseOf(round: Round, doorbells: PendingDoorbell[]): Lapse | undefined {
  const { closedAt, updatedAt } = round.opening.item;
  const lapses = doorbells.flatMap(({ kind, at, rungAt }): Lapse[] => {
    const closesIt = kind === "closed" && at !== closedAt && at >= updatedAt;
    return closesIt || kind === "gone"
      ? [{ at: rungAt + LAST_READ_WINDOW, end: { state: "cancelled", cause: kind } }]
      : [];
  });
  const at = deadlineOf(round) + LAST_READ_WINDOW;
  if (at < Infinity) lapses.push({ at, end: endAtDeadline(round) });
  return lapses.sort((a, b) => a.at - b.at)[0];
}

/** When a round's comment has been missing too long. A checklist cannot be probed by a rewrite, so it gets longer. */
export function overdueAt({ comment, question }: Round): number {
  return comment.state === "missing" ? comment.since + (hasChecklist(question) ? LAG_LIMIT : MISSING_FOR) : Infinity;
}

/** The earliest time at which a doorbell is read. */
export function pacedAt({ paceAt, triedAt }: Item, doorbells: PendingDoorbell[]): number {
  const isRush = paceAt > triedAt && doorbells.filter(({ rungAt }) => rungAt > triedAt).length >= RUSH;
  return Math.max(paceAt - (BURST - 1) * PACE, isRush ? triedAt + GATHER : -Infinity);
}

/** The item's `paceAt` after a read: each new doorbell moves it on, and so does a retry. */
export function paceAfter({ paceAt, hasMore, waiting }: Item, doorbells: PendingDoorbell[], readAt: number): number {
  if (hasMore || doorbells.length + Object.keys(waiting).length === 0) return paceAt;
  const cost = Math.max(1, doorbells.filter(({ tried }) => !tried).length);
  return Math.min(Math.max(paceAt, readAt) + cost * PACE, readAt + BURST * PACE);
}
