// What a reply says, by its form alone. Which gate and round it reaches is for the rules to say.
import { isChecklistLine, isTicked } from "./checklist.ts";
import { addressReader, type KeywordUse, keywordFinder, keywordPattern, withoutAddress } from "./keywords.ts";
import { markdownParser } from "./markdown.ts";
import { escapeRegExp, normalise } from "./normalise.ts";
import { FORMS, HINTS, LOOSE_HINTS, PHRASES, spoken, startsWithPhrase } from "./phrases.ts";
import { headerLength, type Line, MASK } from "./prose.ts";

/** The gate and the round as they were typed. Neither need exist. */
interface Target {
  name: string | null;
  round: number | null;
}

export type Statement =
  | ({ type: "yes"; withComments: boolean } & Target)
  | ({ type: "no" } & Target)
  | ({ type: "withdrawal"; endsObjection: boolean } & Target)
  | ({ type: "override" } & Target)
  | ({ type: "answer" } & Target)
  | ({ type: "signature" } & Target)
  | { type: "remark"; looksLike: "yes" | "override" | "doubt" | "box" | "answer" | "signature" | null };

interface Reply {
  statement: Statement;
  /** The writer's own lines, without an opening address. */
  lines: Line[];
  /** The commands whose keywords it holds. `execute` is among them only if the statement is a signature. */
  commands: string[];
  opensWithCommand: boolean;
  /** After words of its own, it goes on to repeat one of the service's comments. */
  hasCopy: boolean;
}

/** What has a meaning on this work item. */
export interface Vocabulary {
  keywords: [command: string, words: string][];
  /** Null in token mode, where the service's login is a person's. */
  appLogin: string | null;
  titles: string[];
  isGate(name: string): boolean;
}

interface ReadLine extends Line {
  /** The line as the forms read it: `spoken`, with its code spans spelt out. */
  said: string;
  /** The line as the hint words read it: `spoken`, without its code spans and keywords. */
  talk: string;
  commands: string[];
  /** The keyword that opens the line. */
  opener: KeywordUse | null;
}

/** The last reading of each text, with all that it took from the vocabulary. */
const readings = new WeakMap<Line[], { reply: Reply; words: string; gates: Map<string, boolean> }>();

/** An act is applied several times before it is stored. Its words are read again only if they could mean something else. */
export function readReply(prose: Line[], vocabulary: Vocabulary): Reply {
  const { isGate, ...rest } = vocabulary;
  const words = JSON.stringify(rest);
  const last = readings.get(prose);
  if (last?.words === words && [...last.gates].every(([name, was]) => isGate(name) === was)) return last.reply;

  const gates = new Map<string, boolean>();
  const isGateNoted = (name: string) => {
    if (!gates.has(name)) gates.set(name, isGate(name));
    return gates.get(name) === true;
  };
  const reply = read(prose, { ...rest, isGate: isGateNoted });
  readings.set(prose, { reply, words, gates });
  return reply;
}

function read(prose: Line[], vocabulary: Vocabulary): Reply {
  const beforeCopy = beforeOwnWords(prose, vocabulary);
  const lines = (beforeCopy ?? prose).map(lineReader(vocabulary)).filter(({ text }) => text);
  const commands = [...new Set(lines.flatMap((line) => line.commands))];
  const others = commands.filter((command) => command !== "execute");
  // A keyword outranks whatever would pass a gate, and never a no.
  const statement: Statement = noOrWithdrawal(lines) ??
    (others.length ? null : (yesOrAnswer(lines) ?? signature(lines))) ?? {
      type: "remark",
      looksLike: resemblance(lines, vocabulary),
    };
  return {
    statement,
    lines,
    commands: statement.type === "signature" ? commands : others,
    opensWithCommand: Boolean(lines[0]?.opener),
    hasCopy: Boolean(beforeCopy?.length),
  };
}

/** What may lead up to a stop in a code span that is still meant as one. */
const PLEA = /^(?:@\S+\s+)*(?:please,?\s+)?[/@]?$/i;

