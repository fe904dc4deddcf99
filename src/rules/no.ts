// A no belongs to the gate: it applies to whichever round is current when it is read, and is never refused for a doubt.
import type { Attributed } from "./act.ts";
import { type Answer, count, endObjections, mayEndObjectionsBy, raiseObjection, uncount } from "./answers.ts";
import type { Eligibility } from "./eligibility.ts";
import { askAgain, byPolicy, heedsReviews, nextRound, overturn, reopen } from "./gate.ts";
import { type Fault, originOf, refuse, refuseVerdict, tellOfOverturning, tooLate, UNKNOWN_GATE } from "./refusals.ts";
import {
  type CountedAnswer,
  canReopen,
  decisionOf,
  type Exemption,
  hasPassed,
  isApproval,
  isOpen,
  type Round,
  takesNo,
  yesesIn,
} from "./round.ts";
import {
  type Draft,
  endedSinceReview,
  gatesAtHand,
  gatesToOffer,
  isInPlay,
  passedLast,
  roundsSeenAt,
  type State,
} from "./state.ts";
import { revoke, takeBack } from "./withdrawal.ts";

const NOTHING_TO_STOP: Fault = { reason: "stale-round", detail: "it found no open approval, and no pass, to stop" };
const TOO_EARLY: Fault = { reason: "stale-round", detail: "it was written before the gate first opened" };
const NO_APPROVAL: Fault = { reason: "not-decisive", detail: "only an approval can be rejected" };

function needsName({ standings }: State): Fault {
  const ways = standings.exempt().map(({ name }) => `. To open \`${name}\`, reply \`reject ${name}:\` and say why`);
  const detail = `it names no gate, and no approval was open or had passed within a day${ways.join("")}`;
  return { reason: "stale-round", detail };
}

const asNo = (attributed: Attributed): Answer => ({ ...attributed, outcome: "changes-requested" });

/** A typed no, a button's or a signed one. */
export function sayNo(draft: Draft, attributed: Attributed, name: string | null): void {
  const { state } = draft;
  const no = asNo(attributed);
  const named = name ? state.rounds.current(name) : undefined;
  const exemption = name && state.standings.get(name).exemption;
  const aloud = (rounds: Round[], fault: Fault) => refuse(draft, rounds, { ...originOf(no.act), isNo: true }, fault);

  if (name && exemption && !named) {
    const fault = objectToExempt(draft, no, name, exemption);
    if (fault) refuse(draft, [], originOf(no.act), fault);
    return;
  }
  const rounds = named ? [named] : name ? [] : roundsReached(draft, no, () => true);
  if (!rounds.length) aloud(gatesToOffer(state), name ? UNKNOWN_GATE : needsName(state));
  for (const round of rounds) {
    const fault = reject(draft, no, round);
    if (fault) aloud([round], fault);
  }
  // Even where it cannot count, it shows that its writer no longer agrees.
  for (const round of named ? [named] : gatesAtHand(state)) takeBack(draft, no, round, "doubt");
}

/** A review that requests changes is a no to each gate that takes reviews, and a doubt elsewhere. */
export function requestChanges(draft: Draft, attributed: Attributed): void {
  const no = { ...asNo(attributed), isVerdict: true };
  const rounds = roundsReached(draft, no, ({ question }) => !!question.reviews);
  const faults = rounds.length
    ? rounds.map((round) => ({ round, fault: reject(draft, no, round) }))
    : endedSinceReview(draft.state, no.act.at).map((round) => ({ round, fault: tooLate(round) }));
  for (const { round, fault } of faults)
    if (fault) refuseVerdict(draft, round, { ...originOf(no.act), isNo: true }, fault);
  for (const round of gatesAtHand(draft.state)) takeBack(draft, no, round, "doubt");
}

/**
 * What a no with no name is for: each open approval and pull request's gate that its writer may answer, or else the
 * approval that passed last, which a closed pull request's gate does not hide. If they may answer none of these, it is
 * for those that will say so.
 */
function roundsReached(draft: Draft, no: Answer, takesIt: (round: Round) => boolean): Round[] {
  const isReached = (round: Round) => roundsSeenAt(draft.state, round, no.act.position).some(takesIt);
  const mayAnswer = (round: Round) => eligibilityToReject(draft, no, round) !== "not-eligible";
  const atHand = gatesAtHand(draft.state).filter((round) => isReached(round) && takesNo(round));
  const own = atHand.filter(mayAnswer);
  if (own.some((round) => isInPlay(draft.state, round))) return own;
  const last = passedLast(draft.state, no.act.position, takesIt);
  const reached = [...own, ...last.filter((round) => !round.question.followHead && mayAnswer(round))];
  if (reached.length) return reached;
  return atHand.length ? atHand : last;
}

/** Any of those rounds will do, or a caller could rule out an objector by asking again before their no is read. */
function eligibilityToReject(
  draft: Draft,
  no: Answer,
  round: Round,
  since = roundsSeenAt(draft.state, round, no.act.position),
): Eligibility {
  const found = since.map((each) => draft.eligibility(no.person, each));
  return found.find((each) => each === "eligible") ?? found.find((each) => each === "lookup-failed") ?? "not-eligible";
}

