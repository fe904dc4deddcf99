// One round: what is asked, how it stands, and the person's answer. All of it comes from the stored request.
import { html } from "hono/html";
import { CALL_ATTACHMENT } from "../../api/constants.ts";
import type { Gate, Outcome, Via } from "../../api/gate.ts";
import type { Kind } from "../../api/gate-request.ts";
import { callIn, questionsIn, type ShownCall } from "../../common/hook/tool-call.ts";
import { allows } from "../../rules/kinds.ts";
import { describeRun, warningOfNewerRun } from "../../rules/requester.ts";
import { describeEnd } from "../../rules/wording.ts";
import { isHooks } from "../service/approvers.ts";
import { BEING_CHECKED, type RoundView } from "../work-item/passkeys.ts";
import { questionFields, showCall } from "./call.ts";
import { layout, region, requester, status, type Visit, when } from "./layout.ts";
import { changes, type Markup, markdown, plain, verbatim } from "./text.ts";

const DID: Record<Outcome, string> = {
  attested: "confirmed",
  approved: "approved",
  "approved-with-comments": "approved, with comments",
  overridden: "passed it with an override",
  "changes-requested": "requested changes",
  selected: "confirmed the selection",
  answered: "answered",
};

const MOST_NAMED = 12;

/** The request is in no region, so nothing changes it while it is read. `keys` are the ids of the person's passkeys. */
export function roundPage(visit: Visit, view: RoundView, keys: string[]): Markup {
  const { gate, workItem, url, attached: text } = view;
  const { title = gate.name, attachment } = gate.request;
  const attached = attachment && text !== undefined && { name: attachment.name, text };
  const call = attached ? callIn(attached) : null;
  const { fields, buttons } = answerForm(view, call, keys);
  const shown = call && html`<section class="card">${showCall(call, !!fields)}</section>`;
  const isForm = !!call && !!questionsIn(call);
  return layout(
    visit,
    title,
    html`<h1>${plain(title)}</h1>
${region("asker", html`<p class="quiet">${url ? workItem : workItem.split("#")[0]} · asked ${when(gate.openedAt)} by ${requester(gate.requestedBy)}</p>`)}
${!isForm && shown}
${question(gate)}
${attached && !call && html`<section class="card"><h2>${verbatim(attached.name)}</h2>${changes(attached.text)}</section>`}
${attachment && !attached && html`<p class="notice">${attachment.name === CALL_ATTACHMENT ? "The call was erased a week after its round." : "Its attachment is private."}</p>`}
${region("news", html`${terms(gate)}${voices(gate, isForm)}`)}
${region("fields", fields)}
${isForm && shown}
<div class="dock">${region("outcome", outcome(view))}${status}${region("next", next(view))}</div>
${region("buttons", buttons)}
<details><summary>Details</summary>${region("details", details(view))}</details>`,
  );
}

function outcome(view: RoundView): Markup {
  const { gate, ending, pending } = view;
  const notice = (tone: string, words: string) => html`<p class="notice ${tone}">${words}</p>`;
  return html`${[
    gate.blocked && notice("bad", gate.blocked),
    ending && notice(...howItEnded(view, describeEnd(ending, String))),
    gate.stopped && notice("bad", `${gate.stopped.actor} has stopped this item.`),
    pending && html`<p class="notice" data-pending="${pending}">${BEING_CHECKED}</p>`,
  ]}`;
}

function howItEnded(
  { gate: { name, state, decision }, endedBy }: RoundView,
  how: string,
): [tone: string, words: string] {
  if (decision?.overturnedAt) return ["bad", `${how}, and since overturned.`];
  if (decision?.validUntil && Date.parse(decision.validUntil) <= Date.now()) return ["", `${how}, and since lapsed.`];
  if (decision) return [decision.passed ? "good" : "bad", `${how}.`];
  if (!endedBy) return ["", `${how}.`];
  if (state === "stale") return ["", `${how}, asked by ${requester(endedBy)}.`];
  if (!endedBy.caller) return ["", `${how} by ${endedBy.actor}.`];
  const why = isHooks(name) ? " It was answered at the terminal, or the agent stopped waiting." : "";
  return ["", `Cancelled by ${requester(endedBy)}.${why}`];
}

