// CI runs that wait for a round with no runner: parked jobs, and deployments that an environment holds.
import { LONGEST_TITLE } from "../api/constants.ts";
import type { Requester } from "../api/gate.ts";
import type { GateRequest } from "../api/gate-request.ts";
import type { NoRerun, Parking } from "../api/parking.ts";
import { DAY, SECOND } from "../time.ts";
import { faultOfRound, type ItemHolds } from "./holds.ts";
import { endingOf, idOf, isOpen, type ParkedStep, type Round, type RunAttempt, type Standing } from "./round.ts";
import type { Draft } from "./state.ts";
import { describeEnd, NOT_RERUN } from "./wording.ts";

// A job that parks fails on purpose and gives up its runner. If the round then passes, its run is re-run.

/** Each run is polled after a pass. One run's matrix can have 256 jobs. */
const MOST_PARKED = { runs: 20, steps: 256 };

/** An ended round parks nothing, and forgets a step whose earlier call lost its reply: that step takes the result itself. */
export function park(draft: Draft, round: Round, step: ParkedStep): void {
  if (!isOpen(round)) {
    unpark(draft, round, step);
    return;
  }
  const others = othersOn(round, step);
  const parked = [...others, step];
  const isFull = parked.length > MOST_PARKED.steps || new Set(parked.map(({ run }) => run)).size > MOST_PARKED.runs;
  if (isParked(round, step) || isFull) return;
  draft.put({ ...round, parked });
  if (!hasAttempt(others, step)) draft.log({ type: "run.parked", ...idOf(round), ...attemptOf(step) });
}

export function unpark(draft: Draft, round: Round, step: ParkedStep): void {
  if (!isParked(round, step)) return;
  const others = othersOn(round, step);
  draft.put({ ...round, parked: others });
  if (!hasAttempt(others, step)) draft.log({ type: "run.unparked", ...idOf(round), ...attemptOf(step) });
}

export const ROUND_IS_FULL = `A round can have ${MOST_PARKED.steps} parked steps, of ${MOST_PARKED.runs} runs.`;

export const parkingOf = (round: Round, step: ParkedStep): Pick<Parking, "parked" | "others"> => ({
  parked: isParked(round, step),
  others: othersOn(round, step).length,
});

/** Why the round gives no grounds for a re-run; null if its pass holds. */
export function faultOfRerun(
  round: Round,
  standing: Standing,
  item: ItemHolds,
  at: number,
): NoRerun | "contested" | null {
  const fault = faultOfRound(round, item, { at });
  if (fault === "undecided" || fault === "rejected") return round.life.state === "stale" ? "replaced" : "not-passed";
  if (fault === "lapsed" || fault === "stopped" || fault === "contested") return fault;
  if (fault || standing.objections.length) return "overturned";
  return round.current ? null : "replaced";
}

export const attemptOf = ({ run, attempt }: RunAttempt): RunAttempt => ({ run, attempt });

export const hasAttempt = (steps: ParkedStep[], { run, attempt }: RunAttempt): boolean =>
  steps.some((each) => each.run === run && each.attempt === attempt);

const isSame = (a: ParkedStep, b: ParkedStep): boolean =>
  a.run === b.run && a.attempt === b.attempt && a.step === b.step;

const isParked = ({ parked = [] }: Round, step: ParkedStep): boolean => parked.some((each) => isSame(each, step));

/** Less the earlier attempts of the step's own run, which have been re-run already. */
const othersOn = ({ parked = [] }: Round, step: ParkedStep): ParkedStep[] =>
  parked.filter((each) => !isSame(each, step) && !(each.run === step.run && each.attempt < step.attempt));

// The App as an environment's protection rule: what it asks about a run that waits, and what it then tells GitHub.

/** GitHub fails a job that has waited this long, and tells nobody. */
export const LONGEST_WAIT = 30 * DAY;

export const gateNameOf = (environment: string): string =>
  environment
    .toLowerCase()
    .replace(/[^a-z0-9]/gu, "-")
    .replace(/^-+/, "")
    .slice(0, 63) || "environment";

export function requestFor(
  environment: string,
  link: string | undefined,
  rerunBy: string | undefined,
): Omit<GateRequest, "attachment"> {
  const title = `Deploy to ${environment}`.slice(0, LONGEST_TITLE);
  return { kind: "approval", link, rerunBy, preferred: { title, expiresInSeconds: LONGEST_WAIT / SECOND } };
}

export const isSameDeployment = ({ deployment: a }: Requester, { deployment: b }: Requester): boolean =>
  !!a && a.environment === b?.environment && a.attempt === b.attempt;

export interface DeploymentVerdict {
  state: "approved" | "rejected";
  why: string;
}

/** Only a pass that holds approves. Null while it is contested. */
export function verdictOn(round: Round, standing: Standing, item: ItemHolds, at: number): DeploymentVerdict | null {
  const fault = faultOfRerun(round, standing, item, at);
  const ending = endingOf(round);
  if (fault === "contested" || !ending) return null;
  const end = describeEnd(ending, String);
  if (!fault) return { state: "approved", why: end };
  return { state: "rejected", why: "by" in ending && fault !== "not-passed" ? `${end}, but ${NOT_RERUN[fault]}` : end };
}
