/** When a round could be seen. GitHub's times are whole seconds, so comment ids give the order wherever they can. */
export interface Span {
  name: string;
  round: number;
  state: "open" | "decided" | "stale" | "expired" | "cancelled";
  openedAt: number;
  /** It took the place of a round that was still open. */
  replacedOpen: boolean;
  firstCommentId: number | null;
  /** When it first appeared, on GitHub or in Slack. */
  shownAt: number | null;
  endedAt: number | null;
  /** The places in the event log of its opening and its end. */
  openedSeq: number;
  endedSeq: number | null;
  /** For a decided round, the newest comment on the thread when it was decided. */
  decidedAfter: number | null;
}

/** When a reply was written. A Slack message has no place among the comments, but has an exact time. */
export interface Written {
  at: number;
  commentId: number | null;
}

export function isShown(round: Span, { at, commentId }: Written): boolean {
  return commentId === null ? (round.shownAt ?? Infinity) <= at : (round.firstCommentId ?? Infinity) < commentId;
}

/** In doubt a round counts as not over: that can make a reply ambiguous, but cannot move it to another gate. */
function isOver(round: Span, rounds: Span[], written: Written): boolean {
  const { endedAt, decidedAfter } = round;
  if (endedAt === null) return false;
  if (written.at > endedAt) return true;
  if (written.commentId === null) return false;
  if (decidedAfter !== null && written.commentId > decidedAfter && endedAt < written.at + 1000) return true;
  return rounds.some((later) => later.openedSeq > (round.endedSeq ?? 0) && isShown(later, written));
}

/** The rounds that the writer of a reply could take for open, one for each gate. */
export function roundsInView<R extends Span>(rounds: R[], written: Written): R[] {
  const latest = written.at + (written.commentId === null ? 0 : 999);
  const running = rounds.filter((round) => !isOver(round, rounds, written));
  // Until its own comment is up, a round that replaced another is still showing the old question.
  const replacing = running.filter((round) => round.replacedOpen && round.openedAt <= latest);
  const shown = running.filter((round) => isShown(round, written));
  return [...new Map([...replacing, ...shown].map((round) => [round.name, round])).values()];
}

/** With none in view, the rounds that an answer was too early or too late for, so that its writer can be told. */
export function roundsMissed<R extends Span>(rounds: R[], written: Written): R[] {
  const missed = rounds.filter((round) => round.state !== "decided" && round.openedAt <= written.at);
  return missed.sort((a, b) => b.openedSeq - a.openedSeq);
}
