/** An open round whose comment has the id 100, posted at the time 10 s. */
export function round(name, question, changes = {}) {
  return {
    name,
    round: 1,
    state: "open",
    question: { quorum: 1, ...question },
    openedAt: 10_000,
    openedSeq: 1,
    shownAt: 10_000,
    firstCommentId: 100,
    replacedOpen: false,
    endedAt: null,
    endedSeq: null,
    decidedAfter: null,
    expiresAt: null,
    closedAt: null,
    answers: [],
    ...changes,
  };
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
