// Other people's text, made safe to put in a comment. A zero-width space breaks whatever GitHub would act on.
// Unlike an escape it works inside code as well, and it looks the same.
import type { Token } from "markdown-it";
import { markdownParser, parseHead } from "./markdown.ts";
import { isUnclosed } from "./prose.ts";
import { codeBlock } from "./unseen.ts";

const blockParser = markdownParser({ html: false }).disable("inline");

const BREAK = "\u200B";

const LIVE = [
  /<(?=[a-z/!?])/gi, // tags and markers
  /\[(?=[\sx]\])/gi, // boxes
  /(?<![a-z0-9])@/gi, // mentions
  /&(?=#|commat;|l(?:sqb|brack);)/g, // the same, spelt as entities
  /tickmark(?=:)/gi, // markers, for readers that look no further
];
/** What a reader that only searches the source would take for a marker or a box. */
const LIVE_IN_CODE = /<(?=!--)|\[(?=[\sx]\])|tickmark(?=:)/gi;
const AT_IN_ADDRESS = /(\bhttps?:\/\/[\w./%-]{1,200}\/)@/g;
const ISSUE_REFERENCE = /#(?=\d)|\bGH-(?=\d)|\/(?:issues|pull)\/(?=\d)/gi;

export const broken = (word: string): string => word.replace(/^./su, `$&${BREAK}`);

/** It reads the same to the service, too, when it is pasted into a reply. */
export const defused = (text: string): string => LIVE.reduce((all, live) => all.replace(live, `$&${BREAK}`), text);

const inert = (text: string): string => defused(text.replace(AT_IN_ADDRESS, "$1%40"));

/** For a closed code block, or lines inside one. */
export const quotedCode = (source: string): string =>
  source
    .replace(LIVE_IN_CODE, `$&${BREAK}`)
    .split("\n")
    .map((line) => `> ${line}`.trimEnd())
    .join("\n");

/** Markdown that still renders. It is quoted, since the end of a quote closes any code block left open. */
export function quoted(markdown: string): string {
  const source = markdown.trimEnd().split(/\r\n|[\r\n\u2028\u2029]/);
  const lines = source.map((line) => `> ${inert(line)}`.trimEnd());
  // Code pings nobody, and may be a command that someone is asked to approve, so it stays as it is wherever it can.
  for (const token of parseHead(blockParser, lines.join("\n")).tokens) {
    if (token.type !== "fence" || token.level !== 1 || !token.markup.startsWith("`") || isUnclosed(token) || !token.map)
      continue;
    for (let at = token.map[0] + 1; at < token.map[1] - 1; at++) lines[at] = quotedCode(source[at] ?? "");
  }
  return lines.join("\n");
}

/** One line of plain text. It refers to no issue, because closing that issue would tick a box on the same line. */
export function plain(text: string): string {
  return inert(text.replace(/\s+/g, " "))
    .replace(ISSUE_REFERENCE, `$&${BREAK}`)
    .replace(/[\\`*_~[\]$]/g, "\\$&");
}

/** For our own names and for logins, which hold no backtick. */
export const code = (text: string): string => `\`${text}\``;

// Whether a prompt may be rendered. The comment, Slack and the page all ask here, so that they show the same thing.

// Without `text_join`, an escape or an entity stays a token of its own.
const parser = markdownParser({ html: false }).disable("text_join");

/** Lines that only a plan or a diff has. Beside one of them, a `-` is a sign and not a bullet. */
const PLAN_LINE = /^[\s>]*(?:\+|[~<] |-$|-\/\+|--- \S|@@ |[*-] [*-] \S.*\w|-\s\s|- \S+ += |- .*\{$|Plan: \d+ to )/;
/** A comment, a tag, a footnote, a formula, or single tildes, between which GitHub strikes the text out. */
const HIDING = /<[!?]|<\/?[a-z][^<>]*>|\[\^|\$[^$\\]*\\[a-z]+\{|\w~[^\s~]+~/i;
/** What a fence may say without its being lost: a language, of those that GitHub shows as code. */
const LANGUAGE = /^\s*(?!math|mermaid|geojson|topojson|stl)[\w+#.-]{1,20}\s*$/i;

const withoutMarkup = (text: string): string => text.replace(/[\s>|:#=*_`~+.)\\-]/g, "");

/** As a comment shows it. */
export const quotedPrompt = (prompt: string): string =>
  quoted(losesToMarkdown(prompt) ? codeBlock(prompt.trimEnd()) : prompt);

/** True if rendering would drop any of its text, or take a plan's sign for a bullet. It is then shown verbatim. */
export function losesToMarkdown(prompt: string): boolean {
  // It is parsed inside a quote, as in the comment, where a tab indents by less.
  const lines = prompt.split(/\r\n|[\r\n\u2028\u2029]/).map((line) => `> ${line}`.trimEnd());
  const { tokens, rest } = parseHead(parser, lines.join("\n"));
  // Link definitions, spare table cells and words beside a fence are in no token.
  const kept = tokens.map(({ info, content }) => (LANGUAGE.test(info) ? info : "") + content);
  if (rest || withoutMarkup(kept.join("")) !== withoutMarkup(lines.join(""))) return true;

  const numbers: number[] = [];
  for (const [at, { type, map, level, markup, info, children }] of tokens.entries()) {
    const [from = 0, to = 0] = map ?? [];
    if (type === "fence") lines.fill("", from, to);
    if (children?.some(losesInline)) return true;
    if (type === "ordered_list_open") numbers[level + 1] = Number(tokens[at + 1]?.info);
    // Entries are numbered anew, which is harmless only if they were in order or all 1.
    if (type === "list_item_open" && info) {
      const shown = numbers[level] ?? 1;
      if (info !== "1" && Number(info) !== shown) return true;
      numbers[level] = shown + 1;
    }
    // A plan indents its signs. A list is indented only under another.
    const isAdrift = level === 1 && tokens[at - 1]?.tag !== "ol" && /^> (?: {2}|\s*\t)/.test(lines[from] ?? "");
    if (type === "bullet_list_open" && (markup === "+" || (markup === "-" && isAdrift))) return true;
  }
  // A backslash that continues a command would become a line break.
  return lines.some((line) => PLAN_LINE.test(line) || line.endsWith("\\"));
}

function losesInline(token: Token, at: number, siblings: Token[]): boolean {
  const { type, tag, nesting, markup, content } = token;
  const [before = "", after = ""] = [siblings[at - 1]?.content, siblings[at + 1]?.content];
  // In `/tmp/*/a/*`, `__init__.py` and `__pycache__` the marks are part of a name.
  if (markup === "__" && nesting > 0 && !/\s/.test(after)) return true;
  if (tag === "em" || tag === "strong")
    return nesting > 0 ? /[\w/.]$/.test(before) || /^[/.]/.test(after) : /^\.?[\w/]/.test(after);
  if (type === "link_open") return Boolean(token.attrGet("title")) || siblings[at + 1]?.type === "link_close";
  if (type === "image") return Boolean(content || token.attrGet("title"));
  return type === "text_special" || (type === "text" && HIDING.test(content));
}
