// The one door. Every change to a round, a standing or a stop is an input to `apply`. Start reading the rules here.
import type { Ignored } from "../api/events.ts";
import { privateCallOf } from "../api/hook.ts";
import { iso } from "../time.ts";
import type { Act, AnswerAct, Attributed, SlackWords } from "./act.ts";
import { endFormerObjections } from "./answers.ts";
import { ask, cancelAll, endRound, type NextRound, passTime, showLapse, supersede, type Time } from "./gate.ts";
import { remark } from "./hints.ts";
import { faultOf } from "./history.ts";
import {
  type Intent,
  isAttempt,
  isDoubt,
  looksLikeAnswer,
  type Meaning,
  meaningInSlack,
  meaningOf,
  stakeOf,
} from "./meaning.ts";
import { dismiss, objectEarlier, requestChanges, sayNo, suspectNo } from "./no.ts";
import { followItem, type ItemNews, loseItem } from "./pull-request.ts";
import { type Fault, ignore, type Origin, originOf, refuse, refuseAsOutranked, tooLate } from "./refusals.ts";
import type { PushRun } from "./requester.ts";
import type { End, ParkedStep, Round, RoundId } from "./round.ts";
import { Draft, type Facts, gatesToOffer, hintedRounds, type Result, type State } from "./state.ts";
import { remindOfStop, resume, stop } from "./stop.ts";
import { park, unpark } from "./waiting-runs.ts";
import { doubt, type EvidenceState, recheckEvidence, withdraw } from "./withdrawal.ts";
import { answerByReview, answerDirectly, answerInWords } from "./yes.ts";

export type Input =
  /** Somebody ticked, wrote, reviewed, pressed or signed. */
  | { type: "act"; act: Act }
  /** A Slack message that is no feedback, and so can only be told that it did not count. */
  | { type: "plain-reply"; words: SlackWords; actor: string }
  /** An answer that never became an act, and a comment that was not read. */
  | { type: "refusal"; rounds: RoundId[]; origin: Origin; fault: Fault }
  | { type: "ignored"; actor: string; reason: Ignored }
  /** A caller's request. `expected` is the round that it asks for. */
  | { type: "ask"; next: NextRound; expected?: number }
  /** A caller or a person cancels, or a round's last read could not be made. */
  | { type: "end"; round: RoundId; end: End }
  /** A `push` run has asked, on this item or another. */
  | { type: "newer-run"; newest: PushRun }
  | { type: "park" | "unpark"; round: RoundId; step: ParkedStep }
  /** A read shows the item: a push, a new base, a closing or a reopening. */
  | ({ type: "item" } & ItemNews)
  /** A read shows the replies and reviews that these rounds' answers rest on, by node id. */
  | { type: "evidence"; rounds: RoundId[]; evidence: Map<string, EvidenceState> }
  /** A read has judged every act. Leaving the authorized users is no act that GitHub shows, so it is checked now. */
  | { type: "objectors" }
  | ({ type: "time" } & Time)
  | { type: "lapse"; round: RoundId }
  /** The settings no longer allow gates here, or the item was deleted or transferred. */
  | { type: "disabled" | "gone" };

/** Pure. It throws a `Problem` only for a request that it refuses. */
export function apply(state: State, input: Input, facts: Partial<Facts> = {}): Result {
  const draft = new Draft(state, facts);
  switch (input.type) {
    case "act":
      if (input.act.via === "dismissal") dismiss(draft, input.act.nodeId);
      else judge(draft, input.act);
      break;
    case "plain-reply":
      judgePlainReply(draft, input.words, input.actor);
      break;
    case "refusal":
      refuse(draft, input.rounds, input.origin, input.fault);
      break;
    case "ignored":
      ignore(draft, input.actor, input.reason);
      break;
    case "ask":
      ask(draft, input.next, input.expected);
      break;
    case "end":
      endRound(draft, input.round, input.end);
      break;
    case "newer-run":
      supersede(draft, input.newest);
      break;
    case "park":
      park(draft, draft.round(input.round), input.step);
      break;
    case "unpark":
      unpark(draft, draft.round(input.round), input.step);
      break;
    case "item":
      followItem(draft, input);
      break;
    case "evidence":
      for (const id of input.rounds) recheckEvidence(draft, id, input.evidence);
      break;
    case "objectors":
      for (const { name } of state.rounds.live()) endFormerObjections(draft, name);
      break;
    case "time":
      passTime(draft, input);
      break;
    case "lapse":
      showLapse(draft, input.round);
      break;
    case "disabled":
      cancelAll(draft, "disabled");
      break;
    case "gone":
      loseItem(draft);
      break;
    default:
      input satisfies never;
  }
  return draft;
}

const SOURCES = { tick: "github", reply: "github", review: "github", slack: "slack", passkey: "page" } as const;

