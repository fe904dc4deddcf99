// Whether a yes counts. A yes can be given again, so a doubtful one is refused aloud.
import type { Outcome } from "../api/gate.ts";
import type { Kind, Question } from "../api/gate-request.ts";
import { SECOND, wholeSecond } from "../time.ts";
import { type Attributed, compare, type SlackOrigin } from "./act.ts";
import { type Answer, count, endFormerObjections, endObjections, endOwnObjections, uncount } from "./answers.ts";
import { type Eligibility, memberOf, type Person, passedOver } from "./eligibility.ts";
import { reopen, roundAfter } from "./gate.ts";
import { freezeSelection, mayAnswerOtherWords } from "./history.ts";
import { allows } from "./kinds.ts";
import type { Intent } from "./meaning.ts";
import { isObjector, questionKey, roundsMeant } from "./one-question.ts";
import { overridersOf } from "./policy.ts";
import { type Fault, originOf, refuse, refuseVerdict, tooLate, UNKNOWN_GATE } from "./refusals.ts";
import {
  by,
  deadlineOf,
  hasPassed,
  isOpen,
  isPostedBefore,
  isRejected,
  objectorsOf,
  openedBefore,
  positionOf,
  type Round,
  yesesIn,
} from "./round.ts";
import { isRevoked } from "./signed.ts";
import { type Draft, endedSinceReview } from "./state.ts";
import { choicesIn } from "./text/checklist.ts";
import type { Line } from "./text/prose.ts";

interface Yes extends Answer {
  /** It has no gate's name, or has comments, which a strict gate does not take. */
  isLoose?: boolean;
  /** A signing reply's own lines, whose checklist wins. */
  lines?: Line[];
}

type Typed = Extract<Intent, { type: "yes" | "override" | "answer" | "signature" | "attestation" }>;

const TYPED: Record<Typed["type"], { kind: Kind; outcome: Outcome }> = {
  yes: { kind: "approval", outcome: "approved" },
  override: { kind: "approval", outcome: "overridden" },
  answer: { kind: "question", outcome: "answered" },
  signature: { kind: "selection", outcome: "selected" },
  attestation: { kind: "quiz", outcome: "attested" },
};

const TOO_EARLY: Fault = { reason: "stale-round", detail: "it was written before the round's comment was posted" };
const AMBIGUOUS: Fault = { reason: "ambiguous", detail: "it could be meant for more than one gate or round" };
const SPOKEN_AGAINST: Fault = { reason: "not-decisive", detail: "its writer has spoken against it since" };
const NOT_ANNOUNCED: Fault = {
  reason: "wrong-route",
  detail: "only a reply under the announcement that shows the attachment counts in Slack",
};
const SAME_SENTENCE: Fault = { reason: "ambiguous", detail: "another quiz has the same sentence, so tick the box" };

export function answerDirectly(draft: Draft, yes: Yes, round: Round): void {
  const fault = answer(draft, yes, round);
  if (fault) refuse(draft, [round], originOf(yes.act), fault);
}

/** False if it is a yes that fits no gate here, and so is only words. */
export function answerInWords(draft: Draft, attributed: Attributed, intent: Typed, lines: Line[]): boolean {
  if (intent.type === "attestation") {
    for (const rounds of intent.fits) answerOneOf(draft, { ...attributed, outcome: "attested" }, rounds);
    return true;
  }
  const { type, name, round: number } = intent;
  const hasComments = type === "yes" && intent.withComments;
  const outcome = hasComments ? "approved-with-comments" : TYPED[type].outcome;
  const ofKind = draft.state.rounds.all(name).filter(({ question }) => question.kind === TYPED[type].kind);
  const fits = ofKind.filter(({ round }) => (number ?? round) === round);
  const origin = originOf(attributed.act);

  if (fits.length) answerOneOf(draft, { ...attributed, outcome, lines, isLoose: !name || hasComments }, fits);
  else if (ofKind.length)
    refuse(draft, ofKind.slice(-1), origin, { reason: "stale-round", detail: "there is no such round" });
  else if (TYPED[type].kind === "approval") return false;
  else if (name || type === "answer") refuse(draft, draft.state.rounds.live().filter(isOpen), origin, UNKNOWN_GATE);
  return true;
}

