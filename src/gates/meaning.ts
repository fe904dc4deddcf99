// What an act says, and to which rounds. reply.ts reads the words; this adds what depends on where they stand.
import type { Ignored } from "../api/events.ts";
import { hasOwnSelfMarker, SELF_MARKER } from "../text/markers.ts";
import { readPhrase } from "../text/phrases.ts";
import type { Act, ReplyAct, ReviewAct, SlackAct, SlackOrigin, SlackWords, TickAct } from "./act.ts";
import type { Situation, Vantage } from "./draft.ts";
import { kindOf, passes } from "./kinds/index.ts";
import { type Answering, type Attempt, type Button, roundsOf } from "./kinds/kind.ts";
import { second } from "./position.ts";
import { isWorthJudgingLate, NO_MEANING, type ReplyMeaning, readReply, takesAnyWords } from "./reply.ts";
import { isOpen } from "./round.ts";
import { isJustOver, roundsAround, roundsInView, wasCurrent } from "./timeline.ts";

export interface Meaning extends ReplyMeaning {
  /** The words for the agent's inbox; null if it has them already, or they may be somebody else's. */
  text: string | null;
  /** Why it is not read at all. */
  ignored: Ignored | null;
}

export function meaningOf(situation: Situation, act: Act): Meaning {
  switch (act.via) {
    case "tick":
      return { ...meaningOfTick(situation, act), text: null, ignored: null };
    case "slack":
      return { ...meaningOfRecord(situation, act), ignored: null };
    default: {
      const meaning = act.via === "reply" ? meaningOfReply(situation, act) : meaningOfReview(situation, act);
      return { ...meaning, ignored: reasonToIgnore(situation, act, meaning) };
    }
  }
}

/** The gates whose outcome a meaning could change. */
export function gatesOf({ attempts, withdrawals }: ReplyMeaning): string[] {
  const answered = attempts.flatMap((attempt) => ("round" in attempt ? [attempt.round] : []));
  return [...answered, ...withdrawals].map(({ name }) => name);
}

/** Whether an act may ask for changes or take an answer back, whatever state the gates are in. */
export function mayObject(act: Act): boolean {
  if (act.via === "tick") return false;
  if (act.via === "review" && act.verdict === "objects") return true;
  if (act.via === "slack" && act.slack.press) return act.slack.press.outcome === "changes-requested";
  const lines = act.via === "slack" ? act.lines : act.prose.lines;
  return lines.some((line) => (readPhrase(line, () => false)?.verdict ?? "approve") !== "approve");
}

function reasonToIgnore({ settings }: Situation, act: ReplyAct | ReviewAct, { hasCopy }: ReplyMeaning): Ignored | null {
  const { prose, text, isMinimized } = act;
  // A mail program's copy of one of our comments brings our marker along.
  const isSelfMarked = prose.carries(SELF_MARKER) && (!(hasCopy || prose.hasTrailer) || hasOwnSelfMarker(text));
  if (isSelfMarked || settings.agentMarkers.some(prose.carries)) return "marked";
  return isMinimized ? "minimized" : null;
}

function meaningOfTick({ gates }: Situation, act: TickAct): ReplyMeaning {
  const round = gates.find(act.round);
  const ticks = round && kindOf(round.question).ticks;
  if (!round || ticks?.are !== "answers") return NO_MEANING;
  return { ...NO_MEANING, attempts: [{ round, outcome: ticks.outcome, named: true }] };
}

type Unscreened = Omit<Meaning, "ignored">;

