import { open } from "../../src/gates/lifecycle.ts";

/** An open round whose comment has the id 100, posted at the time 10 s. `opening` is merged into its own. */
export function round(name, question, { opening, ...changes } = {}) {
  const opened = { at: 10_000, seq: 1, replacedOpen: false, ...opening };
  const fresh = open(name, 1, { quorum: 1, ...question }, opened).round;
  return { ...fresh, shownAt: 10_000, firstPost: { id: 100 }, ...changes };
}

export const STATEMENT = "I have read the spec.";
export const OPTIONS = [
  { id: "design", label: "Write a design" },
  { id: "audit", label: "Security audit" },
];

export const approval = (name = "design", changes = {}) => round(name, { kind: "approval" }, changes);
export const quiz = (name = "spec-quiz", statement = STATEMENT) => round(name, { kind: "quiz", statement });
export const selection = (name = "phases") => round(name, { kind: "selection", options: OPTIONS });

/** A reply on GitHub, well after the round was posted. */
export const later = { at: 60_000, commentId: 200 };
