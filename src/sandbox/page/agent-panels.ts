// What the API tells an agent. Everything here is read from the Worker over HTTP.
import { html } from "hono/html";
import type { Event, Message } from "../../api/events.ts";
import type { Decision, Gate, Outcome } from "../../api/gate.ts";
import type { Refinement, Refinements } from "../../api/refinements.ts";
import { faultOfPass } from "../../rules/holds.ts";
import { decidersOf } from "../../rules/wording.ts";
import { SAMPLE_CALLS, SAMPLE_GATES } from "../samples.ts";
import type { Sandbox } from "../sandbox.ts";
import { clockTime, emptyNote, type Markup } from "./layout.ts";
import { nameOf } from "./slack-panel.ts";

const PAGE_SIZE = 1000;
const DETAILS = ["name", "actor", "user", "outcome", "reason", "kind", "via", "cause", "service"];
const WITH_WORDS: Outcome[] = ["answered", "approved-with-comments", "overridden", "changes-requested"];

export class AgentPanels {
  readonly #sandbox: Sandbox;
  #refinements: { asOf: unknown; markup: Markup } | undefined;

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
  }

  events(): Promise<Event[]> {
    return this.#readAll<Event>("events");
  }

  async render(events: Event[]): Promise<Record<string, Markup>> {
    const [decisions, messages, refinements] = await Promise.all([
      this.#readAll<Decision>("decisions", "history"),
      this.#readAll<Message>("messages"),
      this.#renderRefinements(),
    ]);
    return {
      passkeys: await this.#renderPasskeys(events),
      decisions: newest(2, decisions.map(decisionCard), "Nothing is decided yet."),
      inbox: newest(2, messages.map(messageRow), "No approver has written yet."),
      refinements,
      events: newest(
        5,
        events.map((event) => eventRow(event, decisions)),
        "Nothing has happened yet.",
      ),
    };
  }

  async #readAll<Entry extends { seq?: number }>(path: string, list = path): Promise<Entry[]> {
    const all: Entry[] = [];
    for (;;) {
      const query = `after=${all.at(-1)?.seq ?? 0}&limit=${PAGE_SIZE}`;
      const page = await this.#sandbox.api<Record<string, Entry[]>>(`${path}?${query}`);
      const entries = page[list] ?? [];
      all.push(...entries);
      if (!page.more && entries.length < PAGE_SIZE) return all;
    }
  }

  async #renderPasskeys(events: Event[]): Promise<Markup> {
    const { passkeys, worker } = this.#sandbox;
    if (passkeys.length === 0)
      return emptyNote(
        "Make a passkey as alice first. An agent with your token can tick and reply, but cannot use one.",
      );
    const { name } = SAMPLE_GATES.passkey;
    const wasOpened = events.some((event) => event.type === "gate.opened" && event.name === name);
    const gate = wasOpened ? await this.#sandbox.api<Gate>(`gates/${name}`) : undefined;
    return html`<p>Enrolled: <b>${[...new Set(passkeys.map(({ github }) => github))].join(", ")}</b> ·
      ${gate?.state === "open" ? html`<a href="${gate.page}" target="_blank">Answer ${name} on its page</a> ·` : ""}
      <a href="${worker.url}" target="_blank">What waits for you</a></p>`;
  }

  /** Refinements read the whole thread, so they are asked for again only after something has happened there. */
  async #renderRefinements(): Promise<Markup> {
    const asOf = this.#sandbox.github.deliveries.last;
    if (this.#refinements && this.#refinements.asOf === asOf) return this.#refinements.markup;
    const [{ refinements }, digest] = await Promise.all([
      this.#sandbox.api<Refinements>("refinements"),
      this.#sandbox.request("refinements", { headers: { accept: "text/markdown" } }),
    ]);
    const markup = html`${newest(2, refinements.map(refinementRow), "No writer has corrected the issue.")}
      <details id="digest"><summary>The digest for a prompt</summary><pre>${await digest.text()}</pre></details>`;
    this.#refinements = { asOf, markup };
    return markup;
  }
}

/** The last few, newest first. The rest are folded away, so that no list pushes the others out of sight. */
function newest(count: number, rows: Markup[], ifNone: string): Markup {
  if (rows.length === 0) return emptyNote(ifNone);
  const earlier = rows.slice(0, -count).reverse();
  const fold = html`<details><summary>${earlier.length} earlier</summary>${earlier}</details>`;
  return html`<div>${rows.slice(-count).reverse()}</div>${earlier.length > 0 ? fold : ""}`;
}

