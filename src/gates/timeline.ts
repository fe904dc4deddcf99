// Which rounds a writer could see. GitHub's times are whole seconds, so comment ids give the order wherever they can.
import { MINUTE } from "../time.ts";
import type { Round } from "./round.ts";

/** For this long after a round ends, words that name no gate may still have been meant for it. */
export const AFTERMATH = 10 * MINUTE;

/** When a reply was written. A Slack message has no place among the comments, but has an exact time. A review has neither. */
export interface Written {
  at: number;
  commentId: number | null;
  isReview?: boolean;
}

export function isShown({ shownAt, firstPost }: Round, { at, commentId, isReview }: Written): boolean {
  if (isReview) return (firstPost?.createdAt ?? Infinity) < at;
  return commentId === null ? (shownAt ?? Infinity) <= at : (firstPost?.id ?? Infinity) < commentId;
}

/** In doubt a round counts as not over: that can make a reply ambiguous, but cannot move it to another gate. */
function isOver({ life }: Round, rounds: Round[], written: Written): boolean {
  if (life.state === "open") return false;
  if (written.at > life.at) return true;
  if (written.commentId === null) return false;
  if (life.state === "decided" && written.commentId > life.newestCommentId && life.at < written.at + 1000) return true;
  return rounds.some((later) => later.opening.seq > life.seq && isShown(later, written));
}

/** The rounds that the writer of a reply could take for open, one for each gate. */
export function roundsInView(rounds: Round[], written: Written): Round[] {
  const latest = written.at + (written.commentId === null && !written.isReview ? 0 : 999);
  const running = rounds.filter((round) => !isOver(round, rounds, written));
  // Until its own comment is up, a round that replaced another is still showing the old question.
  const replacing = running.filter(({ opening }) => opening.replacedOpen && opening.at <= latest);
  const shown = running.filter((round) => isShown(round, written));
  return [...new Map([...replacing, ...shown].map((round) => [round.name, round])).values()];
}

/** The rounds that an answer which names no gate may have been too early or too late for, latest first. */
export function roundsMissed(rounds: Round[], { at }: Written): Round[] {
  const lastEnd = Math.max(...rounds.map(({ life }) => (life.state === "open" ? 0 : life.at)));
  const isRecent = (round: Round, { life } = round) =>
    life.state === "open" ||
    (life.state === "decided" ? wasCurrent(round, rounds, at) : life.at >= Math.min(at, lastEnd));
  return rounds
    .filter((round) => isRecent(round) && round.opening.at <= at)
    .sort((a, b) => b.opening.seq - a.opening.seq);
}

/** No later round of its gate had opened by then, whatever has opened since. */
export function wasCurrent({ name, round, current }: Round, rounds: Round[], at: number): boolean {
  return current || rounds.some((next) => next.name === name && next.round === round + 1 && next.opening.at > at);
}

export const isJustOver = ({ life }: Round, at: number): boolean => life.state === "open" || at - life.at < AFTERMATH;

/** The round, now known to have been visible at this time, by the clock of the service that shows it. */
export function shownBy(round: Round, at: number): Round {
  return { ...round, shownAt: Math.min(round.shownAt ?? Infinity, Math.max(round.opening.at, at)) };
}
