import type { Parking } from "../../api/parking.ts";
import { isOpen, type ParkedStep, type RoundId } from "../../rules/round.ts";
import { parkingOf, ROUND_IS_FULL } from "../../rules/waiting-runs.ts";
import { mayRerun, RERUN_LIMITS } from "../github/runs.ts";
import { Budget } from "../upstream.ts";
import { dispatch } from "./state/commit.ts";
import { type Context, githubOf } from "./state/context.ts";
import { gateOf } from "./state/views.ts";

/** A step is parked only if its run can be re-run, since its answer would otherwise be lost. */
export async function parkStep(context: Context, id: RoundId, step: ParkedStep): Promise<Parking> {
  const { rounds } = context.store;
  const reason = isOpen(rounds.get(id)) ? await whyNoRerun(context, step) : null;
  // The round may have ended during that call.
  const round = rounds.get(id);
  if (reason && isOpen(round)) return { ...unparkStep(context, id, step), reason };
  dispatch(context, { type: "park", round, step });
  const parking = parkingNow(context, id, step);
  return isOpen(round) && !parking.parked ? { ...parking, reason: ROUND_IS_FULL } : parking;
}

export function unparkStep(context: Context, id: RoundId, step: ParkedStep): Parking {
  dispatch(context, { type: "unpark", round: id, step });
  return parkingNow(context, id, step);
}

function parkingNow(context: Context, id: RoundId, step: ParkedStep): Parking {
  const round = context.store.rounds.get(id);
  return { ...parkingOf(round, step), reason: null, gate: gateOf(context, round) };
}

async function whyNoRerun(context: Context, { attempt }: ParkedStep): Promise<string | null> {
  if (context.config.github.credential.mode === "token")
    return "The service is in token mode, where it cannot tell whether it may re-run a job. Parking needs a GitHub App.";
  if (attempt > RERUN_LIMITS.times) return `GitHub re-runs a run ${RERUN_LIMITS.times} times at most.`;
  if (await mayRerun(githubOf(context, new Budget()))) return null;
  return "The GitHub App's installation lacks Actions: write, which `tickmark setup --park` asks for.";
}
