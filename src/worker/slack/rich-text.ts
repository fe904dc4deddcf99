// A prompt as Slack's rich text. Slack reads nothing into its strings: no emoji, no mention and no markup.
import type { RichTextBlock, RichTextSectionLink, RichTextSectionText } from "slack-web-api-client";
import * as z from "zod";
import { losesToMarkdown } from "../../rules/text/inert.ts";
import { markdownParser } from "../../rules/text/markdown.ts";

// Slack has no tables, so they stay as they were typed.
const parser = markdownParser({ html: false }).disable("table");

type Token = ReturnType<typeof parser.parse>[number];
type Run = RichTextSectionText | RichTextSectionLink;
type Style = NonNullable<RichTextSectionText["style"]>;

interface Part {
  type: "rich_text_section" | "rich_text_quote" | "rich_text_preformatted";
  elements: Run[];
}

/** What a section holds. Slack publishes no limit for a block of rich text, so it gets no more. */
const BLOCK_LIMIT = 3000;
const WebAddress = z.url({ protocol: /^https?$/ }).max(BLOCK_LIMIT);
const STYLES: Record<string, keyof Style> = { strong: "bold", em: "italic", s: "strike" };

/** Markdown as it reads on GitHub. */
export function rendered(markdown: string): RichTextBlock[] {
  const parts = losesToMarkdown(markdown) ? [] : partsOf(parser.parse(markdown, {}));
  return parts.length ? blocksOf(parts) : asTyped(markdown);
}

/** Every character, as code. It takes less room than many styles do. */
export const asTyped = (source: string): RichTextBlock[] => blocksOf([preformatted(source)]);

const text = (words: string, style: Style = {}): Run => ({
  type: "text",
  text: words,
  ...(Object.keys(style).length > 0 && { style }),
});

const preformatted = (code: string): Part => ({ type: "rich_text_preformatted", elements: [text(code || " ")] });

/** Slack nests nothing in a list or a quote, so a list's markers are written out. */
function partsOf(tokens: Token[]): Part[] {
  const parts: Part[] = [];
  let [quotes, lists] = [0, 0];
  let marker = "";
  const addLine = (runs: Run[]) => {
    const type = quotes ? "rich_text_quote" : "rich_text_section";
    const indent = "    ".repeat(Math.max(lists - (marker ? 1 : 0), 0));
    const line = [text(indent + marker), ...runs];
    const last = parts.at(-1);
    if (last?.type === type) last.elements.push(text(marker ? "\n" : "\n\n"), ...line);
    else parts.push({ type, elements: line });
    marker = "";
  };
  for (const [at, { type, tag, nesting, info, markup, content, children }] of tokens.entries()) {
    if (tag === "blockquote") quotes += nesting;
    else if (tag === "ul" || tag === "ol") lists += nesting;
    else if (type === "list_item_open") marker += info ? `${info}${markup} ` : "• ";
    else if (type === "list_item_close" && marker) addLine([]);
    else if (type === "hr") addLine([text("———")]);
    else if (type === "inline")
      addLine(runsOf(children ?? [], tokens[at - 1]?.type === "heading_open" ? ["bold"] : []));
    else if (tag === "code") {
      if (marker) addLine([]);
      parts.push(preformatted(content.replace(/\n$/, "")));
    }
  }
  return parts.map((part) => ({ ...part, elements: joined(part.elements) })).filter(({ elements }) => elements.length);
}

function runsOf(tokens: Token[], outer: (keyof Style)[]): Run[] {
  const styles = [...outer];
  let link: Token | undefined;
  return tokens.flatMap((token) => {
    const { type, tag, nesting, content, markup } = token;
    const style: Style = Object.fromEntries(styles.map((name) => [name, true]));
    const name = STYLES[tag];
    if (name && nesting > 0) styles.push(name);
    else if (name) styles.pop();
    else if (type === "link_open") link = token;
    else if (type === "link_close") return link && markup !== "autolink" ? targetOf(link, "href") : [];
    else if (type === "image") return targetOf(token, "src");
    else if (tag === "br") return [text("\n")];
    else return [text(content, type === "code_inline" ? { ...style, code: true } : style)];
    return [];
  });
}

/** A label can claim anything, so it stays text, and the link is the address itself. */
function targetOf(token: Token, attribute: "href" | "src"): Run[] {
  const url = String(token.attrGet(attribute) ?? "");
  const isLink = WebAddress.safeParse(url).success;
  return [text(" ("), isLink ? { type: "link", url } : text(url), text(")")];
}

/** Slack refuses an empty run, and each one takes room. */
function joined(runs: Run[]): Run[] {
  const result: Run[] = [];
  for (const run of runs.filter((each) => lengthOf(each) > 0)) {
    const last = result.at(-1);
    const isAlike = run.type === "text" && JSON.stringify(run.style) === JSON.stringify(last?.style);
    if (isAlike && last?.type === "text") last.text += run.text;
    else result.push({ ...run });
  }
  return result;
}

const lengthOf = (run: Run): number => (run.type === "link" ? run.url : run.text).length;

function blocksOf(parts: Part[]): RichTextBlock[] {
  const blocks: Part[][] = [];
  let room = 0;
  for (const { type, elements } of parts) {
    let part: Part | undefined;
    for (const run of elements.flatMap(piecesOf)) {
      if (lengthOf(run) > room) {
        blocks.push([]);
        [room, part] = [BLOCK_LIMIT, undefined];
      }
      if (!part) {
        part = { type, elements: [] };
        blocks.at(-1)?.push(part);
      }
      part.elements.push(...withoutMentions(run));
      room -= lengthOf(run);
    }
  }
  return blocks.map((elements) => ({ type: "rich_text", elements }));
}

/** Slack should read no mention into a run. In case it or another app ever does, none holds a whole one. */
const withoutMentions = (run: Run): Run[] =>
  run.type === "link" ? [run] : run.text.split(/(?<=<)(?=[!@#])/).map((piece) => ({ ...run, text: piece }));

/** A new block starts a new line, so a long run is split at a line's end if it has one, and never within a character. */
function piecesOf(run: Run): Run[] {
  if (run.type === "link" || run.text.length <= BLOCK_LIMIT) return [run];
  const most = run.text.slice(0, BLOCK_LIMIT).replace(/[\uD800-\uDBFF]$/, "");
  const end = most.lastIndexOf("\n") + 1 || most.lastIndexOf(" ") + 1 || most.length;
  return [{ ...run, text: most.slice(0, end) }, ...piecesOf({ ...run, text: run.text.slice(end) })];
}
