// What someone did, not yet interpreted. A source says what happened, and `judge` says what it means.
import type { Outcome, PasskeyProof, Via } from "../api/gate.ts";
import { wholeSecond } from "../time.ts";
import type { Person } from "./eligibility.ts";
import type { Tick } from "./history.ts";
import type { Meaning } from "./meaning.ts";
import type { Line, Prose } from "./text/prose.ts";

export type Act = AnswerAct | Dismissal;

/** An act whose person may be answering, or taking an answer back. */
export type AnswerAct = TickAct | ReplyAct | ReviewAct | SlackAct | PasskeyAct;

/** A review that had been read was dismissed. */
interface Dismissal {
  via: "dismissal";
  nodeId: string;
  position: Position;
}

interface BaseAct {
  via: Via;
  person: Person | null;
  /** When the person acted. */
  position: Position;
  /** GitHub's time for it, which for a Slack record is later. */
  at: number;
  /** The address of the comment or review that shows it. */
  url: string;
}

interface TickAct extends BaseAct {
  via: "tick";
  round: { name: string; round: number };
  tick: Tick;
}

export interface Body {
  text: string;
  prose: Prose;
}

/** A comment or a review, as GitHub shows it now. */
export interface Post extends Body {
  person: Person;
  url: string;
  id: number;
  nodeId: string;
  isMinimized: boolean;
  edit: {
    /** Somebody other than the author has edited it, or may have. */
    byOther: boolean;
    /** Null if GitHub does not show what its author first wrote. */
    original: Body | null;
    /** It was judged before this edit. */
    wasRead: boolean;
  } | null;
  /** What it took back when it was first read, if GitHub no longer shows that. */
  keptMeaning?(): Meaning | undefined;
  /** GitHub could not say who has the account of such a post now. */
  lookupFailed?: boolean;
}

export interface ReplyAct extends Post, Omit<BaseAct, "person"> {
  via: "reply";
}

export type ReviewVerdict = "approves" | "objects" | "dismissed";

export interface ReviewAct extends Post, Omit<BaseAct, "person"> {
  via: "review";
  /** When its draft was started. */
  begunAt: number;
  verdict: ReviewVerdict | null;
  /** Its comments on lines of code. */
  inline: Post[];
  /** It requested changes before these gates first opened, and is read for them alone. */
  precedes?: string[];
}

/** Where a Slack message was written, and by whom. */
export interface SlackOrigin {
  user: string;
  channel: string;
  threadTs: string;
  ts: string;
  press: { name: string; round: number; outcome: Outcome } | null;
}

/** What a Slack member wrote or pressed. For a press, the text is the reason that was typed beside the button. */
export interface SlackWords {
  position: Position;
  slack: SlackOrigin;
  text: string;
  lines: Line[];
}

/** A Slack message whose record is on the ledger. */
interface SlackAct extends BaseAct, SlackWords {
  via: "slack";
  /** The login that the settings give for the member. */
  login: string;
  /** GitHub could not say whose account that is. */
  lookupFailed: boolean;
  record: { id: number; nodeId: string; isIntact: boolean };
}

/** An answer from the approvers' page, whose signature has been verified. */
interface PasskeyAct extends BaseAct {
  via: "passkey";
  /** The login that the passkey's entry gives. */
  login: string;
  /** GitHub could not say who has that account. */
  lookupFailed: boolean;
  /** Empty if there are none. */
  words: string;
  proof: PasskeyProof;
}

/** An act that has been put down to an authorized person. */
export interface Attributed {
  act: AnswerAct;
  person: Person;
  /** The inbox message that holds its words. */
  message: number | null;
}

export type Position =
  | { type: "comment"; at: number; id: number }
  | { type: "review"; at: number; id: number }
  /** Anything else that GitHub dates, such as an edit. */
  | { type: "second"; at: number }
  /** A time by Slack's clock or our own, to the millisecond. */
  | { type: "instant"; at: number };

export const second = (at: number): Position => ({ type: "second", at });
export const instant = (at: number): Position => ({ type: "instant", at });

/**
 * Negative if `a` came first, positive if `b` did, and 0 if there is no telling. GitHub's times are whole seconds, so
 * ids give the order wherever they can.
 */
export function compare(a: Position, b: Position): number {
  if (a.type === "comment" && b.type === "comment") return a.id - b.id;
  if (a.type === "instant" && b.type === "instant") return a.at - b.at;
  const seconds = wholeSecond(a.at) - wholeSecond(b.at);
  // A review gets its id when its draft is started, so the id only breaks a tie.
  return seconds || (a.type === "review" && b.type === "review" ? a.id - b.id : 0);
}
