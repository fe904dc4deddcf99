// Other people's text as HTML that fetches nothing, runs nothing and hides nothing.
import { type html, raw } from "hono/html";
import { losesToMarkdown } from "../../rules/text/inert.ts";
import { markdownParser } from "../../rules/text/markdown.ts";
import { asPrinted, spelt, UNSEEN, WIDEST_GAP } from "../../rules/text/unseen.ts";

export type Markup = ReturnType<typeof html>;

const parser = markdownParser({ html: false }).set({ breaks: true }).disable("image");
const { escapeHtml } = parser.utils;

const HIDDEN = new RegExp(`${UNSEEN.source}|[ \\t]{${WIDEST_GAP + 1},}`, "gu");
/** A picture, and the joiner or selector that is a part of it. */
const EMOJI = /(\p{Extended_Pictographic}\p{Emoji_Modifier}?(?:\uFE0F\u200D?|\u200D))/u;

const marked = (run: string): string => `<mark>${spelt(run)}</mark>`;

const exactly = (text: string): string => escapeHtml(text.replaceAll("\r\n", "\n")).replace(HIDDEN, marked);

const prose = (text: string): string =>
  text
    .split(EMOJI)
    .map((part, at) => (at % 2 ? part : exactly(part)))
    .join("");

const block = (code: string): string => `<pre><code>${exactly(code)}</code></pre>`;

parser.validateLink = (address) => /^(https?:\/\/|mailto:)/i.test(address);
const { rules } = parser.renderer;
rules.text = (tokens, at) => prose(tokens[at]?.content ?? "");
rules.code_inline = (tokens, at) => `<code>${exactly(tokens[at]?.content ?? "")}</code>`;
rules.code_block = (tokens, at) => block(tokens[at]?.content ?? "");
rules.fence = (tokens, at) => {
  const { info = "", content = "" } = tokens[at] ?? {};
  return (info.trim() && `<p class="language">${exactly(info.trim())}</p>`) + block(content);
};
// A cell's alignment would be an inline style, which the page's policy forbids.
rules.th_open = () => "<th>";
rules.td_open = () => "<td>";

/** Columns and indents do not wrap, and a phone has room for this many. */
const WIDEST = 12;

function isTooWide(source: string): boolean {
  let columns = 0;
  return parser.parse(source, {}).some(({ type, level, info }) => {
    if (type === "th_open") columns++;
    if (type === "thead_close") columns = 0;
    // A list's margin holds two digits.
    return level + columns > WIDEST || (type === "list_item_open" && info.length > 2);
  });
}

export const markdown = (source: string): Markup =>
  raw(losesToMarkdown(source) || isTooWide(source) ? block(source) : parser.render(source));
export const plain = (text: string): Markup => raw(prose(text));
export const verbatim = (text: string): Markup => raw(exactly(text));

/** A plan or a diff, verbatim and wrapped, with its added and removed lines in colour. */
export function changes(output: string): Markup {
  const text = asPrinted(output);
  // A plan indents its signs. In a diff, an indented one belongs to a line that stays.
  const sign = /^@@ /m.test(text) ? /^[+-]/ : /^ *(?:\+|-(?!-))/;
  const lines = text.split("\n").map((line) => {
    const tag = line.trimStart().startsWith("+") ? "ins" : "del";
    return sign.test(line) ? `<${tag}>${exactly(line)}</${tag}>` : exactly(line);
  });
  // A browser drops the line end that follows the tag, so the text keeps its own.
  return raw(`<pre class="wraps">\n${lines.join("\n")}</pre>`);
}