/** The script points the plain link at the next request. */
function next({ gate, latestRound, takes, pending }: RoundView): Markup | null {
  if (latestRound !== gate.round) return html`<a class="button" href="${latestRound}">Go to round ${latestRound}</a>`;
  const isDone = gate.state !== "open" || !takes.yes || pending;
  return isDone ? html`<a class="button" href="/" data-next>Back to the list</a>` : null;
}

/** Rendering shows no link's address, so the source is among the details. */
function question({ request: { prompt }, statement }: Gate): Markup {
  return html`${prompt && html`<section class="card prompt" aria-label="What is asked">${markdown(prompt)}</section>`}${
    statement &&
    html`<section class="card"><h2>The statement</h2><p class="statement">${plain(statement)}</p></section>`
  }`;
}

type Fact = [term: string, value: Markup | string | false | null | undefined];

function facts(style: string, all: Fact[]): Markup | false {
  const known = all.filter(([, value]) => value);
  return (
    known.length > 0 &&
    html`<dl class="${style}">${known.map(([term, value]) => html`<dt>${term}</dt><dd>${value}</dd>`)}</dl>`
  );
}

/** What bears on the answer. */
function terms({ request, requestedBy, newerRun, base, decision }: Gate): Markup | false {
  const chosen = decision?.selected?.map((id) => request.options?.find((option) => option.id === id)?.label ?? id);
  return facts("card", [
    ["From", describeRun({ ...requestedBy, sha: requestedBy.sha?.slice(0, 12) })],
    ["Warning", warningOfNewerRun(newerRun)],
    ["Into", base && html`<code>${verbatim(base)}</code>`],
    ["Link", request.link && html`<a href="${request.link}">${verbatim(request.link)}</a>`],
    ["Needs", request.quorum > 1 && `${request.quorum} people`],
    ["Selected", chosen && plain(chosen.join("; ") || "Nothing")],
  ]);
}

function details({ gate, workItem, url }: RoundView): Markup {
  const { name, kind, round, request, expiresAt, digest, waitingFor, decision } = gate;
  const others = waitingFor.length - MOST_NAMED;
  return html`${facts("", [
    ["Item", url ? html`<a href="${url}">${workItem}</a>` : workItem],
    ["Gate", `${name} (${kind}), round ${round}`],
    [request.followHead ? "Commit" : "Digest", digest && html`<code>${digest}</code>`],
    ["Run", describeRun(gate.requestedBy)],
    ["Deadline", gate.state === "open" && expiresAt && moment(expiresAt)],
    ["Waiting for", waitingFor.slice(0, MOST_NAMED).join(", ") + (others > 0 ? ` and ${others} more` : "")],
    ["Valid until", decision?.validUntil && moment(decision.validUntil)],
    ["Private", request.private && "What is asked is kept off GitHub and Slack."],
  ])}${request.prompt && html`<p class="hint">The prompt's exact text</p><pre>${verbatim(request.prompt)}</pre>`}`;
}

/** The script puts the time in the reader's own zone. */
const moment = (time: string): Markup => html`<span data-local="${time}">${time}</span> (${when(time)})`;

/** A form's answers are signed as JSON, by question. A no has plain words. */
function answersIn(words: string): string {
  try {
    return Object.entries(JSON.parse(words))
      .map((pair) => pair.join("\n→ "))
      .join("\n");
  } catch {
    return words;
  }
}

function voices({ answers, objections }: Gate, isForm: boolean): Markup | null {
  const isAnswer = ({ actorId, at }: { actorId: number; at: string }) =>
    answers.some((answer) => answer.actorId === actorId && answer.at === at && answer.outcome === "changes-requested");
  const lines = [
    ...objections
      .filter((each) => !isAnswer(each))
      .map(({ actor, at }) => html`<li class="no"><b>${actor}</b> objects <span class="quiet">${when(at)}</span></li>`),
    ...answers.map(
      ({ actor, outcome, via, at, text }) => html`<li class="${outcome === "changes-requested" ? "no" : "yes"}">
  <b>${actor}</b> ${DID[outcome]} <span class="quiet">${when(at)}, by ${via}</span>
  ${text && html`<blockquote>${plain(isForm && outcome === "approved-with-comments" ? answersIn(text) : text)}</blockquote>`}
</li>`,
    ),
  ];
  return lines.length ? html`<section class="card"><h2>Answers</h2><ul class="voices">${lines}</ul></section>` : null;
}

