import { askedBySetup } from "../../../src/common/permissions.ts";
import { app } from "../../../src/worker/http/app.ts";
import { addRepository, alice, bob, defaultConfig, resetCast, TEAM, walter } from "../../support/cast.ts";
import { Traffic } from "../../support/traffic.ts";
import { GitHub, Slack } from "../../support/watched.ts";
import { AGENT_MARKER, KEY, policiesOf, REPOSITORY, SWITCHES } from "../script.ts";
import { Calls } from "./calls.ts";
import { Clock } from "./clock.ts";
import { Deliveries } from "./deliveries.ts";
import { Item } from "./item.ts";
import { AUDIENCE, issuer } from "./jobs.ts";
import { PUBLIC_URL, passkeys } from "./page.ts";
import { Platform } from "./platform.ts";

const SECRET = "simulation";
let worlds = 0;

/** The work items, the service, and everything around them. */
export class World {
  clock = new Clock();
  /** An issue or a pull request, and perhaps its twin. */
  items = [];
  /** The objects that track no item: the one numbered 0, as which a key with no issue is read, and a run's inbox. */
  itemless = new Map();
  /** What really happened around them, as the oracle is told it. */
  truth = {
    teamChanges: [],
    /** The operator's deploys, each with the switches as they then stood. */
    deploys: [],
    /** Each start and end of a run's attempt. */
    runChanges: [],
    /** Each job that waited on an environment, with the answer that it got. */
    waits: [],
    renames: [],
    /** The answers to callers who asked for the key. */
    claims: [],
    calls: [],
    /** The calls in which an object asked another whose login it is, or who pushed. */
    inquiries: [],
    troubles: [],
    errors: [],
  };
  /** By head and base. */
  diffs = {};
  /** The workflow runs that steps name by their place here. */
  runs = [];
  actions = issuer;
  page = { fetch: (request) => app.fetch(request, this.env) };
  /** What callers call the repository. */
  callersName = REPOSITORY;
  switches = SWITCHES;
  timeline = [];
  /** The oracle's own reads are never cut short. */
  observing = false;
  #credentials;
  #startedAt = this.clock.now;

  constructor(settings, { storage, schema, privateKey, receiptKey }) {
    this.settings = settings;
    this.deliveries = new Deliveries(this);
    const surroundings = { now: () => this.clock.now, send: this.deliveries.send };
    const app = {
      name: "tickmark",
      privateKey,
      webhookSecret: SECRET,
      ...askedBySetup("--teams", "--merge-queue", "--park", "--environments"),
    };
    this.github = new GitHub({ ...surroundings, schema, app });
    this.slack = new Slack({ ...surroundings, signingSecret: SECRET, botToken: SECRET });
    this.callback = callbackReceiver();
    resetCast(this.github);
    this.repository = addRepository(this.github, REPOSITORY);
    this.keyedRun = settings.environments && this.repository.runs.start({ actor: walter });
    this.key = this.keyedRun ? `run-${this.keyedRun.id}` : KEY;
    // The service keeps tokens by GitHub's address, so a new address keeps one run out of the next.
    const host = `http://127.0.${++worlds >> 8}.${worlds & 255}`;
    this.urls = {
      github: `${host}:1`,
      slack: `${host}:2/api/`,
      callback: `${host}:3/hook`,
      actions: `${host}:4`,
      page: PUBLIC_URL,
    };
    issuer.reset();
    issuer.url = this.urls.actions;
    worlds %= 65_535;
    this.calls = new Calls(this);
    this.platform = new Platform(this, storage);
    this.#credentials =
      settings.mode === "app"
        ? { GITHUB_APP_ID: String(this.github.app.id), GITHUB_APP_PRIVATE_KEY: privateKey }
        : { GITHUB_TOKEN: this.github.credentials.personalToken(alice) };
    this.#credentials.RECEIPT_KEY = receiptKey;
    this.env = this.#variables();
  }

