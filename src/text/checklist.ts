import type { Line } from "./prose.ts";

const TYPED_BOX = /^(?:[-*+•◦–]\s*|\d{1,9}[.)]\s*)?\[\s?([xX]?)\s?\]\s*/;

/** Without what typing, copying and Markdown change: case, blanks, emphasis, curly quotes, the final full stop. */
function gist(text: string): string {
  return text
    .normalize("NFC")
    .toLowerCase()
    .replace(/[*_`~\\]/g, "")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\s+/g, " ")
    .trim()
    .replace(/\.$/, "");
}

/** Where a reply has the line `- [x] <statement>`, which a mail program may have wrapped; -1 if nowhere. */
export function lineTicking(lines: Line[], statement: string): number {
  const wanted = gist(statement);
  const read = (line: Line) => (/[`<]/.test(statement) ? line.literal : line.text);
  return lines.findIndex((line, at) => {
    if (!TYPED_BOX.exec(line.text)?.[1]) return false;
    let typed = "";
    for (const part of lines.slice(at, at + 6)) {
      typed = typed ? `${typed} ${read(part)}` : read(part).replace(TYPED_BOX, "");
      if (!wanted.startsWith(gist(typed))) return false;
      if (gist(typed) === wanted) return true;
    }
    return false;
  });
}

/** What a reply's own checklist says of each option that it names, by id or by its whole label. */
export function choicesIn(lines: Line[], options: { id: string; label: string }[]): Record<string, boolean> {
  const ids = new Map([
    ...options.map(({ id, label }) => [gist(label), id] as const),
    ...options.map(({ id }) => [id, id] as const),
  ]);
  return Object.fromEntries(
    lines.flatMap(({ text, literal }) => {
      const box = TYPED_BOX.exec(text);
      const entry = gist(literal.replace(TYPED_BOX, ""));
      const id = ids.get(entry) ?? ids.get(entry.split(/[:,(]| [-–—] /)[0]?.trim() ?? "");
      return box && id ? [[id, Boolean(box[1])]] : [];
    }),
  );
}
