// Gates and decisions in plain words.
import type { Decision, Gate } from "../api/gate.ts";
import { describeEnd, endingOfDecision } from "../gates/explanations.ts";
import { quoted } from "./terminal.ts";

export const roundName = (name: string, round: number): string => `${name}, round ${round}`;

export function describeDecision(decision: Decision): string {
  const { gate, round, answers, attestedAt, comment, selected, digest } = decision;
  return lines(
    `${roundName(gate, round)}: ${describeEnd(endingOfDecision(decision), String)} at ${attestedAt}`,
    `  ${comment}`,
    digest && `  Digest: ${digest}`,
    selected && `  Selected: ${selected.join(", ") || "nothing"}`,
    ...answers.map(({ actor, text }) => text && `  ${actor} wrote:\n${quoted(text)}`),
  );
}

const STATES: Record<string, string> = {
  stale: "stale, replaced by a newer round",
  expired: "expired without a decision",
  cancelled: "cancelled",
};

export function describeGate(gate: Gate): string {
  const { name, round, state, decision, comment, blocked, waitingFor, answers, request, expiresAt } = gate;
  if (decision) return describeDecision(decision);
  if (state !== "open") return lines(`${roundName(name, round)}: ${STATES[state] ?? state}`, comment && `  ${comment}`);
  const who = waitingFor.join(", ") || "nobody, since no authorized user may answer";
  const answered = answers.map(({ actor }) => actor).join(", ");
  return lines(
    `${roundName(name, round)}: open, waiting for ${who}`,
    `  ${comment ?? "Its comment is not posted yet."}`,
    request.quorum > 1 && `  Answers: ${answers.length} of ${request.quorum}${answered && ` (${answered})`}`,
    expiresAt && `  Expires at ${expiresAt}`,
    blocked && `  Blocked: ${blocked}\n  The service keeps trying; tickmark doctor checks its access.`,
  );
}

const lines = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join("\n");
