// From a comment's source to the lines that its writer wrote in their own voice.
import type { Token } from "markdown-it";
import { markdownParser, narrowed, parseHead, widened } from "./markdown.ts";
import { normalise, withoutInvisible } from "./normalise.ts";
import { HINTS, spoken, startsWithPhrase } from "./phrases.ts";

/** Stands for a code span or struck-out text: it says nothing, but what surrounds it is not adjacent. */
export const MASK = "\uFFFC";

/** A line that the author wrote in their own voice, with emphasis removed. */
export interface Line {
  text: string;
  /** The same with code spans and tags spelt out, for matching ids and statements. */
  literal: string;
  /** For each MASK in `text`, the code that it stands for; "" if it is not code. */
  spans: string[];
  /** One entry of a list or a table. */
  listed: boolean;
  /** A code block follows it. */
  beforeCode?: true;
}

export interface Prose {
  lines: Line[];
  /** A signature or a mail header cut the reading short. */
  hasTrailer: boolean;
  /** Whether a marker stands anywhere outside quotes and code. */
  carries(marker: string): boolean;
}

const parsers = { github: markdownParser({ html: true }), slack: markdownParser({ html: false }) };
type Dialect = keyof typeof parsers;

const MUTING_TAG = /^<(\/?)(?:blockquote|q|pre|code|tt|kbd|samp|del|s|strike)[\s>]/i;
const BLOCK_TAG = /^<(?:blockquote|pre)/i;
const LIST_LINE = /^(?:\s|[-*+]\s|\d{1,9}[.)]\s)/;
const HTML_PIECE = /(<!--[\s\S]*?(?:-->|$)|<\/?[a-z][^<>]*>)/i;

/** What a comment says once quotes, code and a mail program's additions are set aside, in one spelling. */
export function readProse(body: string, dialect: Dialect = "github"): Prose {
  const source = withoutInvisible(body).split(/\r\n|\r|\n/);
  const whole = read(source, dialect);
  const own = dialect === "github" ? requoted(source.slice(0, trailerLine(source, whole.tokens))) : source;
  const isWhole = own.length === source.length && own.every((line, at) => line === source[at]);
  const searched = [...whole.reader.unquoted, ...whole.reader.leftOpen, whole.rest].map(narrowed);
  const { reader, rest } = isWhole || whole.rest ? whole : read(own, dialect);
  return {
    lines: [...reader.lines, ...unparsedLines(rest)],
    hasTrailer: own.length < source.length,
    carries: (marker) => searched.some((piece) => piece.includes(narrowed(withoutInvisible(marker)))),
  };
}

