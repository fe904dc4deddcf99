import type { Reason } from "../api/events.ts";
import { choicesIn, lineTicking } from "../text/checklist.ts";
import { type Command, commandsIn, type Keywords } from "../text/keywords.ts";
import { type ApprovalOutcome, readApproval } from "../text/phrases.ts";
import type { Line } from "../text/prose.ts";
import { roundsInView, roundsMissed, type Span, type Written } from "./timeline.ts";

export type Outcome = ApprovalOutcome | "attested" | "selected" | "answered";

export interface Asked extends Span {
  question: { kind: string; statement?: string; options?: { id: string; label: string }[] };
}

export type Attempt<R> =
  { round: R; outcome: Outcome; choices?: Record<string, boolean> } | { rounds: R[]; refused: Reason };

export interface Reading<R> {
  command: string | null;
  attempts: Attempt<R>[];
  /** Rounds that it would have answered, had it held no keyword. */
  outranked: R[];
}

export const roundsOf = <R>(attempt: Attempt<R>): R[] => ("round" in attempt ? [attempt.round] : attempt.rounds);

/** What a reply means, typed on GitHub or in Slack: a keyword first, then an answer, else nothing but its words. */
export function readReply<R extends Asked>(
  lines: Line[],
  written: Written,
  rounds: R[],
  keywords: Keywords,
): Reading<R> {
  const inView = roundsInView(rounds, written);
  const [command, another] = commandsIn(
    lines.map(({ text }) => text),
    keywords,
  );
  if (another) return { command: null, attempts: [{ rounds: inView, refused: "ambiguous" }], outranked: [] };

  const answers = (among: R[]) => [...quizAnswers(lines, among), ...approvalAnswers(lines, among)];
  if (command) {
    const attempts = command.name === "execute" ? signatures(lines, command, inView) : [];
    const outranked = answers(inView).flatMap((attempt) => ("round" in attempt ? [attempt.round] : []));
    return { command: command.name, attempts, outranked };
  }
  const attempts = answers(inView);
  if (attempts.length) return { command: null, attempts, outranked: [] };
  const missed = roundsMissed(rounds, written).find((round) => answers([round]).some((attempt) => "round" in attempt));
  return { command: null, attempts: missed ? [{ rounds: [missed], refused: "stale-round" }] : [], outranked: [] };
}

const ofKind = <R extends Asked>(kind: string, rounds: R[]): R[] =>
  rounds.filter(({ question }) => question.kind === kind);

/** An answer must be for exactly one gate. */
function aimedAt<R>(rounds: R[], attempt: (round: R) => Attempt<R>): Attempt<R>[] {
  return rounds.length > 1 ? [{ rounds, refused: "ambiguous" }] : rounds.map(attempt);
}

function quizAnswers<R extends Asked>(lines: Line[], rounds: R[]): Attempt<R>[] {
  const answered = new Map<number, R[]>();
  for (const round of ofKind("quiz", rounds)) {
    const line = lineTicking(lines, round.question.statement ?? "");
    if (line >= 0) answered.set(line, [...(answered.get(line) ?? []), round]);
  }
  return [...answered.values()].flatMap((same) => aimedAt(same, (round) => ({ round, outcome: "attested" })));
}

function approvalAnswers<R extends Asked>(lines: Line[], rounds: R[]): Attempt<R>[] {
  const approvals = ofKind("approval", rounds);
  const approval = readApproval(
    lines,
    approvals.map(({ name }) => name),
  );
  if (!approval || !approvals.length) return [];
  const { outcome, gate } = approval;
  const meant = approvals.filter(({ name }) => gate === null || name === gate);
  return outcome ? aimedAt(meant, (round) => ({ round, outcome })) : [{ rounds: meant, refused: "not-decisive" }];
}

function signatures<R extends Asked>(lines: Line[], { rest }: Command, rounds: R[]): Attempt<R>[] {
  const selections = ofKind("selection", rounds);
  const word = /^\s+([a-z0-9-]+)/.exec(rest.toLowerCase())?.[1];
  const named = selections.filter(({ name }) => name === word);
  return aimedAt(named.length ? named : selections, (round) => ({
    round,
    outcome: "selected",
    choices: choicesIn(lines, round.question.options ?? []),
  }));
}