  addItem({ diff, ...fields }) {
    this.items.push(new Item(this, this.repository.addIssue({ author: bob, ...fields }), diff));
    return this.items.at(-1);
  }

  /** Takes in what a call that has just been served did to the issue of the key. */
  noteIssues(call) {
    for (const issue of this.repository.issues.slice(this.items.length)) this.items.push(new Item(this, issue));
    call.item?.noteOwnChange(call);
  }

  itemNumbered(number) {
    if (number > 0) return this.items[number - 1];
    if (!this.itemless.has(number))
      this.itemless.set(
        number,
        new Item(this, { number, reference: `no item ${number}`, repository: this.repository }),
      );
    return this.itemless.get(number);
  }

  /** Deploys with one setting changed. */
  flip(setting) {
    this.switches = { ...this.switches, [setting]: !this.switches[setting] };
    this.truth.deploys.push({ at: this.clock.now, ...this.switches });
    this.env = this.#variables();
    this.platform.deploy();
  }

  async request(method, path, body = "", headers = {}) {
    const all = { authorization: `Bearer ${SECRET}`, "content-length": String(body.length), ...headers };
    const request = new Request(`http://127.0.0.1${path}`, { method, headers: all, body: body || undefined });
    const response = await app.fetch(request, this.env);
    const text = await response.text();
    if (response.status === 500) this.truth.errors.push(`${method} ${path} was answered with 500.`);
    return { status: response.status, body: text && JSON.parse(text) };
  }

  note(text) {
    this.timeline.push(`${((this.clock.now - this.#startedAt) / 1000).toFixed(3).padStart(10)}  ${text}`);
  }

  trouble(kind, lasting = 0, call = null) {
    this.truth.troubles.push({ kind, call, from: this.clock.now, until: this.clock.now + lasting });
    this.note(`! ${kind}`);
  }

  #variables() {
    const { lookups, routes, renames, callback, settleSeconds, reconcileSeconds } = this.settings;
    const [aliceEntry, bobEntry] = defaultConfig.authorizedUsers;
    const { carol, gates, repository } = this.switches;
    const policies = Object.entries(policiesOf(this.settings, this.switches));
    const carolEntry = lookups ? { permission: "maintain" } : "carol";
    return {
      ...this.platform.bindings,
      ...this.#credentials,
      API_TOKEN: SECRET,
      GITHUB_WEBHOOK_SECRET: SECRET,
      SLACK_SIGNING_SECRET: SECRET,
      SLACK_BOT_TOKEN: SECRET,
      CALLBACK_SECRET: btoa(SECRET),
      GITHUB_API_URL: this.urls.github,
      SLACK_API_URL: this.urls.slack,
      ACTIONS_ISSUER_URL: this.urls.actions,
      CONFIG: {
        ...defaultConfig,
        repositories: repository ? defaultConfig.repositories : ["acme/gadgets"],
        authorizedUsers: [aliceEntry, bobEntry, ...(lookups ? [{ team: TEAM }] : []), ...(carol ? [carolEntry] : [])],
        policies: Object.fromEntries(
          policies.map(([name, policy]) => [renames ? `${REPOSITORY}:${name}` : name, policy]),
        ),
        gates: { enabled: gates },
        ...(callback && { callbackUrl: this.urls.callback }),
        ...(routes && { publicUrl: PUBLIC_URL, passkeys: [...passkeys().values()].map(({ entry }) => entry) }),
        settleSeconds,
        reconcileSeconds,
        actions: { audience: AUDIENCE },
        agentMarkers: [AGENT_MARKER],
      },
    };
  }
}

function callbackReceiver() {
  const traffic = new Traffic();
  const fetch = async (request) => {
    const call = { kind: "callback", headers: Object.fromEntries(request.headers), body: await request.json() };
    return traffic.pass(call, () => new Response(null, { status: 204 }));
  };
  return { traffic, fetch };
}
