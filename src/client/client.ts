import type { Diagnosis } from "../api/doctor.ts";
import type { Events, Messages } from "../api/events.ts";
import type { DecisionHistory, Decisions, Gate, Rounds, State } from "../api/gate.ts";
import type { GateRequestInput } from "../api/gate-request.ts";
import type { HookEvent, HookQuery, PermissionResponse } from "../api/hook.ts";
import type { Erased, Items, SlackThread, Synced, Tracked } from "../api/item.ts";
import type { OwnerGates, OwnerRepositories, StoredRepositories } from "../api/listing.ts";
import type { Parking, ParkingQuery } from "../api/parking.ts";
import type { Receipt } from "../api/receipt.ts";
import type { Refinements } from "../api/refinements.ts";
import { Connection, type ConnectionOptions } from "./connection.ts";
import { gatePath, itemParts, itemPath, ownerName, repositoryName } from "./names.ts";

export type Page = { after?: number; limit?: number };

/** With API_TOKEN, an id from `storedRepositories` says which repository to read, in place of its name. */
type ById = { repositoryId?: number };

/** The filters of an owner's list. `since` and `until` are ISO times, and `after` is the last page's `next`. */
export type OwnerQuery = {
  state?: State;
  for?: string;
  stuck?: boolean;
  since?: string;
  until?: string;
  after?: string;
  limit?: number;
};

export type AskOptions = {
  /** The title of the issue, if this call opens one for a key. */
  itemTitle?: string;
  /** Has the service refuse a public repository. */
  onlyPrivate?: boolean;
  /** With false, a key that has no issue gets none, and takes only private gates. */
  thread?: boolean;
};

/** For calls that the service answers only after many of its own. */
const SLOW = { seconds: 240 };

/** One method a route, and one request a call. An `item` is `owner/repo#12`, `owner/repo#a-key` or a GitHub address. */
export class Tickmark {
  readonly signal: AbortSignal | undefined;
  readonly #options: ConnectionOptions;
  readonly #http: Connection;

  constructor(options: ConnectionOptions) {
    this.signal = options.signal;
    this.#options = options;
    this.#http = new Connection(options);
  }

