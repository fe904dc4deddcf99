import MarkdownIt, { type Token } from "markdown-it";

/** Stands for a code span or struck-out text: it says nothing, but what surrounds it is not adjacent. */
export const MASK = "\uFFFC";

/** A line that the author wrote in their own voice, with emphasis removed. */
export interface Line {
  text: string;
  /** The same with code spans and tags spelt out, for matching ids and statements. */
  literal: string;
  /** One entry of a list or a table. */
  listed: boolean;
}

export interface Prose {
  lines: Line[];
  /** Whether a marker stands anywhere outside quotes and code. */
  carries(marker: string): boolean;
}

const MAX_NESTING = 40;
const parser = (html: boolean) => new MarkdownIt({ html, maxNesting: MAX_NESTING });
const parsers = { github: parser(true), slack: parser(false) };
export type Dialect = keyof typeof parsers;

/** Zero-width characters come along when text is copied, from our own comments too. */
export const withoutInvisible = (text: string): string => text.replace(/[\u200B\u2060\uFEFF]/g, "");

const MUTING_TAG = /^<(\/?)(?:blockquote|q|pre|code|tt|kbd|samp|del|s|strike)[\s>]/i;
const HTML_PIECE = /(<!--[\s\S]*?(?:-->|$)|<\/?[a-z][^<>]*>)/i;
/** Where a mail program starts its signature, or its unquoted copy of the message answered. */
const MAIL_TRAILER = /^(?:--|_{20,}|-{2,} ?Original Message ?-{2,}|Sent from my .{1,40}|Get Outlook for .{1,60})$/i;
const MAIL_HEADERS = /^From: .+\n(?:Sent|Date): /;
const MAIL_ATTRIBUTION = /^On .{1,300}\swrote:$/s;

/** What a comment says once quotes, code and a mail program's additions are set aside. */
export function readProse(body: string, dialect: Dialect = "github"): Prose {
  const source = withoutInvisible(body).split(/\r\n|\r|\n/);
  const parse = (lines: string[]) => parsers[dialect].parse(lines.join("\n"), {});
  const tokens = parse(source);
  const whole = readTokens(tokens);
  const trailer = dialect === "github" ? trailerLine(source, tokens) : -1;
  // The parser drops whatever follows its deepest level, where a marker may still stand.
  const searched = tokens.some(({ level }) => level >= MAX_NESTING - 1)
    ? [body]
    : [...whole.unquoted, ...whole.leftOpen];
  return {
    lines: (trailer < 0 ? whole : readTokens(parse(source.slice(0, trailer)))).lines,
    carries: (marker) => searched.some((piece) => piece.includes(marker)),
  };
}

function trailerLine(source: string[], tokens: Token[]): number {
  const inCode = new Uint8Array(source.length);
  for (const { type, map } of tokens) if (type === "fence" && map) inCode.fill(1, map[0], map[1]);
  return source.findIndex(
    (line, at) =>
      at > 0 && !inCode[at] && (MAIL_TRAILER.test(line.trimEnd()) || MAIL_HEADERS.test(`${line}\n${source[at + 1]}`)),
  );
}

function readTokens(tokens: Token[]): Reader {
  const reader = new Reader();
  let quoted = 0;
  for (const [at, token] of tokens.entries()) {
    if (token.tag === "blockquote") quoted += token.nesting;
    if (quoted) continue;
    if (token.tag === "li" || token.tag === "table") reader.listed += token.nesting;
    if (token.type === "fence" && isUnclosed(token)) reader.unquoted.push(token.content);
    if (token.type === "html_block") reader.htmlBlock(token.content);
    if (token.type === "inline") reader.inline(token, tokens[at + 2]?.type === "blockquote_open");
  }
  return reader;
}

function isUnclosed({ map, content }: Token): boolean {
  return map !== null && content.replace(/\n$/, "").split("\n").length === map[1] - map[0] - 1;
}

class Reader {
  readonly lines: Line[] = [];
  readonly unquoted: string[] = [];
  /** What stands in a block that is never closed. An agent's marker must not be lost because its output was cut short. */
  leftOpen: string[] = [];
  listed = 0;
  #muted = 0;
  #text = "";
  #literal = "";
  #spans: string[] = [];

  inline({ children, content }: Token, beforeQuote: boolean): void {
    const first = this.lines.length;
    if (!this.#muted && !children?.some(({ type }) => type === "code_inline" || type === "html_inline")) {
      this.unquoted.push(content);
    }
    for (const child of children ?? []) {
      if (child.type === "text") this.#words(child.content);
      else if (child.type === "html_inline") this.#html(child.content);
      else if (child.type === "code_inline") this.#code(child.content);
      else if (child.type === "image") this.#text += MASK;
      else if (child.tag === "s") this.#mute(child.nesting);
      else if (child.tag === "br") this.#endLine();
    }
    this.#endLine();
    if (beforeQuote) this.#dropAttribution(first);
  }

  htmlBlock(content: string): void {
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

  #words(words: string): void {
    if (this.#muted) this.leftOpen.push(words);
    else {
      this.#text += words;
      this.#literal += words;
    }
  }

  #code(content: string): void {
    if (this.#muted) return;
    this.#text += MASK;
    this.#literal += content;
    this.#spans.push(content);
  }

  #html(html: string): void {
    const muting = MUTING_TAG.exec(html);
    if (muting) this.#mute(muting[1] ? -1 : 1);
    (this.#muted ? this.leftOpen : this.unquoted).push(html);
    if (muting || this.#muted) return;
    if (/^<br\b/i.test(html)) this.#endLine();
    else if (!html.startsWith("<!--")) this.#literal += html;
  }

  #mute(nesting: number): void {
    if (nesting > 0 && !this.#muted) this.#text += MASK;
    this.#muted = Math.max(0, this.#muted + nesting);
    if (!this.#muted) this.leftOpen = [];
  }

  #endLine(): void {
    const masked = this.#text.trim();
    const loneSpan = this.listed ? undefined : this.#spans[0];
    const text = masked === MASK ? loneSpan?.trim() : masked;
    if (text) this.lines.push({ text, literal: this.#literal.trim(), listed: this.listed > 0 });
    this.unquoted.push(masked);
    this.#text = "";
    this.#literal = "";
    this.#spans = [];
  }

  /** "On Monday, Alice wrote:", which mail programs may wrap over two lines. */
  #dropAttribution(first: number): void {
    for (const start of [this.lines.length - 1, this.lines.length - 2]) {
      const tail = this.lines.slice(start).map(({ text }) => text);
      if (start >= first && MAIL_ATTRIBUTION.test(tail.join("\n"))) return void this.lines.splice(start);
    }
  }
}
