import type { Reason } from "../api/events.ts";
import type { Answer, Outcome, Via } from "../api/gate.ts";
import type { Person } from "./eligibility.ts";
import type { RoundId } from "./round.ts";
import type { Written } from "./timeline.ts";

/** What may be an answer to one round. Ticks, replies and Slack messages all take this form before they are judged. */
export interface Candidate {
  round: RoundId;
  person: Person;
  outcome: Outcome;
  via: Via;
  /** GitHub's time for it. */
  at: number;
  /** When the person acted, which for a Slack record is earlier. */
  actedAt: number;
  /** Null for a tick or a button, which names its round. Typed words say only when they were written. */
  typed: Written | null;
  /** What is wrong with its evidence. It is refused for that, if it would otherwise count. */
  flaw: Reason | null;
  /** The options that a selection's signature froze. */
  selected?: string[];
  comment: string;
  slack: Answer["slack"];
}
