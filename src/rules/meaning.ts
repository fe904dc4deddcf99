// What an act says, whoever did it. text/reply.ts reads the words. This adds what depends on where they stand.
import { isDeepStrictEqual } from "node:util";
import type { Ignored } from "../api/events.ts";
import type { Outcome } from "../api/gate.ts";
import type { Act, AnswerAct, Body, Position, Post, ReviewAct, ReviewVerdict, SlackWords } from "./act.ts";
import { WHOLE_ITEM } from "./holds.ts";
import { KINDS, kindOf } from "./kinds.ts";
import { isOpen, type Round, type RoundId } from "./round.ts";
import { gatesAtHand, passedLast, type State } from "./state.ts";
import { tickOf } from "./text/checklist.ts";
import type { Keywords } from "./text/keywords.ts";
import { hasOwnSelfMarker, SELF_MARKER } from "./text/markers.ts";
import type { Line } from "./text/prose.ts";
import { readReply, type Statement, type Vocabulary } from "./text/reply.ts";

export type Intent =
  | Statement
  /** A quiz's line, with the rounds that each such line fits. */
  | { type: "attestation"; fits: Round[][] }
  /** A box, a button or a signature is part of its round, so it cannot be meant for another. */
  | ({ type: "direct"; outcome: Outcome; selected?: string[] } & RoundId);

export interface Meaning {
  intent: Intent;
  /** What else a review takes back, since each inline comment may name another gate. */
  further: Intent[];
  lines: Line[];
  /** A review's own, beside whatever its body says. */
  verdict: ReviewVerdict | null;
  command: string | null;
  /** It starts with the keyword that lifts a stop. */
  resumes: boolean;
  /** The words for the agent's inbox; null if it has them already, or they may be somebody else's. */
  text: string | null;
  /** It looks like an answer or a command, and for this cause is neither. */
  flaw: "edited" | "two-commands" | "outranked" | null;
  /** Why it is not read at all. */
  ignored: Ignored | null;
}

/** As much of the state as it takes to read words. */
type ReplyContext = Pick<State, "rounds" | "standings" | "settings"> & { item: Pick<State["item"], "appLogin"> };

const isGate = ({ rounds, standings }: ReplyContext, name: string): boolean =>
  !!(rounds.current(name) ?? standings.get(name).exemption);

const REMARK: Intent = { type: "remark", looksLike: null };
const NEAR_YES: Intent = { type: "remark", looksLike: "yes" };
const NOTHING: Meaning = {
  intent: REMARK,
  further: [],
  lines: [],
  verdict: null,
  command: null,
  resumes: false,
  text: null,
  flaw: null,
  ignored: null,
};

export function meaningOf(context: ReplyContext, act: AnswerAct): Meaning {
  switch (act.via) {
    case "tick": {
      const round = context.rounds.find(act.round);
      const ticks = round && kindOf(round.question).ticks;
      return ticks?.are === "answers" ? direct({ ...act.round, outcome: ticks.outcome }) : NOTHING;
    }
    case "passkey": {
      const { gate: name, round, outcome, selected } = act.proof.statement;
      return { ...direct({ name, round, outcome, selected }), text: act.words || null };
    }
    case "slack": {
      const meaning = meaningInSlack(context, act);
      if (act.record.isIntact) return meaning;
      return whatSurvives(meaning) ?? { ...NOTHING, text: meaning.text, flaw: isAttempt(meaning) ? "edited" : null };
    }
    case "reply":
      return act.keptMeaning?.() ?? meaningOfPost(context, act, null);
    case "review":
      return act.keptMeaning?.() ?? meaningOfReview(context, act);
  }
}

function direct(answer: Omit<Extract<Intent, { type: "direct" }>, "type">): Meaning {
  const { name, round, outcome } = answer;
  return {
    ...NOTHING,
    intent: outcome === "changes-requested" ? { type: "no", name, round } : { type: "direct", ...answer },
  };
}

