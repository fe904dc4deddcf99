import { html, raw } from "hono/html";
import markdownIt from "markdown-it";
import type { Account } from "../github/accounts.ts";
import type { Issue } from "../github/issue.ts";
import type { Box, Comment } from "../github/posts.ts";
import { avatar, clockTime, type Markup } from "./layout.ts";

/** GitHub lets the comment's author and the repository's writers tick its boxes. */
export function mayTick(person: Account, comment: Comment): boolean {
  return comment.author?.id === person.id || comment.issue.repository.canWrite(person);
}

export function issuePanel(issue: Issue, viewer: Account): Markup {
  const opening = card("issue-body", issue.author, clockTime(issue.createdAt), renderMarkdown(issue.body));
  return html`${opening}${issue.comments.map((comment) => commentCard(comment, viewer))}`;
}

function commentCard(comment: Comment, viewer: Account): Markup {
  const { id, author, original, latest, body, boxes } = comment;
  const disabled = mayTick(viewer, comment) ? "" : html`disabled title="Ticking needs write access"`;
  const control = ({ checked, label }: Box, at: number): Markup =>
    html`<input type="checkbox" id="box-${id}-${at}" data-action="tick" data-comment="${id}" data-box="${at}" aria-label="${label}" ${checked ? "checked" : ""} ${disabled}>`;
  const edited = latest === original ? "" : html` · edited by ${latest.editor?.login ?? "ghost"}`;
  const note = html`${clockTime(original.at)}${edited}`;
  return card(`issuecomment-${id}`, author, note, renderMarkdown(body, boxes, control));
}

function card(anchor: string, author: Account | null, note: Markup, body: Markup): Markup {
  const login = author?.login ?? "ghost";
  return html`<article class="comment" id="${anchor}">
    <header>
      ${avatar(login)} <b>${login}</b> ${author?.type === "Bot" ? html`<span class="tag">bot</span>` : ""}
      <span class="quiet">${note}</span>
    </header>
    <div class="prose">${body}</div>
  </article>`;
}

/** As GitHub colours a diff. An empty string leaves the code as it is. */
function highlight(code: string, language: string): string {
  if (language !== "diff") return "";
  return escapeHtml(code).replace(/^\+.*/gm, "<ins>$&</ins>").replace(/^-.*/gm, "<del>$&</del>");
}

/** Images are off, so that no comment makes the browser fetch anything. */
const markdown = markdownIt({ html: true, linkify: true, breaks: true, highlight }).disable("image");
const { escapeHtml } = markdown.utils;
const MENTION = /(?<![\w/])@[a-z\d][a-z\d/-]*/gi;

/** As on GitHub, HTML comments are hidden and a few bare tags work. Any other HTML is shown as text. */
function tameHtml(source: string): string {
  return escapeHtml(source.replace(/<!--[\s\S]*?(?:-->|$)/g, "")).replace(
    /&lt;(\/?(?:sub|sup|kbd|br|details|summary))&gt;/g,
    "<$1>",
  );
}
markdown.renderer.rules.html_block = (tokens, at) => tameHtml(tokens[at]?.content ?? "");
markdown.renderer.rules.html_inline = markdown.renderer.rules.html_block;
markdown.renderer.rules.text = (tokens, at) =>
  escapeHtml(tokens[at]?.content ?? "").replace(MENTION, '<span class="mention">$&</span>');
// The page's content security policy forbids the inline style that would align a cell.
markdown.renderer.rules.th_open = markdown.renderer.rules.td_open = (tokens, at, options, _env, renderer) =>
  renderer.renderToken(tokens, at, options).replace('style="text-align:', 'align="');
markdown.renderer.rules.box = (tokens, at) => tokens[at]?.content ?? "";

/** Renders a comment. Each of `boxes` that begins a list item becomes the control that `control` makes for it. */
export function renderMarkdown(source: string, boxes: Box[] = [], control?: (box: Box, at: number) => Markup): Markup {
  const tokens = markdown.parse(source, {});
  for (const [at, token] of tokens.entries()) {
    const item = tokens[at - 2];
    const first = token.children?.[0];
    const position = boxes.findIndex(({ line }) => line === token.map?.[0]);
    const box = boxes[position];
    if (!box || !control || item?.type !== "list_item_open" || first?.type !== "text") continue;
    item.attrSet("class", "task");
    first.type = "box";
    first.content = control(box, position) + escapeHtml(first.content.replace(/^\[[ xX]\]/, ""));
  }
  return raw(markdown.renderer.render(tokens, markdown.options, {}));
}
