// Which rounds a reply is for, and what it does to them. The order of reading is keyword, gate answer, plain reply.
import type { Keywords } from "../text/keywords.ts";
import type { Line } from "../text/line.ts";
import { type ParsedReply, parseReply, type Vocabulary } from "../text/parse-reply.ts";
import { SECOND } from "../time.ts";
import type { Vantage } from "./draft.ts";
import { KINDS, kindOf, passes } from "./kinds/index.ts";
import { type Attempt, type KindRules, meantBy, refusing, roundsOf } from "./kinds/kind.ts";
import type { Position } from "./position.ts";
import { decisionOf, isOpen, type Round } from "./round.ts";
import { isJustOver, roundsAround, roundsInView, roundsMissed } from "./timeline.ts";

export interface ReplyMeaning {
  command: string | null;
  /** It gives a command, or two at once. */
  hasKeyword: boolean;
  attempts: Attempt[];
  /** Rounds from which the writer takes their answer back. */
  withdrawals: Round[];
  /** Rounds that it would have answered, had it held no keyword. */
  outranked: Round[];
  /** It goes on to repeat one of the service's comments. */
  hasCopy: boolean;
}

export const NO_MEANING: ReplyMeaning = {
  command: null,
  hasKeyword: false,
  attempts: [],
  withdrawals: [],
  outranked: [],
  hasCopy: false,
};

/** The rounds that a reply can be for. */
class Targets {
  readonly all: Round[];
  readonly inView: Round[];
  /** When the reply was written. */
  readonly at: number;
  readonly #gates: Vantage["gates"];
  readonly #named = new Map<string, Round | undefined>();

  constructor(gates: Vantage["gates"], position: Position) {
    this.all = roundsAround(gates, position.at);
    this.inView = roundsInView(this.all, position);
    this.at = position.at;
    this.#gates = gates;
  }