function lineReader({ appLogin, keywords }: Vocabulary): (line: Line) => ReadLine {
  const spell = addressReader(appLogin);
  const spellings: Vocabulary["keywords"] = keywords.map(([command, words]) => [command, spell(normalise(words))]);
  const findKeywords = keywordFinder(spellings);
  const anyKeyword = keywordPattern(spellings);
  return (line) => {
    const masked = spell(line.text);
    const spans = line.spans.values();
    const spelt = spell(masked.replaceAll(MASK, () => spans.next().value || MASK));
    const [first] = findKeywords(spelt);
    // People paste what a comment asks for, backticks and all. Elsewhere a keyword in a code span is only mentioned.
    const opener = first && !line.listed && /^[/@]?$/.test(withoutAddress(first.before)) ? first : null;
    const plea = first?.command === "stop" && !line.listed && PLEA.test(withoutAddress(first.before)) ? first : null;
    const uses = findKeywords(masked);
    const said = spoken(withoutAddress(spelt));
    const bare = uses.length ? masked.replace(anyKeyword, MASK) : masked;
    // Spreading `line` here would take longer than all the rest.
    return {
      text: withoutAddress(masked),
      literal: line.literal,
      spans: line.spans,
      listed: line.listed,
      beforeCode: line.beforeCode,
      said,
      talk: bare === spelt ? said : spoken(withoutAddress(bare)),
      commands: [opener ?? plea, ...uses].flatMap((use) => use?.command ?? []),
      opener,
    };
  };
}

function targetOf({ groups }: RegExpExecArray): Target {
  return { name: groups?.name?.replaceAll("—", "-") ?? null, round: groups?.round ? Number(groups.round) : null };
}

/** A picture, struck text or a list's bullet does not keep a no from counting. */
function noOrWithdrawal(lines: ReadLine[]): Statement | null {
  const wordsOf = ({ said }: ReadLine) => spoken(said.replaceAll(MASK, " "));
  const opening = lines.find(wordsOf);
  if (!opening) return null;
  const first = wordsOf(opening);
  const no = FORMS.no.exec(first);
  if (no) return { type: "no", ...targetOf(no) };
  const withdrawal = FORMS.withdrawal.exec(first) ?? FORMS.withdrawalAfterName.exec(first);
  if (!withdrawal) return null;
  // Ending an objection lets things happen, so it takes more than taking back a yes does.
  const isPlain = !lines[0]?.listed && !lines.some((line) => FORMS.no.test(wordsOf(line)));
  return {
    type: "withdrawal",
    endsObjection: isPlain && Boolean(withdrawal.groups?.withdraw),
    ...targetOf(withdrawal),
  };
}

function yesOrAnswer([first, second]: ReadLine[]): Statement | null {
  if (!first || first.listed) return null;
  const yes = FORMS.yes.exec(first.said);
  if (yes) return second ? null : { type: "yes", withComments: false, ...targetOf(yes) };
  const commented = FORMS.yesWithComments.exec(first.said);
  const overriding = FORMS.override.exec(first.said);
  const label = commented ?? overriding ?? FORMS.answer.exec(first.said);
  if (!label || !(second || first.beforeCode || /[^\s\p{P}]/u.test(label.groups?.words ?? ""))) return null;
  if (commented) return { type: "yes", withComments: true, ...targetOf(label) };
  return { type: overriding ? "override" : "answer", ...targetOf(label) };
}

function signature(lines: ReadLine[]): Statement | null {
  const [line, another] = lines.filter((each) => !isChecklistLine(each));
  if (another || line?.opener?.command !== "execute") return null;
  const signed = FORMS.signed.exec(line.opener.after.toLowerCase().replace(/\s+/g, " "));
  return signed && { type: "signature", ...targetOf(signed) };
}

