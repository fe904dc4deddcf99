import { createHash, generateKeyPairSync, randomBytes } from "node:crypto";
import type { Gate } from "../api/gate.ts";
import type { PermissionResponse } from "../api/hook.ts";
import { type Passkey, Passkeys } from "../common/config/options.ts";
import { Actions } from "./actions.ts";
import { type Delivery, post } from "./deliveries.ts";
import { generatePrivateKey } from "./github/credentials.ts";
import { GitHub } from "./github/github.ts";
import type { Issue } from "./github/issue.ts";
import { loadGitHubSchema } from "./github-schema.ts";
import { freeAddress, type Listener, listen, sameOriginOnly } from "./listen.ts";
import { servePush } from "./push.ts";
import { addSampleIssue, CONFIG, SAMPLE_GATES, type SampleKind } from "./samples.ts";
import { Slack } from "./slack/slack.ts";
import { DevWorker } from "./wrangler-dev.ts";

const secret = (): string => randomBytes(16).toString("hex");

interface Call {
  method?: string;
  body?: string;
  headers?: object;
  /** By default the sample issue. */
  item?: Issue;
}

/** The real Worker between a local GitHub and a local Slack, with one issue to talk about. */
export class Sandbox {
  readonly apiToken = secret();
  readonly github: GitHub;
  readonly slack: Slack;
  readonly actions = new Actions({ now: Date.now });
  readonly issue: Issue;
  /** The page and the demo call under a name, which the gates that they open show. */
  readonly #agentToken = secret();
  readonly #stopping = new AbortController();
  #listeners: Listener[] = [];
  #worker: DevWorker | undefined;
  #vars = {};
  #passkeys: Passkey[];
  #deploying = Promise.resolve();
  #sending = Promise.resolve();

  /** Links to the issue and its comments lead to `webUrl`. */
  constructor({ webUrl, passkeys = [] }: { webUrl?: string; passkeys?: Passkey[] } = {}) {
    this.#passkeys = passkeys;
    const surroundings = { now: Date.now, send: (delivery: Delivery) => this.#send(delivery) };
    const app = { name: "tickmark", privateKey: generatePrivateKey(), webhookSecret: secret() };
    this.github = new GitHub({ ...surroundings, schema: loadGitHubSchema(), app, webUrl });
    this.slack = new Slack({ ...surroundings, signingSecret: secret(), botToken: `xoxb-${secret()}` });
    this.issue = addSampleIssue(this.github);
  }

  get passkeys(): readonly Passkey[] {
    return this.#passkeys;
  }

  get worker(): DevWorker {
    if (!this.#worker) throw new Error("The sandbox has not started.");
    return this.#worker;
  }

  async start(signal: AbortSignal): Promise<void> {
    const { github, slack } = this;
    const githubApi = await listen(sameOriginOnly(github.fetch));
    const slackApi = await listen(sameOriginOnly(slack.fetch));
    const issuer = await listen(sameOriginOnly(this.actions.fetch));
    const pushApi = await listen(sameOriginOnly(servePush));
    this.#listeners = [githubApi, slackApi, issuer, pushApi];
    this.actions.url = issuer.url;
    this.#vars = {
      ACTIONS_ISSUER_URL: issuer.url,
      API_TOKEN: this.apiToken,
      GITHUB_API_URL: githubApi.url,
      GITHUB_APP_ID: String(github.app.id),
      GITHUB_APP_PRIVATE_KEY: github.app.privateKey,
      GITHUB_WEBHOOK_SECRET: github.app.webhookSecret,
      PUSH_API_URL: pushApi.url,
      RECEIPT_KEY: generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }),
      SLACK_API_URL: `${slackApi.url}/api/`,
      SLACK_BOT_TOKEN: slack.botToken,
      SLACK_SIGNING_SECRET: slack.signingSecret,
    };
    this.#worker = new DevWorker(await freeAddress(), signal);
    await this.#deploy();
    github.app.webhookUrl = `${this.worker.url}/webhooks/github`;
  }

  /** Adds the entry to the settings and deploys again, which is the only way in which the Worker learns of a key. */
  enrol(entry: Passkey): Promise<void> {
    this.#passkeys = Passkeys.parse([...this.#passkeys, entry]);
    // In turn with the deliveries, so that none is lost while the Worker is down.
    const deployed = this.#sending.then(() => this.#deploy());
    this.#deploying = this.#sending = deployed.catch(() => {});
    return deployed;
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#worker?.stop();
    await Promise.all(this.#listeners.map((listener) => listener.close()));
  }

  /** Calls the Worker's API for an item, as an agent would. Rejects unless it succeeds. */
  async request(path: string, { item = this.issue, ...init }: Call = {}): Promise<Response> {
    return this.#fetch(`/v1/repos/${item.repository.fullName}/items/${item.number}/${path}`, init);
  }

  async api<T>(path: string, call?: Call): Promise<T> {
    return (await this.request(path, call)).json<T>();
  }

  /** Asks as an agent's host would, and resolves to what the host is told once a person has answered. */
  async hook(tool_name: string, tool_input: object): Promise<PermissionResponse> {
    const session = { hook_event_name: "PermissionRequest", session_id: "sandbox", cwd: "/home/alice/widgets" };
    const body = JSON.stringify({ ...session, tool_name, tool_input });
    const path = `/v1/repos/${this.issue.repository.fullName}/hook`;
    return (await this.#fetch(path, { method: "POST", body })).json<PermissionResponse>();
  }

  async receiptKey(): Promise<string> {
    return (await this.#fetch("/receipt-key.pem")).text();
  }

  /** Opens a sample gate, or its next round if it is decided. A round that is still open stays as it is. */
  async open(kind: SampleKind, item = this.issue, round?: number): Promise<{ gate: Gate; isNew: boolean }> {
    const { name, request } = SAMPLE_GATES[kind];
    const response = await this.request(`gates/${name}`, {
      item,
      method: "PUT",
      body: JSON.stringify({ ...request, round }),
    });
    const gate = await response.json<Gate>();
    return gate.state === "decided" ? this.open(kind, item, gate.round + 1) : { gate, isNew: response.status === 201 };
  }

  #deploy(): Promise<void> {
    const tokenSha256 = createHash("sha256").update(this.#agentToken).digest("hex");
    const agent = { name: "agent", tokenSha256, repositories: CONFIG.repositories, access: "write" };
    // With no address, no gate links to a page at which nobody could sign in.
    const publicUrl = this.#passkeys.length > 0 ? this.worker.url : undefined;
    const settings = { ...CONFIG, callers: [agent], publicUrl, passkeys: this.#passkeys };
    return this.worker.deploy({ ...this.#vars, CONFIG: settings });
  }

  async #fetch(path: string, init: Call = {}): Promise<Response> {
    await this.#deploying;
    const headers = {
      authorization: `Bearer ${this.#agentToken}`,
      "content-type": "application/json",
      ...init.headers,
    };
    const response = await fetch(this.worker.url + path, { ...init, headers });
    if (response.ok) return response;
    const { detail } = await response.json<{ detail: string }>();
    throw new Error(`The Worker answered ${response.status}: ${detail}`);
  }

  /** In order. */
  #send(delivery: Delivery): void {
    this.#sending = this.#sending.then(() => post(this.worker.url, delivery, this.#stopping.signal));
  }
}
