// Which rounds a reply is for, and what it does to them. The order of reading is keyword, gate answer, plain reply.
import type { Keywords } from "../text/keywords.ts";
import type { Line } from "../text/line.ts";
import { type ParsedReply, parseReply, type Vocabulary } from "../text/parse-reply.ts";
import { holdsBack, takesBack } from "../text/phrases.ts";
import { SECOND } from "../time.ts";
import type { Vantage } from "./draft.ts";
import { objectsTo } from "./kinds/approval.ts";
import { KINDS, kindOf, passes } from "./kinds/index.ts";
import { type Answering, type Attempt, type KindRules, meantBy, refusing, roundsOf } from "./kinds/kind.ts";
import { labelOf } from "./kinds/question.ts";
import type { Position } from "./position.ts";
import { decisionOf, isOpen, type Round } from "./round.ts";
import { isJustOver, roundsAround, roundsInView, roundsMissed } from "./timeline.ts";

/** The writer takes back what they have said to a gate, by asking for that or by casting doubt on it. */
export interface TakingBack {
  round: Round;
  cause: "request" | "doubt";
  /** It is clear enough to end an objection too, and not only an approval. */
  endsObjection: boolean;
  position: Position;
}

export interface ReplyMeaning {
  command: string | null;
  /** It gives a command, or two at once. */
  hasKeyword: boolean;
  attempts: Attempt[];
  withdrawals: TakingBack[];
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
  readonly position: Position;
  readonly gates: Vantage["gates"];
  readonly #named = new Map<string, Round | undefined>();

  constructor(gates: Vantage["gates"], position: Position) {
    this.all = roundsAround(gates, position.at);
    this.inView = roundsInView(this.all, position);
    this.position = position;
    this.gates = gates;
  }

