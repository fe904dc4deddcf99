// What an act says, and to which rounds. reply.ts reads the words; this adds what depends on where they stand.
import type { Ignored } from "../api/events.ts";
import { doubtIn } from "../text/doubts.ts";
import { hasOwnSelfMarker, SELF_MARKER } from "../text/markers.ts";
import { readPhrase } from "../text/phrases.ts";
import type { Act, AnswerAct, ReplyAct, ReviewAct, SlackAct, SlackOrigin, SlackWords, TickAct } from "./act.ts";
import type { Situation, Vantage } from "./draft.ts";
import { kindOf, passes } from "./kinds/index.ts";
import { type Answering, type Attempt, type Button, refusing, roundsOf } from "./kinds/kind.ts";
import { second } from "./position.ts";
import {
  isWorthJudgingLate,
  NO_MEANING,
  type ReplyMeaning,
  readReply,
  type TakingBack,
  takesAnyWords,
} from "./reply.ts";
import { isOpen, type Round } from "./round.ts";
import { isJustOver, roundsAround, roundsInView, wasCurrent } from "./timeline.ts";

export interface Meaning extends ReplyMeaning {
  /** The words for the agent's inbox; null if it has them already, or they may be somebody else's. */
  text: string | null;
  /** Rounds that a dismissed review may have objected to. */
  unknownVerdictOn: Round[];
  /** Why it is not read at all. */
  ignored: Ignored | null;
}

const NOTHING: Meaning = { ...NO_MEANING, text: null, unknownVerdictOn: [], ignored: null };

export function meaningOf(situation: Situation, act: AnswerAct): Meaning {
  if (act.via === "tick") return { ...NOTHING, ...meaningOfTick(situation, act) };
  if (act.via === "slack") return meaningOfRecord(situation, act);
  const meaning = act.via === "reply" ? meaningOfReply(situation, act) : meaningOfReview(situation, act);
  if (isMarked(situation, act, meaning)) return { ...NOTHING, ignored: "marked" };
  if (!act.isMinimized) return meaning;
  const objection = objectionIn(meaning);
  return gatesOf(objection).length ? objection : { ...NOTHING, ignored: "minimized" };
}

/** Any writer can edit, hide or delete a comment before it is read. That spoils a yes, and never a no. */
function objectionIn({ attempts, withdrawals, unknownVerdictOn, text }: Meaning): Meaning {
  const objections = attempts.filter((attempt) => "round" in attempt && !passes(attempt));
  return {
    ...NOTHING,
    attempts: objections,
    withdrawals: withdrawals.map((each) => ({ ...each, endsObjection: false })),
    unknownVerdictOn,
    text: objections.length ? text : null,
  };
}

/** The gates whose outcome a meaning could change. */
export function gatesOf({ attempts, withdrawals, unknownVerdictOn = [] }: ReplyMeaning & Partial<Meaning>): string[] {
  const rounds = [...attempts, ...withdrawals].flatMap((each) => ("round" in each ? [each.round] : []));
  return [...rounds, ...unknownVerdictOn].map(({ name }) => name);
}

/** Whether an act may ask for changes or take an answer back, whatever state the gates are in. */
export function mayObject(act: Act): boolean {
  if (act.via === "tick" || act.via === "dismissal") return act.via === "dismissal";
  if (act.via === "review" && (act.verdict === "objects" || act.verdict === "dismissed")) return true;
  if (act.via === "slack" && act.slack.press) return act.slack.press.outcome === "changes-requested";
  const original = (act.via === "reply" && act.edit?.original?.prose.lines) || [];
  const noGate = () => false;
  return [act.via === "slack" ? act.lines : act.prose.lines, original].some(
    (lines) =>
      doubtIn(lines, noGate) || lines.some((line) => (readPhrase(line, noGate)?.verdict ?? "approve") !== "approve"),
  );
}

function isMarked({ settings }: Situation, act: ReplyAct | ReviewAct, { hasCopy }: ReplyMeaning): boolean {
  // A marker that somebody else put in must not silence the author.
  const own = !act.edit?.byOther ? act : act.via === "reply" && act.edit.original;
  if (!own) return false;
  const { prose, text } = own;
  // A mail program's copy of one of our comments brings our marker along.
  const isSelfMarked = prose.carries(SELF_MARKER) && (!(hasCopy || prose.hasTrailer) || hasOwnSelfMarker(text));
  return isSelfMarked || settings.agentMarkers.some(prose.carries);
}