/** An edit may have made an answer or a command, or unmade one that was never read. Either is refused, not lost. */
function meaningOfReply(situation: Situation, { text, prose, position, edit, earlier }: ReplyAct): Unscreened {
  if (!edit) return { ...readReply(situation, prose.lines, position), text };
  const now = readReply(situation, prose.lines, second(edit.at));
  const unread = earlier ? null : readReply(situation, edit.original.prose.lines, position);
  // Correcting an old remark is no try at a question that has been asked since.
  const attempt = now.attempts.find((each) => each.named || !roundsOf(each).some(takesAnyWords)) ?? unread?.attempts[0];
  const delivered = earlier ? earlier.command : edit.byOther ? null : now.command;
  const lostCommand = [now.command, edit.byOther && unread?.command].some((each) => each && each !== delivered);
  const refusal = { rounds: attempt ? roundsOf(attempt) : [], named: false, refused: "edited" } as const;
  return {
    ...NO_MEANING,
    command: now.command,
    hasCopy: now.hasCopy,
    // A withdrawal can only stop a pass, so no edit by somebody else undoes one, and the author's own edit can make one.
    withdrawals: [...(unread?.withdrawals ?? []), ...(edit.byOther ? [] : now.withdrawals)],
    attempts: attempt || lostCommand ? [refusal] : [],
    text: earlier || edit.byOther ? null : text,
  };
}

function meaningOfReview(situation: Situation, review: ReviewAct): Unscreened {
  const text = (!review.edit?.byOther && review.text.trim() && review.text) || null;
  const body = meaningOfBody(readReply(situation, review.prose.lines, review.position), review);
  // Where the body and the verdict speak to one gate, a "no" or a doubt in either wins, and otherwise the verdict.
  const doubted = body.attempts.filter((attempt) => "refused" in attempt || !passes(attempt)).flatMap(roundsOf);
  const verdicts = verdictsOf(situation, review, text !== null).filter(
    (verdict) => !passes(verdict) || !doubted.some(({ name }) => name === verdict.round.name),
  );
  const attempts = body.attempts.filter(
    (attempt) => !roundsOf(attempt).some(({ name }) => verdicts.some(({ round }) => round.name === name)),
  );
  return { ...body, attempts: [...attempts, ...verdicts], text };
}

/** A review is about the code, so its body answers only a gate that it names. */
function meaningOfBody(meaning: ReplyMeaning, { edit, at, verdict }: ReviewAct): ReplyMeaning {
  const attempts = meaning.attempts.flatMap((attempt): Attempt[] => {
    const rounds = roundsOf(attempt);
    if (!attempt.named) return meaning.hasKeyword ? [{ rounds, named: false, refused: "ambiguous" }] : [];
    // A draft is edited freely. Only what was changed after it was submitted is an edit.
    return edit && (edit.byOther || edit.at > at) ? [{ rounds, named: true, refused: "edited" }] : [attempt];
  });
  const body = { ...meaning, attempts: verdict === "dismissed" ? [] : attempts, outranked: [] };
  return edit?.byOther ? { ...body, command: null, withdrawals: [] } : body;
}

/** One for each gate that takes reviews. */
function verdictsOf({ gates }: Situation, { verdict, position, at }: ReviewAct, hasBody: boolean): Answering[] {
  if (verdict !== "approves" && verdict !== "objects") return [];
  const rounds = roundsAround(gates, at);
  const inView = roundsInView(rounds, position);
  const others = rounds.filter(
    (round) => wasCurrent(round, rounds, at) && !inView.some(({ name }) => name === round.name),
  );
  const verdicts = [...inView, ...others].flatMap((round): Answering[] => {
    const outcome = round.question.reviews && kindOf(round.question).review?.(verdict, hasBody);
    if (!outcome) return [];
    const attempt = { round, outcome, named: true, isVerdict: true };
    const isLive = round.question.followHead || isOpen(round) || isJustOver(round, at);
    return inView.includes(round) || (isLive && isWorthJudgingLate(round, passes(attempt), true, at)) ? [attempt] : [];
  });
  return [...new Map(verdicts.map((each) => [each.round.name, each])).values()];
}

function meaningOfRecord(situation: Situation, act: SlackAct): Unscreened {
  const meaning = meaningInSlack(situation, act);
  if (act.record.isIntact) return { ...meaning, text: act.text || pressedWords(situation, act.slack) };
  const refusal = { rounds: meaning.attempts.flatMap(roundsOf), named: false, refused: "edited" } as const;
  return { ...meaning, attempts: [refusal], text: null };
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

function buttonOf({ gates }: Vantage, { press }: SlackOrigin): { round: Answering["round"]; button: Button } | null {
  const round = press && gates.find(press);
  const button = round && kindOf(round.question).buttons.find(({ outcome }) => outcome === press.outcome);
  return round && button ? { round, button } : null;
}