function resemblance(lines: ReadLine[], { isGate }: Vocabulary): Extract<Statement, { type: "remark" }>["looksLike"] {
  // A line that opens with a pasted phrase is read with it.
  const talk = lines.map(({ said, talk }) => (talk.startsWith(MASK) && startsWithPhrase(said) ? said : talk));
  const takesBack = ({ said }: ReadLine) =>
    [FORMS.no, FORMS.withdrawal, FORMS.withdrawalAfterName].some((form) => form.test(said)) ||
    isGate(FORMS.runOn.exec(said)?.groups?.name ?? "");
  // A sentence may be wrapped, as in "Do\nnot ship".
  if (lines.some(takesBack) || HINTS.doubt.test(talk.join("\n")) || HINTS.doubt.test(talk.join(" "))) return "doubt";
  // The rest are hinted at only one kind of gate, and so must not hide a near yes.
  const overrides = ({ said }: ReadLine) =>
    FORMS.override.test(said) || /^\/?override$/.test(said) || isGate(/^\/?override ([\w-]+)/.exec(said)?.[1] ?? "");
  if (lines.some(overrides)) return "override";
  if (HINTS.yes.test(talk.join("\n"))) return "yes";
  if (lines.some(({ commands }) => commands.includes("execute"))) return "signature";
  if (lines.some(isTicked)) return "box";
  if (lines.some(({ said }) => FORMS.answer.test(said) || isGate(/^\/?answer (\S+)/.exec(said)?.[1] ?? "")))
    return "answer";
  return null;
}

const ANY_FORM = new RegExp(String.raw`${PHRASES.replace("/", "")}|answer|override|\[ ?x ?\]`);
/** Tags and links can stand in the middle of a phrase. */
const MARKUP = /<[^<>]*>|\]\([^()]*\)|\[/g;
const { unescapeAll } = markdownParser({ html: false }).utils;

/** A search that is cheap enough for a stranger's comment. False only if it holds no form, hint word or keyword. */
export function mayBeAnswer(body: string, keywords: Vocabulary["keywords"]): boolean {
  const flatten = (text: string) => spoken(text.replace(/[*_`~\\]/g, ""));
  // An address can stand for a keyword's first word.
  const commands = keywords.map(([, words]) => flatten(normalise(words)).replace(/^tickmark/, ""));
  const typed = normalise(unescapeAll(body));
  return [spoken(typed), flatten(typed), flatten(typed.replace(MARKUP, ""))].some(
    (text) =>
      [ANY_FORM, LOOSE_HINTS.doubt, LOOSE_HINTS.yes].some((words) => words.test(text)) ||
      commands.some((words) => text.includes(words)),
  );
}

/** Up to the first colon, or the second if an address has one, and the emphasis or backticks that close there. */
const LABEL =
  /^[^\p{L}\n@]{0,9}(?:(?:@[\w[\]-]{1,50}|tickmark)[:,\s]{1,9})?([^:：\n]{6,200}[:：])(?:[*_`]{1,3}(?!\S))?/iu;

/** The words of a question's answer: the body as it was typed, less its `answer NAME round N:` label. */
export function answerText(body: string): string {
  const start = Math.max(body.search(/^(?![ \t]*>).*\S/m), 0);
  const [whole = "", label = ""] = LABEL.exec(body.slice(start)) ?? [];
  const isLabel = FORMS.answer.test(spoken(normalise(label).replace(/[*_`]/g, "")));
  return (isLabel ? body.slice(0, start) + body.slice(start + whole.length).trimStart() : body).trim();
}

// A mail program may append one of the service's comments to a reply without quoting it. Those comments say what to
// type, so reading must stop where one begins.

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

/** The lines that come before a copy of one of our comments and its mail header; null if there is no copy. */
function beforeOwnWords(lines: Line[], vocabulary: Vocabulary): Line[] | null {
  const text = lines.map(({ literal }) => literal).join("\n");
  const sentence = SENTENCES.exec(text)?.index;
  const heading = headingIn(text.slice(0, sentence), vocabulary);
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
function headingIn(text: string, { titles, isGate }: Vocabulary): number | undefined {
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
