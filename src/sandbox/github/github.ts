import { createHmac } from "node:crypto";
import type { GraphQLSchema } from "graphql";
import { HOUR, MINUTE, SECOND } from "../../time.ts";
import { Deliveries, type Surroundings } from "../deliveries.ts";
import { Accounts } from "./accounts.ts";
import { type App, type AppFields, Credentials, type Viewer } from "./credentials.ts";
import { type GraphqlRequest, prepare } from "./graphql.ts";
import type { Issue } from "./issue.ts";
import { timestamp } from "./payloads.ts";
import type { Post } from "./posts.ts";
import { Repository } from "./repository.ts";
import { routes } from "./routes.ts";

export interface GitHubOptions extends Surroundings {
  schema: GraphQLSchema;
  /** The App that is installed everywhere, and whose secret signs the deliveries. */
  app: AppFields;
  /** Where the addresses of issues and comments point. Nothing fetches them. */
  webUrl?: string;
}

const FIRST_INSTALLATION_ID = 4001;

/** A local GitHub. People act on it through its repositories, issues and comments; the service through `fetch`. */
export class GitHub {
  readonly now: () => number;
  readonly schema: GraphQLSchema;
  readonly webUrl: string;
  readonly app: App;
  readonly credentials: Credentials;
  readonly deliveries: Deliveries;
  readonly accounts = new Accounts();
  readonly repositories = new Map<number, Repository>();
  /** Present and former names, in lower case. */
  readonly names = new Map<string, Repository>();
  readonly nodes = new Map<string, Repository | Issue | Post>();
  readonly manifestCodes = new Map<string, { app: App; at: number }>();
  readonly commentLimits = new CommentLimits();
  readonly hookLog = new HookLog();
  /** GraphQL fields, by name, that are answered with null and a FORBIDDEN error. */
  readonly withheld = new Set<string>();
  /** Repository hooks send forms unless told otherwise; Apps send JSON. */
  deliveryEncoding: "json" | "form" = "json";
  readonly #owners: string[] = [];
  #lastId = 2 ** 32;
  #deliveryCount = 0;

  constructor(options: GitHubOptions) {
    this.now = options.now;
    this.schema = options.schema;
    this.webUrl = options.webUrl ?? "https://github.example";
    this.deliveries = new Deliveries(options.send);
    this.credentials = new Credentials(this.accounts, options.now);
    this.app = this.credentials.addApp(options.app);
  }

  readonly fetch = async (request: Request): Promise<Response> => {
    const isGraphql = request.method === "POST" && new URL(request.url).pathname === "/graphql";
    return this.serve(request, isGraphql ? await this.#readGraphql(request) : undefined);
  };

  protected serve(request: Request, graphql?: GraphqlRequest): Promise<Response> | Response {
    const token = request.headers.get("authorization")?.replace(/^(?:bearer|token) /i, "") ?? "";
    return routes.fetch(request, { github: this, token, graphql });
  }

  /** Takes over the name if a renamed repository once had it. */
  addRepository(fullName: string): Repository {
    const repository = new Repository(this, 800_001 + this.repositories.size, fullName);
    this.repositories.set(repository.id, repository);
    this.names.set(fullName.toLowerCase(), repository);
    this.nodes.set(repository.nodeId, repository);
    return repository;
  }

  repository(fullName: string): Repository | undefined {
    const repository = this.names.get(fullName.toLowerCase());
    return repository?.deleted ? undefined : repository;
  }

  /** One owner's repositories, or everyone's. */
  repositoriesOf(owner?: string): Repository[] {
    const existing = [...this.repositories.values()].filter(({ deleted }) => !deleted);
    return existing.filter((repository) => !owner || repository.owner.toLowerCase() === owner.toLowerCase());
  }

  /** An owner is an organization unless a person has its name. */
  ownerType(owner: string): "User" | "Organization" {
    return this.accounts.find(owner) ? "User" : "Organization";
  }

  /** Ids start past 2^32, as GitHub's comment ids now are. */
  nextId(): number {
    return ++this.#lastId;
  }

  installationId(owner: string): number {
    const login = owner.toLowerCase();
    if (!this.#owners.includes(login)) this.#owners.push(login);
    return FIRST_INSTALLATION_ID + this.#owners.indexOf(login);
  }

  installationOwner(id: number): string | undefined {
    return this.#owners[id - FIRST_INSTALLATION_ID];
  }

  /** Signs and sends any event. */
  deliver(event: string, payload: object): void {
    const json = JSON.stringify(payload);
    const asForm = this.deliveryEncoding === "form";
    const body = asForm ? new URLSearchParams({ payload: json }).toString() : json;
    const guid = `00000000-0000-4000-8000-${String(++this.#deliveryCount).padStart(12, "0")}`;
    const headers = {
      "content-type": asForm ? "application/x-www-form-urlencoded" : "application/json",
      "user-agent": "GitHub-Hookshot/sandbox",
      "x-github-event": event,
      "x-github-delivery": guid,
      "x-hub-signature-256": `sha256=${createHmac("sha256", this.app.webhookSecret).update(body).digest("hex")}`,
    };
    const answered = (status: number): void => this.hookLog.record({ event, at: this.now(), status });
    this.deliveries.dispatch({ path: "/webhooks/github", body, headers: () => headers, answered });
  }

  async #readGraphql(request: Request): Promise<GraphqlRequest | undefined> {
    const body = await request.json<{ query?: unknown; variables?: Record<string, unknown> }>().catch(() => undefined);
    return typeof body?.query === "string" ? prepare(this.schema, body.query, body.variables ?? {}) : undefined;
  }
}

const COMMENT_LIMITS = [
  { most: 80, within: MINUTE },
  { most: 500, within: HOUR },
];

/** GitHub's secondary limits on new comments, which hold for each installation and each person. */
class CommentLimits {
  enforced = true;
  readonly #times = new Map<string, number[]>();

  /** Counts a new comment and returns 0, or returns the seconds until there is room for it. */
  admit({ account, installation }: Viewer, now: number): number {
    if (!this.enforced) return 0;
    const key = `${account.id} ${installation?.owner}`;
    const times = (this.#times.get(key) ?? []).filter((at) => at > now - HOUR);
    const roomAt = Math.max(...COMMENT_LIMITS.map(({ most, within }) => (times.at(-most) ?? -within) + within));
    if (roomAt > now) return Math.ceil((roomAt - now) / SECOND);
    this.#times.set(key, [...times, now]);
    return 0;
  }

  reset(): void {
    this.enforced = true;
    this.#times.clear();
  }
}

const ATTEMPTS_KEPT = 100;

/** The App's recent deliveries, as its settings page and the API list them. */
class HookLog {
  /** Newest first. */
  readonly entries: object[] = [];

  /** `status` is what the Worker answered, or 0 if it did not. */
  record({ event, at, status }: { event: string; at: number; status: number }): void {
    this.entries.unshift({ event, delivered_at: timestamp(at), status: describeStatus(status), status_code: status });
    this.entries.splice(ATTEMPTS_KEPT);
  }
}

function describeStatus(status: number): string {
  if (status === 0) return "failed to connect to host";
  return status < 300 ? "OK" : `Invalid HTTP Response: ${status}`;
}
