import type { Reason } from "../api/events.ts";
import type { Answer, Outcome, Via } from "../api/gate.ts";
import type { Person } from "./eligibility.ts";
import type { Evidence, RoundId } from "./round.ts";
import type { Written } from "./timeline.ts";

/** What may be an answer to one round. Ticks, replies, Slack messages and reviews all take this form before they are judged. */
export interface Candidate {
  round: RoundId;
  person: Person;
  outcome: Outcome;
  via: Via;
  /** GitHub's time for it. */
  at: number;
  /** When the person acted, which for a Slack record is earlier. */
  actedAt: number;
  /** What it names. A tick, a button or a review's verdict is tied to its round; typed words may name a gate. */
  names: "round" | "gate" | "nothing";
  /** It must have been written after the round was posted. Null for a tick or a button, which is part of the round. */
  written: Written | null;
  /** Typed words that hold more than a strict gate allows. */
  loose: boolean;
  /** What is wrong with its evidence. It is refused for that, if it would otherwise count. */
  flaw: Reason | null;
  /** The options that a selection's signature froze. */
  selected?: string[];
  comment: string;
  slack: Answer["slack"];
  evidence: Evidence | null;
}
