import type { NewEvent, Reason } from "../api/events.ts";
import type { Decision } from "../api/gate.ts";
import { iso, SECOND } from "../time.ts";
import type { Candidate } from "./candidate.ts";
import type { Eligibility } from "./eligibility.ts";
import { kindOf } from "./kinds/index.ts";
import { end, SHOW, type Transition } from "./lifecycle.ts";
import { type CountedAnswer, deadlineOf, idOf, isOpen, type Moment, type Round, type StoredDecision } from "./round.ts";
import { isShown } from "./timeline.ts";

/** What a decision needs besides the round and the candidate. */
export interface Facts extends Pick<Decision, "workItem" | "credential"> {
  eligibility: Eligibility;
  settleSeconds: number;
  now: Moment;
  /** The inbox message that holds the candidate's words. */
  message: number | null;
  newestCommentId: number;
  /** The round's comment has yet to show its latest refusals. */
  commentIsBehind: boolean;
}

/** The last word on every answer, wherever it came from. */
export function decide(before: Round, candidate: Candidate, facts: Facts): Transition | { refused: Reason } {
  const refused = reasonToRefuse(before, candidate, facts);
  if (refused) return { refused };

  const { person, via, outcome, comment, slack } = candidate;
  const { login: actor, id: actorId } = person;
  const answer = { actor, actorId, at: iso(candidate.at), via, comment, slack, outcome, message: facts.message };
  const answers = [...before.answers, answer];
  const decides = !passes(before, candidate) || answers.length >= before.question.quorum;
  // A decision clears the comment of old refusals, but not of ones that it has yet to show.
  const refusals = decides && !facts.commentIsBehind ? [] : before.log.refusals.filter((old) => old.actor !== actor);
  const round = { ...before, answers, log: { ...before.log, refusals } };
  const counted: NewEvent = { type: "answer.counted", ...idOf(round), actor, via };
  if (!decides) return { round, events: [counted], effects: SHOW };

  const decision = decisionFrom(round, answer, candidate, facts);
  const ended = end(round, { state: "decided", decision, newestCommentId: facts.newestCommentId }, facts.now);
  return { ...ended, events: [counted, ...ended.events] };
}

function reasonToRefuse(round: Round, candidate: Candidate, { eligibility, settleSeconds }: Facts): Reason | null {
  const { person, actedAt, typed, flaw } = candidate;
  if (eligibility !== "eligible") return eligibility;
  if (!isOpen(round) || actedAt >= deadlineOf(round)) return "stale-round";
  if (typed && (!isShown(round, typed) || isSettling(round, actedAt, settleSeconds))) return "stale-round";
  if (flaw) return flaw;
  const hasAnswered = round.answers.some(({ actorId }) => actorId === person.id);
  return hasAnswered && passes(round, candidate) ? "already-answered" : null;
}

const passes = (round: Round, { outcome }: Candidate): boolean => kindOf(round.question).passing.includes(outcome);

function isSettling({ opening, shownAt }: Round, at: number, settleSeconds: number): boolean {
  return opening.replacedOpen && settleSeconds > 0 && at < (shownAt ?? opening.at) + settleSeconds * SECOND;
}

function decisionFrom(round: Round, answer: CountedAnswer, candidate: Candidate, facts: Facts): StoredDecision {
  const { question, answers } = round;
  const passed = passes(round, candidate);
  return {
    workItem: facts.workItem,
    gate: round.name,
    kind: question.kind,
    round: round.round,
    digest: question.digest ?? null,
    openedAt: iso(round.opening.at),
    passed,
    attestedBy: answer.actor,
    attestedAt: answer.at,
    comment: answer.comment,
    via: answer.via,
    outcome: answer.outcome,
    ...kindOf(question).decisionFields({ answers, passed, selected: candidate.selected }),
    credential: facts.credential,
  };
}