/** The one way of every act: who did it, what it says, and which rule that is for. */
function judge(draft: Draft, act: AnswerAct): void {
  const meaning = meaningOf(draft.state, act);
  const { command, text, ignored } = meaning;
  const { person } = act;
  const fault = !ignored && faultOfActor(draft, act);
  if (ignored) ignore(draft, person?.login ?? "", ignored);
  else if (fault || !person) {
    const origin = { ...originOf(act), ...(fault && { actor: fault.actor }) };
    refuse(draft, roundsConcerned(draft, meaning, act), origin, fault ? fault.reason : "unknown-actor");
    if (meaning.resumes && fault && fault.reason === "lookup-failed") remindOfStop(draft, act);
  } else if (act.via === "review" && act.precedes) objectEarlier(draft, { act, person, message: null }, act.precedes);
  else {
    const signed = act.via === "passkey" ? act.proof.statement : null;
    const round = signed && draft.round({ name: signed.gate, round: signed.round });
    const words = {
      at: iso(act.at),
      kind: command ? ("command" as const) : ("reply" as const),
      command,
      actor: person.login,
      actorId: person.id,
      source: SOURCES[act.via],
      text,
      comment: act.url,
      ...(round && { call: privateCallOf(round.question) }),
    };
    obey(draft, { act, person, message: text === null ? null : draft.deliver(words) }, meaning);
  }
}

/** Why the act cannot be put down to an authorized person, and whose doing that is; null if it can. */
function faultOfActor(draft: Draft, act: AnswerAct): ReturnType<typeof faultOf> {
  const reason = "lookupFailed" in act && act.lookupFailed ? "lookup-failed" : draft.authorization(act.person);
  if (act.via === "tick") return faultOf(act.tick, reason, draft.authorization(act.tick.lastEditor));
  // To act on GitHub is to have access to the repository. Elsewhere that must be asked.
  const isElsewhere = act.via === "slack" || act.via === "passkey";
  const found = reason === "eligible" && isElsewhere && act.person ? draft.access(act.person) : reason;
  return found === "eligible" ? null : { reason: found, actor: originOf(act).actor };
}

function roundsConcerned({ state }: Draft, meaning: Meaning, { position }: Pick<AnswerAct, "position">): Round[] {
  const { intent } = meaning;
  const own = intent.type === "direct" && state.rounds.find(intent);
  if (own) return [own];
  const rounds = stakeOf(state, meaning, position).gates.flatMap((name) => state.rounds.current(name) ?? []);
  // A refusal is explained only beside a round, and a stop or a resume needs none to be open.
  return rounds.length || !isAttempt(meaning) ? rounds : state.rounds.all().slice(-1);
}

function obey(draft: Draft, attributed: Attributed, meaning: Meaning): void {
  const { intent, verdict, command, flaw } = meaning;
  const reviewed = verdict === "approves" ? answerByReview(draft, attributed) : [];
  if (verdict === "objects") requestChanges(draft, attributed);
  if (verdict === "dismissed") suspectNo(draft, attributed);

  // Beside a verdict that a gate takes, only a no or an answer to another gate is more than a comment.
  const isComment = intent.type === "remark" ? reviewed.length + draft.counted.size > 0 : isYesTo(intent, reviewed);
  const isBare = !looksLikeAnswer(intent) && (command || flaw || verdict || meaning.text === null);
  if (!isComment && !isBare) follow(draft, attributed, meaning);
  for (const intent of meaning.further)
    if (isDoubt(intent)) doubt(draft, attributed);
    else follow(draft, attributed, { ...meaning, intent });
  if (flaw && !reviewed.length) explainFlaw(draft, attributed, flaw);

  if (command === "stop") stop(draft, attributed);
  if (command === "resume" || command === "start") resume(draft, attributed, meaning.resumes);
  else if (meaning.resumes) remindOfStop(draft, attributed.act);
}

const isYesTo = (intent: Intent, gates: string[]): boolean =>
  intent.type === "yes" && gates.includes(intent.name ?? "");

function follow(draft: Draft, attributed: Attributed, { intent, lines }: Meaning): void {
  if (intent.type === "no") sayNo(draft, attributed, intent.name);
  else if (intent.type === "withdrawal") withdraw(draft, attributed, intent);
  else if (intent.type === "direct") answerDirectly(draft, { ...attributed, ...intent }, draft.round(intent));
  else if (intent.type === "remark") remark(draft, attributed, intent.looksLike);
  else if (!answerInWords(draft, attributed, intent, lines)) remark(draft, attributed, "name");
}

function explainFlaw(draft: Draft, { act }: Attributed, flaw: NonNullable<Meaning["flaw"]>): void {
  const [rounds, origin] = [hintedRounds(draft.state, act.position), originOf(act)];
  if (flaw === "outranked") refuseAsOutranked(draft, rounds, origin);
  else if (flaw === "edited") refuse(draft, rounds.length ? rounds : gatesToOffer(draft.state), origin, "edited");
  else refuse(draft, rounds, origin, { reason: "ambiguous", detail: "it holds two commands, so give just one" });
}

/** No round was open for it, so whatever it tried to answer had ended. */
function judgePlainReply(draft: Draft, words: SlackWords, actor: string): void {
  const { intent } = meaningInSlack(draft.state, words);
  const origin: Origin = { actor, via: "slack", slack: words.slack };
  const meant = intent.type !== "remark" && draft.state.rounds.all("name" in intent ? intent.name : null).at(-1);
  const hinted = hintedRounds(draft.state, words.position);
  if (meant) refuse(draft, [meant], origin, tooLate(meant));
  else if (hinted.length && looksLikeAnswer(intent)) refuse(draft, hinted, origin, "not-decisive");
}
