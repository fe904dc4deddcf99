/** Each command's name, and the words that give it. */
export type Keywords = Record<string, string>;

export const DEFAULT_KEYWORDS: Keywords = Object.fromEntries(
  ["start", "stop", "pause", "resume", "execute"].map((command) => [command, `tickmark ${command}`]),
);

export interface Command {
  name: string;
  /** The rest of the line. */
  rest: string;
}

const WORD_GOES_ON = String.raw`[\p{L}\p{N}\p{M}_]`;

/** One capture group for each keyword, longest first so that "bot stop all" is not read as "bot stop". */
function patternOf(keywords: Keywords): { names: string[]; pattern: RegExp } {
  const entries = Object.entries(keywords).sort(([, a], [, b]) => b.length - a.length);
  const groups = entries.map(
    ([, words]) => `(${words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+")})`,
  );
  const source = `(?<!${WORD_GOES_ON}-?)(?:${groups.join("|") || "(?!)"})(?!-?${WORD_GOES_ON})`;
  return { names: entries.map(([name]) => name), pattern: new RegExp(source, "giu") };
}

/** The different commands that some lines give, as whole words in any case. */
export function commandsIn(lines: string[], keywords: Keywords): Command[] {
  const { names, pattern } = patternOf(keywords);
  const found = new Map<string, Command>();
  for (const line of lines) {
    for (const match of line.matchAll(pattern)) {
      const name = names[match.slice(1).findIndex((group) => group !== undefined)];
      if (name && !found.has(name)) found.set(name, { name, rest: line.slice(match.index + match[0].length) });
    }
  }
  return [...found.values()];
}

export function replaceKeywords(text: string, keywords: Keywords, replace: (keyword: string) => string): string {
  return text.replace(patternOf(keywords).pattern, (keyword) => replace(keyword));
}
