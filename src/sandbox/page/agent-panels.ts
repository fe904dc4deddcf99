// What the API tells an agent. Everything here is read from the Worker over HTTP.
import { html } from "hono/html";
import type { Event, Events } from "../../api/events.ts";
import type { Decision, Decisions } from "../../api/gate.ts";
import type { Sandbox } from "../sandbox.ts";
import { clockTime, emptyNote, type Markup } from "./parts.ts";

const EVENTS_SHOWN = 100;
const DETAILS = ["name", "actor", "user", "outcome", "reason", "kind", "via", "cause", "service"];

export class AgentPanels {
  readonly #sandbox: Sandbox;
  #events: Event[] = [];
  #digest: { asOf: unknown; markup: Markup } | undefined;

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
  }

  async decisions(): Promise<Markup> {
    const { history } = await this.#sandbox.api<Decisions>("decisions");
    return history.length > 0 ? html`${history.toReversed().map(decisionCard)}` : emptyNote("Nothing is decided yet.");
  }

  async events(): Promise<Markup> {
    const lastSeq = (): number => this.#events.at(-1)?.seq ?? 0;
    const { events } = await this.#sandbox.api<Events>(`events?after=${lastSeq()}`);
    // Another tab may have fetched the same ones meanwhile.
    this.#events = [...this.#events, ...events.filter(({ seq }) => seq > lastSeq())].slice(-EVENTS_SHOWN);
    return html`<ol class="events">${this.#events.toReversed().map(eventRow)}</ol>`;
  }

  /** The digest reads the whole thread, so it is asked for again only after something has happened there. */
  async digest(): Promise<Markup> {
    const asOf = this.#sandbox.github.deliveries.last;
    if (this.#digest && this.#digest.asOf === asOf) return this.#digest.markup;
    const response = await this.#sandbox.request("refinements", { headers: { accept: "text/markdown" } });
    const markup = html`<pre>${await response.text()}</pre>`;
    if (response.ok) this.#digest = { asOf, markup };
    return markup;
  }
}

function decisionCard(decision: Decision): Markup {
  const { gate, outcome, attestedBy, via, passed, selected } = decision;
  return html`<details class="decision ${passed ? "passed" : "failed"}">
    <summary><b>${gate}</b> ${outcome}${selected ? ` ${selected.join(", ")}` : ""} by <b>${attestedBy}</b> <span class="quiet">via ${via}</span></summary>
    <pre>${JSON.stringify(decision, null, 2)}</pre>
  </details>`;
}

function eventRow(event: Event): Markup {
  const fields: Record<string, unknown> = event;
  const details = DETAILS.flatMap((key) => fields[key] ?? []).join(" · ");
  const tone = /refused|dropped|failed/.test(event.type) ? "bad" : /decided|counted/.test(event.type) ? "good" : "";
  return html`<li>${clockTime(event.at)} <span><code class="${tone}">${event.type}</code> ${details}</span></li>`;
}
