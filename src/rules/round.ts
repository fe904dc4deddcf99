// What is stored of a gate: its rounds, and the standing that outlasts them.
import type { Answer, Decision, Requester } from "../api/gate.ts";
import type { Question } from "../api/gate-request.ts";
import { SECOND } from "../time.ts";
import { compare, instant, type Position, second } from "./act.ts";
import type { Request } from "./policy.ts";
import { type CancelCause, type Ending, endingOfDecision, type Refusal } from "./wording.ts";

export interface RoundId {
  name: string;
  round: number;
}

/** One asking of a gate's question. */
export interface Round extends RoundId {
  question: Question;
  /** What the caller sent. A push asks it again, under the policy of that moment. */
  request: Request;
  requestedBy: Requester;
  /** The newest `push` run of the same workflow and ref that had asked before this round's own did. */
  newerRun?: string;
  /** The `execute` keyword that its comment shows. */
  keyword: string | null;
  opening: Opening;
  expiresAt: number | null;
  /** When people are to be reminded; null if they are not. */
  reminder: number | "sent" | null;
  /** False once the gate has a later round, or its paths have exempted a later change. */
  current: boolean;
  /** The objections that stood when the next round took its place. */
  objections?: Objection[];
  life: Life;
  /** The item has been seen closed, so that seeing it open again is a reopening. */
  itemClosed: { updatedAt: number } | null;
  answers: CountedAnswer[];
  log: RoundLog;
  /** The steps of CI runs that have given up their runners, to be re-run if it passes. */
  parked?: ParkedStep[];
  /** Stored apart, by the code that posts. The rules only read it. */
  readonly posting: Posting;
}

/** One attempt of a workflow run in the item's own repository. */
export interface RunAttempt {
  run: string;
  attempt: number;
}

export interface ParkedStep extends RunAttempt {
  /** The step's own name for itself. */
  step: string;
}

/** A time, and the place in the event log that orders things which share it. */
export interface Moment {
  at: number;
  seq: number;
}

/** What can change about an item besides its comments. `head` and `base` are null for an issue. */
export interface ItemView {
  closedAt: number | null;
  updatedAt: number;
  head: string | null;
  base: string | null;
}

export interface Opening extends Moment {
  /** A caller asked, the pull request or the policy changed, a decision was reconsidered, or a review was dismissed unread. */
  cause: "request" | "pull-request" | "policy" | "second-thoughts" | "unread-review";
  /** The item as it was, to tell a later change from an older or lagging view. */
  item: Omit<ItemView, "head">;
  inboxSeq: number;
  /** When the base branch changed, if it has since this commit was first asked about. */
  baseChangedAt?: number;
  /** Its first post mentions people. */
  notifies: boolean;
}

/** `closedAt` is when the item was closed under it. The round stays open until the thread has been read once more. */
export type Life = { state: "open"; closedAt: number | null } | (End & Moment);

export type End =
  | { state: "decided"; decision: StoredDecision }
  | { state: "stale"; cause?: "exempt" | "superseded" }
  | { state: "expired" }
  | { state: "cancelled"; cause: CancelCause; by?: Requester };

/** A decision without what its round or its item holds already. */
export type StoredDecision = Omit<Decision, "request" | "requestedBy" | "answers" | "text" | "contested" | "stopped">;

export interface CountedAnswer extends Omit<Answer, "text"> {
  /** The `seq` of the inbox message that holds its words. They can be large, so they are stored only there. */
  message: number | null;
  evidence: Evidence | null;
}

/** The reply or review that an answer rests on, which can still be edited, deleted or dismissed. A tick has none. */
export interface Evidence {
  /** A `verdict` is a review's own, whatever its body comes to say. */
  type: "comment" | "review" | "verdict";
  id: number;
  nodeId: string;
}

/** What people have been told about a round, so that they are not told too often. */
export interface RoundLog {
  /** The latest few refused ticks, which the comment explains. */
  refusals: Refusal[];
  /** `login:subject` for each time that somebody was told something in a comment of its own. */
  told: string[];
  /** `login:reason` of the replies that were logged as ignored. */
  ignored: string[];
  /** The commit's status was taken back when its pass lapsed. */
  isLapseShown?: true;
}

/** Where a round is shown, and what has become of it there. */
export interface Posting {
  /** While a post is unconfirmed the comment is `unsent` here, and its outbox entry says so. */
  comment:
    | { state: "unsent" }
    | ({ state: "posted" } & CommentRef)
    | ({ state: "missing"; since: number } & CommentRef);
  announcement: { state: "unsent" } | { state: "unconfirmed" } | { state: "posted"; ts: string };
  /** When people could first see the round, on GitHub or in Slack. */
  shownAt: number | null;
  /** Its first comment, which may have been deleted since. Replies and reviews are ordered against it. */
  firstPost: { id: number; createdAt: number } | null;
  /** Set once somebody else has changed the words of its comment, or may have. */
  alteration?: Alteration;
  /** Edits of the comment that have been judged. */
  judgedEdits: string[];
  /** The newest edit whose words have been compared with ours. */
  checkedEdit?: string;
  /** How often the comment was deleted. */
  deletions: number;
  /** How often its words were put back. */
  restores?: number;
  /** The comment was read once more after the round ended without a decision. */
  readAfterEnd: boolean;
}

export const UNPOSTED: Posting = {
  comment: { state: "unsent" },
  announcement: { state: "unsent" },
  shownAt: null,
  firstPost: null,
  judgedEdits: [],
  deletions: 0,
  readAfterEnd: false,
};

export interface CommentRef {
  id: number;
  nodeId: string;
  url: string;
}

