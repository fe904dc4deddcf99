import { html } from "hono/html";
import type { Account } from "../github/accounts.ts";
import type { Box, Comment } from "../github/comment.ts";
import type { Issue } from "../github/issue.ts";
import { renderMarkdown } from "./markdown.ts";
import { avatar, clockTime, type Markup } from "./parts.ts";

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
