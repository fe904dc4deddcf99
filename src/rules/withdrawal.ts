// How a counted yes stops counting: its person takes it back, or the reply or review that it rests on changes.
import type { Withdrawal } from "../api/events.ts";
import { type Attributed, compare } from "./act.ts";
import { endOwnObjections, mayEndObjectionsBy, uncount } from "./answers.ts";
import { overturn, reopen } from "./gate.ts";
import { type Fault, originOf, refuse, tellOfOverturning, UNKNOWN_GATE } from "./refusals.ts";
import {
  by,
  type CountedAnswer,
  canReopen,
  type Evidence,
  hasPassed,
  isOpen,
  positionOf,
  type Round,
  type RoundId,
  takesNo,
  yesesIn,
} from "./round.ts";
import { type Draft, gatesAtHand, gatesToOffer, isInPlay, passedLast, roundsSeenAt } from "./state.ts";

const NOTHING_TO_WITHDRAW: Fault = { reason: "stale-round", detail: "it found nothing that its writer can take back" };
const STILL_OBJECTS: Fault = {
  reason: "objection-stands",
  detail: "only `withdraw` and the gate's name end an objection",
};
const OBJECTED_SINCE: Fault = {
  reason: "objection-stands",
  detail: "it was not written after its writer's last request for changes",
};

/** `withdraw` takes back a yes or an objection, and `unapprove` only a yes. */
export function withdraw(
  draft: Draft,
  attributed: Attributed,
  { name, endsObjection }: { name: string | null; endsObjection: boolean },
): void {
  const { act, person } = attributed;
  const { state } = draft;
  const origin = { ...originOf(act), isNo: true };
  const named = name ? state.rounds.current(name) : undefined;
  const reached = named ? [named] : gatesAtHand(state);
  if (name && !named) {
    doubt(draft, attributed);
    refuse(draft, gatesToOffer(state), origin, UNKNOWN_GATE);
    return;
  }

  const objects = (round: Round) => draft.standing(round.name).objections.some(by(person));
  const hasStake = (round: Round) => objects(round) || yesesIn(round).some(by(person));
  const isFound = named || reached.some((round) => isInPlay(state, round) && hasStake(round));
  const last = isFound ? [] : passedLast(state, act.position).filter(({ question }) => !question.followHead);
  const stakes = [...reached, ...last].filter(hasStake);
  const taken = [...reached, ...last].filter((round) => takeBack(draft, attributed, round, "request"));
  const objected = stakes.filter(objects);
  if (!taken.length && !objected.length)
    refuse(draft, named ? reached : gatesToOffer(state), origin, NOTHING_TO_WITHDRAW);

  for (const round of objected) {
    // Ending an objection clears the way for a pass, so the words must mean that gate alone.
    if (!endsObjection || stakes.length > 1) refuse(draft, [round], origin, STILL_OBJECTS);
    else if (!mayEndObjectionsBy(draft, round, act.via)) refuse(draft, [round], origin, "wrong-route");
    else {
      endOwnObjections(draft, attributed, round.name, "withdrawn");
      if (objects(round)) refuse(draft, [round], origin, OBJECTED_SINCE);
    }
  }
}

/** A doubt names no gate, so it takes back its writer's yes to each one at hand. */
export function doubt(draft: Draft, attributed: Attributed): void {
  for (const round of gatesAtHand(draft.state)) takeBack(draft, attributed, round, "doubt");
}

/** Takes back a person's earlier yes to a gate, in whichever order the two are read. Returns whether there was one. */
export function takeBack(draft: Draft, { act, person }: Attributed, gate: Round, cause: Withdrawal): boolean {
  const standing = draft.standing(gate.name);
  const known = standing.takenBack[person.id];
  if (!known || compare(known, act.position) <= 0)
    draft.putStanding({ ...standing, takenBack: { ...standing.takenBack, [person.id]: act.position } });

  // A plain request also reaches a pass that has been replaced since it was written.
  const [seen] = cause === "request" ? roundsSeenAt(draft.state, gate, act.position) : [];
  const round = seen && !seen.current && hasPassed(seen) ? seen : draft.latest(gate);
  const yes = yesesIn(round).find(by(person));
  if (!yes || compare(positionOf(yes), act.position) > 0) return false;
  const overturns = hasPassed(round);
  if (!revoke(draft, round, yes, cause)) return false;
  if (overturns) tellOfOverturning(draft, round, originOf(act));
  return true;
}

/**
 * Takes a yes out of an open round, or overturns the pass that rests on it. False if it is too late: once a gate has
 * passed, only a pull request's still heeds anything but a plain request.
 */
export function revoke(draft: Draft, round: Round, yes: CountedAnswer, cause: Withdrawal): boolean {
  const isRequested = cause === "request" && takesNo(round);
  // `paths` has ended it, and no round has taken its place.
  const isLast = !round.current && draft.latest(round).round === round.round;
  if (!isOpen(round) && !(hasPassed(round) && (canReopen(round) || isLast || isRequested))) return false;
  uncount(draft, round, yes, cause);
  if (isOpen(round)) return true;
  overturn(draft, round, yes.actor);
  if (canReopen(round)) reopen(draft, round);
  return true;
}

/** How a counted answer's reply or review stands now. */
export interface EvidenceState {
  updatedAt: number;
  lastEditedAt: number | null;
  isMinimized: boolean;
  isDismissed: boolean;
}

/** The yeses that count only while their evidence stands as it was. */
export const revocableIn = (round: Round): CountedAnswer[] =>
  isOpen(round) || (hasPassed(round) && (canReopen(round) || !round.current)) ? yesesIn(round) : [];

export function recheckEvidence(draft: Draft, id: RoundId, now: Map<string, EvidenceState>): void {
  for (const yes of revocableIn(draft.round(id))) {
    const cause = yes.evidence && changeOf(yes.evidence, now.get(yes.evidence.nodeId));
    const round = draft.round(id);
    // Where a dismissal can still undo a pass, it is judged in its turn among the other acts.
    if (cause && !(cause === "dismissed" && canReopen(round))) revoke(draft, round, yes, cause);
  }
}

function changeOf({ type }: Evidence, now: EvidenceState | undefined): Withdrawal | null {
  if (!now) return "deleted";
  if (now.isDismissed) return "dismissed";
  return type !== "verdict" && (now.lastEditedAt !== null || now.isMinimized) ? "edited" : null;
}
