// What counts: the answers in a round, which decide it on a no or a quorum, and the objections that stand against its gate.
import type { ObjectionEnd, Withdrawal } from "../api/events.ts";
import type { Outcome, Via } from "../api/gate.ts";
import { iso, SECOND } from "../time.ts";
import { type Attributed, compare } from "./act.ts";
import { endRound, overturn, reopen, roundAfter } from "./gate.ts";
import { allows, kindOf } from "./kinds.ts";
import {
  baseOf,
  by,
  type CountedAnswer,
  type Evidence,
  idOf,
  isOpen,
  isRejected,
  type Objection,
  objectionsOf,
  positionOf,
  type Round,
  type RoundId,
} from "./round.ts";
import { type Draft, SHOW } from "./state.ts";

export interface Answer extends Attributed {
  outcome: Outcome;
  /** It is a review's own verdict, and not its body. */
  isVerdict?: boolean;
  selected?: string[];
}

export function count(draft: Draft, id: RoundId, given: Answer): void {
  const answer = storedAnswer(given);
  const { actor, via, outcome, comment } = answer;
  const earlier = draft.round(id).answers.find(by(given.person));
  if (earlier) uncount(draft, id, earlier, "request");
  draft.log({ type: "answer.counted", ...idOf(id), actor, via });
  draft.counted.add(id.name);

  const before = draft.round(id);
  const { question, name, opening } = before;
  const answers = [...before.answers, answer];
  const passed = kindOf(question).passing.includes(outcome);
  const decides = !passed || outcome === "overridden" || answers.length >= question.quorum;
  // A decision clears the comment of old refusals, but not of ones that it has yet to show.
  const clears = decides && !draft.facts.isCommentBehind?.(before);
  const refusals = clears ? [] : before.log.refusals.filter((old) => old.actor !== actor);
  const round = draft.put({ ...before, answers, log: { ...before.log, refusals } }, decides ? [] : SHOW);
  if (!decides) return;

  if (!passed) overturn(draft, round);
  const decision = {
    seq: draft.nextDecisionSeq(),
    workItem: draft.state.item.workItem,
    gate: name,
    kind: question.kind,
    round: round.round,
    digest: question.digest ?? null,
    base: baseOf(round) ?? undefined,
    openedAt: iso(opening.at),
    passed,
    attestedBy: actor,
    attestedAt: answer.at,
    comment,
    via,
    outcome,
    ...kindOf(question).decisionFields({ answers, passed, selected: given.selected }),
    ...(question.validForSeconds && { validUntil: iso(given.act.at + question.validForSeconds * SECOND) }),
    credential: draft.state.settings.github.credential.mode,
  };
  endRound(draft, round, { state: "decided", decision });
}

/** Tells its person, unless they asked for it. A decided round keeps its answers, since a decision never changes. */
export function uncount(draft: Draft, id: RoundId, answer: CountedAnswer, cause: Withdrawal): void {
  const { actor, actorId, via, slack } = answer;
  const round = draft.round(id);
  if (isOpen(round)) draft.put({ ...round, answers: round.answers.filter((each) => each.actorId !== actorId) }, SHOW);
  draft.log({ type: "answer.withdrawn", ...idOf(id), actor, cause });
  if (cause !== "request")
    draft.tell({ gates: [id.name], actor, via, withdrawn: cause }, slack && { channel: slack.channel, threadTs: null });
}

function storedAnswer(answer: Answer): CountedAnswer {
  const { act, person, outcome, message } = answer;
  return {
    actor: person.login,
    actorId: person.id,
    at: iso(act.at),
    via: act.via,
    comment: act.url,
    slack: act.via === "slack" ? { user: act.slack.user, channel: act.slack.channel, ts: act.slack.ts } : null,
    ...(act.via === "passkey" && { passkey: act.proof }),
    outcome,
    message,
    evidence: evidenceOf(answer),
  };
}

function evidenceOf({ act, isVerdict }: Answer): Evidence | null {
  if (act.via === "tick" || act.via === "passkey") return null;
  const { id, nodeId } = act.via === "slack" ? act.record : act;
  return { type: isVerdict ? "verdict" : act.via === "review" ? "review" : "comment", id, nodeId };
}