function decisionCard(decision: Decision): Markup {
  const { gate, round, selected, answers } = decision;
  const id = `decision-${gate}-${round}`;
  const fault = faultOfPass(decision, { at: Date.now() });
  const tag = fault && fault !== "rejected" ? html`<span class="tag">${fault}</span>` : "";
  const deciders = decidersOf(decision);
  const routes = new Set(answers.filter(({ actor }) => deciders.includes(actor)).map(({ via }) => via));
  const by = selected?.length === 0 ? ", signed by" : " by";
  return html`<article class="decision ${fault ? "failed" : "passed"}" id="${id}">
    <p><b>${gate}</b> ${outcomeOf(decision)}${by} <b>${deciders.join(", ")}</b> <span class="quiet">via ${[...routes].join(", ")}</span> ${tag}</p>
    ${quotes(decision)}
    <a class="receipt" href="/receipts/${gate}/${round}" download="${gate}-${round}.receipt.json">Receipt</a>
    <details id="${id}-json"><summary>Round ${round} as JSON</summary><pre>${JSON.stringify(decision, null, 2)}</pre></details>
  </article>`;
}

function outcomeOf({ outcome, selected }: Decision): string {
  if (!selected) return outcome;
  return selected.length > 0 ? `selected ${selected.join(", ")}` : "nothing selected";
}

/** What each person said beyond a bare yes. Where several answered, the words carry their author's name. */
function quotes({ answers, text: answered }: Decision): Markup[] {
  return answers
    .filter(({ outcome, text }) => text && WITH_WORDS.includes(outcome))
    .map(({ actor, text }) => {
      const author = answers.length > 1 ? html`<b>${actor}</b> ` : "";
      return html`<blockquote class="words">${author}${answered ?? text}</blockquote>`;
    });
}

function messageRow({ seq, at, actor, command, text }: Message): Markup {
  const tag = command ? html`<span class="tag">command: ${command}</span>` : "";
  return row(`message-${seq}`, at, html`<b>${actor}</b> ${tag} <span class="words">${text ?? "(erased)"}</span>`);
}

function refinementRow({ author, createdAt, body }: Refinement, at: number): Markup {
  return row(`refinement-${at}`, createdAt, html`<b>${author}</b> <span class="words">${body}</span>`);
}

/** A `gate.decided` event names only who answered last, so the rest comes from its decision. */
function eventRow(event: Event, decisions: Decision[]): Markup {
  const decision =
    event.type === "gate.decided" && decisions.find(({ gate, round }) => gate === event.name && round === event.round);
  const whole = decision && { actor: decidersOf(decision).join(", "), outcome: outcomeOf(decision) };
  const fields: Record<string, unknown> = {
    ...event,
    ...whole,
    user: "user" in event ? nameOf(event.user) : undefined,
  };
  const details = [...new Set(DETAILS.flatMap((key) => fields[key] ?? []))].join(" · ");
  const tone = /refused|dropped|failed/.test(event.type) ? "bad" : /decided|counted/.test(event.type) ? "good" : "";
  return row(`event-${event.seq}`, event.at, html`<code class="${tone}">${event.type}</code> ${details}`);
}

function row(id: string, at: string, content: Markup): Markup {
  return html`<div class="row" id="${id}">${clockTime(at)} <div>${content}</div></div>`;
}

// An agent's host, which asks the real hook about each sample call and notes what it is told.

export class Host {
  readonly #sandbox: Sandbox;
  #told: Markup[] = [];
  /** The tool whose prompt is open. */
  asking: string | undefined;

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
  }

  async play(): Promise<void> {
    this.#told = [];
    try {
      for (const [tool, input] of Object.entries(SAMPLE_CALLS)) {
        this.asking = tool;
        const answer = await this.#sandbox.hook(tool, input);
        const behavior = answer.hookSpecificOutput?.decision.behavior;
        this.#told.push(html`<article class="decision ${behavior === "allow" ? "passed" : "failed"}">
          <p><b>${tool}</b> ${behavior ?? "no decision, so the terminal asks"}</p>
          <details><summary>What the host was told</summary><pre>${JSON.stringify(answer, null, 2)}</pre></details>
        </article>`);
      }
    } catch (error) {
      this.#told.push(html`<p class="bad"><b>${this.asking}</b> got no answer. ${(error as Error).message}</p>`);
    }
    this.asking = undefined;
  }

  render(): Markup {
    const link = html`<a href="${this.#sandbox.worker.url}" target="_blank">Answer it on your page</a>`;
    return html`${this.#told}${this.asking && html`<p>The agent waits to use <b>${this.asking}</b>. ${link}</p>`}`;
  }
}
