import { html, raw } from "hono/html";
import { CHANNEL, PEOPLE } from "../samples.ts";
import { type Block, buttonsOf, type Message } from "../slack/messages.ts";
import type { Slack } from "../slack/slack.ts";
import { avatar, clockTime, emptyNote, type Markup } from "./parts.ts";

const STYLES: [RegExp, string][] = [
  [/`([^`\n<]+)`/g, "<code>$1</code>"],
  [/(?<=^|\s)\*([^*\n<]+)\*/g, "<b>$1</b>"],
  [/(?<=^|\s)_([^_\n<]+)_/g, "<i>$1</i>"],
];

export function slackPanel(slack: Slack): Markup {
  const messages = slack.messagesIn(CHANNEL);
  return messages.length > 0 ? html`${messages.map(messageRow)}` : emptyNote("Open an approval to start a thread.");
}

function messageRow(message: Message): Markup {
  const name = nameOf(message.user);
  const buttons = buttonsOf(message).map(
    ({ text, style }, at) =>
      html`<button class="${style}" data-action="press" data-ts="${message.ts}" data-button="${at}">${text.text}</button>`,
  );
  return html`<article class="message ${message.thread_ts ? "in-thread" : ""}">
    ${avatar(name)}
    <div>
      <b>${name}</b> ${message.bot_id ? html`<span class="tag">app</span>` : ""}
      <span class="quiet">${clockTime(Number(message.ts) * 1000)}</span>
      ${message.blocks?.map(blockText) ?? html`<p>${mrkdwn(message.text)}</p>`}
      ${buttons.length > 0 ? html`<div class="buttons">${buttons}</div>` : ""}
    </div>
  </article>`;
}

function blockText(block: Block): Markup[] {
  const texts =
    block.type === "context" ? block.elements : block.type === "section" || block.type === "header" ? [block.text] : [];
  return texts.map(
    ({ type, text }) => html`<p class="${block.type}">${type === "mrkdwn" ? mrkdwn(text) : decoded(text)}</p>`,
  );
}

/** Slack's markup: links and mentions in angle brackets, and around them a few styles, applied after escaping. */
function mrkdwn(text: string): Markup[] {
  return text.split(/<([^<>]+)>/).map((part, at) => {
    if (at % 2 === 0) {
      const escaped = String(html`${decoded(part)}`);
      return raw(STYLES.reduce((styled, [pattern, tag]) => styled.replace(pattern, tag), escaped));
    }
    const [target = "", label = target] = part.split(/\|(.*)/).map(decoded);
    if (/^https?:\/\//.test(target)) return html`<a href="${target}">${label}</a>`;
    return html`<span class="mention">${target.startsWith("@") ? `@${nameOf(target.slice(1))}` : label}</span>`;
  });
}

function decoded(text: string): string {
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

function nameOf(member: string): string {
  return PEOPLE.find(({ slack }) => slack === member)?.login ?? "tickmark";
}
