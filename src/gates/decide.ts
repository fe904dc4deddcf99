import type { NewEvent, Reason, Withdrawal } from "../api/events.ts";
import type { Decision } from "../api/gate.ts";
import type { Question } from "../api/gate-request.ts";
import { iso, SECOND, wholeSecond } from "../time.ts";
import type { Candidate } from "./candidate.ts";
import type { Eligibility } from "./eligibility.ts";
import { isSurelyBefore, type Timed } from "./holds.ts";
import { kindOf } from "./kinds/index.ts";
import { end, SHOW, type Transition } from "./lifecycle.ts";
import {
  type CountedAnswer,
  deadlineOf,
  decisionOf,
  idOf,
  isOpen,
  type Moment,
  type Round,
  reopensOnPush,
  type StoredDecision,
} from "./round.ts";
import { isShown } from "./timeline.ts";

/** What a decision needs besides the round and the candidate. */
export interface Facts extends Pick<Decision, "seq" | "workItem" | "credential"> {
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

  const { person, via, outcome, comment, slack, evidence } = candidate;
  const { login: actor, id: actorId } = person;
  const answer = {
    actor,
    actorId,
    at: iso(candidate.at),
    via,
    comment,
    slack,
    outcome,
    message: facts.message,
    evidence,
  };
  const answers = [...before.answers, answer];
  const decides = !passes(before.question, candidate) || answers.length >= before.question.quorum;
  // A decision clears the comment of old refusals, but not of ones that it has yet to show.
  const refusals = decides && !facts.commentIsBehind ? [] : before.log.refusals.filter((old) => old.actor !== actor);
  const round = { ...before, answers, log: { ...before.log, refusals } };
  const counted: NewEvent = { type: "answer.counted", ...idOf(round), actor, via };
  if (isTakenBack(before, candidate)) {
    const withdrawn = withdraw(before, answer, "request");
    return { ...withdrawn, events: [counted, ...withdrawn.events] };
  }
  if (!decides) return { round, events: [counted], effects: SHOW };

  const decision = decisionFrom(round, answer, candidate, facts);
  const ended = end(round, { state: "decided", decision, newestCommentId: facts.newestCommentId }, facts.now);
  return { ...ended, events: [counted, ...ended.events] };
}

/** Whether it would complete a quorum, so that the earlier answers must be checked again first. */
export function completesQuorum(round: Round, candidate: Candidate): boolean {
  return isOpen(round) && passes(round.question, candidate) && round.answers.length + 1 >= round.question.quorum;
}

/** Takes a counted answer out of an open round. */
export function withdraw(round: Round, answer: CountedAnswer, cause: Withdrawal): Transition {
  return {
    round: { ...round, answers: round.answers.filter(({ actorId }) => actorId !== answer.actorId) },
    events: [{ type: "answer.withdrawn", ...idOf(round), actor: answer.actor, cause }],
    effects: SHOW,
  };
}

/** A person's own withdrawal from an open round. It takes back what they answered before it, in whatever order the two arrive. */
export function takeBack(before: Round, personId: number, withdrawal: Timed): Transition {
  const known = before.log.withdrawals?.[personId];
  const latest = known && known.at > withdrawal.at ? known : withdrawal;
  const round = { ...before, log: { ...before.log, withdrawals: { ...before.log.withdrawals, [personId]: latest } } };
  const answer = round.answers.find(({ actorId }) => actorId === personId);
  const stands = !answer || isSurelyBefore(withdrawal, givenAt(answer));
  return stands ? { round, events: [], effects: [] } : withdraw(round, answer, "request");
}

const givenAt = ({ via, at, slack }: CountedAnswer): Timed => ({
  via,
  at: slack ? Math.floor(Number(slack.ts) * SECOND) : Date.parse(at),
});

/** Whether a passing answer arrives after the withdrawal that followed it. */
function isTakenBack({ question, log }: Round, candidate: Candidate): boolean {
  const withdrawal = log.withdrawals?.[candidate.person.id];
  const given = { via: candidate.via, at: candidate.actedAt };
  return withdrawal !== undefined && passes(question, candidate) && isSurelyBefore(given, withdrawal);
}

/**
 * A decided round that guards a commit stays open to second thoughts: an objection to its pass, or its objector's
 * approval. Those open the next round, which asks `next`, and are judged there.
 */
export function isSecondThought(round: Round, next: Question, candidate: Candidate, eligibility: Eligibility): boolean {
  const decision = decisionOf(round);
  if (!decision || !reopensOnPush(round) || round.itemClosed || round.question.kind !== next.kind) return false;
  if (eligibility !== "eligible" || candidate.flaw || candidate.written === null) return false;
  if (!passes(next, candidate)) return decision.passed && candidate.names !== "nothing";
  const objection = decision.passed ? undefined : round.answers.at(-1);
  return (
    objection?.actorId === candidate.person.id && follows(candidate, objection) && !(next.strict && candidate.loose)
  );
}

/** Within one second only two answers from one source have an order. */
function follows({ via, actedAt, evidence }: Candidate, answer: CountedAnswer): boolean {
  const [second, answeredAt] = [wholeSecond(actedAt), Date.parse(answer.at)];
  if (via !== answer.via || second > answeredAt) return second > answeredAt;
  if (answer.slack) return actedAt > Number(answer.slack.ts) * SECOND;
  return second === answeredAt && (evidence?.id ?? 0) > (answer.evidence?.id ?? Infinity);
}

function reasonToRefuse(round: Round, candidate: Candidate, { eligibility, settleSeconds }: Facts): Reason | null {
  const { person, actedAt, written, flaw, loose } = candidate;
  if (eligibility !== "eligible") return eligibility;
  if (!isOpen(round) || actedAt >= deadlineOf(round)) return "stale-round";
  if (written && (!isShown(round, written) || isSettling(round, candidate, settleSeconds))) return "stale-round";
  if (flaw) return flaw;
  if (!passes(round.question, candidate)) return null;
  if (round.question.strict && loose) return "not-decisive";
  return round.answers.some(({ actorId }) => actorId === person.id) ? "already-answered" : null;
}

const passes = (question: Question, { outcome }: Candidate): boolean => kindOf(question).passing.includes(outcome);

/** Whether typed words came so soon that their writer may have been reading something else. */
function isSettling({ round, opening, shownAt }: Round, { names, actedAt }: Candidate, settleSeconds: number): boolean {
  if (!opening.settles || names === "round" || (names === "gate" && round === 1)) return false;
  return settleSeconds > 0 && actedAt < (shownAt ?? opening.at) + settleSeconds * SECOND;
}

function decisionFrom(round: Round, answer: CountedAnswer, candidate: Candidate, facts: Facts): StoredDecision {
  const { question, answers } = round;
  const passed = passes(question, candidate);
  return {
    seq: facts.seq,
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
    ...(question.validForSeconds && { validUntil: iso(candidate.at + question.validForSeconds * SECOND) }),
    credential: facts.credential,
  };
}
