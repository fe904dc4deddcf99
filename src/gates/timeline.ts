// Which rounds a writer could see. GitHub's times are whole seconds, so comment ids give the order wherever they can.
import type { Round } from "./round.ts";

/** When a reply was written. A Slack message has no place among the comments, but has an exact time. */
export interface Written {
  at: number;
  commentId: number | null;
}

export function isShown({ shownAt, firstPost }: Round, { at, commentId }: Written): boolean {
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
  const latest = written.at + (written.commentId === null ? 0 : 999);
  const running = rounds.filter((round) => !isOver(round, rounds, written));
  // Until its own comment is up, a round that replaced another is still showing the old question.
  const replacing = running.filter(({ opening }) => opening.replacedOpen && opening.at <= latest);
  const shown = running.filter((round) => isShown(round, written));
  return [...new Map([...replacing, ...shown].map((round) => [round.name, round])).values()];
}

/** With none in view, the rounds that an answer was too early or too late for, so that its writer can be told. */
export function roundsMissed(rounds: Round[], written: Written): Round[] {
  const missed = rounds.filter(({ life, opening }) => life.state !== "decided" && opening.at <= written.at);
  return missed.sort((a, b) => b.opening.seq - a.opening.seq);
}

/** The round, now known to have been visible at this time, by the clock of the service that shows it. */
export function shownBy(round: Round, at: number): Round {
  return { ...round, shownAt: Math.min(round.shownAt ?? Infinity, Math.max(round.opening.at, at)) };
}