  /** A gate that the reply turns out to name is a target, however long ago it ended. */
  isGate(name: string): boolean {
    if (!this.#named.has(name)) this.#named.set(name, this.#gates.current(name));
    return this.#named.get(name) !== undefined;
  }

  /** Those that are not open to its writer, latest first. An answer to one of these is too early or too late. */
  others(): Round[] {
    const all = [...roundsMissed(this.all, this.at), ...this.#named.values()].filter((round) => round !== undefined);
    return all.filter(
      ({ name, opening }) => opening.at < this.at + SECOND && !this.inView.some((round) => round.name === name),
    );
  }
}

export function readReply({ gates, settings, item }: Vantage, lines: Line[], position: Position): ReplyMeaning {
  const targets = new Targets(gates, position);
  const { inView } = targets;
  const reply = parseReply(lines, {
    keywords: keywordsOf(targets.all, settings.keywords),
    appLogin: item.appLogin,
    titles: Object.values(KINDS).map(({ title }) => title),
    isGate: (name) => targets.isGate(name),
  });

  const withdrawals = withdrawalsIn(reply, targets);
  const meaning = { ...NO_MEANING, withdrawals, hasCopy: reply.hasCopy };
  const [command, another] = reply.commands;
  if (another)
    return { ...meaning, hasKeyword: true, attempts: [{ rounds: inView, named: false, refused: "ambiguous" }] };
  if (reply.signature === "in-a-sentence") {
    const rounds = attemptsOn(inView, reply, "keyword").flatMap(roundsOf);
    return { ...meaning, attempts: [{ rounds, named: false, refused: "not-decisive" }] };
  }
  if (command) {
    const outranked = attemptsOn(inView, reply, "phrases").flatMap((attempt) =>
      "round" in attempt ? [attempt.round] : [],
    );
    const attempts = withMisdirected(
      answersIn(reply, targets, "keyword"),
      reply,
      inView.filter((round) => !outranked.includes(round)),
    );
    return { ...meaning, command, hasKeyword: true, attempts, outranked };
  }
  const attempts = withMisdirected(answersIn(reply, targets, "phrases"), reply, inView);
  const isSpokenFor = attempts.length > 0 || withdrawals.length > 0 || reply.phrases[0]?.gate;
  return { ...meaning, attempts: isSpokenFor ? attempts : answersIn(reply, targets, "any-words") };
}

/** A round keeps accepting the keyword that its comment shows, whatever the settings say by now. */
export function keywordsOf(rounds: Round[], keywords: Keywords): Vocabulary["keywords"] {
  const shown = rounds.filter((round) => isOpen(round) && kindOf(round.question).replies === "keyword");
  return [
    ...shown.flatMap(({ keyword }): Vocabulary["keywords"] => (keyword ? [["execute", keyword]] : [])),
    ...Object.entries(keywords),
  ];
}

export const takesAnyWords = ({ question }: Round): boolean => kindOf(question).replies === "any-words";

function attemptsOn(rounds: Round[], reply: ParsedReply, replies: KindRules["replies"]): Attempt[] {
  return Object.entries(KINDS).flatMap(([kind, rules]) =>
    rules.replies === replies
      ? rules.read(
          reply,
          rounds.filter(({ question }) => question.kind === kind),
        )
      : [],
  );
}

/** Its answers to the rounds in view; or else to the latest other round for which it is more than a remark. */
function answersIn(reply: ParsedReply, targets: Targets, replies: KindRules["replies"]): Attempt[] {
  const { inView, at } = targets;
  const attempts = attemptsOn(inView, reply, replies);
  // A bare "approved" is an answer to an open question, and not to an approval that ended before it was asked.
  const askedAt = Math.max(0, ...inView.filter(takesAnyWords).map(({ opening }) => opening.seq));
  const late = targets
    .others()
    .flatMap((round) => attemptsOn([round], reply, replies))
    .filter((attempt) =>
      roundsOf(attempt).every(
        (round) => deservesReply(round, attempt, reply, at) && (attempt.named || endSeq(round) > askedAt),
      ),
    )
    .map(
      (attempt): Attempt =>
        "round" in attempt || isReconsidered(attempt.rounds) ? attempt : { ...attempt, refused: "stale-round" },
    );
  return [...attempts, ...late.filter(({ named }) => named || attempts.length === 0).slice(0, 1)];
}

const endSeq = ({ life }: Round): number => (life.state === "open" ? Infinity : life.seq);

const isReconsidered = (rounds: Round[]): boolean =>
  rounds.some((round) => round.question.followHead && decisionOf(round));

function deservesReply(round: Round, attempt: Attempt, { phrases }: ParsedReply, at: number): boolean {
  const { named } = attempt;
  if ("round" in attempt) return isWorthJudgingLate(round, passes(attempt), named, at);
  const objects = phrases.some((phrase) => phrase?.verdict === "reject" && phrase.gate === round.name);
  return named && isWorthJudgingLate(round, !objects, named, at);
}

/**
 * Whether an answer to a round that is not open to it is judged all the same, to be refused aloud or to reopen the
 * question. The rest are only words, such as one more "lgtm" after a pass.
 */
export function isWorthJudgingLate(round: Round, passing: boolean, named: boolean, at: number): boolean {
  const decision = decisionOf(round);
  const { replies } = kindOf(round.question);
  if (!decision) return named || replies !== "any-words" || isJustOver(round, at);
  if (!decision.passed) return round.question.followHead ? passing || named : passing && named;
  // Other words or other options than the ones that were decided are no agreement.
  return passing ? named && replies !== "phrases" : named || isJustOver(round, at);
}

/** Refuses a phrase that names an open gate which takes none, such as "reject spec-quiz", and any pass that it objects to. */
function withMisdirected(attempts: Attempt[], { phrases }: ParsedReply, inView: Round[]): Attempt[] {
  const isPass = (attempt: Attempt) => "round" in attempt && passes(attempt);
  const unheard = inView.filter((round) => {
    const own = attempts.filter((attempt) => roundsOf(attempt).includes(round));
    if (phrases.some((phrase) => phrase?.gate === round.name && phrase.verdict === "reject")) return own.every(isPass);
    return phrases[0]?.gate === round.name && phrases[0].verdict === "approve" && own.length === 0;
  });
  const heard = attempts.filter((attempt) => !("round" in attempt && unheard.includes(attempt.round)));
  return [...heard, ...refusing(unheard, true, "not-decisive")];
}

/** A withdrawal can only stop a pass, so on the first line even a clouded one is taken, where there may be a count. */
function withdrawalsIn({ phrases }: ParsedReply, targets: Targets): Round[] {
  const { inView, at } = targets;
  const rounds = phrases.flatMap((phrase, line) => {
    if (phrase?.verdict !== "withdraw" || (line > 0 && phrase.saysMore && !phrase.decisive)) return [];
    const open = inView.filter((round) => !takesAnyWords(round) && (phrase.decisive || round.question.quorum > 1));
    const passed = targets
      .others()
      .filter((round) => decisionOf(round)?.passed && (phrase.gate || (phrase.decisive && isJustOver(round, at))));
    return meantBy(phrase.gate, [...open, ...passed]);
  });
  return [...new Map(rounds.map((round) => [round.name, round])).values()];
}