  /** The same client, ended by this signal in place of its own. */
  withSignal(signal: AbortSignal | undefined): Tickmark {
    return new Tickmark({ ...this.#options, signal });
  }

  /** `title` is for the issue, if this call opens one for a key. */
  async track(item: string, { title }: { title?: string } = {}): Promise<Tracked> {
    const body = title === undefined ? undefined : { title };
    return this.#http.json("workItem", itemPath(item), { method: "PUT", body });
  }

  /** Opens a gate. Safe to repeat: the same request returns the same round. */
  async ask(item: string, name: string, request: GateRequestInput = {}, options: AskOptions = {}): Promise<Gate> {
    const { itemTitle, onlyPrivate, thread } = options;
    const query = { itemTitle, onlyPrivate: onlyPrivate || undefined, thread };
    return this.#http.json("round", gatePath(item, name), { method: "PUT", query, body: request });
  }

  /** `wait` holds the request for up to 60 seconds. To wait longer, use `waitForGate`. */
  async gate(item: string, name: string, query: { round?: number; wait?: number } = {}): Promise<Gate> {
    return this.#http.json("round", gatePath(item, name), { query, seconds: query.wait });
  }

  /** The text of a round's attachment, exactly as it was sent. */
  async attachment(item: string, name: string, query: { round?: number } = {}): Promise<string> {
    return this.#http.text(`${gatePath(item, name)}/attachment`, { query });
  }

  /** With `round`, a later round is left alone. */
  async cancel(item: string, name: string, query: { round?: number } = {}): Promise<Gate> {
    return this.#http.json("round", gatePath(item, name), { method: "DELETE", query });
  }

  /** For a job with its own OIDC token. If the result says `parked`, the job should fail: a pass will re-run it. */
  async park(item: string, name: string, query: ParkingQuery): Promise<Parking> {
    return this.#http.json("parked", `${gatePath(item, name)}/parking`, { method: "PUT", query });
  }

  async unpark(item: string, name: string, query: ParkingQuery): Promise<Parking> {
    return this.#http.json("parked", `${gatePath(item, name)}/parking`, { method: "DELETE", query });
  }

  /** The map is large on an item with many gates. `current: "page"` keeps only this page's part, and false none. */
  decisions(item: string, query?: Page & ById & { current?: true | "page" }): Promise<Decisions>;
  decisions(item: string, query: Page & ById & { current?: boolean }): Promise<DecisionHistory>;
  async decisions(item: string, query: Page & ById & { current?: boolean | "page" } = {}): Promise<DecisionHistory> {
    return this.#http.json("history", `${itemPath(item)}/decisions`, { query });
  }

  /** Every round of the item, decided or not. */
  async rounds(item: string, query: Page & ById = {}): Promise<Rounds> {
    return this.#http.json("rounds", `${itemPath(item)}/rounds`, { query });
  }

  async events(item: string, query: Page = {}): Promise<Events> {
    return this.#http.json("events", `${itemPath(item)}/events`, { query });
  }

  async messages(
    item: string,
    query: { after?: number | "latest"; limit?: number; wait?: number } = {},
  ): Promise<Messages> {
    return this.#http.json("messages", `${itemPath(item)}/messages`, { query, seconds: query.wait });
  }

  async refinements(item: string): Promise<Refinements> {
    return this.#http.json("refinements", `${itemPath(item)}/refinements`, SLOW);
  }

  /** The refinements as Markdown. A read that failed at the service begins `REFINEMENT-READ-FAILED`. */
  async digest(item: string): Promise<string> {
    return this.#http.markdown(`${itemPath(item)}/refinements`, SLOW);
  }

  async bindSlackThread(item: string, thread: SlackThread): Promise<SlackThread> {
    return this.#http.json("threadTs", `${itemPath(item)}/slack-thread`, { method: "PUT", body: thread });
  }

  async sync(item: string): Promise<Synced> {
    return this.#http.json("workItem", `${itemPath(item)}/sync`, { method: "POST", ...SLOW });
  }

  async items(repository: string, query: Page & ById & { waiting?: boolean } = {}): Promise<Items> {
    return this.#http.json("items", `/v1/repos/${repositoryName(repository)}/items`, { query });
  }

  /** Hands over an event of an agent's host. For a prompt, it holds until that is answered. */
  async hook(repository: string, event: HookEvent, query: HookQuery = {}): Promise<PermissionResponse> {
    const call = { method: "POST", query, body: event, seconds: query.timeout ?? 600 };
    return this.#http.json(null, `/v1/repos/${repositoryName(repository)}/hook`, call);
  }

  /** The rounds of all of an owner's repositories. */
  async gates(owner: string, query: OwnerQuery = {}): Promise<OwnerGates> {
    return this.#http.json("gates", `/v1/owners/${ownerName(owner)}/gates`, { query, ...SLOW });
  }

  async repositories(owner: string, query: { after?: string } = {}): Promise<OwnerRepositories> {
    return this.#http.json("repositories", `/v1/owners/${ownerName(owner)}/repos`, { query, ...SLOW });
  }

  /** Needs API_TOKEN. It includes those that were deleted or delisted. */
  async storedRepositories(owner: string, query: { after?: string } = {}): Promise<StoredRepositories> {
    return this.#http.json("repositories", `/v1/owners/${ownerName(owner)}/stored-repos`, { query, ...SLOW });
  }

  async receipt(item: string, name: string, query: ById & { round?: number } = {}): Promise<Receipt> {
    return this.#http.json("dsseEnvelope", `${gatePath(item, name)}/receipt`, { query });
  }

  /** The public key that receipts are checked with, as PEM. */
  async receiptKey(): Promise<string> {
    return this.#http.pem("/receipt-key.pem");
  }

  /** Removes one person's words from everything that is stored for the item. */
  async erase(item: string, actor: string): Promise<Erased> {
    return this.#http.json("erased", `${itemPath(item)}/text`, { method: "DELETE", query: { actor } });
  }

  /** With an item, the service also reads its thread and reports what GitHub withholds. */
  async doctor(item?: string): Promise<Diagnosis> {
    const parts = item === undefined ? undefined : itemParts(item);
    const query = { item: parts && `${parts.repository}#${parts.id}` };
    return this.#http.json("checks", "/v1/doctor", { query, ...SLOW });
  }
}
