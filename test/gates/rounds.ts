import { open } from "../../src/gates/lifecycle.ts";
import { readReply } from "../../src/gates/reply.ts";
import { DEFAULT_KEYWORDS } from "../../src/text/keywords.ts";
import { readProse } from "../../src/text/prose.ts";

const requestedBy = { caller: "api-token", actor: null, actorId: null, run: null };
const item = { closedAt: null, updatedAt: 0, head: null, base: null };
const occasion = {
  now: { at: 10_000, seq: 1 },
  lastEndAt: null,
  settleSeconds: 30,
  inboxSeq: 0,
  keyword: "tickmark execute",
};

/** An open round whose comment has the id 100, posted at the time 10 s. `opening` is merged into its own. */
export function round(name, question, { opening, ...changes } = {}) {
  const next = { name, question: { quorum: 1, ...question }, request: question, requestedBy, item, cause: "request" };
  const fresh = open(next, occasion).round;
  const posted = { shownAt: 10_000, firstPost: { id: 100, createdAt: 10_000 } };
  return { ...fresh, ...posted, opening: { ...fresh.opening, ...opening }, ...changes };
}

/** Changes for a round that ended at the time 20 s: with no decision, or as "passed" or "rejected". */
export function ended(how) {
  const decision = {
    passed: how === "passed",
    outcome: how === "passed" ? "approved" : "changes-requested",
    attestedBy: "alice",
  };
  const end =
    how === "passed" || how === "rejected" ? { state: "decided", decision } : { state: how, cause: "request" };
  return { life: { ...end, at: 20_000, seq: 2 } };
}

export const STATEMENT = "I have read the spec.";
export const OPTIONS = [
  { id: "design", label: "Write a design" },
  { id: "audit", label: "Security audit" },
];

export const approval = (name = "design", changes = {}) => round(name, { kind: "approval" }, changes);
export const quiz = (name = "spec-quiz", statement = STATEMENT) => round(name, { kind: "quiz", statement });
export const selection = (name = "phases", changes = {}) =>
  round(name, { kind: "selection", options: OPTIONS }, changes);
export const question = (name = "database", changes = {}) =>
  round(name, { kind: "question", prompt: "Which?" }, changes);

/** A reply on GitHub, well after the round was posted. */
export const later = { at: 60_000, commentId: 200 };

/** What a reply, given as its body or its prose, means on an item with these rounds. */
export function read(body, rounds, { written = later, keywords = DEFAULT_KEYWORDS } = {}) {
  const { lines } = typeof body === "string" ? readProse(body) : body;
  const currentRound = (name) => rounds.findLast((each) => each.name === name);
  return readReply(lines, written, { rounds, currentRound, keywords, appLogin: "gatekeeper[bot]" });
}
