// Lines that steer a bot or answer a gate, and so say nothing of the work.
import { STATEMENTS } from "../../rules/policy.ts";
import { isTicked, MOST_WRAPPED, tickOf } from "../../rules/text/checklist.ts";
import {
  addressReader,
  type Keywords,
  keywordFinder,
  replaceKeywords,
  withoutAddress,
} from "../../rules/text/keywords.ts";
import { FORMS, HINTS, PHRASES, spoken } from "../../rules/text/phrases.ts";
import type { Line } from "../../rules/text/prose.ts";

const SLASH_WORD = /^\/[a-z][\w:-]*$/i;
const FLAG_OR_REFERENCE = /^(?:--?[a-z]\S*|@[\w./-]+,?|(?:[\w.-]+\/[\w.-]+)?#\d+,?)$/i;
/** What may stand around a bare keyword: an @, a slash, a full stop. */
const DECORATION = /^[\s@/.!]*$/;

const NOD =
  /^(?:(?:ok|okay|yes|yep|sure|ack|sgtm|thanks|thank you|\+1|:\+1:|:thumbsup:|[👍✅🚀]\p{Emoji_Modifier}?)[ ,.!]*){1,5}$/iu;
const OPTION_LINE = /^(?:[-*+] )?\[[ x]?\] [a-z0-9-]+$/i;

const GATE_HEADING = /^#+ (Approval|Selection|Quiz|Question): `([a-z0-9-]+)`/;
const STATEMENT = /^(?:- \[[ xX]\] |“)(.+?)”?\r?$/m;

const spell = addressReader(null);

/** What the thread's gates have asked so far. A later gate changes the reading of no earlier comment. */
export class Asked {
  readonly gates = new Set<string>();
  readonly questions = new Set<string>();
  readonly statements = new Set(STATEMENTS.values());

  note(comment: string): void {
    const [, kind, name] = GATE_HEADING.exec(comment) ?? [];
    const statement = kind === "Quiz" && STATEMENT.exec(comment)?.[1];
    if (name) this.gates.add(name);
    if (name && kind === "Question") this.questions.add(name);
    if (statement) this.statements.add(statement);
  }
}

/** Without the boxes beside a signature, or an opening quiz's line, which a mail program may have wrapped. */
export function withoutAnswerBoxes(lines: Line[], keywords: Keywords, { statements }: Asked): Line[] {
  if (lines.some(({ literal }) => isSignature(literal, keywords)))
    return lines.filter(({ literal }) => !OPTION_LINE.test(literal));
  const [first] = lines;
  for (let end = MOST_WRAPPED; first && isTicked(first) && end > 0; end--) {
    const literal = lines
      .slice(0, end)
      .map((line) => line.literal)
      .join(" ");
    if ([...statements].some((each) => tickOf([{ ...first, text: literal, literal }], each))) return lines.slice(end);
  }
  return lines;
}

export function isCommandLine(line: Line, keywords: Keywords, { gates, questions }: Asked): boolean {
  const { literal, listed } = line;
  if (listed) return false;
  return (
    NOD.test(literal) ||
    answersQuestion(literal, questions) ||
    isSlashCommand(literal) ||
    isBareKeyword(literal, keywords) ||
    isSignature(literal, keywords) ||
    isAnswer(line, gates)
  );
}

const SHORTCODE = /:[\w+-]{1,40}:/g;
const WORDLESS = String.raw`[^\p{L}\p{N}]*$`;
/** A phrase, perhaps with a name and a round, and no other words. */
const BARE_ANSWER = new RegExp(
  String.raw`^/?${PHRASES}(?: cancel)?(?:(?<gap>:? )["']?(?<name>[a-z0-9][a-z0-9-]{0,62})["']?)??(?<round> round \d+)?(?: cancel)?(?<tail>${WORDLESS})`,
  "u",
);

/** "Approved pending" and "tickmark execute not" hold something back. */
const couldBeName = (word: string): boolean =>
  !/^(?:not|never|if|unless|once|when|until|after|pending|provided|only|conditionally)$/.test(word) &&
  !HINTS.doubt.test(word);

function isAnswer(line: Line, gates: ReadonlySet<string>): boolean {
  const literal = withoutAddress(spell(line.literal));
  const answer = BARE_ANSWER.exec(spoken(literal.replace(SHORTCODE, " ")))?.groups;
  if (!answer) return false;
  const { gap, name, round, tail } = answer;
  if (!name || round || gates.has(name)) return true;
  // Any word may be the name of a gate that the thread does not show, so the way that the line is written must decide.
  // "Approved: Postgres" makes a choice, and "Reject duplicates." is a sentence.
  if (gap !== " " || !literal.includes(` ${name}`) || !couldBeName(name) || tail?.includes("?")) return false;
  const isEverydayVerb = /^(?:reject|deny|withdraw) /i.test(literal);
  return !isEverydayVerb || (literal === literal.toLowerCase() && !/[.!]$/.test(literal));
}

/** Its words reach the asker through the gate. Where nothing was asked, they are prose. */
function answersQuestion(line: string, questions: ReadonlySet<string>): boolean {
  const form = FORMS.answer.exec(spoken(withoutAddress(spell(line))))?.groups;
  return !!form && (form.name ? questions.has(form.name) : questions.size > 0);
}

/** The `execute` keyword, with a name or a round. */
function isSignature(line: string, { execute }: Keywords): boolean {
  const [use] = execute ? keywordFinder([["execute", execute]])(line) : [];
  if (!use || !DECORATION.test(use.before)) return false;
  const signed = FORMS.signed.exec(use.after.toLowerCase().replace(/^:/, ""));
  return signed !== null && couldBeName(signed.groups?.name ?? "");
}

function isSlashCommand(line: string): boolean {
  const [word = "", ...rest] = line.split(/\s+/);
  return SLASH_WORD.test(word) && (rest.length <= 1 || rest.every((argument) => FLAG_OR_REFERENCE.test(argument)));
}

function isBareKeyword(line: string, keywords: Keywords): boolean {
  const rest = replaceKeywords(line, keywords, () => "");
  return rest !== line && DECORATION.test(rest);
}
