import { html } from "hono/html";

export type Markup = ReturnType<typeof html>;

export function avatar(login: string): Markup {
  return html`<span class="avatar ${login}" aria-hidden="true">${login === "tickmark" ? "✓" : login[0]}</span>`;
}

export function clockTime(at: number | string): Markup {
  return html`<time>${new Date(at).toLocaleTimeString("en-GB")}</time>`;
}

export function emptyNote(text: string): Markup {
  return html`<p class="empty">${text}</p>`;
}
