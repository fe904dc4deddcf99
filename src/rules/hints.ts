// A remark passes nothing. If its writer may take it for an answer, they are told what to type.
import type { Attributed } from "./act.ts";
import { type Fault, originOf, refuse, tellOnce, wasTold } from "./refusals.ts";
import { by, isApproval, isOpen, isPostedBefore, type Round } from "./round.ts";
import { type Draft, hintedRounds } from "./state.ts";
import type { Statement } from "./text/reply.ts";
import { doubt } from "./withdrawal.ts";

type Likeness = NonNullable<Extract<Statement, { type: "remark" }>["looksLike"]>;

/** What is said to each, and the one kind of gate at which it is said, if it fits only one. */
const HINTS: Record<Likeness | "name", { detail: string; kind?: string }> = {
  yes: { detail: "it looks like a yes, but a yes is only the exact words, with nothing beside them" },
  name: { detail: "it looks like a yes, but no approval here has the name that it gives" },
  override: { detail: "an override opens the reply, and needs a reason after its colon" },
  doubt: { detail: "it looks like a no, but it rejects nothing unless it opens with the exact words" },
  box: { detail: "a typed box needs the whole sentence beside it", kind: "quiz" },
  answer: { detail: "an answer needs words after its colon", kind: "question" },
  signature: { detail: "a signature is only the keyword's line and checklist lines", kind: "selection" },
};

const NO_ANSWER: Fault = { reason: "not-decisive", detail: "a question is open, and a remark does not answer it" };

export function remark(draft: Draft, attributed: Attributed, looksLike: keyof typeof HINTS | null): void {
  const { act, person } = attributed;
  if (looksLike === "doubt") doubt(draft, attributed);
  const hinted = looksLike ? hint(draft, attributed, looksLike) : [];

  // The list of words knows only English, so this goes by who has written and not by what.
  for (const round of draft.state.rounds.live().map((id) => draft.round(id))) {
    if (!isOpen(round) || !isPostedBefore(round, act.position)) continue;
    if (round.answers.some(by(person))) tellOnce(draft, round, originOf(act), "still-counts");
    const isFirstRemark = round.question.kind === "question" && !wasTold(round, person.login, "not-decisive");
    if (isFirstRemark && !hinted.includes(round.name) && mayAnswer(draft, attributed, round))
      refuse(draft, [round], originOf(act), NO_ANSWER);
  }
}

/** Returns the gates that it names. */
function hint(draft: Draft, attributed: Attributed, looksLike: keyof typeof HINTS): string[] {
  const { act, person } = attributed;
  const { detail, kind } = HINTS[looksLike];
  const fits = (round: Round) => !kind || (round.question.kind === kind && isOpen(round));
  const mayOverride = ({ question: { overriders } }: Round) =>
    (looksLike === "override" || looksLike === "name") &&
    draft.authorization(person, { approvers: overriders ?? [] }) !== "not-eligible";
  const isWanted = (round: Round) => fits(round) && (mayAnswer(draft, attributed, round) || mayOverride(round));
  const answerable = hintedRounds(draft.state, act.position, isWanted);
  // Only an approval takes a yes or a no, so elsewhere it would mislead to speak of either.
  const fault: Fault = kind || answerable.some(isApproval) ? { reason: "not-decisive", detail } : "not-decisive";
  if (answerable.length) refuse(draft, answerable, originOf(act), fault);
  return answerable.map(({ name }) => name);
}

/** If GitHub cannot say, a needless hint is better than a missing one. */
const mayAnswer = (draft: Draft, { person }: Attributed, round: Round): boolean =>
  draft.eligibility(person, round) !== "not-eligible";
