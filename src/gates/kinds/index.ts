import type { Kind } from "../../api/gate-request.ts";
import { approval } from "./approval.ts";
import type { Answering, KindRules } from "./kind.ts";
import { question } from "./question.ts";
import { quiz } from "./quiz.ts";
import { selection } from "./selection.ts";

/** A kind that is added to the schema does not compile until it has an entry here. */
export const KINDS: Record<Kind, KindRules> = { quiz, approval, selection, question };

export const kindOf = ({ kind }: { kind: Kind }): KindRules => KINDS[kind];

/** Whether an answer counts toward a pass. Any other asks for changes. */
export const passes = ({ round, outcome }: Pick<Answering, "round" | "outcome">): boolean =>
  kindOf(round.question).passing.includes(outcome);

/** A rewrite would erase the ticks on its options, so its comment is left alone while it is open. */
export const hasChecklist = (asked: { kind: Kind }): boolean => kindOf(asked).ticks.are === "options";
