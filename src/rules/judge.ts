// The one way of every act: who did it, what it says, and which rule that is for.
import { privateCallOf } from "../api/hook.ts";
import { iso } from "../time.ts";
import type { AnswerAct, Attributed, SlackWords } from "./act.ts";
import { remark } from "./hints.ts";
import { type Intent, looksLikeAnswer, type Meaning, meaningInSlack, meaningOf, stakeOf } from "./meaning.ts";
import { objectEarlier, requestChanges, sayNo, suspectNo } from "./no.ts";
import { ignore, type Origin, originOf, refuse, refuseAsOutranked, tooLate } from "./refusals.ts";
import type { Round } from "./round.ts";
import { type Draft, gatesToOffer, hintedRounds } from "./state.ts";
import { resume, stop } from "./stop.ts";
import { faultOf } from "./tick.ts";
import { withdraw } from "./withdrawals.ts";
import { answerByReview, answerDirectly, answerInWords } from "./yes.ts";

const SOURCES = { tick: "github", reply: "github", review: "github", slack: "slack", passkey: "page" } as const;

export function judge(draft: Draft, act: AnswerAct): void {
  const meaning = meaningOf(draft.state, act);
  const { command, text, ignored } = meaning;
  const { person } = act;
  const fault = !ignored && faultOfActor(draft, act);
  if (ignored) ignore(draft, person?.login ?? "", ignored);
  else if (fault || !person) {
    const origin = { ...originOf(act), ...(fault && { actor: fault.actor }) };
    refuse(draft, roundsConcerned(draft, meaning, act), origin, fault ? fault.reason : "unknown-actor");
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
  return own ? [own] : stakeOf(state, meaning, position).gates.flatMap((name) => state.rounds.current(name) ?? []);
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
  for (const intent of meaning.further) follow(draft, attributed, { ...meaning, intent });
  if (flaw && !reviewed.length) explainFlaw(draft, attributed, flaw);

  if (command === "stop") stop(draft, attributed);
  if (command === "resume" || command === "start") resume(draft, attributed, meaning.resumes);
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
export function judgePlainReply(draft: Draft, words: SlackWords, actor: string): void {
  const { intent } = meaningInSlack(draft.state, words);
  const origin: Origin = { actor, via: "slack", slack: words.slack };
  const meant = intent.type !== "remark" && draft.state.rounds.all("name" in intent ? intent.name : null).at(-1);
  const hinted = hintedRounds(draft.state, words.position);
  if (meant) refuse(draft, [meant], origin, tooLate(meant));
  else if (hinted.length && looksLikeAnswer(intent)) refuse(draft, hinted, origin, "not-decisive");
}
