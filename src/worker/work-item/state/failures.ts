// Calls that fail, and the rounds that they hold up.

import { isDeepStrictEqual } from "node:util";
import { type Failing, isLasting } from "../../../api/listing.ts";
import { coversRepository } from "../../../common/config/config.ts";
import { log } from "../../../log.ts";
import { idOf, isOpen, type Round, type RoundId } from "../../../rules/round.ts";
import { iso, MINUTE } from "../../../time.ts";
import type { GitHub } from "../../github/client.ts";
import { RATE_LIMITED } from "../../github/failure.ts";
import { OUTSIDE_SERVICES, retryTime, type Service, UpstreamError } from "../../upstream.ts";
import { GIVE_UP_AFTER, isGuarding } from "../schedule.ts";
import { indexEntry } from "../store/entries.ts";
import type { Failure, Trouble } from "../store/item.ts";
import type { OutboxEntry } from "../store/outbox.ts";
import type { Store } from "../store/store.ts";
import type { Context } from "./context.ts";
import { blockOn, deadlockOn } from "./views.ts";

/** A fault of our own is retried like any other, so that it cannot stop the alarm for good. */
export function asUpstream(service: Service, error: unknown): UpstreamError {
  if (error instanceof UpstreamError) return error;
  log("internal.error", { stack: error instanceof Error ? error.stack : String(error) });
  return new UpstreamError(service, "The service failed; its log has the cause.");
}

/** Logs a failed call, heeds its rate limit, and returns the streak that it makes. */
export function noteFailure(store: Store, operation: string, failed: UpstreamError, streak: Failure | null): Failure {
  const { service, message: detail } = failed;
  const { status = null, refused, rateLimitedUntil, onlyContent, error, team } = failed.cause;
  const count = (streak?.count ?? 0) + 1;
  const refusedSince = refused ? (streak?.refusedSince ?? Date.now()) : null;
  const retryAt = retryTime(count, failed, refusedSince);
  // A pull request that a policy is about to track has no item yet.
  const workItem = store.trackedAs;
  const isTracked = workItem !== null;
  log("upstream.failed", { workItem, service, operation, status, detail, count, retryAt: iso(retryAt) });
  const hasNewCause = (error && error !== streak?.error) || (team && !streak?.team);
  if (isTracked && (!streak || hasNewCause))
    store.events.add({ type: "upstream.failed", service, operation, status, error, team });
  if (isTracked && rateLimitedUntil && !onlyContent && service === "github") store.item.update({ rateLimitedUntil });
  const since = streak?.since ?? Date.now();
  return { count, since, operation, detail, refusedSince, retryAt, error, team: team ?? streak?.team };
}

/** A repository that has moved to another owner is hidden from its old installation, so the next call looks for its new one. */
export function noteMove({ item }: Store, github: GitHub, { service, cause }: UpstreamError): void {
  if (service !== "github" || !cause.refused || (cause.status !== 404 && cause.status !== 403) || !item.find()) return;
  github.forgetInstallation();
  item.update({ installationId: null });
}

// What holds up each round, for the owner's list. It is worked out afresh from storage, so that none outlasts its cause.

type Cause = Pick<Failure, "operation" | "since" | "detail">;

/** Finding the troubles reads every failing job. With more than these, that is done once a minute and not at each step. */
const FEW_JOBS = 30;

const held = (operation: string, since: number): Cause => ({ operation, since, detail: RATE_LIMITED });

const keyOf = ({ name, round }: RoundId): string => `${name} ${round}`;
const byRound = (troubles: Trouble[]) => new Map(troubles.map((trouble) => [keyOf(trouble), trouble]));

export const failingOf = ({ item }: Store, id: RoundId): Failing | null =>
  byRound(item.get().troubles ?? []).get(keyOf(id))?.failing ?? null;

/** Has each round listed again whose trouble has begun, changed or ended. */
export function noteTroubles(context: Context): void {
  const { store } = context;
  const item = store.item.find();
  if (!item || Date.now() < (item.troublesDueAt ?? 0)) return;
  if (item.troublesDueAt) store.item.update({ troublesDueAt: undefined });
  else if (store.outbox.hasMoreThan(FEW_JOBS)) {
    store.item.update({ troublesDueAt: Date.now() + MINUTE });
    return;
  }
  const troubles = troublesOf(context);
  const [before, now] = [byRound(item.troubles ?? []), byRound(troubles)];
  const changed = [...new Map([...before, ...now])].filter(
    ([key]) => !isDeepStrictEqual(before.get(key), now.get(key)),
  );
  if (changed.length === 0) return;
  store.transaction(() => {
    store.item.update({ troubles });
    for (const [, id] of changed) store.outbox.enqueue(indexEntry(id));
  });
}

function troublesOf(context: Context): Trouble[] {
  const { store, config } = context;
  const item = store.item.get();
  const live = store.rounds.live();
  const startOf = (round: Round): Trouble => {
    const detail = deadlockOn(context, round);
    const failing = detail ? { operation: "passing", since: iso(round.opening.at), detail } : null;
    return { ...idOf(round), blocked: blockOn(context, round), failing };
  };
  const troubles = byRound(live.map(startOf));
  const blame = (rounds: Round[], cause: Cause | null) => {
    if (!cause) return;
    const { operation, since, detail } = cause;
    for (const round of rounds) {
      // A streak can be weeks older than the round, since nothing is read while no round is open.
      const failing = { operation, since: iso(Math.max(since, round.opening.at)), detail };
      const known = troubles.get(keyOf(round)) ?? startOf(round);
      if (!known.failing || (!isLasting(known.failing) && (isLasting(failing) || failing.since < known.failing.since)))
        troubles.set(keyOf(round), { ...known, failing });
    }
  };
  const { heldSince } = item;

  // The thread is read only for these. Nobody can cancel a decided round, so its trouble must end by itself.
  const guarding = live.filter(isGuarding);
  for (const failure of [item.failure, item.lookupFailure, heldSince ? held("read", heldSince) : null]) {
    blame(live.filter(isOpen), failure);
    if (coversRepository(config, item.repository) && Date.now() - (failure?.since ?? 0) < GIVE_UP_AFTER)
      blame(guarding, failure);
  }
  // While the directory itself fails, no list can be told so.
  for (const { failure, jobs } of OUTSIDE_SERVICES.flatMap((service) => store.outbox.failing(service)))
    for (const entry of jobs) blame(roundsBehind(store, entry), failure);
  for (const entry of store.outbox.failingStatuses()) blame(roundsBehind(store, entry), entry.failure);
  if (heldSince)
    for (const entry of store.outbox.untried("github"))
      blame(roundsBehind(store, entry), held(entry.job.type, Math.max(heldSince, entry.since)));
  return [...troubles.values()].filter(({ blocked, failing }) => blocked || failing);
}

/** A job that is for the whole item stands for the rounds that were at hand when it came up. A status is its gate's. */
function roundsBehind({ rounds }: Store, { job, since }: OutboxEntry): Round[] {
  if ("round" in job && job.type !== "status")
    return [rounds.get(job)].filter((round) => job.type !== "teams" || isOpen(round));
  if (!("name" in job)) return rounds.around(since);
  const current = rounds.current(job.name);
  return current ? [current] : [];
}
