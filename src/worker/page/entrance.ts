// The pages on the way to a round: signing in, enrolment, the list, and a notice.
import { html } from "hono/html";
import type { Problem } from "../../api/problem.ts";
import { subjectOf } from "../../common/hook/question.ts";
import type { Waiting } from "../service/approvers.ts";
import { layout, logo, region, requester, status, type Visit, when } from "./layout.ts";
import { type Markup, plain, verbatim } from "./text.ts";

/** The same at every address, so that it tells a stranger nothing. */
export const signInPage = (origin: string): Markup =>
  layout(
    { origin },
    "Approvals",
    html`<section class="card alone">
  ${logo}
  <h1>See what waits for you</h1>
  <p class="quiet">Your passkey shows who you are. Nothing is answered until you use it again.</p>
  ${status}
  <div class="buttons"><button type="button" class="primary" data-action="signIn">Sign in</button></div>
  <p class="quiet">No passkey yet? <a href="/enrol">Make one</a>.</p>
</section>`,
  );

export const enrolPage = (origin: string): Markup =>
  layout(
    { origin },
    "Make a passkey",
    html`<h1>Make a passkey</h1>
<p class="quiet">An agent can use your GitHub token, but not your passkey. This page stores nothing: it shows an entry for the service's settings.</p>
<section class="card" id="enrolled" tabindex="-1" hidden>
  <h2>Your entry</h2>
  <p>Add this to <code>wrangler.toml</code> and deploy, or send it to whoever does. It holds no secret. After the deploy you can <a href="/">see what waits for you</a>.</p>
  <pre><code id="entry"></code></pre>
  <div class="buttons"><button type="button" class="primary" data-action="copy">Copy the entry</button></div>
</section>
<div class="dock">${status}</div>
<form class="card" id="enrolment" novalidate>
  <label for="login">GitHub login</label>
  <input id="login" autocomplete="username" autocapitalize="none" spellcheck="false" required>
  <label for="account">GitHub account id</label>
  <input id="account" inputmode="numeric" autocomplete="off" aria-describedby="where" required>
  <p class="hint" id="where">It is the number that <code>gh api user --jq .id</code> prints, and the <code>id</code> at <code>api.github.com/users/YOUR-LOGIN</code>.</p>
  <div class="buttons"><button class="primary" data-action="enrol">Create a passkey</button></div>
</form>`,
  );

export function noticePage(visit: Visit, { code, message }: Problem): Markup {
  const heading = code === "not-found" ? "Nothing for you here" : "This cannot be shown now";
  return layout(
    visit,
    heading,
    html`<section class="card alone">
  <h1>${heading}</h1>
  ${region("notice", html`<p class="quiet">${message}</p>`)}
  <p><a href="/">See what waits for you</a></p>
  ${status}
</section>`,
  );
}

const NOTHING = html`<section class="alone">
  ${logo}
  <h1>Nothing waits for you</h1>
  <p class="quiet">A request appears here as soon as it needs your answer.</p>
</section>`;

const LONGEST_SUBJECT = 160;

export function listPage(visit: Visit, { gates, gaps }: Waiting): Markup {
  const list = html`<h1>Waiting for you</h1>
<ul class="gates">${gates.map(row)}</ul>
${gaps.map(({ owner, why }) => html`<p class="notice bad">Gates of ${owner} may be missing. ${why}</p>`)}`;
  return layout(
    visit,
    "Waiting for you",
    html`${region("list", gates.length || gaps.length ? list : NOTHING)}
<div class="dock">${status}</div>`,
  );
}

function row(gate: Waiting["gates"][number]): Markup {
  const { title, name, workItem, requestedBy, openedAt, expiresAt, page, call } = gate;
  const subject = call && subjectOf(call);
  const start = subject && (subject.length > LONGEST_SUBJECT ? `${subject.slice(0, LONGEST_SUBJECT)} …` : subject);
  return html`<li class="card">
  <h2><a href="${page}">${plain(title ?? name)}</a></h2>
  ${start && html`<pre>${verbatim(start)}</pre>`}
  <p class="quiet">${call ? workItem.split("#")[0] : `${workItem} · ${name}`}</p>
  <p class="quiet">Asked ${when(openedAt)}${requestedBy && ` by ${requester(requestedBy)}`}</p>
  ${expiresAt && html`<p class="due">Expires ${when(expiresAt)}</p>`}
</li>`;
}