/** A typed answer counts only if it can mean one question. `fits` are the rounds that its words allow. */
function answerOneOf(draft: Draft, yes: Yes, fits: Round[]): void {
  const { act, person } = yes;
  const meant = roundsMeant(draft.state, yes, fits);
  const takesIt = (round: Round) =>
    isOpen(round) || (yes.outcome === "overridden" ? isRejected(round) : isObjector(draft.state, person, round));
  const live = meant.filter((round) => round.current && takesIt(round));
  const round = meant.findLast((each) => isOpen(draft.latest(each))) ?? meant.at(-1);
  const unposted = fits.findLast((each) => openedBefore(each, act.position));
  const isShared = yes.outcome === "attested" && meant.some(({ name }) => name !== round?.name);
  if (meant.length > 1 && live.length) refuse(draft, live, originOf(act), isShared ? SAME_SENTENCE : AMBIGUOUS);
  else if (round && meant.length > 1 && !isCheer(round, person)) refuse(draft, [round], originOf(act), tooLate(round));
  else if (round && !isCheer(round, person)) answerDirectly(draft, yes, round);
  else if (!round && unposted) refuse(draft, [unposted], originOf(act), TOO_EARLY);
}

/** People tick and then cheer. Their yes is counted already, so there is nothing to tell them. */
const isCheer = (round: Round, person: Person): boolean =>
  round.question.kind !== "question" &&
  round.question.kind !== "selection" &&
  round.current &&
  hasPassed(round) &&
  round.answers.some(by(person));

/** An approving review is a yes to each gate that takes reviews. Returns their names. */
export function answerByReview(draft: Draft, attributed: Attributed): string[] {
  const { act, message } = attributed;
  const yes: Yes = { ...attributed, outcome: message ? "approved-with-comments" : "approved", isVerdict: true };
  const isAsking = (round: Round) => round.question.reviews && !hasPassed(round);
  const live = draft.state.rounds.live().filter(isAsking);
  const gates = live.length ? live : endedSinceReview(draft.state, act.at).filter(isAsking);
  const faults = gates.map((current) => {
    const isSeen = (round: Round) => isPostedBefore(round, act.position);
    const seen = isSeen(current) ? current : draft.state.rounds.all(current.name).findLast(isSeen);
    return { current, fault: seen ? answer(draft, yes, seen) : TOO_EARLY };
  });
  for (const { current, fault } of faults) if (fault) refuseVerdict(draft, current, originOf(act), fault);
  return draft.state.rounds.live().flatMap(({ name, question }) => (question.reviews ? name : []));
}

/** Counts it, or returns why not. */
function answer(draft: Draft, yes: Yes, seen: Round): Fault | null {
  const [round, current] = [draft.round(seen), draft.latest(seen)];
  const isPartOfRound =
    yes.act.via === "tick" || yes.act.via === "passkey" || ("slack" in yes.act && yes.act.slack.press);
  const meansCurrent = isPartOfRound ? round.round === current.round : questionKey(round) === questionKey(current);
  if (yes.outcome === "overridden") return override(draft, yes, round, meansCurrent ? current : round);
  if (meansCurrent && draft.standing(round.name).objections.length) return answerObjections(draft, yes, round, current);

  const eligibility = eligibilityToPass(draft, yes.person, round);
  if (eligibility !== "eligible") return eligibility;
  if (!isInTime(yes, round)) return tooLate(round);
  return flawIn(draft, yes, round, round.question) ?? countIn(draft, yes, round);
}

const isInTime = ({ act }: Yes, round: Round): boolean => isOpen(round) && act.position.at < deadlineOf(round);

