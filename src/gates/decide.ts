import type { Reason } from "../api/events.ts";
import type { Outcome } from "./reply.ts";
import { isShown, type Span, type Written } from "./timeline.ts";

export interface Contest extends Span {
  expiresAt: number | null;
  /** When the item was closed under it. */
  closedAt: number | null;
  answers: { actorId: number; outcome: Outcome }[];
  question: { quorum: number };
}

/** An eligible person's answer. A tick or a button names its round; typed words say only when they were written. */
export interface Given {
  actorId: number;
  outcome: Outcome;
  at: number;
  typed: Written | null;
}

export type Verdict = { refused: Reason } | { decides: Outcome | null };

/** The last word on every answer, whether it came as a tick, a reply or a Slack record. */
export function judge(round: Contest, { actorId, outcome, at, typed }: Given, settleSeconds: number): Verdict {
  if (round.state !== "open" || at >= deadlineOf(round)) return { refused: "stale-round" };
  if (typed && (!isShown(round, typed) || isSettling(round, at, settleSeconds))) return { refused: "stale-round" };
  if (outcome === "changes-requested") return { decides: outcome };
  if (round.answers.some((answer) => answer.actorId === actorId)) return { refused: "already-answered" };
  if (round.answers.length + 1 < round.question.quorum) return { decides: null };
  const commented = round.answers.find((answer) => answer.outcome === "approved-with-comments");
  return { decides: commented?.outcome ?? outcome };
}

/** The first moment that is too late. A comment that closes the item shares the closing's second. */
export function deadlineOf({ expiresAt, closedAt }: Contest): number {
  return Math.min(expiresAt ?? Infinity, (closedAt ?? Infinity) + 1000);
}

function isSettling({ replacedOpen, shownAt, openedAt }: Span, at: number, settleSeconds: number): boolean {
  return replacedOpen && settleSeconds > 0 && at < (shownAt ?? openedAt) + settleSeconds * 1000;
}
