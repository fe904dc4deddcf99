// What GitHub hides from a reader. Nobody has vetted it, so it must not reach an agent. The rest stays as it was typed.
import type { Token } from "markdown-it";
import { markdownParser, narrowed, parseHead } from "../../rules/text/markdown.ts";

/** From and to, as offsets in the source. */
type Range = [number, number];

/** Turns a range in a token's content into one in the source. */
type Place = (from: number, length: number) => Range;

// With images off, their descriptions are parsed in place like a link's text.
const parser = markdownParser({ html: true }).disable(["strip_references", "image"]);
parser.validateLink = () => true;

/** Where in its paragraph each inline token starts, which the parser does not record. */
const starts = new WeakMap<Token, number>();
parser.inline.State = class extends parser.inline.State {
  override push(type: string, tag: string, nesting: Token["nesting"]): Token {
    const token = super.push(type, tag, nesting);
    starts.set(token, this.pos);
    return token;
  }
};

const INVISIBLE = String.raw`[[\p{Default_Ignorable_Code_Point}\p{Cc}\uFFF9-\uFFFB]--[\t-\r\x85]]`;
const ONLY_INVISIBLE = new RegExp(`^${INVISIBLE}+$`, "v");
const JOINING_LETTER = String.raw`[[\p{L}\p{M}]&&[\u0600-\u0DFF]]`;
/** Emoji and the scripts from Arabic to Sinhala are spelt with some of these characters. The group matches those uses. */
const CHARACTER = new RegExp(
  String.raw`((?=\p{Emoji}[^\0-\x7F])\p{RGI_Emoji}|(?<=${JOINING_LETTER})[\u200C\u200D])|${INVISIBLE}|&#?\w{1,31};`,
  "gv",
);
/** A browser takes `<?…>` and `<!…>` for comments too. */
const COMMENT = /<!--(?:-?>|[\s\S]*?(?:-->|$))|<[!?][^>]*>?/g;
const FOOTNOTE = /^\[\^([^\s[\]]+)\]:.*(?:\n(?!\[\^).*)*/gm;
const FOOTNOTE_USE = /\[\^([^\s[\]]+)\](?!:)/g;
/** Most text has none of this, and need not be parsed. */
const SUSPECT = new RegExp(String.raw`<[!?]|\]:|\||&#?\w+;|${INVISIBLE}`, "v");

/** Without HTML comments, unused definitions, surplus table cells and invisible characters. `hid` if it had any outside code. */
export function visibleText(markdown: string, as: "document" | "line" = "document") {
  // A byte-order mark is the editor's, not the writer's.
  const source = markdown
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replaceAll("\0", "\uFFFD");
  if (!SUSPECT.test(source)) return { text: source, hid: false };
  const { tokens, rest } =
    as === "line" ? { tokens: parser.parseInline(narrowed(source), {}), rest: "" } : parseHead(parser, source);
  const { hidden, code } = new Survey(narrowed(source), tokens);
  // What was not parsed may hide anything. So may the lines just above it, since the cut can fall inside a comment.
  if (rest) hidden.push([source.lastIndexOf("\n\n", source.length - rest.length) + 1, source.length]);
  const inCode = new Uint8Array(source.length);
  for (const range of code) inCode.fill(1, ...range);
  for (const { 0: found, 1: spelling, index } of source.matchAll(CHARACTER)) {
    if (!spelling && !inCode[index] && ONLY_INVISIBLE.test(parser.utils.unescapeAll(found)))
      hidden.push([index, index + found.length]);
  }

  let [text, end] = ["", 0];
  for (const [from, to] of hidden.sort(([a], [b]) => a - b)) {
    if (from > end) text += source.slice(end, from);
    end = Math.max(end, to);
  }
  return { text: text + source.slice(end), hid: hidden.length > 0 };
}

/** Finds where in the source the parser saw code, and where it saw what is not shown. */
class Survey {
  readonly hidden: Range[] = [];
  readonly code: Range[] = [];
  readonly #source: string;
  readonly #lineStarts: number[];
  readonly #usedLinks: Set<unknown>;
  readonly #usedFootnotes: Set<string | undefined>;
  /** How far the source has been matched with tokens. */
  #cursor = 0;
  /** A comment that its block of HTML left open. It hides the Markdown that follows, up to HTML that closes it. */
  #open: Range | undefined;

  constructor(source: string, tokens: Token[]) {
    this.#source = source;
    this.#lineStarts = [0, ...Array.from(source.matchAll(/\n/g), ({ index }) => index + 1)];
    this.#usedLinks = new Set(tokens.flatMap(({ children }) => children ?? []).map(({ meta }) => meta?.label));
    this.#usedFootnotes = new Set(Array.from(source.toLowerCase().matchAll(FOOTNOTE_USE), ([, label]) => label));
    for (const token of tokens) this.#read(token);
  }

  #read(token: Token): void {
    const { type, map, content, meta } = token;
    const [from, to] = (map ?? []).map((line) => this.#lineStarts[line] ?? this.#source.length);
    this.#cursor = from ?? this.#cursor;
    if (type === "fence" || type === "code_block") this.code.push([from ?? 0, to ?? 0]);
    else if (type === "html_block") this.#html(content, this.#locate(content));
    else if (type === "inline") this.#inline(token, this.#locate(content));
    else if (type === "tr_close") this.#surplusCells();
    // Only a label's first definition can be used.
    else if (type === "reference_definition" && !this.#usedLinks.delete(meta?.label))
      this.hidden.push([this.#source.indexOf("[", from), to ?? 0]);
  }

  #inline({ content, children }: Token, place: Place): void {
    for (const child of children ?? []) {
      const start = starts.get(child) ?? 0;
      if (child.type === "html_inline") this.#html(child.content, (from, length) => place(start + from, length));
      // One more, for the blank that may pad a span.
      if (child.type === "code_inline") this.code.push(place(start + child.markup.length, child.content.length + 1));
    }
    for (const { 0: note, 1: label, index } of content.matchAll(FOOTNOTE)) {
      if (!this.#usedFootnotes.has(label?.toLowerCase())) this.hidden.push(place(index, note.length));
    }
  }

  #html(html: string, place: Place): void {
    if (this.#open && html.includes("-->")) {
      this.#open[1] = place(html.indexOf("-->"), 3)[1];
      this.#open = undefined;
    }
    for (const { 0: comment, index } of html.matchAll(COMMENT)) {
      const range = place(index, comment.length);
      this.hidden.push(range);
      if (this.#open || !comment.startsWith("<!--") || comment.endsWith("-->")) continue;
      range[1] = this.#source.length;
      this.#open = range;
    }
  }

  /** GitHub drops the cells of a row that its header has no column for. */
  #surplusCells(): void {
    const [, border = "", surplus = ""] = /^([ \t]*\|)(.*)/.exec(this.#source.slice(this.#cursor)) ?? [];
    const from = this.#cursor + border.length;
    if (/[^\s|]/.test(surplus)) this.hidden.push([from, from + surplus.length]);
  }

  /** A token's content is the source without quote marks, indents and a cell's backslashes: the rest is there in order. */
  #locate(content: string): Place {
    const places = new Uint32Array(content.length);
    for (let at = 0; at < content.length; at++) {
      const character = content.charAt(at);
      if (!" \t\n".includes(character)) this.#cursor = this.#source.indexOf(character, this.#cursor) + 1;
      places[at] = Math.max(0, this.#cursor - 1);
    }
    return (from, length) => [places[from] ?? 0, (places[from + length - 1] ?? 0) + 1];
  }
}
