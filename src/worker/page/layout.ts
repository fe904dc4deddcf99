// What all pages share: their frame, and how they word a time and a requester.
import { hash } from "node:crypto";
import { html, raw } from "hono/html";
import type { Requester } from "../../api/gate.ts";
import { DAY, HOUR, MINUTE } from "../../time.ts";
import type { KeyHolder } from "../work-item/passkeys.ts";
import { LIVE_SCRIPT, notifyButton } from "./live.ts";
import { script } from "./script.ts";
import { STYLE } from "./style.ts";
import type { Markup } from "./text.ts";

/** Where the page is, and who is signed in. */
export interface Visit {
  origin: string;
  person?: KeyHolder;
}

const SCRIPT = `(${script})(window)`;
const sourceOf = (text: string): string => `'sha256-${hash("sha256", text, "base64")}'`;

/** The script and the style are part of each page, so that one request shows it. */
export const CONTENT_SECURITY_POLICY = {
  defaultSrc: ["'none'"],
  scriptSrc: [sourceOf(SCRIPT), sourceOf(LIVE_SCRIPT)],
  workerSrc: ["'self'"],
  manifestSrc: ["'self'"],
  styleSrc: [sourceOf(STYLE)],
  imgSrc: ["'self'", "data:"],
  connectSrc: ["'self'"],
  baseUri: ["'none'"],
  formAction: ["'none'"],
  frameAncestors: ["'none'"],
};

const LOGO = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" aria-hidden="true"><rect width="24" height="24" rx="7" fill="#17753a"/><path d="m6.5 12.5 4 4 7-8.5" fill="none" stroke="#fff" stroke-width="2.6" stroke-linecap="round" stroke-linejoin="round"/></svg>`;
export const logo = raw(LOGO);

/** Where the script says how things went. Each page has one, beside its buttons. */
export const status = html`<p id="status" role="status"></p>`;

/** A part that the script replaces when the service would now write it otherwise. The rest of a page never changes. */
export const region = (id: string, content: unknown): Markup => html`<div id="${id}" data-region>${content}</div>`;

export function layout({ origin, person }: Visit, title: string, content: Markup): Markup {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<title>${title} · tickmark</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(LOGO)}">
<link rel="apple-touch-icon" href="/icon.png">
<link rel="manifest" href="/manifest.webmanifest">
<style>${raw(STYLE)}</style>
</head>
<body data-origin="${origin}" data-person="${person?.githubId}">
<header>
  <a class="brand" href="/">${logo} tickmark</a>
  ${person && html`<span class="quiet">${person.github}</span><button type="button" class="link" data-action="signOut">Sign out</button>`}
</header>
<main>
${content}
<noscript><p class="notice bad">Passkeys need JavaScript, which is turned off.</p></noscript>
</main>
<script type="module">${raw(SCRIPT)}</script>
${person && html`${notifyButton}<script type="module">${raw(LIVE_SCRIPT)}</script>`}
</body>
</html>`;
}

const relative = new Intl.RelativeTimeFormat("en");

/** Such as "3 hours ago" or "in 2 days". */
export function when(time: string): Markup {
  return html`<time datetime="${time}">${fromNow(Date.parse(time) - Date.now())}</time>`;
}

function fromNow(ms: number): string {
  const distance = Math.abs(ms);
  if (distance < MINUTE) return ms > 0 ? "in under a minute" : "just now";
  if (distance < 2 * HOUR) return relative.format(Math.trunc(ms / MINUTE), "minute");
  if (distance < 2 * DAY) return relative.format(Math.trunc(ms / HOUR), "hour");
  return relative.format(Math.trunc(ms / DAY), "day");
}

export function requester({ caller, actor, run, rerunBy }: Requester): string {
  if (run) return `${actor}, in workflow run ${run}${rerunBy ? `, which ${rerunBy} re-ran` : ""}`;
  if (caller === "api-token") return "a holder of the API token";
  return actor && caller ? `${actor}, through ${caller}` : (actor ?? caller ?? "a policy");
}
