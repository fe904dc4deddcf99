import { normalise } from "./normalise.ts";
import { type Line, readProse } from "./prose.ts";

const TYPED_BOX = /^(?:[-*+•◦]\s*|\d{1,9}[.)]\s*)?\[\s?([xX]?)\s?\]\s*/;
/** A box with some other mark in it, such as `[✓]` or `[-]`. */
const ODD_BOX = /^(?:[-*+•◦]\s*)?\[[^\d\]]\]\s/u;
export const MOST_WRAPPED = 7;

/** Without what typing, copying and Markdown change: case, blanks, emphasis, curly quotes, the final full stop. */
function gist(text: string): string {
  return normalise(text)
    .toLowerCase()
    .replace(/[*_`~\\]/g, "")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\s+/g, " ")
    .trim()
    .replace(/\.$/, "");
}

export const isChecklistLine = ({ text }: Line): boolean => TYPED_BOX.test(text) || ODD_BOX.test(text);

export const isTicked = ({ text }: Line): boolean => Boolean(TYPED_BOX.exec(text)?.[1]);

/** Null unless a reply has the line `- [x] STATEMENT round N`, which a mail program may have wrapped. */
export function tickOf(lines: Line[], statement: string): { round: number | null } | null {
  // A statement that is typed as it was asked is read as Markdown, which takes the address out of a link.
  const shown = readProse(`[x] ${statement}`).lines[0]?.literal.replace(TYPED_BOX, "") || statement;
  const wanted = [statement, shown].map(gist);
  const read = (line: Line) => (/[`<]/.test(statement) ? line.literal : line.text);
  for (const [at, line] of lines.entries()) {
    if (!isTicked(line)) continue;
    const start = gist(read(line).replace(TYPED_BOX, ""));
    if (!wanted.some((form) => form.startsWith(start) || start.startsWith(form))) continue;
    const parts = lines.slice(at, at + MOST_WRAPPED).map(read);
    // The longest reading comes first, so that a round's number is not lost to wrapping.
    for (; parts.length; parts.pop()) {
      const typed = gist(parts.join(" ").replace(TYPED_BOX, ""));
      if (wanted.includes(typed)) return { round: null };
      const [, words = "", round] = /^(.*?)\.? round (\d{1,9})$/.exec(typed) ?? [];
      if (round && wanted.includes(words)) return { round: Number(round) };
    }
  }
  return null;
}

/** What a reply's own checklist says of each option, named by id or by its whole label. Null if a line is unclear. */
export function choicesIn(lines: Line[], options: { id: string; label: string }[]): Record<string, boolean> | null {
  const ids = new Set(options.map(({ id }) => id));
  const labels = new Map(options.map(({ id, label }) => [gist(label), id]));
  const choices = new Map<string, boolean>();
  for (const { text, literal } of lines) {
    const box = TYPED_BOX.exec(text);
    if (!box && ODD_BOX.test(text)) return null;
    if (!box) continue;
    const entry = gist(literal.replace(TYPED_BOX, ""));
    const word = /^[\p{L}\p{N}]+(?:-+[\p{L}\p{N}]+)*/u.exec(entry)?.[0] ?? "";
    const id = ids.has(word) ? word : labels.get(entry);
    const ticked = Boolean(box[1]);
    if (!id || choices.get(id) === !ticked) return null;
    choices.set(id, ticked);
  }
  return Object.fromEntries(choices);
}
