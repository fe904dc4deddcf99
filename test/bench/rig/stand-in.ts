import { setTimeout as sleep } from "node:timers/promises";
import { generatePrivateKey } from "../../../src/sandbox/github/credentials.ts";
import { loadGitHubSchema } from "../../../src/sandbox/github-schema.ts";
import { listen } from "../../../src/sandbox/listen.ts";
import { addRepository, resetCast, walter } from "../../support/cast.ts";
import { GitHub } from "../../support/watched.ts";
import { succeed } from "./http.ts";
import { until } from "./sampling.ts";

export const GITHUB_DELAY_MS = 100;
/** Longer than a side takes between one call's answer and its next call. */
const QUIET_MS = 25;

const schema = loadGitHubSchema();
export const app = { name: "tickmark", privateKey: generatePrivateKey(), webhookSecret: "bench-webhook-secret" };

/** The sandbox's GitHub, with one repository, serving one side. */
export class StandIn {
  url;
  /** Where deliveries go; nowhere while unset. */
  receiver;
  /** Half passes before a call takes effect and half after, so a write's delivery overtakes its answer. */
  delayMs = 0;
  /** The controlled clock, or null for real time. */
  clock = null;
  /** Settles when the newest delivery is acknowledged. */
  acknowledged;
  /** Sees the body of each GraphQL call. */
  onQuery;
  github = new GitHub({ schema, app, now: () => this.clock ?? Date.now(), send: (each) => this.#deliver(each) });
  repository;
  #listener;
  #inFlight = 0;
  #lastBusyAt = 0;

  static async start() {
    const standIn = new StandIn();
    resetCast(standIn.github);
    // The measures open gates far faster than GitHub would take their comments.
    standIn.github.commentLimits.enforced = false;
    standIn.repository = addRepository(standIn.github, "acme/widgets");
    standIn.#listener = await listen((request) => standIn.#track(standIn.#serve(request)));
    standIn.url = standIn.#listener.url;
    return standIn;
  }

  addIssue() {
    return this.repository.addIssue({ author: walter });
  }

  /** Returns a function that counts the calls made from now on: those of one kind, or all but authentication. */
  countCalls() {
    const { calls } = this.github.traffic;
    const from = calls.length;
    return (wanted) => calls.slice(from).filter(({ kind }) => (wanted ? kind === wanted : kind !== "auth")).length;
  }

  /** Waits until no call or delivery has been under way for a moment. */
  quiet(ms = QUIET_MS) {
    return until("the traffic to end", () => this.#inFlight === 0 && performance.now() - this.#lastBusyAt >= ms);
  }

  stop() {
    return this.#listener.close();
  }

  async #serve(request) {
    const half = this.delayMs / 2;
    if (this.onQuery && request.url.endsWith("/graphql")) this.onQuery(await request.clone().json());
    if (half) await sleep(half);
    const response = await this.github.fetch(request);
    if (half) await sleep(half);
    return response;
  }

  /** Nobody awaits most deliveries, so one that fails ends the run as an unhandled rejection. */
  #deliver({ path, body, headers }) {
    if (!this.receiver) return;
    this.acknowledged = this.#track(succeed(this.receiver + path, { method: "POST", headers: headers(), body }));
  }

  #track(work) {
    this.#inFlight++;
    return work.finally(() => {
      this.#inFlight--;
      this.#lastBusyAt = performance.now();
    });
  }
}