/** Applies the no to a gate's current round, or returns why not. */
function reject(draft: Draft, no: Answer, round: Round): Fault | null {
  // A review's verdict and its body can both reach one gate.
  if (draft.counted.has(round.name)) return null;
  const rounds = roundsSeenAt(draft.state, round, no.act.position);
  if (!rounds.length) return TOO_EARLY;
  const eligibility = eligibilityToReject(draft, no, round);
  if (eligibility !== "eligible") return eligibility;

  // A caller or a push may open the next round before a no is read. The pass that its writer saw falls all the same.
  const passes = rounds.filter((each) => hasPassed(each) && takesNo(each));
  for (const pass of passes) overturn(draft, pass, no.person.login);
  if (passes.length) {
    draft.counted.add(round.name);
    tellOfOverturning(draft, round, originOf(no.act));
  }

  if (rounds.some(({ question }) => question.followHead)) object(draft, no, round);
  else if (isApproval(round) && isOpen(round)) count(draft, round, no);
  else if (!passes.length) return isApproval(round) ? NOTHING_TO_STOP : NO_APPROVAL;
  return null;
}

/** With `followHead` a no is also an objection, which outlasts the round. */
function object(draft: Draft, no: Answer, round: Round): void {
  const { exemption } = draft.standing(round.name);
  raiseObjection(draft, exemption ? openExempt(draft, round.name, exemption) : round, no);
  if (exemption) return;
  if (hasPassed(round) && canReopen(round)) reopen(draft, round);
  const current = draft.latest(round);
  if (isOpen(current) && isApproval(current)) count(draft, current, no);
}

/** An objection can only be ended in a round. */
const openExempt = (draft: Draft, name: string, exemption: Exemption): Round =>
  askAgain(draft, byPolicy(name), { ...exemption, closedAt: null });

/** For a gate that its paths have left out from the start. */
function objectToExempt(draft: Draft, no: Answer, name: string, exemption: Exemption): Fault | null {
  const eligibility = draft.eligibility(no.person, nextRound(draft, byPolicy(name), { ...exemption, closedAt: null }));
  if (eligibility !== "eligible") return eligibility;
  raiseObjection(draft, openExempt(draft, name, exemption), no);
  return null;
}

/** GitHub keeps a request for changes until its writer approves, so one from before a gate took reviews stands too. */
export function objectEarlier(draft: Draft, attributed: Attributed, gates: string[]): void {
  const no = { ...asNo(attributed), isVerdict: true };
  for (const round of gates.flatMap((name) => draft.current(name) ?? [])) {
    const { objections, exemption } = draft.standing(round.name);
    if (objections.some(({ comment }) => comment === no.act.url)) continue;
    const eligibility = eligibilityToReject(draft, no, round, draft.state.rounds.all(round.name).filter(heedsReviews));
    // It was not written to this gate, so someone who may not answer that is owed no word of it.
    if (eligibility === "not-eligible") continue;
    if (eligibility !== "eligible") refuse(draft, [round], originOf(no.act), eligibility);
    else if (exemption || hasPassed(round)) object(draft, no, round);
    else raiseObjection(draft, round, no);
  }
}

/** Ends whatever rests on a review that is dismissed now. */
export function dismiss(draft: Draft, nodeId: string): void {
  const restsOnIt = ({ evidence }: CountedAnswer) => evidence?.nodeId === nodeId;
  for (const round of draft.state.rounds.live()) {
    const yes = yesesIn(round).find(restsOnIt);
    if (yes) revoke(draft, round, yes, "dismissed");
    else if (mayEndObjectionsBy(draft, round, "review")) endObjections(draft, round.name, restsOnIt, "dismissed");
  }
}

/**
 * GitHub keeps no verdict for a dismissed review, so one that was dismissed before it was read may have been a no.
 * Like one, it voids the yeses before it, and those after it in the same read find their round stale.
 */
export function suspectNo(draft: Draft, attributed: Attributed): void {
  for (const round of draft.state.rounds.live()) {
    const { question, posting, opening } = round;
    if (!question.reviews || !canReopen(round)) continue;
    const mayTakeYes = round.answers.length > 0 || posting.shownAt !== null || opening.cause === "second-thoughts";
    const hasStake = isOpen(round) ? mayTakeYes : decisionOf(round);
    if (!hasStake || !roundsSeenAt(draft.state, round, attributed.act.position).length) continue;

    const eligibility = draft.eligibility(attributed.person, round);
    if (eligibility === "lookup-failed") refuse(draft, [round], originOf(attributed.act), eligibility);
    if (eligibility !== "eligible") continue;
    if (decisionOf(round)?.passed !== false)
      for (const answer of draft.round(round).answers) uncount(draft, round, answer, "overtaken");
    reopen(draft, draft.round(round), "unread-review");
  }
  for (const round of draft.state.rounds.live()) takeBack(draft, attributed, round, "overtaken");
}
