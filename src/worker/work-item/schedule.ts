// Every reason for the object to wake, worked out from storage.
import { hasThread } from "../../api/item.ts";
import { coversRepository } from "../../common/config/config.ts";
import { EXPIRY_GRACE, endAtDeadline, remindAt } from "../../rules/gate.ts";
import { closedAtOf, deadlineOf, decisionOf, type End, isOpen, type Round } from "../../rules/round.ts";
import { DAY, earliest, HOUR, MINUTE, SECOND } from "../../time.ts";
import { overdueAt } from "./effects/comment.ts";
import { RECHECK_AFTER } from "./effects/posting.ts";
import type { Context } from "./state/context.ts";
import type { PendingDoorbell } from "./store/doorbells.ts";
import { RECORD_QUEUES } from "./store/entries.ts";
import type { Item } from "./store/item.ts";
import { signedKey } from "./store/unjudged.ts";
import { LOOKUP_RETRY_WINDOW } from "./sync/backlog.ts";

/** How long the service keeps trying for a round that has ended. */
export const GIVE_UP_AFTER = 7 * DAY;
/** How long closing and expiry wait for their last read. */
const LAST_READ_WINDOW = 10 * MINUTE;

/** It is decided, and sets the status of an open pull request's head. */
export const isGuarding = (round: Round): boolean => Boolean(decisionOf(round)) && !round.itemClosed;

type Times = (number | null)[];

/** When the thread is next read; null if there is no reason to. */
export function nextRead({ store, config }: Context, item: Item, live: Round[]): number | null {
  const { reconcileSeconds } = config;
  const [open, guarding, doorbells] = [live.filter(isOpen), live.filter(isGuarding), store.doorbells.all()];
  // When each signed answer came that no read has met yet.
  const signedAt = store.signedAnswers.pending().flatMap((each) => (signedKey(each) in item.waiting ? [] : each.at));
  const exemptAt = store.standings.exempt().map(({ exemption }) => exemption.at);
  // One read looks for them all, so a few are enough to time it.
  const unconfirmed = store.outbox.unconfirmed(10);
  // By the name that the repository had at the last read.
  const isConfigured = coversRepository(config, item.repository);
  const waitsForPost =
    item.waitsOnlyForRecords && Object.values(RECORD_QUEUES).some((queue) => store.outbox.firstIn(queue));
  const { triedAt, failure, postMissedAt = 0 } = item;
  /** At `due`, and after that less and less often. */
  const from = (due: number) =>
    due > triedAt ? due : triedAt + Math.min(Math.max(triedAt - due, SECOND / 2), 20 * SECOND);
  const pacedUntil = pacedAt(item, doorbells);
  const paced = (at: number) => Math.max(at, pacedUntil);
  const retryAt = (since: number) =>
    triedAt - since > LOOKUP_RETRY_WINDOW ? triedAt + 5 * MINUTE : paced(from(since));
  const reconcileAt = ({ opening: { at } }: Round) =>
    Math.max(at, triedAt) + Math.min(HOUR, Math.max(reconcileSeconds * SECOND, (triedAt - at) / 10));
  const validUntil = (round: Round) => Date.parse(decisionOf(round)?.validUntil ?? "");
  const endsItem = ({ kind }: PendingDoorbell) => open.length > 0 && (kind === "closed" || kind === "gone");

  // These do not wait for a backoff. A new delivery suggests that GitHub is back, and a last read has only ten minutes.
  const urgent: Record<string, Times> = {
    newDoorbell: doorbells.map(({ tried }) => (tried ? null : pacedUntil)),
    newSignedAnswer: signedAt.filter((at) => at > triedAt),
    closingAnnounced: doorbells.filter(endsItem).map(({ rungAt }) => paced(from(rungAt))),
    closing: open.map(closedAtOf).map((closedAt) => closedAt && from(closedAt)),
    expiry: open.map(({ expiresAt }) => expiresAt && from(expiresAt + EXPIRY_GRACE)),
  };
  const routine: Record<string, Times> = {
    nextPage: [item.hasMore ? triedAt : null],
    laggingDoorbell: doorbells.map(({ rungAt }) => retryAt(rungAt)),
    waitingAnswer: waitsForPost ? [] : Object.values(item.waiting).map(retryAt),
    signedAnswer: isConfigured ? signedAt.map(from) : [],
    unconfirmedPost: unconfirmed.map(({ unconfirmedUntil }) => unconfirmedUntil && from(unconfirmedUntil)),
    // It would go on asking after its round has ended, when nothing else has the thread read.
    latePost: isConfigured ? RECHECK_AFTER.map((delay) => postMissedAt + delay).filter((at) => at > triedAt) : [],
    missingComment: open.map(overdueAt).filter((at) => at > triedAt && at < Infinity),
    reminder: open.map(remindAt).map((at) => at && from(at)),
    leftSettings: [!isConfigured && open.length ? from(triedAt) : null],
    reconcile: hasThread(item) ? open.map(reconcileAt) : [],
    lapsingPass: isConfigured ? guarding.map(validUntil).filter((at) => at > triedAt) : [],
  };
  // A lost delivery can leave a decided gate's status wrong, so its thread is still read, ever more rarely.
  const rereadAt = (decidedAt: number) =>
    Math.max(decidedAt, triedAt) + Math.min(DAY, Math.max(reconcileSeconds * SECOND, (triedAt - decidedAt) / 2));
  const decidedAt = guarding.map(({ life }) => (life.state === "open" ? triedAt : life.at));
  const reread = isConfigured ? earliest([...decidedAt, ...exemptAt].map(rereadAt)) : null;
  const isBlip = failure !== null && failure.refusedSince === null;

  const [first, planned] = [urgent, routine].map((reasons) => earliest(Object.values(reasons).flat()));
  return earliest([first, planned && (failure?.retryAt ?? planned), reread && (isBlip ? failure.retryAt : reread)]);
}

