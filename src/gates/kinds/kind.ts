import type { Reason } from "../../api/events.ts";
import type { Outcome } from "../../api/gate.ts";
import type { Question } from "../../api/gate-request.ts";
import type { Command, Keywords } from "../../text/keywords.ts";
import type { Line } from "../../text/prose.ts";
import type { CountedAnswer, Round, StoredDecision } from "../round.ts";

/** Everything that differs between kinds of gate. Nothing has a default, so a new kind cannot pass by accident. */
export interface KindRules {
  title: string;
  /** The fields that this kind needs, and that no other kind may have. */
  ownFields: OwnField[];
  /** Why a question of this kind could never be answered; null if it can. */
  faultIn(question: Question, keywords: Keywords): string | null;

  /** What its boxes are: the answer itself, or options that only a reply decides. */
  ticks: { are: "answers"; outcome: Outcome } | { are: "options" };
  /** What a reply says to the rounds of this kind that its writer could see. */
  read(reply: ParsedReply, rounds: Round[]): Attempt[];
  /** The outcomes that count toward a pass. Any other ends the round at once, and does not pass. */
  passing: Outcome[];
  decisionFields(result: { answers: CountedAnswer[]; passed: boolean; selected?: string[] }): Partial<StoredDecision>;

  /** Its checklist on GitHub, and how else to answer there, as Markdown. */
  boxes(name: string, question: Question): string[];
  howToAnswer(name: string, keywords: Keywords): string;
  howToAnswerInSlack(name: string, keywords: Keywords): string;
  buttons: Button[];
}

export const OWN_FIELDS = ["statement", "options"] as const;
export type OwnField = (typeof OWN_FIELDS)[number];

export interface Button {
  label: string;
  style: "primary" | "danger";
  outcome: Outcome;
  /** The reply that a press stands for. */
  words(round: Round): string;
}

export interface ParsedReply {
  lines: Line[];
  command: Command | null;
}

/** What a reply tries to do: answer one round, or something that cannot count. */
export type Attempt =
  { round: Round; outcome: Outcome; choices?: Record<string, boolean> } | { rounds: Round[]; refused: Reason };

export const roundsOf = (attempt: Attempt): Round[] => ("round" in attempt ? [attempt.round] : attempt.rounds);

/** An answer must be for exactly one gate. */
export function aimedAt(rounds: Round[], attempt: (round: Round) => Attempt): Attempt[] {
  return rounds.length > 1 ? [{ rounds, refused: "ambiguous" }] : rounds.map(attempt);
}
