import { html, raw } from "hono/html";
import type { Event } from "../../api/events.ts";
import { CHANNEL, PEOPLE, type Person } from "../samples.ts";
import { type Block, buttonsOf, LONGEST_INPUT, type Message, type RichText } from "../slack/messages.ts";
import type { Slack } from "../slack/slack.ts";
import { avatar, clockTime, emptyNote, type Markup } from "./layout.ts";

const STYLES: [RegExp, string][] = [
  [/`([^`\n<]+)`/g, "<code>$1</code>"],
  [/(?<=^|\s)\*([^*\n<]+)\*/g, "<b>$1</b>"],
  [/(?<=^|\s)_([^_\n<]+)_/g, "<i>$1</i>"],
];

const DROPPED = { "unauthorized-actor": "is not an approver", "not-granted": "may not send that from this channel" };

export function slackPanel(slack: Slack, viewer: Person, events: Event[]): Markup {
  const forViewer = slack.ephemerals.filter(({ recipient }) => recipient === viewer.slack);
  const messages = [...slack.messagesIn(CHANNEL), ...forViewer].sort((a, b) => a.ts.localeCompare(b.ts));
  const rows = messages.map((message) => messageRow(message, events));
  return rows.length > 0 ? html`${rows}` : emptyNote("Open an approval to start a thread.");
}

function messageRow(message: Message, events: Event[]): Markup {
  const { ts, user, subtype, blocks } = message;
  const name = nameOf(user);
  const drop = events
    .filter((event) => event.type === "channel.dropped")
    .find((it) => it.ts === ts && it.user === user);
  const buttons = buttonsOf(message).map(
    ({ text, style }, at) =>
      html`<button id="press-${ts}-${at}" class="${style}" data-action="press" data-ts="${ts}" data-button="${at}">${text.text}</button>`,
  );
  const audience =
    "recipient" in message ? "Only visible to you" : subtype === "thread_broadcast" && "Also sent to the channel";
  return html`<article class="message ${message.thread_ts ? "in-thread" : ""}" id="slack-${ts}">
    ${avatar(name)}
    <div>
      <b>${name}</b> ${message.bot_id ? html`<span class="tag">app</span>` : ""}
      <span class="quiet">${clockTime(Number(ts) * 1000)}</span>
      ${audience ? html`<p class="context">${audience}</p>` : ""}
      ${blocks?.map((block) => blockMarkup(block, ts)) ?? html`<p>${mrkdwn(message.text)}</p>`}
      ${drop && html`<p class="context bad">The agent never gets this: ${name} ${DROPPED[drop.reason]}.</p>`}
      ${buttons.length > 0 ? html`<div class="buttons">${buttons}</div>` : ""}
    </div>
  </article>`;
}

function blockMarkup(block: Block, ts: string): Markup | Markup[] {
  if (block.type === "rich_text") return block.elements.map(richText);
  if (block.type === "input") {
    return html`<label class="input">${block.label.text}
      <input id="input-${ts}" data-draft autocomplete="off" maxlength="${LONGEST_INPUT}">
    </label>`;
  }
  if (block.type !== "section") return [];
  const { type, text } = block.text;
  return html`<p class="section">${type === "mrkdwn" ? mrkdwn(text) : decoded(text)}</p>`;
}

function richText({ type, elements }: RichText): Markup {
  const runs = elements.map(runMarkup);
  if (type === "rich_text_preformatted") return html`<pre>${runs}</pre>`;
  return type === "rich_text_quote" ? html`<blockquote><p>${runs}</p></blockquote>` : html`<p>${runs}</p>`;
}

function runMarkup(run: RichText["elements"][number]): Markup {
  const isLink = run.type === "link" && /^https?:\/\//.test(run.url);
  let markup = isLink ? html`<a href="${run.url}">${run.text ?? run.url}</a>` : html`${run.text}`;
  if (run.style?.code) markup = html`<code>${markup}</code>`;
  if (run.style?.bold) markup = html`<b>${markup}</b>`;
  if (run.style?.italic) markup = html`<i>${markup}</i>`;
  return run.style?.strike ? html`<s>${markup}</s>` : markup;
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
    return target.startsWith("@") ? html`<span class="mention">@${nameOf(target.slice(1))}</span>` : html`${label}`;
  });
}

function decoded(text: string): string {
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

export function nameOf(member: string): string {
  return PEOPLE.find(({ slack }) => slack === member)?.login ?? "tickmark";
}
