import { escapeRegExp } from "./normalise.ts";

/** Each command's name, and the words that give it. */
export type Keywords = Record<string, string>;

export const DEFAULT_KEYWORDS: Keywords = Object.fromEntries(
  ["start", "stop", "pause", "resume", "execute"].map((command) => [command, `tickmark ${command}`]),
);

/** One use of a keyword, and what stands around it on its line. */
export interface KeywordUse {
  command: string;
  before: string;
  after: string;
}

const WORD_GOES_ON = String.raw`[\p{L}\p{N}\p{M}_]`;

/** Longest first, so that "bot stop all" is not read as "bot stop". */
const longestFirst = (keywords: [command: string, words: string][]) =>
  keywords.toSorted(([, a], [, b]) => b.length - a.length);

/** Matches keywords as whole words in any case, with one capture group for each. */
export function keywordPattern(keywords: [command: string, words: string][]): RegExp {
  const groups = longestFirst(keywords).map(([, words]) => `(${escapeRegExp(words).replace(/\s+/g, "\\s+")})`);
  return new RegExp(`(?<!${WORD_GOES_ON}-?)(?:${groups.join("|") || "(?!)"})(?!-?${WORD_GOES_ON})`, "giu");
}

/** Finds the keywords in a line. A command may have several. */
export function keywordFinder(keywords: [command: string, words: string][]): (line: string) => KeywordUse[] {
  const commands = longestFirst(keywords).map(([command]) => command);
  const pattern = keywordPattern(keywords);
  return (line) => {
    // `matchAll` copies its pattern, which costs more than searching a short line.
    if (line.search(pattern) < 0) return [];
    return [...line.matchAll(pattern)].map((match) => ({
      command: commands.find((_, at) => match[at + 1] !== undefined) ?? "",
      before: line.slice(0, match.index),
      after: line.slice(match.index + match[0].length),
    }));
  };
}

export function replaceKeywords(text: string, keywords: Keywords, replace: (keyword: string) => string): string {
  return text.replace(keywordPattern(Object.entries(keywords)), (keyword) => replace(keyword));
}

const ADDRESS = "tickmark ";

/** People open a line with "@tickmark" or the App's name. This spells both as the default keywords' first word. */
export function addressReader(appLogin: string | null): (line: string) => string {
  const names = [...(appLogin ? [escapeRegExp(appLogin.replace(/\[bot\]$/, ""))] : []), "tickmark"];
  const address = new RegExp(`^(?:@?(?:${names.join("|")})(?:\\[bot\\])?(?:\\s*[:,]\\s*|\\s+|$))+`, "i");
  return (line) => line.replace(address, ADDRESS);
}

/** For a line that has been through an `addressReader`. */
export const withoutAddress = (line: string): string => (line.startsWith(ADDRESS) ? line.slice(ADDRESS.length) : line);

export const addressed = (text: string): string => ADDRESS + text;