/** An objector's yes ends their objection, even if a later request rules them out. It counts only if none is left. */
function answerObjections(draft: Draft, yes: Yes, seen: Round, current: Round): Fault | null {
  const { act, person } = yes;
  const asked = isRejected(current) ? roundAfter(draft, current) : current;
  const eligibility = eligibilityToPass(draft, person, asked);
  const isOwn = isObjector(draft.state, person, current);
  if (eligibility === "lookup-failed" || (eligibility !== "eligible" && !isOwn)) return eligibility;
  if (!isRejected(current) && !isInTime(yes, current)) return tooLate(current);
  const flaw = flawIn(draft, yes, seen, asked.question) ?? signedOptions(draft, yes, current).fault;
  if (flaw) return flaw;

  const hasEnded = endOwnObjections(draft, yes, current.name, "approved");
  if (!endFormerObjections(draft, current.name)) return "lookup-failed";
  const ended = hasEnded ? "it ends its writer's own objection, but " : "";
  if (draft.standing(current.name).objections.length)
    return { reason: "objection-stands", detail: `${ended}a request for changes stands` };
  if (eligibility !== "eligible")
    return { reason: eligibility, detail: `${ended}the gate's policy rules that account out` };

  const next = draft.latest(current);
  // A signature names its round, and a receipt holds no other.
  const isForIt = act.via === "passkey" ? next.round === seen.round : !isAskedAnew(draft, seen);
  if (isOpen(next) && next.question.kind === seen.question.kind && isForIt) return countIn(draft, yes, next);
  return { reason: "stale-round", detail: `${ended}the gate's next round needs an answer of its own` };
}

/** No yes outlasts a new request, a push or a reopening. */
const isAskedAnew = ({ state }: Draft, seen: Round): boolean =>
  state.rounds.all(seen.name).some(({ round, opening }) => round > seen.round && opening.cause !== "second-thoughts");

/** One of the policy's overriders passes an approval alone, over its quorum, its exclusions and its objections. */
function override(draft: Draft, yes: Yes, seen: Round, round: Round): Fault | null {
  const { act, person } = yes;
  const { settings, item } = draft.state;
  const { name } = round;
  const eligibility = draft.authorization(person, { approvers: overridersOf(settings.policies, item, name) });
  if (eligibility === "not-eligible")
    return { reason: eligibility, detail: "the gate's policy does not let that account override" };
  if (eligibility !== "eligible") return eligibility;
  if (!(isRejected(round) || isInTime(yes, round)) || isAskedAnew(draft, seen)) return tooLate(seen);
  const { question } = isRejected(round) ? roundAfter(draft, round) : round;
  const flaw = flawIn(draft, yes, seen, question) ?? (hasSpokenAgainst(draft, yes, name) ? SPOKEN_AGAINST : null);
  if (flaw) return flaw;

  const standing = draft.standing(name);
  if (standing.objections.some((objection) => compare(positionOf(objection), act.position) >= 0))
    return { reason: "objection-stands", detail: "somebody has objected since" };
  const next = isRejected(round) ? reopen(draft, round) : round;
  if (!isOpen(next) || questionKey(next) !== questionKey(round))
    return {
      reason: "stale-round",
      detail: "the policy has changed, so the gate's next round needs an override of its own",
    };

  const others = passedOver(next, { ...settings, author: item.author?.login }, objectorsOf(standing), person.login);
  endObjections(draft, name, () => true, "overridden");
  // The pass rests on the override alone.
  count(draft, draft.put({ ...draft.round(next), answers: [] }), yes);
  draft.tell({ gates: [name], actor: person.login, via: act.via, notice: "overridden", others }, null);
  return null;
}

/** A contributor may still say no, since anyone can put another's name on a commit. */
function eligibilityToPass(draft: Draft, person: Person, round: Pick<Round, "question" | "requestedBy">): Eligibility {
  const eligibility = draft.eligibility(person, round);
  if (eligibility !== "eligible" || !round.question.excludeContributors) return eligibility;
  const contributors = draft.require(draft.facts.contributors?.(), "contributors");
  if (contributors === "failed") return "lookup-failed";
  return contributors.includes(person.id) ? "not-eligible" : "eligible";
}

