// A mail program may append one of the service's comments to a reply without quoting it. Those comments say what to
// type, so reading must stop where one begins.
import { escapeRegExp } from "./normalise.ts";
import { headerLength, type Line, MASK } from "./prose.ts";

/** Every comment that the service writes starts with a gate's heading or with one of these. */
export const OWN_WORDS = {
  howToAnswer: "To answer this gate",
  notice: "About what was said here",

  reminder: "This gate is still waiting",
  notRerun: "A parked run needs somebody to look at it",
  record: "Carried over from Slack for",
  duplicate: "This was a second copy of the comment",
};

/** Wrapping can break a line anywhere, and can leave Markdown's own characters unread. */
const GAP = "[\\s*_`#\\\\]{0,20}";
const loosely = (words: string): string => [...words.replaceAll(" ", "")].map(escapeRegExp).join(GAP);

const SENTENCES = new RegExp(Object.values(OWN_WORDS).map(loosely).join("|"));

export interface Headings {
  titles: string[];
  isGate(name: string): boolean;
}

/** The lines that come before a copy of one of our comments and its mail header; null if there is no copy. */
export function beforeOwnWords(lines: Line[], headings: Headings): Line[] | null {
  const text = lines.map(({ literal }) => literal).join("\n");
  const sentence = SENTENCES.exec(text)?.index;
  const heading = headingIn(text.slice(0, sentence), headings);
  const start = heading ?? sentence;
  if (start === undefined) return null;
  const whole = text.slice(0, start).split("\n");
  const part = whole.pop()?.trim() ?? "";
  const kept = lines.slice(0, whole.length);
  const cut = lines[whole.length];
  if (cut && /[\p{L}\p{N}]/u.test(part)) kept.push({ ...cut, text: part, literal: part, spans: [] });
  const header = headerLength(kept.map(({ literal }) => literal));
  // With no header, "This gate is still waiting for QA" may be the writer's own, and must not leave a bare yes behind.
  if (cut && kept.length && !header && heading === undefined)
    return [...kept, { ...cut, text: MASK, literal: "", spans: [""] }];
  return kept.slice(0, kept.length - header);
}

/** "Approval: deploy", at the end of its line before the dot that sets off a title, or run together with "Asked by". */
function headingIn(text: string, { titles, isGate }: Headings): number | undefined {
  const title = new RegExp(`(?:${titles.map((each) => loosely(`${each}:`)).join("|")})`, "g");
  const askedBy = new RegExp(`^[\\sa-z0-9\`-]{1,200}(?:·|${loosely("Asked")})`);
  for (const { index, 0: matched } of text.matchAll(title)) {
    const rest = text.slice(index + matched.length, index + matched.length + 250);
    const name = /^\s*`?([a-z0-9-]+)`?(?:\n|$)/.exec(rest)?.[1];
    if (
      askedBy.test(rest) ||
      (name && /(?:^|[\n#]) ?$/.test(text.slice(Math.max(0, index - 2), index)) && isGate(name))
    )
      return index;
  }
}