/** What a Slack message or press says, whether or not its record is on the ledger yet. */
export function meaningInSlack(context: ReplyContext, { slack, text, lines }: SlackWords): Meaning {
  if (slack.press) {
    const { name, round } = slack.press;
    const pressed = buttonOf(context, slack.press);
    if (!pressed) return NOTHING;
    const outcome = (text && pressed.withReason) || pressed.outcome;
    return { ...direct({ name, round, outcome }), text: text || pressed.words };
  }
  const { hasCopy: _, ...meaning } = meaningOfWords(context, lines, text);
  const mayAnswer = context.settings.slack.channels[slack.channel]?.publish.includes("gate.feedback");
  // The grant for commands is no grant to answer.
  const isOutranked = meaning.command && !mayAnswer && takesBack(meaning.intent);
  return isOutranked ? { ...meaning, intent: REMARK, flaw: "outranked" } : meaning;
}

/** The button that was pressed, with the reply that it stands for. */
export function buttonOf({ rounds }: Pick<State, "rounds">, press: RoundId & { outcome: Outcome }) {
  const round = rounds.find(press);
  const button = round && kindOf(round.question).buttons.find(({ outcome }) => outcome === press.outcome);
  return button && { ...button, words: button.words(round) };
}

/** The order of reading is keyword, gate answer, plain reply. Only what takes something back counts beside a keyword. */
function meaningOfWords(context: ReplyContext, prose: Line[], text: string): Meaning & { hasCopy: boolean } {
  const { rounds, settings, item } = context;
  const { statement, lines, commands, opensWithCommand, hasCopy } = readReply(prose, {
    keywords: keywordsOf(rounds.live(), settings.keywords),
    appLogin: item.appLogin,
    titles: Object.values(KINDS).map(({ title }) => title),
    isGate: (name) => isGate(context, name),
  });
  const intent = (statement.type === "remark" && attestationIn(context, lines)) || statement;
  const meaning = { ...NOTHING, intent, lines, text, hasCopy };
  const [first, second] = commands;
  if (!first) return meaning;

  // A stop is never lost to an ambiguity.
  const command = commands.includes("stop") ? "stop" : second ? null : first;
  const resumes = opensWithCommand && (first === "resume" || first === "start");
  const isKept = takesBack(intent) || command === "execute";
  const isAmbiguous = !command || (resumes && command === "stop");
  const flaw = isAmbiguous ? "two-commands" : !isKept && looksLikeAnswer(intent) ? "outranked" : null;
  return { ...meaning, intent: isKept ? intent : REMARK, command, resumes, flaw };
}

/** A round keeps accepting the keyword that its comment shows, whatever the settings say by now. */
export function keywordsOf(rounds: Round[], keywords: Keywords): Vocabulary["keywords"] {
  const shown = rounds.filter((round) => isOpen(round) && round.question.kind === "selection");
  return [
    ...shown.flatMap(({ keyword }): Vocabulary["keywords"] => (keyword ? [["execute", keyword]] : [])),
    ...Object.entries(keywords),
  ];
}

/** Two quizzes can share a statement, so typing it does not name a gate. */
function attestationIn({ rounds }: ReplyContext, lines: Line[]): Intent | null {
  if (!lines.some(({ text }) => /\[ ?x ?\]/i.test(text))) return null;
  const byStatement = new Map<string, Round[]>();
  for (const round of rounds.all()) {
    const { statement } = round.question;
    const tick = statement && tickOf(lines, statement);
    if (!tick || (tick.round ?? round.round) !== round.round) continue;
    const key = statement.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
    byStatement.set(key, [...(byStatement.get(key) ?? []), round]);
  }
  return byStatement.size ? { type: "attestation", fits: [...byStatement.values()] } : null;
}