/** From the first change of a comment's words to the undoing of the last. `until` is null while that one stands. */
export interface Alteration {
  from: number;
  until: number | null;
}

/** What belongs to the gate, and outlasts its rounds. */
export interface Standing {
  name: string;
  /** Oldest first. A person can have several, since a dismissal ends only that review's. */
  objections: Objection[];
  /** Each person's latest no, withdrawal or doubt, by their id. It voids an earlier yes that is read after it. */
  takenBack: Record<number, Position>;
  /** While there is one, the gate has no current round. */
  exemption?: Exemption;
}

/** A no to a pull request's gate, and the round that it met. */
export interface Objection extends CountedAnswer {
  round: number;
}

/** The gate is not needed for a pull request at this head and base, as no file that it changes is in `paths`. */
export interface Exemption {
  head: string;
  base: string | null;
  /** The pull request's, to tell a later change from a lagging view. */
  updatedAt: number;
  paths: string[];
  /** The head before this one. Pull requests that shared it may have been moved by the same push. */
  previousHead?: string;
  at: number;
}

export type ExemptGate = Standing & { exemption: Exemption };

export const blankStanding = (name: string): Standing => ({ name, objections: [], takenBack: {} });

/** Each objector's latest objection. */
export const objectionsOf = ({ objections }: Standing): Objection[] => [
  ...new Map(objections.map((each) => [each.actorId, each])).values(),
];

export const objectorsOf = (standing: Standing): string[] => objectionsOf(standing).map(({ actor }) => actor);

/** Picks one person's answers or objections. */
export const by =
  ({ id }: { id: number }) =>
  ({ actorId }: { actorId: number }): boolean =>
    actorId === id;

export const idOf = ({ name, round }: RoundId): RoundId => ({ name, round });

export const byOpening = (a: Round, b: Round): number => a.opening.seq - b.opening.seq;

export const isOpen = ({ life }: Round): boolean => life.state === "open";

export const isApproval = ({ question }: Round): boolean => question.kind === "approval";

/** A no can reach it: it is an approval, or a pull request's gate of any kind. */
export const takesNo = (round: Round): boolean => isApproval(round) || round.question.followHead;

export const decisionOf = ({ life }: Round): StoredDecision | null => (life.state === "decided" ? life.decision : null);

/** It passed, and nothing has overturned that. */
export function hasPassed(round: Round): boolean {
  const decision = decisionOf(round);
  return !!decision?.passed && !decision.overturnedAt;
}

export const yesesIn = ({ answers }: Round): CountedAnswer[] =>
  answers.filter(({ outcome }) => outcome !== "changes-requested");

/** The base branch that a round which follows the head is about. */
export const baseOf = ({ question, opening }: Round): string | null => (question.followHead ? opening.item.base : null);

export const commentOf = ({ posting: { comment } }: Round): CommentRef | null =>
  comment.state === "unsent" ? null : comment;

/** A push would open the gate's next round. */
export const reopensOnPush = ({ question, current, life }: Round): boolean =>
  question.followHead && current && (life.state !== "cancelled" || life.cause === "closed");

/** A change of mind would open the gate's next round, on the same commit. */
export const canReopen = (round: Round): boolean => reopensOnPush(round) && !round.itemClosed;

export const closedAtOf = ({ life }: Round): number | null => (life.state === "open" ? life.closedAt : null);

/** The first moment that is too late for an answer. A comment that closes the item shares the closing's second. */
export function deadlineOf(round: Round): number {
  return Math.min(round.expiresAt ?? Infinity, (closedAtOf(round) ?? Infinity) + SECOND);
}

/** Null while the round is open. */
export function endingOf({ life, answers }: Round): Ending | null {
  if (life.state === "open") return null;
  if (life.state === "decided") return endingOfDecision({ ...life.decision, answers });
  return { without: life.state === "expired" ? life.state : (life.cause ?? "stale") };
}

/** When its person gave the answer. */
export function positionOf({ at, slack, passkey, evidence }: CountedAnswer): Position {
  if (slack) return instant(Math.floor(Number(slack.ts) * SECOND));
  if (passkey) return instant(Date.parse(at));
  if (!evidence) return second(Date.parse(at));
  return { type: evidence.type === "comment" ? "comment" : "review", at: Date.parse(at), id: evidence.id };
}

/** Whether the round was surely up by then: anywhere for a Slack message, and on GitHub for the rest. */
export function isPostedBefore({ posting: { shownAt, firstPost } }: Round, position: Position): boolean {
  if (position.type === "instant") return shownAt !== null && shownAt <= position.at;
  return firstPost !== null && compare({ type: "comment", at: firstPost.createdAt, id: firstPost.id }, position) < 0;
}

/** When the round was posted where that act was made. Either of its two posts can be held up long after the other. */
export function postedAt({ posting: { shownAt, firstPost, announcement } }: Round, position: Position): number {
  const announcedAt = announcement.state === "posted" ? Number(announcement.ts) * SECOND : 0;
  return Math.max(shownAt ?? 0, position.type === "instant" ? announcedAt : (firstPost?.createdAt ?? 0));
}

/** The earliest time at which the round is now known to have been visible, by the clock of the service that shows it. */
export const shownBy = ({ posting, opening }: Round, at: number): number =>
  Math.min(posting.shownAt ?? Infinity, Math.max(opening.at, at));

/** In a tie it had opened. */
export const openedBefore = ({ opening }: Round, position: Position): boolean =>
  compare(instant(opening.at), position) <= 0;

/** A pull request's round that a no has ended, and that the end of its objections would reopen. */
export const isRejected = (round: Round): boolean => decisionOf(round)?.passed === false && canReopen(round);

export const takesOverride = (round: Round): boolean => isOpen(round) || isRejected(round);
