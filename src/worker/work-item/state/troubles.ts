// What holds up each round, for the owner's list. It is worked out afresh from storage, so that none outlasts its cause.
import { isDeepStrictEqual } from "node:util";
import { type Failing, isLasting } from "../../../api/listing.ts";
import { coversRepository } from "../../../common/config/config.ts";
import { decisionOf, idOf, isOpen, type Round, type RoundId } from "../../../rules/round.ts";
import { iso, MINUTE } from "../../../time.ts";
import { RATE_LIMITED } from "../../github/failure.ts";
import { OUTSIDE_SERVICES } from "../../upstream.ts";
import { indexEntry } from "../store/entries.ts";
import type { Failure, Trouble } from "../store/item.ts";
import type { OutboxEntry } from "../store/outbox.ts";
import type { Tables } from "../store/store.ts";
import type { Context } from "./context.ts";
import { GIVE_UP_AFTER } from "./failures.ts";
import { blockOn, deadlockOn } from "./views.ts";

type Cause = Pick<Failure, "operation" | "since" | "detail">;

/** Finding the troubles reads every failing job. With more than these, that is done once a minute and not at each step. */
const FEW_JOBS = 30;

const held = (operation: string, since: number): Cause => ({ operation, since, detail: RATE_LIMITED });

const keyOf = ({ name, round }: RoundId): string => `${name} ${round}`;
const byRound = (troubles: Trouble[]) => new Map(troubles.map((trouble) => [keyOf(trouble), trouble]));

export const failingOf = ({ item }: Tables<"item">, id: RoundId): Failing | null =>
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
  const guarding = live.filter((round) => decisionOf(round) && !round.itemClosed);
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
function roundsBehind({ rounds }: Tables<"rounds">, { job, since }: OutboxEntry): Round[] {
  if ("round" in job && job.type !== "status")
    return [rounds.get(job)].filter((round) => job.type !== "teams" || isOpen(round));
  if (!("name" in job)) return rounds.around(since);
  const current = rounds.current(job.name);
  return current ? [current] : [];
}
