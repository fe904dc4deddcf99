// The patterns of a workflow's `paths`. They are not a shell's globs: `**.sql` reaches into folders, `?` and `+` repeat
// what precedes them, and parentheses are plain. A glob library would miss such files, and a miss here is a pass.

const PIECE = /(?<=^|\/)\*\*\/|\*\*?|(?:\[[A-Za-z0-9-]+\]|\\.|[^*?+[\]{}\\])[?+]?|(?<stray>.)/gsu;
const WILDCARDS: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*" };

const literal = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;

function sourceOf({ 0: piece, groups }: RegExpExecArray): string {
  if (groups?.stray)
    throw new SyntaxError(`"${piece}" has no meaning there. Write \\${piece} for the character itself`);
  const [, character, repeat] = /^(?!\[)\\?(.)([?+]?)$/su.exec(piece) ?? [];
  return WILDCARDS[piece] ?? (character ? literal(character) + repeat : piece);
}

/** `v?.sql`, `gtk+` and `[id]` were more likely meant as a shell or a file's name has them, so they fit that too. */
function widerSourceOf(match: RegExpExecArray): string {
  const { 0: piece, index, input } = match;
  // Only the end of an extension, as in `*.jsx?`, is plainly optional.
  const isOptionalEnd = index + piece.length === input.length && /\*\.\w+\?$/.test(input);
  if (!/^[^\\].*[?+\]]$/su.test(piece) || isOptionalEnd) return sourceOf(match);
  return `(?:${sourceOf(match)}|${[...piece].map((each) => (each === "?" ? "[^/]" : literal(each))).join("")})`;
}

/** Each would quietly match less than its writer meant. They are looked for once escapes are set aside. */
const MISTAKES: [RegExp, string][] = [
  [/(?:^|\/)\.*(?:\/|$)/, 'no file has such a path. Start at the root with no "/" or ".", and end a folder with "/**"'],
  [/\\[\p{L}\p{N}]/u, 'folders are separated by "/", not by "\\"'],
  [
    /[!@?*+]\(|\||^[\s^:]|^!!|[\s$]$|\\\.|\.\+|\/[?+]|\*,|,[\s*]/,
    "that is another dialect's syntax. Write one pattern for each case, or put \\ before a character that is part of a name",
  ],

  [
    /^(?:["']|- |\w+:)|[*\n][\s;]|\n|\s@/,
    "that looks like a line from another file. Give each pattern bare, as its own string",
  ],
];

/** Throws a SyntaxError for a pattern that is malformed. */
function ruleOf(pattern: string): { takes: boolean; fits: RegExp } {
  const takes = !pattern.startsWith("!");
  // A folder's name stands for what is in it.
  const path = takes ? pattern.replace(/(?:\/\*\*)+(?:\/\*)?$/, "") : pattern.slice(1);
  const pieces = [...path.matchAll(PIECE)];
  const sourceUpTo = (end?: number) =>
    pieces
      .slice(0, end)
      .map(takes ? widerSourceOf : sourceOf)
      .join("");
  const wildcard = pieces.findIndex(([piece]) => piece in WILDCARDS);
  // It leaves out a submodule only if it names that alone, or covers all that is in it.
  const slash = wildcard < 0 || path.endsWith("**") ? "/?" : "";
  if (!takes) return { takes, fits: new RegExp(`^${sourceUpTo()}(?<!/)${slash}$`, "su") };
  // A submodule may hold whatever lies below it. Past a wildcard, only its closing slash tells it from a file.
  const folders = pieces.flatMap(([piece], at) => {
    if (piece.startsWith("**")) return `${sourceUpTo(at)}.*/$`;
    return piece === "/" ? `${sourceUpTo(at)}${wildcard < 0 || at < wildcard ? "/?" : "/"}$` : [];
  });
  return { takes, fits: new RegExp(`^(?:${[`${sourceUpTo()}(?:/|$)`, ...folders].join("|")})`, "su") };
}

/** The last pattern that fits a path decides, and one that starts with `!` leaves it out. */
export function pathFilter(patterns: string[]): (path: string) => boolean {
  const rules = patterns.map(ruleOf);
  return (path) => rules.findLast(({ fits }) => fits.test(path))?.takes ?? false;
}

/** Why these patterns would let changes through that their writer meant to gate; null if they are sound. */
export function faultOfPatterns(patterns: string[]): string | null {
  for (const pattern of patterns) {
    const bare = pattern.replace(/\\[^\p{L}\p{N}.]/gu, "_");
    const mistake = MISTAKES.find(([sign]) => sign.test(bare) || sign.test(bare.replace(/^!/, "")));
    if (mistake) return `${pattern}: ${mistake[1]}`;
    if (/^(?!!)(?:.*[^*]\/)?\.\*(?:\.|$)/.test(bare))
      return `${pattern}: ".*" fits only names that start with a dot. Write "**" for anything, or "**/.*" for those`;
    try {
      ruleOf(pattern);
    } catch (error) {
      return `${pattern}: ${(error as SyntaxError).message}`;
    }
  }
  return patterns.every((each) => each.startsWith("!"))
    ? 'every pattern starts with "!", so no file could match'
    : null;
}
