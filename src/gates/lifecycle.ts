// How a round opens and ends. Each function returns the next round, and leaves storing it to the caller.
import type { NewEvent } from "../api/events.ts";
import type { Requester } from "../api/gate.ts";
import { Problem } from "../problem.ts";
import { SECOND } from "../time.ts";
import { isSameQuestion } from "./policy.ts";
import {
  closedAtOf,
  deadlineOf,
  decisionOf,
  type End,
  type ItemView,
  idOf,
  isOpen,
  type Moment,
  type Opening,
  type Round,
} from "./round.ts";

/** Somewhere outside that must learn of a change to a round. */
export type Effect =
  | "status"
  | "comment"
  | "announcement"
  | "index"
  | "listing"
  | "opening-notice"
  | "ending-notice"
  | "callback"
  | "reminder";

export interface Transition {
  round: Round;
  events: NewEvent[];
  effects: Effect[];
}

/** Every place that shows the round. */
export const SHOW: Effect[] = ["status", "comment", "announcement", "index"];

/** The read that precedes expiry starts this much late, to see an answer of the last moment. */
export const EXPIRY_GRACE = SECOND;

/** What a new round is to ask, and about what. */
export interface NextRound extends Pick<Round, "name" | "question" | "request" | "requestedBy"> {
  item: ItemView;
  cause: Opening["cause"];
}

/** Whether a request gets the gate's current round instead of a new one. `expected` is the round that it asks for. */
export function reusesRound(
  current: Round | undefined,
  next: NextRound,
  expected: number | undefined,
  now: number,
): boolean {
  const number = (current?.round ?? 0) + 1;
  if (expected !== undefined && expected !== number && expected !== current?.round) {
    throw new Problem("round-conflict", `round: the next round of ${next.name} is ${number}, not ${expected}.`);
  }
  if (!current || expected === number) return false;
  const sameAsker = !next.question.excludeRequester || next.requestedBy.actorId === current.requestedBy.actorId;
  const same = sameAsker && isSameQuestion(current.question, next.question) && !isOutdated(current, next.item);
  if (expected === undefined) return same && !hasLapsed(current, now);
  if (!same) throw new Problem("round-conflict", `round: round ${expected} of ${next.name} asks something else.`);
  return true;
}

function hasLapsed(round: Round, now: number): boolean {
  const validUntil = decisionOf(round)?.validUntil;
  return (
    round.life.state === "expired" ||
    round.life.state === "cancelled" ||
    (validUntil !== undefined && Date.parse(validUntil) <= now)
  );
}

/** A round that follows the head is about one commit, one base branch, and one stretch of being open. */
export function isOutdated({ question, opening, itemClosed }: Round, item: ItemView): boolean {
  if (!question.followHead) return false;
  const reopened = itemClosed !== null && item.closedAt === null && item.updatedAt >= itemClosed.updatedAt;
  return reopened || item.head !== question.digest || item.base !== (opening.item.base ?? item.base);
}

/** What else an opening depends on. `previous` is the gate's last round, as it was before this one replaced it. */
export interface Occasion {
  previous: Round | undefined;
  now: Moment;
  /** When a round of any gate on the item last ended. */
  lastEndAt: number | null;
  settleSeconds: number;
  inboxSeq: number;
  keyword: string | null;
}

export function open({ item, cause, ...asked }: NextRound, occasion: Occasion): Transition {
  const { previous, now, lastEndAt, settleSeconds, inboxSeq, keyword } = occasion;
  const { question, requestedBy } = asked;
  const id = { name: asked.name, round: (previous?.round ?? 0) + 1 };
  const replaced = previous && isOpen(previous) ? previous : null;
  const followsPush = previous !== undefined && isOutdated(previous, item);
  const after = (seconds: number | undefined) => (seconds ? now.at + seconds * SECOND : null);
  const round: Round = {
    ...asked,
    ...id,
    keyword,
    opening: {
      ...now,
      cause,
      item: { closedAt: item.closedAt, updatedAt: item.updatedAt, base: item.base },
      inboxSeq,
      replacedOpen: replaced !== null,
      settles: replaced !== null || followsPush || now.at - (lastEndAt ?? -Infinity) < settleSeconds * SECOND,
      // People are notified once for each question. If the replaced round never appeared, that has yet to happen.
      notifies: !replaced || (replaced.opening.notifies && replaced.shownAt === null),
    },
    expiresAt: after(question.expiresInSeconds),
    reminder: replaced?.reminder === "sent" ? "sent" : after(question.remindAfterSeconds),
    current: true,
    life: { state: "open", closedAt: null },
    itemClosed: item.closedAt === null ? null : { updatedAt: item.updatedAt },
    answers: [],
    comment: { state: "unsent" },
    announcement: { state: "unsent" },
    shownAt: null,
    firstPost: null,
    log: { judgedEdits: [], refusals: [], told: [], ignored: [], deletions: 0, readAfterEnd: false },
  };
  const opened: NewEvent = { type: "gate.opened", ...id, ...(cause === "request" && { by: requestedBy }) };
  return { round, events: [opened], effects: [...SHOW, "listing", "opening-notice"] };
}

/** `by` is the caller that cancelled it. */
export function end(round: Round, how: End, now: Moment, by?: Requester): Transition {
  return {
    round: { ...round, life: { ...how, ...now } },
    events: [endEvent(round, how, by)],
    effects: [...SHOW, "listing", "ending-notice", "callback"],
  };
}

function endEvent(round: Round, how: End, by: Requester | undefined): NewEvent {
  const id = idOf(round);
  if (how.state === "cancelled") return { type: "gate.cancelled", ...id, cause: how.cause, by };
  if (how.state !== "decided") return { type: `gate.${how.state}`, ...id };
  const { attestedBy: actor, outcome, passed } = how.decision;
  return { type: "gate.decided", ...id, actor, outcome, passed };
}

/** Nobody is reminded of a round that it is too late to answer. */
export function remindAt(round: Round): number | null {
  const { reminder } = round;
  return typeof reminder === "number" && reminder < deadlineOf(round) ? reminder : null;
}

export function remind(round: Round): Transition {
  return {
    round: { ...round, reminder: "sent" },
    events: [{ type: "gate.reminded", ...idOf(round) }],
    effects: ["reminder"],
  };
}

/** Whether a read that began at this time has seen every answer that was given in time. */
export function isPastDeadline(round: Round, readAt: number): boolean {
  return closedAtOf(round) !== null || readAt >= deadlineOf(round) + EXPIRY_GRACE;
}

export function endAtDeadline(round: Round): End {
  const closedFirst = (closedAtOf(round) ?? Infinity) < (round.expiresAt ?? Infinity);
  return closedFirst ? { state: "cancelled", cause: "closed" } : { state: "expired" };
}