// What a person fills in and presses on a round's page.

/** Without `withWords` it carries none. `needsWords` is what to say if there are none. */
const button = (label: string, style: string, outcome: Outcome, withWords?: Outcome, needsWords?: string): Markup =>
  html`<button type="button" class="${style}" data-action="answer" data-outcome="${outcome}" data-with-words="${withWords}" data-needs-words="${needsWords}">${label}</button>`;

const YES: Record<Kind, Markup> = {
  approval: button("Approve", "primary", "approved", "approved-with-comments"),
  quiz: button("I confirm this", "primary", "attested"),
  selection: button("Confirm the selection", "primary", "selected"),
  question: button("Send the answer", "primary", "answered", "answered", "Write your answer first."),
};
/** A hook's allow has no room for words. */
const ALLOW = button("Approve", "primary", "approved");
const ANSWER = button("Answer", "primary", "approved-with-comments");
const NO = button("Request changes", "danger", "changes-requested", "changes-requested");
const OVERRIDE = button(
  "Override",
  "danger",
  "overridden",
  "overridden",
  "An override needs a reason. Write it first.",
);
const LEAVE = html`<button type="button" class="link" data-action="leave">Leave it to the terminal</button>`;

const ROUTES: Record<Via, string> = {
  tick: "by ticking the box on GitHub",
  reply: "by a reply on GitHub",
  review: "by a review on GitHub",
  slack: "in Slack",
  passkey: "with a passkey",
};

function answerForm({ gate, takes, url, pending }: RoundView, call: ShownCall | null, keys: string[]) {
  const questions = call && questionsIn(call);
  const isHook = !!call || isHooks(gate.name);
  const yes = takes.yes && (questions ? ANSWER : isHook ? ALLOW : YES[gate.kind]);
  const isOpen = gate.state === "open";
  // An agent that has its answer hears no more, though a no still ends a pass that is remembered.
  const isHeard = isOpen || !isHook;
  const no = takes.no && gate.kind === "approval" && (isHeard || gate.decision?.validUntil) && NO;
  // Only a no may follow an answer that is still being checked.
  const others = [yes, takes.override && OVERRIDE, yes && call && LEAVE].filter(Boolean);
  const hasButtons = !!no || others.length > 0;
  return {
    fields:
      hasButtons &&
      isHeard &&
      html`<fieldset>${questions ? questionFields(questions) : fields(gate, isHook)}</fieldset>`,
    buttons: html`${isOpen && !allows(gate.request, "passkey") && whereToPass(gate, url)}${
      hasButtons &&
      html`<div class="buttons" data-keys="${keys.join(" ")}" ${yes && isOpen && !pending && "data-awaited"}>${no}<fieldset ${pending && "disabled"}>${others}</fieldset></div>`
    }`,
  };
}

function whereToPass({ request: { via = [] }, comment }: Gate, url: string): Markup {
  const routes = via.map((route) => ROUTES[route]).join(", or ");
  return html`<p>A passkey cannot pass this gate. ${routes && `A yes is given ${routes}.`} <a href="${comment ?? url}">Open it on GitHub</a></p>`;
}

function fields({ kind, request: { options = [] } }: Gate, isHook: boolean): Markup | null {
  const words = (label: string) => html`<label for="words">${label}</label><textarea id="words" rows="2"></textarea>`;
  switch (kind) {
    case "approval":
      return words(isHook ? "For the agent, if you request changes" : "Comment (optional)");
    case "question":
      return words("In your own words");
    case "selection":
      return html`<legend>Tick what you want</legend>${options.map(
        ({ id, label, checked }) =>
          html`<label class="option"><input type="checkbox" name="option" value="${id}" ${checked && "checked"}><span>${plain(label)} <code>${id}</code></span></label>`,
      )}`;
    case "quiz":
      return null;
  }
}
