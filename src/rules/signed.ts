// What a person can sign for a round on the approvers' page, and what they are told afterwards.
import type { Reason } from "../api/events.ts";
import type { Outcome, PasskeyProof } from "../api/gate.ts";
import type { Question } from "../api/gate-request.ts";
import { allows, kindOf } from "./kinds.ts";
import type { Settings } from "./question.ts";
import { by, canReopen, hasPassed, isOpen, type Round, type Standing, takesOverride } from "./round.ts";
import type { Result } from "./state.ts";
import { EXPLANATIONS } from "./wording.ts";

/** What a person says to a round on its page. */
export interface Verdict {
  outcome: Outcome;
  /** Empty if there are none. */
  words: string;
  selected?: string[];
}

export type SignedResult = { state: "counted" | "pending" } | { state: "refused"; reason: Reason; explanation: string };

function outcomesOf(question: Question): Outcome[] {
  const { passing, buttons } = kindOf(question);
  return [...passing, ...buttons.map(({ outcome }) => outcome)];
}

/** Why this is no answer to the question; null if it is one. */
export function faultOfVerdict(question: Question, { outcome, words, selected }: Verdict): string | null {
  if (!outcomesOf(question).includes(outcome)) return `outcome: a ${question.kind} cannot be ${outcome}.`;
  const needsWords = ["answered", "approved-with-comments", "overridden"].includes(outcome);
  if (needsWords && !words) return `words: ${outcome} needs some.`;
  if (outcome === "approved" && words) return "outcome: with words it is approved-with-comments.";
  const known = question.options?.map(({ id }) => id).filter((id) => selected?.includes(id));
  return JSON.stringify(known) === JSON.stringify(selected)
    ? null
    : "selected: a selection, and nothing else, lists ids of its options, in their order.";
}

/** Which answers by this person could still change something. */
export function answersTaken(
  round: Round,
  standing: Standing,
  person: { id: number; isEligible: boolean; isOverrider: boolean },
): { yes: boolean; no: boolean; override: boolean } {
  const { question, answers } = round;
  const isLive = isOpen(round) || canReopen(round);
  const isObjector = standing.objections.some(by(person));
  const isAwaited = isOpen(round) && person.isEligible && !answers.some(by(person));
  const isOverridden = person.isOverrider && answers.some(by(person));
  // An objector may object anew to the round that a push has opened.
  const mayStop = isOpen(round) || (round.current && hasPassed(round)) || (isLive && !isObjector);
  return {
    yes: allows(question, "passkey") && (isAwaited || (isLive && isObjector)),
    no: outcomesOf(question).includes("changes-requested") && mayStop && (person.isEligible || isOverridden),
    override: allows(question, "passkey") && person.isOverrider && takesOverride(round),
  };
}

/** A key that was taken out may have been stolen, so a yes by it decides nothing more. A no still does. */
export const isRevoked = ({ passkeys }: Pick<Settings, "passkeys">, { credentialId, statement }: PasskeyProof) =>
  statement.outcome !== "changes-requested" && !passkeys.some(({ id }) => id === credentialId);

export const refusedAs = (reason: Reason, explanation = EXPLANATIONS[reason]): SignedResult => ({
  state: "refused",
  reason,
  explanation,
});

export function resultOfSigning({ refusals }: Result): SignedResult {
  const refusal = refusals.at(-1);
  return refusal ? refusedAs(refusal.reason, refusal.detail) : { state: "counted" };
}
