// Whether one answer counts in its round, and whether it decides it.
import type { Reason } from "../api/events.ts";
import { iso, SECOND } from "../time.ts";
import { type Act, isPartOfRound } from "./act.ts";
import { SHOW } from "./draft.ts";
import type { Person } from "./eligibility.ts";
import type { Hearing } from "./hearing.ts";
import { kindOf, passes } from "./kinds/index.ts";
import type { Answering } from "./kinds/kind.ts";
import { endRound, followingRound, type NextRound, openRound } from "./lifecycle.ts";
import { compare } from "./position.ts";
import {
  type CountedAnswer,
  deadlineOf,
  decisionOf,
  type Evidence,
  idOf,
  isOpen,
  positionOf,
  type Round,
  reopensOnPush,
} from "./round.ts";
import { freezeSelection } from "./signature.ts";
import { isShown } from "./timeline.ts";
import { withdraw } from "./withdrawals.ts";

/** An authorized person's try at one round. */
export interface Candidate extends Answering {
  act: Act;
  person: Person;
  /** The inbox message that holds its words. */
  message: number | null;
}

/** Counts it, or returns why not. */
export function answer(hearing: Hearing, candidate: Candidate): Reason | null {
  let round = roundFor(hearing, candidate);
  const next = reconsidered(hearing, round);
  const eligibility = hearing.eligibility(candidate.person, next ?? round);
  if (eligibility !== "eligible") return eligibility;
  if (next && isSecondThought(hearing, round, next, candidate)) round = openRound(hearing, next);
  else if (!isInTime(hearing, round, candidate)) return "stale-round";

  const signed = candidate.choices && freezeSelection(round, hearing.facts.checklist(round), candidate);
  const refused = signed && "refused" in signed ? signed.refused : flawIn(hearing, round, candidate);
  if (refused) return refused;
  if (passes(candidate)) {
    if (round.answers.some(({ actorId }) => actorId === candidate.person.id)) return "already-answered";
    if (!recheckQuorum(hearing, round)) return "lookup-failed";
  }
  count(hearing, hearing.round(round), candidate, signed && "selected" in signed ? signed.selected : undefined);
  return null;
}

function isInTime({ situation }: Hearing, round: Round, { act, named, isVerdict }: Candidate): boolean {
  const { opening, shownAt } = round;
  const { position } = act;
  if (!isOpen(round) || position.at >= deadlineOf(round)) return false;
  if (isPartOfRound(act)) return true;
  // Typed words that come very soon may be meant for something else that their writer was reading.
  const settling = situation.settings.settleSeconds * SECOND;
  const mustSettle = settling > 0 && opening.settles && !isVerdict && !(named && round.round === 1);
  return isShown(round, position) && !(mustSettle && position.at < (shownAt ?? opening.at) + settling);
}

function flawIn(hearing: Hearing, { question }: Round, candidate: Candidate): Reason | null {
  const { act, loose } = candidate;
  // GitHub moves an old approval to a new head, so this test is needed as well as that of the time, and not instead of it.
  const reviewed = act.via === "review" && question.followHead && hearing.commitOfReview(act.id);
  if (reviewed === "failed") return passes(candidate) ? "lookup-failed" : null;
  if (reviewed && reviewed.commit !== question.digest) return "stale-round";
  return question.strict && loose && passes(candidate) ? "not-decisive" : null;
}

/** Before a quorum decides, whoever may no longer answer is withdrawn. False if GitHub cannot say. */
function recheckQuorum(hearing: Hearing, round: Round): boolean {
  if (round.answers.length + 1 < round.question.quorum) return true;
  const verdicts = round.answers.map(({ actor, actorId }) =>
    hearing.eligibility({ login: actor, id: actorId, bot: false }, round),
  );
  if (verdicts.includes("lookup-failed")) return false;
  for (const [at, earlier] of round.answers.entries())
    if (verdicts[at] !== "eligible") withdraw(hearing, round, earlier, "not-eligible");
  return true;
}