function meaningOfTick({ gates }: Situation, act: TickAct): ReplyMeaning {
  const round = gates.find(act.round);
  const ticks = round && kindOf(round.question).ticks;
  if (!round || ticks?.are !== "answers") return NO_MEANING;
  return { ...NO_MEANING, attempts: [{ round, outcome: ticks.outcome, named: true }] };
}

/** An edit may have made an answer or a command, or unmade one that was never read. Either is refused, not lost. */
function meaningOfReply(situation: Situation, { text, prose, position, edit, earlier }: ReplyAct): Meaning {
  if (!edit) return { ...NOTHING, ...readReply(situation, prose.lines, position), text };
  const now = readReply(situation, prose.lines, second(edit.at));
  const original = earlier ? null : edit.original;
  const unread = { ...NOTHING, ...(original && readReply(situation, original.prose.lines, position)) };
  const objection = objectionIn(unread);
  // The author's own edit can make a withdrawal, since that can only stop a pass.
  const withdrawals = [...objection.withdrawals, ...(edit.byOther ? [] : doubtsIn(now, second(edit.at)))];
  const common = { ...NOTHING, command: edit.byOther ? null : now.command, hasCopy: now.hasCopy, withdrawals };

  // Its author may take a no back by editing it before it is read, but for an objection to a commit.
  const stillObjects = edit.byOther || objectionIn({ ...NOTHING, ...now }).attempts.length > 0;
  const standing = objection.attempts.filter(
    (each) => stillObjects || roundsOf(each).some(({ question }) => question.followHead),
  );
  if (original && standing.length) return { ...common, command: null, attempts: standing, text: original.text };

  // Correcting an old remark is no try at a question that has been asked since, nor a near miss once more.
  const isNews = (each: Attempt) =>
    each.named || !(roundsOf(each).some(takesAnyWords) || (earlier && "refused" in each));
  const attempt = now.attempts.find(isNews) ?? unread.attempts[0];
  const delivered = earlier ? earlier.command : common.command;
  const lostCommand = [now.command, edit.byOther && unread.command].some((each) => each && each !== delivered);
  return {
    ...common,
    withdrawals: [...doubtsIn(objection, position), ...withdrawals],
    attempts:
      attempt || lostCommand ? [{ rounds: attempt ? roundsOf(attempt) : [], named: false, refused: "edited" }] : [],
    text: earlier || edit.byOther ? null : text,
  };
}

/** A request for changes that cannot count as one still takes back its writer's approval. */
function doubtsIn({ attempts, withdrawals }: ReplyMeaning, position: TakingBack["position"]): TakingBack[] {
  const rounds = attempts.flatMap((attempt) => ("round" in attempt && !passes(attempt) ? [attempt.round] : []));
  const doubts = rounds.map((round) => ({ round, cause: "doubt" as const, position }));
  return [...doubts, ...withdrawals].map((each) => ({ ...each, endsObjection: false }));
}

function meaningOfReview(situation: Situation, review: ReviewAct): Meaning {
  const { verdict, position } = review;
  const text = (!review.edit?.byOther && review.text.trim() && review.text) || null;
  const body = meaningOfBody(readReply(situation, review.prose.lines, position), review);
  const rounds = roundsReviewed(situation, review);
  const verdicts = rounds.flatMap((round): Answering[] => {
    const isVerdict = verdict === "approves" || verdict === "objects";
    const outcome = isVerdict && round.question.reviews && kindOf(round.question).review?.(verdict, text !== null);
    return outcome ? [{ round, outcome, named: true, isVerdict }] : [];
  });

  // Where the body and the verdict speak to one gate, a no or a doubt in either wins, and otherwise the verdict.
  const isFor = (round: Round) => (other: Round) => other.name === round.name;
  const doubted = body.attempts.filter((attempt) => "refused" in attempt || !passes(attempt)).flatMap(roundsOf);
  const takenBack = body.withdrawals.map(({ round }) => round);
  const answers = verdicts.flatMap((each): Attempt[] => {
    if (passes(each) && doubted.some(isFor(each.round))) return [];
    return passes(each) && takenBack.some(isFor(each.round)) ? refusing([each.round], true, "not-decisive") : [each];
  });
  const answered = answers.flatMap(roundsOf);
  const isLeft = (round: Round) => !answered.some(isFor(round));
  // A request for changes takes back its writer's approval even from a gate that takes no reviews, if it may be meant.
  const isMeant = (round: Round) => isLeft(round) && (round.question.followHead || verdicts.length === 0);
  const doubts = (verdict === "objects" ? rounds.filter(isMeant) : []).map(
    (round): TakingBack => ({ round, cause: "doubt", endsObjection: false, position }),
  );
  return {
    ...NOTHING,
    ...body,
    attempts: [...body.attempts.filter((attempt) => roundsOf(attempt).every(isLeft)), ...answers],
    withdrawals: [
      ...doubts,
      ...body.withdrawals.filter(({ round }) => verdict !== "objects" || (isLeft(round) && !rounds.some(isFor(round)))),
    ],
    unknownVerdictOn: rounds.filter(
      ({ question }) => verdict === "dismissed" && question.reviews && question.followHead,
    ),
    text,
  };
}