/** Any writer can edit or hide a comment before it is read. That spoils a yes, and never a no. */
function meaningOfPost(context: ReplyContext, post: Post, verdict: ReviewVerdict | null): Meaning {
  const { edit, isMinimized } = post;
  const read = (body: Body): Meaning => {
    const { hasCopy, ...meaning } = meaningOfWords(context, body.prose.lines, body.text);
    return isMarked(context, body, hasCopy) ? { ...NOTHING, ignored: "marked" } : { ...meaning, verdict };
  };
  const now = read(post);
  if (!edit && !isMinimized) return now;

  const first = !edit ? now : edit.original ? read(edit.original) : { ...NOTHING, verdict };
  // If its writer has deleted their first words, as after pasting a secret, their later ones may be the same no.
  const isReplaced = edit && !edit.original && !edit.byOther;
  const survivor = !edit?.wasRead && ((isReplaced && whatSurvives(now)) || whatSurvives(first));
  if (survivor) return survivor;
  if (!edit || isMinimized) return { ...NOTHING, ignored: now.ignored ?? "minimized" };
  // A marker that somebody else put in must not silence the author.
  if (first.ignored || (now.ignored && !edit.byOther)) return { ...NOTHING, ignored: "marked" };

  // An edit is never a new act. Its writer is told if it makes an answer or a command, or unmakes one that was unread.
  const isSame = isDeepStrictEqual([now.intent, now.command], [first.intent, first.command]);
  if (edit.wasRead) return { ...NOTHING, flaw: isAttempt(now) && !isSame ? "edited" : null };
  const text = edit.byOther ? null : post.text;
  const isCorrected = isSame && !edit.byOther && !now.resumes && !looksLikeAnswer(now.intent);
  if (isCorrected) return now;
  return { ...NOTHING, verdict, text, flaw: isAttempt(now) || isAttempt(first) ? "edited" : null };
}

/** The part of a meaning that can only hold something back; null if it has none. */
export function whatSurvives({ intent, further, verdict, command, text }: Meaning): Meaning | null {
  const holdingBack = (said: Intent): Intent =>
    said.type === "withdrawal" ? { ...said, endsObjection: false } : takesBack(said) ? said : REMARK;
  const kept: Meaning = {
    ...NOTHING,
    intent: holdingBack(intent),
    further: further.map(holdingBack),
    verdict: verdict === "approves" ? null : verdict,
    command: command === "stop" ? command : null,
    text,
  };
  return mayTakeBack(kept) ? kept : null;
}

/** Whether a meaning holds back all that `part`, which `whatSurvives` gave, does. */
export function takesBackAllOf(whole: Meaning, part: Meaning): boolean {
  const pieces = ({ verdict, command, intent, further }: Meaning) =>
    [verdict, command, ...[intent, ...further].filter(takesBack)].filter(Boolean);
  const held = pieces(whatSurvives(whole) ?? NOTHING);
  return pieces(part).every((piece) => held.some((each) => isDeepStrictEqual(each, piece)));
}

/** All that either of two readings of one post takes back. Both are from `whatSurvives`. */
export function takingBackBoth(first: Meaning, later: Meaning): Meaning {
  if (takesBackAllOf(first, later)) return first;
  const said = [first, later].flatMap(({ intent, further }) => [intent, ...further]).filter(takesBack);
  const [verdict, command] = [first.verdict ?? later.verdict, first.command ?? later.command];
  // The later words are taken only if they add to the first, as inline comments do.
  const text = later.text?.includes(first.text ?? "") ? later.text : first.text;
  return { ...NOTHING, ...strongestOf(said), verdict, command, text };
}

function isMarked({ settings }: ReplyContext, { prose, text }: Body, hasCopy: boolean): boolean {
  // A mail program's copy of one of our comments brings our marker along.
  const isSelfMarked = prose.carries(SELF_MARKER) && (!(hasCopy || prose.hasTrailer) || hasOwnSelfMarker(text));
  return isSelfMarked || settings.agentMarkers.some(prose.carries);
}

/** A review is about the code, so its body passes only a gate that it names. A no in either part wins. */
function meaningOfReview(context: ReplyContext, review: ReviewAct): Meaning {
  const inline = review.inline.map((comment) => meaningOfPost(context, comment, null));
  const body = meaningOfPost(context, review, review.verdict);
  const isStanding = !review.isMinimized && !body.ignored;
  const meaning = withInline(body, inline, isStanding);
  const { intent } = meaning;
  const text = meaning.text?.trim() ? meaning.text : null;
  if (isRetraction(intent))
    return { ...meaning, text, verdict: meaning.verdict === "approves" ? null : meaning.verdict };
  // The words beside an approval are only comments, so the verdict outlasts an edit to them.
  const verdict = review.verdict === "approves" && isStanding ? "approves" : meaning.verdict;
  const isNamed = "name" in intent && intent.name !== null && (verdict === null || verdict === "approves");
  if (isNamed || takesBack(intent)) return { ...meaning, text, verdict };
  return { ...meaning, text, verdict, intent: verdict ? REMARK : intent.type === "remark" ? intent : NEAR_YES };
}

