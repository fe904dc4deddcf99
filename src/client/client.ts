import type { Diagnosis } from "../api/doctor.ts";
import type { Events, Messages } from "../api/events.ts";
import type { Decisions, Gate } from "../api/gate.ts";
import type { GateRequestInput } from "../api/gate-request.ts";
import type { Items, SlackThread, Synced, Tracked } from "../api/item.ts";
import type { Refinements } from "../api/refinements.ts";
import { Connection, type ConnectionOptions } from "./connection.ts";
import { gatePath, itemPath, repositoryName } from "./names.ts";

export type Page = { after?: number; limit?: number };

/** For calls that the service answers only after many of its own. */
const SLOW = { seconds: 240 };

/** One method a route, and one request a call. An `item` is `owner/repo#12` or its GitHub address. */
export class Tickmark {
  readonly signal: AbortSignal | undefined;
  readonly #http: Connection;

  constructor(options: ConnectionOptions) {
    this.signal = options.signal;
    this.#http = new Connection(options);
  }

  async track(item: string): Promise<Tracked> {
    return this.#http.json<Tracked>("workItem", itemPath(item), { method: "PUT" });
  }

  /** Opens a gate. Safe to repeat: the same request returns the same round. */
  async ask(item: string, name: string, request: GateRequestInput = {}): Promise<Gate> {
    return this.#http.json<Gate>("round", gatePath(item, name), { method: "PUT", body: request });
  }

  /** `wait` holds the request for up to 60 seconds. To wait longer, use `waitForGate`. */
  async gate(item: string, name: string, query: { round?: number; wait?: number } = {}): Promise<Gate> {
    return this.#http.json<Gate>("round", gatePath(item, name), { query, seconds: query.wait });
  }

  async cancel(item: string, name: string): Promise<Gate> {
    return this.#http.json<Gate>("round", gatePath(item, name), { method: "DELETE" });
  }

  async decisions(item: string): Promise<Decisions> {
    return this.#http.json<Decisions>("history", `${itemPath(item)}/decisions`);
  }

  async events(item: string, query: Page = {}): Promise<Events> {
    return this.#http.json<Events>("events", `${itemPath(item)}/events`, { query });
  }

  async messages(item: string, query: Page & { wait?: number } = {}): Promise<Messages> {
    return this.#http.json<Messages>("messages", `${itemPath(item)}/messages`, { query, seconds: query.wait });
  }

  async refinements(item: string): Promise<Refinements> {
    return this.#http.json<Refinements>("refinements", `${itemPath(item)}/refinements`, SLOW);
  }

  /** The refinements as Markdown. A read that failed at the service begins `REFINEMENT-READ-FAILED`. */
  async digest(item: string): Promise<string> {
    return this.#http.markdown(`${itemPath(item)}/refinements`, SLOW);
  }

  async bindSlackThread(item: string, thread: SlackThread): Promise<SlackThread> {
    return this.#http.json<SlackThread>("threadTs", `${itemPath(item)}/slack-thread`, { method: "PUT", body: thread });
  }

  async sync(item: string): Promise<Synced> {
    return this.#http.json<Synced>("workItem", `${itemPath(item)}/sync`, { method: "POST", ...SLOW });
  }

  async items(repository: string, query: Page & { waiting?: boolean } = {}): Promise<Items> {
    return this.#http.json<Items>("items", `/v1/repos/${repositoryName(repository)}/items`, { query });
  }

  async doctor(): Promise<Diagnosis> {
    return this.#http.json<Diagnosis>("checks", "/v1/doctor", SLOW);
  }
}