// An objection is a no to a pull request's gate, like GitHub's own request for changes. It stands through pushes and
// rounds, until its own person ends it, its review is dismissed, or they are no longer authorized.

export function raiseObjection(draft: Draft, round: Round, no: Answer): void {
  const raised = { ...storedAnswer(no), round: round.round };
  const standing = draft.standing(round.name);
  // Later words replace earlier ones. Each review stands by itself, since a dismissal ends only that one.
  const basisOf = ({ via, evidence }: CountedAnswer) => (via === "review" ? evidence?.id : evidence?.type);
  const earlier = standing.objections.filter(by(no.person)).find((other) => basisOf(other) === basisOf(raised));
  if (!earlier || compare(positionOf(earlier), no.act.position) <= 0)
    putObjections(draft, round, [...standing.objections.filter((each) => each !== earlier), raised]);

  const { actor, via } = raised;
  draft.log({ type: "objection.raised", ...idOf(round), actor, via, commit: round.question.digest ?? "" });
  draft.counted.add(round.name);
  overturn(draft, round, actor);
  draft.put(draft.round(round), SHOW);
}

/** The commit shows them even if a caller has since asked a round that does not follow the head. */
function putObjections(draft: Draft, { name, question }: Round, objections: Objection[]): void {
  const followed = question.followHead
    ? undefined
    : draft.state.rounds.all(name).findLast((each) => each.question.followHead);
  const shownOn = followed?.question.digest;
  draft.putStanding({ ...draft.standing(name), objections }, shownOn ? [shownOn] : []);
}

/** Ends some of a gate's objections. With the last one gone from a rejected round, the next round opens. */
export function endObjections(
  draft: Draft,
  name: string,
  isEnded: (objection: Objection) => boolean,
  cause: ObjectionEnd,
): boolean {
  const [round, before] = [draft.current(name), draft.standing(name)];
  const objections = before.objections.filter((each) => !isEnded(each));
  if (!round || objections.length === before.objections.length) return false;
  putObjections(draft, round, objections);
  draft.put(round, SHOW);

  // Someone who has also objected in another way still objects.
  for (const { actor, actorId: id } of objectionsOf(before))
    if (!objections.some(by({ id })))
      draft.log({ type: "objection.lifted", ...idOf(round), actor, commit: round.question.digest ?? "", cause });
  if (!objections.length && isRejected(round)) reopen(draft, round);
  return true;
}

/** Ends those of a person's objections that surely came before this act of theirs. */
export function endOwnObjections(
  draft: Draft,
  { act, person }: Attributed,
  name: string,
  cause: ObjectionEnd,
): boolean {
  const isEarlier = (objection: Objection) => by(person)(objection) && compare(positionOf(objection), act.position) < 0;
  return endObjections(draft, name, isEarlier, cause);
}

/** Ending an objection clears the way for a pass, so it takes a route by which a pass may be given. */
export function mayEndObjectionsBy(draft: Draft, round: Round, route: Via): boolean {
  // Once a round is over, however it ended, that pass would be given under today's policy.
  return allows(round.question, route) && (isOpen(round) || allows(roundAfter(draft, round).question, route));
}

/** Ends the objections of people who have left the authorized users. False if GitHub cannot say. */
export function endFormerObjections(draft: Draft, name: string): boolean {
  const gone = new Set<number>();
  for (const { actor, actorId } of objectionsOf(draft.standing(name))) {
    let authorization = draft.authorization({ login: actor, id: actorId, bot: false });
    if (authorization === "unauthorized-actor") {
      // They may only have changed their login.
      const account = draft.require(draft.facts.account?.(actorId), { accountId: actorId });
      authorization = account === "failed" ? "lookup-failed" : draft.authorization(account);
    }
    if (authorization === "lookup-failed") return false;
    if (authorization !== "eligible") gone.add(actorId);
  }
  endObjections(draft, name, ({ actorId }) => gone.has(actorId), "unauthorized");
  return true;
}