/** Remarks that were left for later are read when nothing else is due. */
export function nextRemarksRead({ remarksDueAt, failure }: Item): number | null {
  return remarksDueAt === null ? null : Math.max(remarksDueAt, failure?.retryAt ?? 0);
}

interface Lapse {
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

// Pacing keeps a flood of comments or ticks from spending the installation's quota.

/** This many doorbells are read as they come. After that they are gathered into one read in every PACE. */
const BURST = 8;
const PACE = 5 * SECOND;
/** When this many doorbells follow a read at once, more are likely to come, so the next read waits a moment for them. */
const RUSH = 3;
const GATHER = SECOND;

/** The earliest time at which a doorbell is read. */
function pacedAt({ paceAt, triedAt }: Item, doorbells: PendingDoorbell[]): number {
  const isRush = paceAt > triedAt && doorbells.filter(({ rungAt }) => rungAt > triedAt).length >= RUSH;
  return Math.max(paceAt - (BURST - 1) * PACE, isRush ? triedAt + GATHER : -Infinity);
}

/** The item's `paceAt` after a read: each new doorbell moves it on, and so does a retry. */
export function paceAfter({ paceAt, hasMore, waiting }: Item, doorbells: PendingDoorbell[], readAt: number): number {
  if (hasMore || doorbells.length + Object.keys(waiting).length === 0) return paceAt;
  const cost = Math.max(1, doorbells.filter(({ tried }) => !tried).length);
  return Math.min(Math.max(paceAt, readAt) + cost * PACE, readAt + BURST * PACE);
}

type Storage = Pick<DurableObjectStorage, "setAlarm">;

/** The object's one alarm. Setting it is a billed write, so it is set only to bring it forward. */
export class Alarm {
  readonly #storage: Storage;
  /** Unknown after a restart. A handler that rings too early finds nothing due, and sets the right time. */
  #setFor: number | undefined;
  running = false;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  /** While the handler runs there is nothing to set: it sees every change, and the runtime repeats it after a crash. */
  ringBy(at: number | null): void {
    if (at === null || this.running) return;
    const time = Math.max(at, Date.now());
    // Not knowing the stored time, only "now" is sure not to put it back.
    if (this.#setFor === undefined) this.#set(Date.now());
    else if (time < this.#setFor) this.#set(time);
  }

  begin(): void {
    this.running = true;
  }

  end(next: number | null): void {
    this.running = false;
    this.#setFor = Infinity;
    if (next !== null) this.#set(Math.max(next, Date.now()));
  }

  #set(time: number): void {
    this.#setFor = time;
    // Not awaited, so that it commits together with the writes that called for it.
    void this.#storage.setAlarm(time);
  }
}