/** A review is about the code, so its body answers only a gate that it names. */
function meaningOfBody(meaning: ReplyMeaning, { edit, at, verdict, position }: ReviewAct): ReplyMeaning {
  // A draft is edited freely. Only what was changed after it was submitted is an edit.
  const isEdited = edit !== null && (edit.byOther || edit.at > at);
  const attempts = meaning.attempts.flatMap((attempt): Attempt[] => {
    const rounds = roundsOf(attempt);
    if (attempt.named) return isEdited ? [{ rounds, named: true, refused: "edited" }] : [attempt];
    if (meaning.hasKeyword) return [{ rounds, named: false, refused: "ambiguous" }];
    const approvals = rounds.filter(({ question }) => kindOf(question).review);
    return verdict === "comments" && !edit?.byOther ? refusing(approvals, false, "not-decisive") : [];
  });
  const counted = verdict === "dismissed" ? [] : attempts;
  const uncounted = { ...meaning, attempts: meaning.attempts.filter((each) => !counted.includes(each)) };
  const isPlain = !isEdited && verdict === "comments";
  const withdrawals = isPlain && !uncounted.attempts.length ? meaning.withdrawals : doubtsIn(uncounted, position);
  const body = { ...meaning, attempts: counted, withdrawals, outranked: [] };
  return edit?.byOther ? { ...body, command: null, withdrawals: [] } : body;
}

/** The round of each approval that a review's verdict could bear on. */
function roundsReviewed({ gates }: Situation, { verdict, position, at }: ReviewAct): Round[] {
  const around = roundsAround(gates, at).filter(({ question }) => kindOf(question).review);
  const inView = roundsInView(around, position);
  const late = around.filter(
    (round) =>
      wasCurrent(round, around, at) &&
      (round.question.followHead || isOpen(round) || isJustOver(round, at)) &&
      isWorthJudgingLate(gates, round, verdict === "approves", true, at),
  );
  const [seen, unseen] = [
    late.filter(({ opening }) => opening.at <= at),
    late.filter(({ opening }) => opening.at > at),
  ];
  return [...new Map([...unseen, ...seen, ...inView].map((round) => [round.name, round])).values()];
}

function meaningOfRecord(situation: Situation, act: SlackAct): Meaning {
  const meaning = {
    ...NOTHING,
    ...meaningInSlack(situation, act),
    text: act.text || pressedWords(situation, act.slack),
  };
  if (act.record.isIntact) return meaning;
  const objection = objectionIn(meaning);
  if (objection.attempts.length) return objection;
  return { ...objection, attempts: [{ rounds: meaning.attempts.flatMap(roundsOf), named: false, refused: "edited" }] };
}

/** What a Slack message or press says, whether or not its record is on the ledger yet. */
export function meaningInSlack(situation: Vantage, { position, slack, text, lines }: SlackWords): ReplyMeaning {
  if (!slack.press) return readReply(situation, lines, position);
  const pressed = buttonOf(situation, slack);
  if (!pressed) return NO_MEANING;
  const { round, button } = pressed;
  return { ...NO_MEANING, attempts: [{ round, named: true, outcome: (text && button.withReason) || button.outcome }] };
}

/** The reply that a press stands for. */
export function pressedWords(situation: Vantage, slack: SlackOrigin): string {
  const pressed = buttonOf(situation, slack);
  return pressed?.button.words(pressed.round) ?? "";
}

function buttonOf({ gates }: Vantage, { press }: SlackOrigin): { round: Round; button: Button } | null {
  const round = press && gates.find(press);
  const button = round && kindOf(round.question).buttons.find(({ outcome }) => outcome === press.outcome);
  return round && button ? { round, button } : null;
}