/** Lines past the parser's cap may hold a stop or a no. The mask keeps them, and the reply, from passing anything. */
function unparsedLines(rest: string): Line[] {
  const unquoted = rest.split("\n").filter((line) => /^\s*[^\s>]/.test(line));
  return (rest ? ["", ...unquoted] : []).map((line) => {
    const text = MASK + oneLine(line.replace(/[*_`]/g, ""));
    return { text, literal: text, spans: [""], listed: true };
  });
}

function trailerLine(source: string[], tokens: Token[]): number | undefined {
  const inCode = new Uint8Array(source.length);
  for (const { type, map } of tokens) if (type === "fence" && map) inCode.fill(1, map[0], map[1]);
  const line = source.findIndex((_, at) => !inCode[at] && startsTrailer(source, at));
  return line < 0 ? undefined : line;
}

function read(source: string[], dialect: Dialect): { reader: Reader; tokens: Token[]; rest: string } {
  const { tokens, rest } = parseHead(parsers[dialect], source.join("\n"));
  const reader = new Reader(source);
  let quoted = 0;
  for (const [at, token] of tokens.entries()) {
    if (token.tag === "blockquote") quoted += token.nesting;
    if (quoted) continue;
    if (token.tag === "li") reader.lists += token.nesting;
    if (token.tag === "table") reader.tables += token.nesting;
    if (token.type === "fence" && isUnclosed(token)) reader.unquoted.push(token.content);
    if (token.tag === "code" && widened(token.content).trim()) reader.codeBlock();
    if (token.type === "html_block") reader.htmlBlock(token);
    if (token.type === "inline") reader.inline(token, tokens[at + 2]?.type === "blockquote_open");
  }
  return { reader, tokens, rest };
}

export function isUnclosed({ map, content }: Token): boolean {
  return map !== null && content.replace(/\n$/, "").split("\n").length === map[1] - map[0] - 1;
}

const oneLine = (text: string): string => normalise(widened(text)).replaceAll("\n", " ").trim();

class Reader {
  readonly lines: Line[] = [];
  readonly unquoted: string[] = [];
  /** What stands in a block that is never closed. An agent's marker must not be lost because its output was cut short. */
  leftOpen: string[] = [];
  lists = 0;
  tables = 0;
  readonly #source: string[];
  /** The line of the source that is being read. */
  #row = 0;
  #muted = 0;
  #text = "";
  #literal = "";
  #spans: string[] = [];

  constructor(source: string[]) {
    this.#source = source;
  }

  inline({ children, content, map }: Token, beforeQuote: boolean): void {
    this.#row = map?.[0] ?? this.#row;
    const first = this.lines.length;
    if (!this.#muted && !children?.some(({ type }) => type === "code_inline" || type === "html_inline")) {
      this.unquoted.push(content);
    }
    for (const child of children ?? []) {
      if (child.type === "text") this.#words(child.content);
      else if (child.type === "html_inline") this.#html(child.content);
      else if (child.type === "code_inline") this.#code(child.content);
      else if (child.type === "image") this.#mask("");
      else if (child.tag === "s") this.#mute(child.nesting);
      else if (child.tag === "br") this.#endLine();
    }
    this.#endLine();
    if (beforeQuote) this.#dropAttribution(first);
  }

  htmlBlock({ content, map }: Token): void {
    this.#row = map?.[0] ?? this.#row;
    for (const [at, piece] of content.split(HTML_PIECE).entries()) {
      if (at % 2) this.#html(piece);
      else {
        for (const [index, words] of piece.split("\n").entries()) {
          if (index) this.#endLine();
          this.#words(words);
        }
      }
    }
    this.#endLine();
  }

  codeBlock(): void {
    const last = this.lines.at(-1);
    if (last) last.beforeCode = true;
  }

  #words(words: string): void {
    if (this.#muted) this.leftOpen.push(words);
    else {
      this.#text += words;
      this.#literal += words;
    }
  }

  #code(content: string): void {
    if (this.#muted) return;
    this.#mask(content);
    this.#literal += content;
  }

  #mask(code: string): void {
    this.#text += MASK;
    this.#spans.push(code);
  }

  #html(html: string): void {
    const muting = MUTING_TAG.exec(html);
    if (muting) this.#mute(muting[1] ? -1 : 1, BLOCK_TAG.test(html));
    (this.#muted ? this.leftOpen : this.unquoted).push(html);
    if (muting || this.#muted) return;
    if (/^<br\b/i.test(html)) this.#endLine();
    else if (/^<(?:img|video)\b/i.test(html)) this.#mask("");
    else if (!html.startsWith("<!--")) this.#literal += html;
  }

  #mute(nesting: number, isBlock = false): void {
    // A quote or a code block on lines of its own leaves no trace, as in Markdown.
    if (nesting > 0 && !this.#muted && !(isBlock && !this.#text.trim())) this.#mask("");
    this.#muted = Math.max(0, this.#muted + nesting);
    if (!this.#muted) this.leftOpen = [];
  }

  #endLine(): void {
    const masked = widened(this.#text).trim();
    // Markdown takes the line under a list into its last entry, which is not what the writer meant.
    const listed = this.tables > 0 || (this.lists > 0 && LIST_LINE.test(this.#source[this.#row] ?? ""));
    const spans = this.#spans.map(oneLine);
    const text = masked === MASK && !listed && spans[0] ? spans.shift() : oneLine(masked);
    // A quote that Markdown did not take for one, as with a full-width sign, is still somebody else's words.
    if (text && !text.startsWith(">")) this.lines.push({ text, literal: oneLine(this.#literal), spans, listed });
    this.#row++;
    this.unquoted.push(this.#text);
    this.#text = "";
    this.#literal = "";
    this.#spans = [];
  }

  #dropAttribution(first: number): void {
    const paragraph = this.lines.slice(Math.max(first, this.lines.length - 8)).map(({ literal }) => literal);
    this.lines.length -= headerLength(paragraph);
  }
}

// What mail programs add to a reply. Their words differ by language, so they are known by their shape.

const SIGNATURE =
  /^(?:--|_{20,}|-{2,} ?Original Message ?-{2,}|(?:Sent from my|Get Outlook for|Sendt fra min|Skickat från min|Envoyé de mon|Enviado desde mi|Enviado do meu|Inviato da|Verzonden vanaf mijn) .{1,60}|Von meinem .{1,40} gesendet|发自我的.{1,40}|\w{1,20}から送信)$/i;
/** "From: …", in any language. */
const FIELD = /^\**[\p{L}\p{M} -]{1,20}[:：]\**\s?\S/u;
const SEPARATOR = /^[-_=—]{2,}.{0,60}$/;
const SENDER = /notifications@github\.com|\*\*\*@|@\*?\.\*|\[bot\]/i;
const DATE = /(?<!\d)(?:(?:19|20)\d\d(?!\d)|\d{1,2}[./-]\d{1,2}[./-]\d\d)/;

/** "Not approved: it drops an index" has the shape of a header's field. */
const isAnswer = (line: string): boolean =>
  startsWithPhrase(line) || HINTS.doubt.test(spoken(line.split(":", 1)[0] ?? ""));

/** Whether a signature, or the header of an unquoted copy, starts at this line of a reply's source. */
function startsTrailer(source: string[], at: number): boolean {
  const line = source[at]?.trimEnd() ?? "";
  if (SIGNATURE.test(line)) return at > 0;
  const [from = "", ...rest] = source.slice(SEPARATOR.test(line) ? at + 1 : at, at + 5);
  if (!FIELD.test(from) || isAnswer(from) || !FIELD.test(rest[0] ?? "")) return false;
  if (at > 0 && /^From: /.test(from) && /^(?:Sent|Date): /.test(rest[0] ?? "")) return true;
  return SENDER.test(from) || (/^[^:：]+[:：]\W*tickmark\W*$/i.test(from) && rest.some((field) => DATE.test(field)));
}

/** How many of the last lines are "On Monday, Alice wrote:", which may be wrapped over two. */
function attributionLength(lines: string[]): number {
  const [before = "", last = ""] = ["", "", ...lines].slice(-2);
  const isAttribution = (text: string) =>
    text.length < 400 &&
    !isAnswer(text) &&
    /:$/.test(text) &&
    (/^On .+\swrote:$/s.test(text) ||
      SENDER.test(text) ||
      (DATE.test(text) && /\d:\d\d|\d\.\d\d\b|<|@|^(?:Am|Le|El|Il|Em|Op|Den) /.test(text)));
  // The date comes first, so a line above that holds it is where the attribution starts.
  if (DATE.test(before) && !DATE.test(last) && isAttribution(`${before} ${last}`)) return 2;
  if (isAttribution(last)) return 1;
  return /^On /.test(before) && isAttribution(`${before} ${last}`) ? 2 : 0;
}

/** How many of the last lines are the header that a mail program puts above its copy of the message answered. */
export function headerLength(lines: string[]): number {
  const start = lines.findLastIndex((line) => isAnswer(line) || !(FIELD.test(line) || SEPARATOR.test(line))) + 1;
  const block = lines.slice(start);
  const isHeader = block.some(
    (line) => SEPARATOR.test(line) || SENDER.test(line) || (block.length > 1 && DATE.test(line)),
  );
  return Math.max(isHeader ? block.length : 0, attributionLength(lines));
}

/**
 * Puts back into a quote the lines that wrapping spilt out of it. Markdown does that only for a paragraph, and not for
 * a heading, code or an HTML comment.
 */
function requoted(source: string[]): string[] {
  const lines = [...source];
  let hasSpilt = false;
  for (let start = 1; start < source.length; start++) {
    const follows = (hasSpilt ? /^>/ : /^>.*[^>\s]/).test(source[start - 1] ?? "");
    let end = start;
    while (follows && /^(?!>).*\S/.test(source[end] ?? "")) end++;
    if (end === start) continue;
    // Lines under a quote may be the reply itself, unless the quote goes on below them or has spilt before.
    hasSpilt ||=
      source[end]?.startsWith(">") ||
      source
        .slice(start - 1, end)
        .join("")
        .trimEnd()
        .endsWith("-->");
    if (hasSpilt) for (let at = start; at < end; at++) lines[at] = `> ${source[at]}`;
    hasSpilt &&= source[end]?.startsWith(">") ?? false;
    start = end;
  }
  return lines;
}
