import type { Reason } from "../api/events.ts";
import { boxesIn, type History, hashOf, KEPT_REVISIONS, wordingOf } from "./history.ts";

export interface Signature {
  signerId: number;
  at: number;
  /** The signing reply's own checklist. */
  choices: Record<string, boolean>;
}

/** The options that a signature freezes: the checklist as it stood then, overridden by the reply's own. */
export function freezeSelection(
  checklist: History & { edited: boolean },
  written: Set<string>,
  optionIds: string[],
  { signerId, at, choices }: Signature,
): { selected: string[] } | { refused: Reason } {
  const { body, revisions, edited } = checklist;
  if (!written.has(wordingOf(body))) return { refused: "comment-altered" };

  // GitHub's times are whole seconds, so an edit in the reply's second may have come after it.
  const second = at - (at % 1000);
  const edits = revisions.slice(1);
  if (edits.some((edit) => edit.at >= second && (edit.editor?.id !== signerId || edit.editor.bot))) {
    return { refused: "changed-after-signing" };
  }
  const newest = revisions.at(-1);
  const incomplete = newest ? newest.body !== null && hashOf(newest.body) !== hashOf(body) : edited;
  const overflowed = revisions.length >= KEPT_REVISIONS && edits.every((edit) => edit.at >= second);
  const atSigning = edits.findLast((edit) => edit.at <= second) ?? revisions[0];
  const signed = atSigning === newest ? body : atSigning?.body;
  if (incomplete || overflowed || !signed) return { refused: "history-unreadable" };
  if (!written.has(wordingOf(signed))) return { refused: "comment-altered" };

  const ticked = boxesIn(signed);
  return { selected: optionIds.filter((id, index) => (Object.hasOwn(choices, id) ? choices[id] : ticked[index])) };
}