  /** A gate that the reply turns out to name is a target, however long ago it ended. */
  isGate(name: string): boolean {
    if (!this.#named.has(name)) this.#named.set(name, this.gates.current(name));
    return this.#named.get(name) !== undefined;
  }

  /** Those that are not open to its writer, latest first. An answer to one of these is too early or too late. */
  others(): Round[] {
    const { at } = this.position;
    const all = [...roundsMissed(this.all, at), ...this.#named.values()].filter((round) => round !== undefined);
    return all.filter(
      ({ name, opening }) => opening.at < at + SECOND && !this.inView.some((round) => round.name === name),
    );
  }

  /** The approvals that are over and that words which name no gate could still be meant for, one round for each. */
  lingering(): Round[] {
    const rounds = this.others().filter(
      (round) => isApproval(round) && (round.question.followHead || isJustOver(round, this.position.at)),
    );
    return rounds.filter(({ name }, at) => rounds.findIndex((round) => round.name === name) === at);
  }
}

export function readReply({ gates, settings, item }: Vantage, lines: Line[], position: Position): ReplyMeaning {
  const targets = new Targets(gates, position);
  const reply = parseReply(lines, {
    keywords: keywordsOf(targets.all, settings.keywords),
    appLogin: item.appLogin,
    titles: Object.values(KINDS).map(({ title }) => title),
    isGate: (name) => targets.isGate(name),
  });

  const attempts = attemptsIn(reply, targets);
  const [command = null, another] = reply.commands;
  const isCommand = command !== null && reply.signature !== "in-a-sentence";
  return {
    command: isCommand && !another ? command : null,
    hasKeyword: isCommand || another !== undefined,
    attempts,
    withdrawals: withdrawalsIn(reply, targets, attempts),
    outranked: isCommand && !another ? outrankedIn(reply, targets) : [],
    hasCopy: reply.hasCopy,
  };
}

function attemptsIn(reply: ParsedReply, targets: Targets): Attempt[] {
  const { inView } = targets;
  const [command, another] = reply.commands;
  if (another) return [{ rounds: inView, named: false, refused: "ambiguous" }];
  const label = labelOf(reply);
  const answersQuestion = label ? answersIn(reply, targets, "any-words") : [];
  const misaddressed: Attempt[] =
    label && !answersQuestion.length
      ? [{ rounds: inView.filter(takesAnyWords), named: false, refused: "ambiguous" }]
      : [];

  if (command && reply.signature !== "in-a-sentence") {
    const outranked = outrankedIn(reply, targets);
    const others = inView.filter((round) => !outranked.includes(round));
    return [...withMisdirected(answersIn(reply, targets, "keyword"), reply, others), ...misaddressed];
  }
  if (label) {
    const others = inView.filter((round) => !takesAnyWords(round));
    return [
      ...answersQuestion,
      ...misaddressed,
      ...withMisdirected([], reply, others),
      ...unclearNo(reply, targets, []),
    ];
  }
  if (command) {
    const rounds = attemptsOn(inView, reply, "keyword").flatMap(roundsOf);
    return [{ rounds, named: false, refused: "not-decisive" }];
  }
  const attempts = withMisdirected(answersIn(reply, targets, "phrases"), reply, inView);
  const rest = attempts.length ? [] : otherAttemptsIn(reply, targets);
  return [...attempts, ...rest, ...unclearNo(reply, targets, [...attempts, ...rest])];
}

/** For words that answer no approval or quiz: a near miss, or else the answer to a question. */
function otherAttemptsIn(reply: ParsedReply, targets: Targets): Attempt[] {
  const { phrases, doubt, isNearMiss } = reply;
  const { inView, position } = targets;
  const [first] = phrases;
  const named = first?.gate ?? doubt?.gate ?? null;
  const approvals = meantBy(named, inView.filter(isApproval));
  if ((isNearMiss || doubt) && approvals.length) return refusing(approvals, named !== null, "not-decisive");
  if (named || withdrawalsIn(reply, targets, []).some(({ cause }) => cause === "request")) return [];
  const hasApproval = approvals.length > 0 || targets.lingering().some((round) => isJustOver(round, position.at));
  if (hasApproval && (first || isNearMiss || doubt)) return refusing(inView.filter(takesAnyWords), false, "ambiguous");
  return answersIn(reply, targets, "any-words");
}

/** A commit stays green unless someone clearly objects, so whoever may think that they have is told. */
function unclearNo(reply: ParsedReply, targets: Targets, attempts: Attempt[]): Attempt[] {
  const heard = attempts.flatMap(roundsOf).map(({ name }) => name);
  const unheard = targets
    .lingering()
    .filter((round) => round.question.followHead && !heard.includes(round.name) && speaksAgainst(reply, round));
  const named = reply.phrases.some((phrase) => phrase?.gate);
  return refusing(unheard, named, reply.phrases[0]?.decisive && !named ? "ambiguous" : "not-decisive");
}

/** What follows `answer NAME:` is for the question, unless it names another gate. */
function speaksAgainst(reply: ParsedReply, { name }: Round): boolean {
  const fits = (gate: string | null) => (gate ?? (labelOf(reply) ? null : name)) === name;
  const rejects = reply.phrases.some(
    (phrase) => phrase?.verdict === "reject" && fits(phrase.gate) && objectsTo(name, phrase),
  );
  return rejects || (reply.doubt !== null && fits(reply.doubt.gate));
}

/** The rounds that a command would have answered, or come close to, had it held no keyword. */
function outrankedIn(reply: ParsedReply, targets: Targets): Round[] {
  const { inView } = targets;
  if (labelOf(reply)) return answersIn(reply, targets, "any-words").flatMap(roundsOf);
  const answered = attemptsOn(inView, reply, "phrases").flatMap((each) => ("round" in each ? [each.round] : []));
  const isMeant = (round: Round) => speaksAgainst(reply, round) || (reply.isNearMiss && !reply.phrases[0]?.gate);
  const guarded = targets.lingering().filter((round) => round.question.followHead && speaksAgainst(reply, round));
  return [...(answered.length ? answered : inView.filter(isApproval).filter(isMeant)), ...guarded];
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

const isApproval = ({ question }: Round): boolean => question.kind === "approval";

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
  const { inView, position } = targets;
  const attempts = attemptsOn(inView, reply, replies);
  // A bare "approved" is an answer to an open question, and not to an approval that ended long before.
  const isCrowdedOut = (round: Round) => inView.some(takesAnyWords) && !isJustOver(round, position.at);
  const [late] = targets
    .others()
    .flatMap((round) => attemptsOn([round], reply, replies))
    .filter((attempt) => roundsOf(attempt).every((round) => deservesReply(targets, round, attempt, reply)))
    .filter((attempt) => attempt.named || (attempts.length === 0 && !roundsOf(attempt).some(isCrowdedOut)));
  if (!late) return attempts;
  const guardsCommit = roundsOf(late).some(({ question }) => question.followHead);
  if ("refused" in late) return [...attempts, guardsCommit ? late : { ...late, refused: "stale-round" }];
  // A commit's gate still takes answers, so words that name no gate are for it only if they can be for no other.
  const meant = late.named || replies !== "phrases" ? [] : targets.lingering();
  const rivals = meant.filter((round) => round.name !== late.round.name && couldBeMeant(round, late, position.at));
  const isAmbiguous =
    rivals.length > 0 && (guardsCommit || (!passes(late) && rivals.some(({ question }) => question.followHead)));
  return [...attempts, ...(isAmbiguous ? refusing([...rivals, late.round], false, "ambiguous") : [late])];
}

const couldBeMeant = (round: Round, answer: Answering, at: number): boolean =>
  !passes(answer) || isJustOver(round, at) || decisionOf(round)?.passed === false;

function deservesReply(
  { gates, position }: Targets,
  round: Round,
  attempt: Attempt,
  { phrases }: ParsedReply,
): boolean {
  const { named } = attempt;
  if ("round" in attempt) return isWorthJudgingLate(gates, round, passes(attempt), named, position.at);
  const objects = phrases.some((phrase) => phrase?.verdict === "reject" && phrase.gate === round.name);
  return named && isWorthJudgingLate(gates, round, !objects, named, position.at);
}

/**
 * Whether an answer to a round that is not open to it is judged all the same, to be refused aloud or to reopen the
 * question. The rest are only words, such as one more "lgtm" after a pass.
 */
export function isWorthJudgingLate(
  gates: Vantage["gates"],
  round: Round,
  passing: boolean,
  named: boolean,
  at: number,
): boolean {
  const { followHead } = round.question;
  const { replies } = kindOf(round.question);
  // An earlier act of the same read may have undone the pass that its writer saw.
  const decision = decisionOf((followHead && decisionOf(round) && gates.current(round.name)) || round);
  if (!decision) return named || replies !== "any-words" || isJustOver(round, at);
  if (followHead && (!passing || !decision.passed)) return true;
  if (!decision.passed) return passing && named;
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

/** Taking a yes back can only stop a pass, so even clouded words do that. Ending an objection takes clear ones. */
function withdrawalsIn(reply: ParsedReply, targets: Targets, attempts: Attempt[]): TakingBack[] {
  const { inView, position } = targets;
  const reachedBy = (gate: string | null, isClear: boolean) => {
    const open = inView.filter(
      (round) => !takesAnyWords(round) && (isClear || round.question.quorum > 1 || round.question.followHead),
    );
    const isJustPassed = (round: Round) =>
      decisionOf(round)?.passed && (gate || (isClear && isJustOver(round, position.at)));
    return meantBy(gate, [
      ...targets
        .others()
        .filter((round) => round.question.followHead || isJustPassed(round))
        .reverse(),
      ...open,
    ]);
  };

  const answersNo = attempts.some((attempt) => "round" in attempt && !passes(attempt));
  const doubted = reachedBy(null, true).filter((round) => !answersNo && speaksAgainst(reply, round));
  const doubts = doubted.map((round): TakingBack => ({ round, cause: "doubt", endsObjection: false, position }));
  const requests = reply.phrases.flatMap((phrase, line): TakingBack[] => {
    if (!phrase || !takesBack(phrase) || (line > 0 && phrase.saysMore && !phrase.decisive)) return [];
    if (labelOf(reply) && !phrase.gate) return [];
    const rounds = reachedBy(phrase.gate, phrase.decisive);
    const isAboutOne = phrase.gate !== null || (!phrase.saysMore && new Set(rounds.map(({ name }) => name)).size === 1);
    const isPlain = phrase.verdict === "withdraw" && phrase.decisive && line === 0 && isAboutOne;
    return rounds.map((round) => {
      const endsObjection =
        isPlain && !speaksAgainst(reply, round) && !holdsBack(reply.lines.map(({ text }) => text).join(" "));
      return { round, cause: "request", endsObjection, position };
    });
  });
  return [...new Map([...doubts, ...requests].map((each) => [each.round.name, each])).values()];
}
