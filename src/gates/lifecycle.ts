// How a round opens and ends. Each function returns the next round, and leaves storing it to the caller.
import type { NewEvent } from "../api/events.ts";
import type { Question } from "../api/gate-request.ts";
import { Problem } from "../problem.ts";
import { SECOND } from "../time.ts";
import { isSameQuestion } from "./policy.ts";
import { closedAtOf, deadlineOf, type End, idOf, type Moment, type Opening, type Round } from "./round.ts";

/** Somewhere outside that must learn of a change to a round. */
export type Effect = "status" | "comment" | "announcement" | "listing" | "thread-notice" | "callback";

export interface Transition {
  round: Round;
  events: NewEvent[];
  effects: Effect[];
}

/** Every place that shows the round. */
export const SHOW: Effect[] = ["status", "comment", "announcement"];

/** The read that precedes expiry starts this much late, to see an answer of the last moment. */
export const EXPIRY_GRACE = SECOND;

/** Whether a request gets the gate's current round instead of a new one. `asked` is the round that it expects. */
export function reusesRound(name: string, current: Round | undefined, question: Question, asked?: number): boolean {
  const next = (current?.round ?? 0) + 1;
  if (asked !== undefined && asked !== next && asked !== current?.round) {
    throw new Problem("round-conflict", `round: the next round of ${name} is ${next}, not ${asked}.`);
  }
  if (!current || asked === next) return false;
  const same = isSameQuestion(current.question, question);
  if (asked === undefined) return same && current.life.state !== "expired" && current.life.state !== "cancelled";
  if (!same) throw new Problem("round-conflict", `round: round ${asked} of ${name} asks something else.`);
  return true;
}

export function open(name: string, number: number, question: Question, opening: Opening): Transition {
  const id = { name, round: number };
  const round: Round = {
    ...id,
    question,
    opening,
    expiresAt: question.expiresInSeconds ? opening.at + question.expiresInSeconds * SECOND : null,
    current: true,
    life: { state: "open", closedAt: null },
    answers: [],
    comment: { state: "unsent" },
    announcement: { state: "unsent" },
    shownAt: null,
    firstPost: null,
    log: { judgedEdits: [], refusals: [], ignored: [], deletions: 0, readAfterEnd: false },
  };
  return { round, events: [{ type: "gate.opened", ...id }], effects: [...SHOW, "listing"] };
}

export function end(round: Round, how: End, now: Moment): Transition {
  return {
    round: { ...round, life: { ...how, ...now } },
    events: [endEvent(round, how)],
    effects: [...SHOW, "listing", "thread-notice", "callback"],
  };
}

function endEvent(round: Round, how: End): NewEvent {
  const id = idOf(round);
  if (how.state === "cancelled") return { type: "gate.cancelled", ...id, cause: how.cause };
  if (how.state !== "decided") return { type: `gate.${how.state}`, ...id };
  const { attestedBy: actor, outcome, passed } = how.decision;
  return { type: "gate.decided", ...id, actor, outcome, passed };
}

/** Whether a read that began at this time has seen every answer that was given in time. */
export function isPastDeadline(round: Round, readAt: number): boolean {
  return closedAtOf(round) !== null || readAt >= deadlineOf(round) + EXPIRY_GRACE;
}

export function endAtDeadline(round: Round): End {
  const closedFirst = (closedAtOf(round) ?? Infinity) < (round.expiresAt ?? Infinity);
  return closedFirst ? { state: "cancelled", cause: "closed" } : { state: "expired" };
}
