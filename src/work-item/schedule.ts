import { deadlineOf } from "../gates/decide.ts";
import { earliest, HOUR, MINUTE, SECOND } from "../time.ts";
import type { Context } from "./context.ts";
import type { End } from "./gates.ts";
import type { Rung } from "./store/doorbells.ts";
import type { Item } from "./store/item.ts";
import type { Owed } from "./store/outbox.ts";
import type { Round } from "./store/rounds.ts";

/** How long a lookup is retried, and how long closing and expiry wait for their last read. */
export const PATIENCE = 10 * MINUTE;
/** How long something must stay out of sight before it is suspected of being deleted. */
export const MISSING_FOR = 10 * SECOND;
/** How long reads are repeated for a change that a delivery announced and they do not show. */
export const LAG_LIMIT = 2 * MINUTE;
/** The read that precedes expiry starts this much late, to see an answer of the last moment. */
export const EXPIRY_GRACE = SECOND;

/** This many doorbells are read as they come. After that they are gathered into one read in every PACE. */
const BURST = 8;
const PACE = 5 * SECOND;

export const pacedAt = ({ paceAt }: Item): number => paceAt - (BURST - 1) * PACE;

/** The item's `paceAt` once a read has begun: each new doorbell moves it on, and so does a retry. */
export function paceAfter({ paceAt, hasMore, waiting }: Item, doorbells: Rung[]): number {
  if (hasMore || doorbells.length + Object.keys(waiting).length === 0) return paceAt;
  const cost = Math.max(1, doorbells.filter(({ tried }) => !tried).length);
  return Math.min(Math.max(paceAt, Date.now()) + cost * PACE, Date.now() + BURST * PACE);
}

/** When the thread is next read; null if there is no reason to. */
export function nextRead({ store, config }: Context, item: Item, doorbells: Rung[], open: Round[]): number | null {
  const { triedAt, failure } = item;
  /** At `due`, and after that less and less often. */
  const from = (due: number) =>
    due > triedAt ? due : triedAt + Math.min(Math.max(triedAt - due, SECOND / 2), 20 * SECOND);
  const paced = (at: number) => Math.max(at, pacedAt(item));
  const reconcile = ({ openedAt }: Round) =>
    Math.max(openedAt, triedAt) + Math.min(HOUR, Math.max(config.reconcileSeconds * SECOND, (triedAt - openedAt) / 10));

  // The last read of a round has ten minutes, which a long backoff must not sit out.
  const last = earliest([
    ...doorbells.map(({ kind, rungAt }) =>
      open.length && (kind === "closed" || kind === "gone") ? paced(from(rungAt)) : null,
    ),
    ...open.flatMap(({ expiresAt, closedAt }) => [
      expiresAt && from(expiresAt + EXPIRY_GRACE),
      closedAt && from(closedAt),
    ]),
  ]);
  const planned = earliest([
    last,
    item.hasMore ? triedAt : null,
    ...doorbells.map(({ rungAt }) => paced(from(rungAt))),
    ...Object.values(item.waiting).map((since) => paced(from(since))),
    ...store.outbox
      .heads()
      .map(({ service, doubtUntil }) => (service === "github" && doubtUntil ? from(doubtUntil) : null)),
    ...open.map(reconcile),
    ...open.map(overdueAt).filter((at) => at > triedAt),
  ]);
  if (planned === null) return null;
  // A new delivery suggests that GitHub is back, so it does not wait for the backoff.
  const rung = doorbells.some(({ tried }) => !tried) ? pacedAt(item) : Infinity;
  return Math.max(item.quietUntil, Math.min(rung, last ?? Infinity, failure?.retryAt ?? planned));
}

/** When a round's comment has been missing too long. A checklist cannot be probed by a rewrite, so it gets longer. */
export function overdueAt({ missingSince, question }: Round): number {
  return (missingSince ?? Infinity) + (question.kind === "selection" ? LAG_LIMIT : MISSING_FOR);
}

export interface Lapse {
  at: number;
  end: End;
}

/** When and how an open round ends even though the thread could not be read for a last time. */
export function lapseOf(round: Round, doorbells: Rung[]): Lapse | undefined {
  const lapses = doorbells.flatMap(({ kind, at, rungAt }): Lapse[] => {
    const closesIt = kind === "closed" && at !== round.openedOn.closedAt && at >= round.openedOn.updatedAt;
    return closesIt || kind === "gone" ? [{ at: rungAt + PATIENCE, end: { state: "cancelled", cause: kind } }] : [];
  });
  const at = deadlineOf(round) + PATIENCE;
  if (at < Infinity) lapses.push({ at, end: endAtDeadline(round) });
  return lapses.sort((a, b) => a.at - b.at)[0];
}

export function endAtDeadline({ closedAt, expiresAt }: Round): End {
  return (closedAt ?? Infinity) < (expiresAt ?? Infinity)
    ? { state: "cancelled", cause: "closed" }
    : { state: "expired" };
}

/** When a job may be sent; null while only a read of the thread can free it. */
export function nextSend({ service, failure, doubtUntil }: Owed, item: Item): number | null {
  if (service !== "github") return failure?.retryAt ?? 0;
  return doubtUntil ? null : Math.max(failure?.retryAt ?? 0, item.quietUntil);
}