/** Inline comments talk about lines of code, so they pass nothing. A no, a withdrawal or a stop counts as in the body. */
function withInline(body: Meaning, inline: Meaning[], isStanding: boolean): Meaning {
  const holding = inline.filter(({ intent, command }) => isRetraction(intent) || command === "stop");
  if (!holding.length) {
    const namesGate = inline.some(({ intent }) => "name" in intent && intent.name !== null);
    return namesGate && !looksLikeAnswer(body.intent) ? { ...body, intent: NEAR_YES } : body;
  }
  const parts = [body, ...holding];
  const said = parts.map(({ intent }) => intent).filter(takesBack);
  // Ending an objection lets things happen, so nothing else in the review may speak against it.
  const mayEnd = isStanding && said.every((each) => each.type === "withdrawal");
  return {
    ...body,
    ...strongestOf(
      said.map((each) => (each.type === "withdrawal" && !mayEnd ? { ...each, endsObjection: false } : each)),
    ),
    command: holding.some(({ command }) => command === "stop") ? "stop" : body.command,
    text: parts.flatMap(({ text }) => text || []).join("\n\n"),
    ignored: null,
  };
}

/** One intent for each gate, a no before a withdrawal. A doubt comes last, since it reaches gates that they do not name. */
function strongestOf(said: Intent[]): Pick<Meaning, "intent" | "further"> {
  const retractions = [
    ...said.filter((each) => each.type === "no"),
    ...said.filter((each) => each.type === "withdrawal"),
  ].filter((each, at, all) => all.findIndex(({ name }) => name === each.name) === at);
  const [intent = REMARK, ...further] = [...retractions, ...said.filter(isDoubt).slice(0, 1)];
  return { intent, further };
}

const isRetraction = (intent: Intent) => intent.type === "no" || intent.type === "withdrawal";

export const isDoubt = (intent: Intent): boolean => intent.type === "remark" && intent.looksLike === "doubt";

const takesBack = (intent: Intent): boolean => isRetraction(intent) || isDoubt(intent);

export const looksLikeAnswer = (intent: Intent): boolean => intent.type !== "remark" || intent.looksLike !== null;

export const isAttempt = ({ intent, command, flaw }: Meaning): boolean =>
  looksLikeAnswer(intent) || !!command || !!flaw;

/** Whether it may undo a pass, or keep one from happening. */
export const mayTakeBack = ({ intent, verdict, command }: Meaning): boolean =>
  takesBack(intent) || verdict === "objects" || verdict === "dismissed" || command === "stop";

/** What an act can bear on, as far as shows before it is judged. */
export interface Stake {
  gates: string[];
  takesBack: boolean;
}

export function stakeOfAct(context: State, act: Act): Stake {
  if (act.via !== "dismissal") return stakeOf(context, meaningOf(context, act), act.position);
  return { gates: context.rounds.live().map(({ name }) => name), takesBack: true };
}

export function stakeOf(context: State, meaning: Meaning, position: Position): Stake {
  const { intent, verdict, command, resumes } = meaning;
  const named = "name" in intent ? intent.name : null;
  const isKnown = named !== null && isGate(context, named);
  const isForAny = verdict !== null || (!isKnown && (intent.type !== "remark" || isDoubt(intent)));

  const rounds = [
    ...(isForAny ? gatesAtHand(context) : []),
    ...(!named && isRetraction(intent) ? passedLast(context, position) : []),
    ...(verdict === "objects" ? passedLast(context, position, ({ question }) => !!question.reviews) : []),
    ...(command === "stop" ? context.rounds.live().filter(({ question }) => !question.followHead) : []),
  ];
  const gates = [...rounds.map(({ name }) => name), ...(isKnown ? [named] : [])];
  for (const intent of meaning.further) gates.push(...stakeOf(context, { ...NOTHING, intent }, position).gates);
  if (command === "stop" || resumes) gates.push(WHOLE_ITEM);
  return { gates: [...new Set(gates)], takesBack: mayTakeBack(meaning) };
}
