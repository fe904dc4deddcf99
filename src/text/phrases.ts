import { type Line, MASK } from "./prose.ts";

export type ApprovalOutcome = "approved" | "approved-with-comments" | "changes-requested";

export interface Approval {
  /** Null if the reply starts with a phrase and then clouds it. */
  outcome: ApprovalOutcome | null;
  /** The gate that it names. */
  gate: string | null;
}

const PHRASES = {
  approve: "approved?",
  /** These are said in passing too ("looks good, but…"), so they must stand alone. */
  casual: "lgtm|looks good to me|looks good|ship it",
  reject: "changes requested|request changes|reject(?:ed)?|deny|denied",
  please: "please change",
};
const alternatives = Object.entries(PHRASES).map(([name, words]) => `(?<${name}>${words})`);
const PHRASE = new RegExp(`^/?(?:${alternatives.join("|")})(?![\\p{L}\\p{N}])`, "u");

const NAME = /^ ([a-z0-9][a-z0-9-]*)(?![\p{L}\p{N}_])/u;
const WORD = new RegExp(`[\\p{L}\\p{N}${MASK}]`, "u");
const SHORTCODE = /:[a-z0-9_+-]{1,40}:/g;
const STOP = /^ ?(?:$|[\p{P}\p{Extended_Pictographic}\p{Regional_Indicator}✓])/u;
/** "approve-and-merge", "approved.txt", "approved #12": what follows is more word, not punctuation. */
const JOINED = /^(?:[-_/.'’]| ?[#@])[\p{L}\p{N}]/u;
const DOUBT = /[?？¿⁉❓❔👎❌]/u;

/** Reads a reply's first line as an answer to an approval. Null if it does not start with a phrase. */
export function readApproval(lines: Line[], gates: string[]): Approval | null {
  const [first, ...later] = lines;
  const line = withEmoji(first?.text ?? "");
  const match = PHRASE.exec(line);
  if (!first || !match?.groups) return null;
  const { casual, reject, please } = match.groups;

  const afterPhrase = line.slice(match[0].length);
  const name = NAME.exec(afterPhrase)?.[1];
  const gate = name !== undefined && gates.includes(name) ? name : null;
  const rest = gate ? afterPhrase.slice(gate.length + 1) : afterPhrase;
  if (first.listed) return { outcome: null, gate };
  if (please) return { outcome: "changes-requested", gate };

  const nextWord = rest.search(WORD);
  const punctuation = nextWord < 0 ? rest : rest.slice(0, nextWord);
  const doubted = reject ? /[?？]/.test(punctuation) : DOUBT.test(punctuation);
  if (!STOP.test(rest) || JOINED.test(rest) || doubted || (casual && nextWord >= 0)) return { outcome: null, gate };
  if (reject) return { outcome: "changes-requested", gate };
  const saysMore = nextWord >= 0 || later.some(({ text }) => WORD.test(withEmoji(text)));
  return { outcome: saysMore ? "approved-with-comments" : "approved", gate };
}

/** Lower case with single blanks, and `:shortcodes:` as the emoji that they are, not as words. */
function withEmoji(text: string): string {
  const doubtful = /^:(?:-1|thumbsdown|x|question):$/;
  return text
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(SHORTCODE, (code) => (doubtful.test(code) ? "👎" : "👍"));
}