function count(hearing: Hearing, before: Round, candidate: Candidate, selected: string[] | undefined): void {
  const { act, person, outcome, message } = candidate;
  const { via, url: comment } = act;
  const { login: actor, id: actorId } = person;
  const slack = act.via === "slack" ? { user: act.slack.user, channel: act.slack.channel, ts: act.slack.ts } : null;
  const evidence = evidenceOf(candidate);
  const counted: CountedAnswer = { actor, actorId, at: iso(act.at), via, comment, slack, outcome, message, evidence };
  const passed = passes(candidate);
  hearing.log({ type: "answer.counted", ...idOf(before), actor, via });

  const withdrawal = before.log.withdrawals?.[actorId];
  if (passed && withdrawal && compare(act.position, withdrawal) < 0) {
    withdraw(hearing, before, counted, "request");
    return;
  }

  const { question, name, opening } = before;
  const answers = [...before.answers, counted];
  const decides = !passed || answers.length >= question.quorum;
  // A decision clears the comment of old refusals, but not of ones that it has yet to show.
  const clears = decides && !hearing.facts.isCommentBehind(before);
  const refusals = clears ? [] : before.log.refusals.filter((old) => old.actor !== actor);
  const round = hearing.put({ ...before, answers, log: { ...before.log, refusals } }, decides ? [] : SHOW);
  if (!decides) return;

  const decision = {
    seq: hearing.nextDecisionSeq(),
    workItem: hearing.situation.item.workItem,
    gate: name,
    kind: question.kind,
    round: round.round,
    digest: question.digest ?? null,
    openedAt: iso(opening.at),
    passed,
    attestedBy: actor,
    attestedAt: counted.at,
    comment,
    via,
    outcome,
    ...kindOf(question).decisionFields({ answers, passed, selected }),
    ...(question.validForSeconds && { validUntil: iso(act.at + question.validForSeconds * SECOND) }),
    credential: hearing.situation.settings.github.credential.mode,
  };
  endRound(hearing, round, { state: "decided", decision, newestCommentId: hearing.facts.newestCommentId });
}

function evidenceOf({ act, isVerdict }: Candidate): Evidence | null {
  if (act.via === "tick") return null;
  const { id, nodeId } = act.via === "slack" ? act.record : act;
  return { type: isVerdict ? "verdict" : act.via === "review" ? "review" : "comment", id, nodeId };
}

/** The round that a candidate was for; or a later one, if only second thoughts about the same commit have come between. */
function roundFor(hearing: Hearing, { round: id, act }: Candidate): Round {
  const aimedAt = hearing.round(id);
  let round = aimedAt;
  while (!isPartOfRound(act) && !round.current) {
    round = hearing.round({ name: id.name, round: round.round + 1 });
    if (round.opening.cause !== "second-thoughts") return aimedAt;
  }
  return round;
}

/** The round that second thoughts about this one would open; null if there can be none. */
function reconsidered(hearing: Hearing, round: Round): NextRound | null {
  if (!decisionOf(round) || !reopensOnPush(round)) return null;
  const item = { ...round.opening.item, head: round.question.digest ?? null };
  const { answerable, ...next } = followingRound(hearing, round, item, "second-thoughts");
  return answerable ? next : null;
}

/** An objection to a pass, or its objector's approval, opens the next round and is judged there. */
function isSecondThought(hearing: Hearing, round: Round, { question }: NextRound, candidate: Candidate): boolean {
  const { act, named, person } = candidate;
  if (round.itemClosed || round.question.kind !== question.kind || isPartOfRound(act)) return false;
  if (flawIn(hearing, { ...round, question }, candidate)) return false;
  const passed = decisionOf(round)?.passed === true;
  if (!passes(candidate)) return passed && named;
  const objection = passed ? undefined : round.answers.at(-1);
  return objection?.actorId === person.id && compare(positionOf(objection), act.position) < 0;
}
