// Words that are no answer to an approval, and that their writer may well take for one.
import type { Line } from "./line.ts";
import { splitName, spoken } from "./phrases.ts";

const START = String.raw`(?<![\p{L}\p{N}])`;
const END = String.raw`(?![\p{L}\p{N}])`;
const APPROVING = "approved?|lgtm|looks good|ship it";

const HOLD = new RegExp(`^/hold${END}`, "u");
const REFUSING = new RegExp(`^(?:/hold|nack|-1(?![.,]\\d)|disapproved?|/remove-(?:approve|lgtm))${END}|^👎`, "u");
const NEGATED = new RegExp(
  `(?:(?:${START}(?:not|cannot|cant|dont|never|no longer|unable)|n['’]t)(?: \\p{L}{1,12}){0,3}?|${START}no)[ -](?:${APPROVING}|approving|look good)${END}`,
  "u",
);
const DENIED = new RegExp(`^/?(?:${APPROVING})[^\\p{L}\\p{N}]{0,20}(?:👎|❌|(?:no|nope|not|false)[ .!]*$)`, "u");

/** A first line such as "not approved" or "-1", or any line that starts with `/hold`. `gate` is the one that it names. */
export function doubtIn(lines: Line[], isGate: (name: string) => boolean): { gate: string | null } | null {
  for (const [at, { text, spans }] of lines.entries()) {
    if (at > 0 && !text.startsWith("/")) continue;
    const line = spoken(text, isGate);
    const match = at > 0 ? HOLD.exec(line) : (REFUSING.exec(line) ?? NEGATED.exec(line) ?? DENIED.exec(line));
    if (match) return { gate: splitName(line.slice(match.index + match[0].length), spans, isGate).gate };
  }
  return null;
}

const ANYWHERE = new RegExp(`${START}(?:${APPROVING})${END}`, "u");
const ALONE =
  /^(?:[+-]1|yes|no|ok(?:ay)?|sgtm|n?ack|:(?:shipit|[+-]1|thumbs(?:up|down)|white_check_mark):|(?:[👍👎✅]\p{Emoji_Modifier}? ?){1,5})[ .!]{0,5}$/iu;

/** Whether a reply has an approving phrase somewhere, or is only a nod or a shake of the head. */
export function isNearMiss(lines: Line[]): boolean {
  const text = lines.map((line) => line.text).join(" ");
  return ALONE.test(text) || ANYWHERE.test(spoken(text));
}