/** `seen` is the round that its person saw, and `question` that of the round in which it would count. */
function flawIn(draft: Draft, yes: Yes, seen: Round, question: Question): Fault | null {
  const { act, isLoose, isVerdict } = yes;
  if (!allows(question, act.via)) return "wrong-route";
  if (act.via === "slack" && question.attachment && !isUnderAnnouncement(seen, act.slack)) return NOT_ANNOUNCED;
  if (mayAnswerOtherWords(seen, yes)) return "comment-altered";
  if (question.strict && isLoose)
    return { reason: "not-decisive", detail: "this gate is strict, so it needs its name and takes no comments" };
  if (act.via !== "review" || !question.followHead) return null;

  // A review names its commit and not its base, so just after a new base it may be for the old one.
  const { baseChangedAt } = draft.latest(seen).opening;
  const settling = isVerdict ? draft.state.settings.settleSeconds * SECOND : 0;
  if (baseChangedAt && (act.begunAt < wholeSecond(baseChangedAt) || act.at < wholeSecond(baseChangedAt) + settling))
    return { reason: "stale-round", detail: "the base branch changed while, or just before, it was written" };
  // GitHub moves an old approval to a new head, so this test is needed as well as that of the time.
  const reviewed = draft.require(draft.facts.reviewCommit?.(act.id), { reviewId: act.id });
  if (reviewed === "failed") return "lookup-failed";
  return reviewed.commit === question.digest ? null : { reason: "stale-round", detail: "it is for another commit" };
}

/** An item can have threads in several channels, and the others are only told that a round has opened. */
const isUnderAnnouncement = ({ question, posting: { announcement } }: Round, { channel, ts, press }: SlackOrigin) =>
  !!press ||
  (channel === question.slackChannel && announcement.state === "posted" && Number(announcement.ts) < Number(ts));

function countIn(draft: Draft, yes: Yes, round: Round): Fault | null {
  const { person } = yes;
  const { selected, fault } = signedOptions(draft, yes, round);
  if (fault) return fault;
  if (round.answers.some(by(person))) return "already-answered";
  if (hasSpokenAgainst(draft, yes, round.name)) return SPOKEN_AGAINST;
  if (!recheckQuorum(draft, round)) return "lookup-failed";
  count(draft, round, { ...yes, selected });
  return null;
}

function hasSpokenAgainst(draft: Draft, { act, person }: Yes, name: string): boolean {
  const takenBack = draft.standing(name).takenBack[person.id];
  return !!takenBack && compare(act.position, takenBack) <= 0;
}

/** What a typed signature chooses. Any other yes has its options already, or has none. */
function signedOptions(draft: Draft, yes: Yes, round: Round): { selected?: string[]; fault?: Fault } {
  if (yes.outcome !== "selected" || !yes.lines) return { selected: yes.selected };
  const choices = choicesIn(yes.lines, round.question.options ?? []);
  if (!choices) return { fault: { reason: "not-decisive", detail: "a line of its checklist fits no option" } };
  const frozen = freezeSelection(round, draft.facts.checklist?.(round), { ...yes, choices });
  return "refused" in frozen ? { fault: frozen.refused } : frozen;
}

/** Before a quorum decides, whoever may no longer answer is withdrawn. False if GitHub cannot say. */
function recheckQuorum(draft: Draft, round: Round): boolean {
  if (round.answers.length + 1 < round.question.quorum) return true;
  const { settings } = draft.state;
  const speaksFor = (user: string, person: Person) => {
    const login = memberOf(settings, user)?.account.github;
    return login && draft.authorization(person, { approvers: [login] }) !== "not-eligible";
  };
  const checked = yesesIn(round).map((earlier) => {
    const { passkey, slack } = earlier;
    const person = { login: earlier.actor, id: earlier.actorId, bot: false };
    const isRouteGone = (passkey && isRevoked(settings, passkey)) || (slack && !speaksFor(slack.user, person));
    const eligibility = isRouteGone ? "not-eligible" : eligibilityToPass(draft, person, round);
    return { earlier, eligibility: eligibility === "eligible" ? draft.access(person) : eligibility };
  });
  if (checked.some(({ eligibility }) => eligibility === "lookup-failed")) return false;
  for (const { earlier, eligibility } of checked)
    if (eligibility !== "eligible") uncount(draft, round, earlier, "not-eligible");
  return true;
}
