import { askedBySetup } from "../../../src/github/permissions.ts";
import { app } from "../../../src/http/app.ts";
import { GitHub } from "../../../src/sandbox/github/github.ts";
import { Slack } from "../../../src/sandbox/slack/slack.ts";
import { Traffic } from "../../../src/sandbox/traffic.ts";
import { addRepository, alice, bob, defaultConfig, resetCast, TEAM } from "../../support/cast.ts";
import { AGENT_MARKER, POLICIES, SWITCHES } from "../script.ts";
import { Calls } from "./calls.ts";
import { Clock } from "./clock.ts";
import { Deliveries } from "./deliveries.ts";
import { Platform } from "./platform.ts";

const SECRET = "simulation";
/** How a reader tells the service's other comments apart. */
const ROLES = {
  record: /<!-- tickmark:event /,
  plainRecord: /^Carried over from Slack/,
  explanation: /^.{0,8}Something here did not count/,
  reminder: /^This gate is still waiting/,
};
let worlds = 0;

/** One work item, the service, and everything around them. */
export class World {
  clock = new Clock();
  /** What really happened, as the oracle is told it. */
  truth = {
    /** People's ticks, replies, Slack messages and presses. */
    acts: [],
    /** The agent's API calls, and what people did to the item. */
    requests: [],
    itemChanges: [],
    teamChanges: [],
    /** The operator's deploys, each with the switches as they then stood. */
    deploys: [],
    /** Each revision of a comment that a person made; all others are the service's. */
    byPeople: new Set(),
    /** What the service posted, each with the call that carried it. */
    posts: [],
    slackPosts: [],
    deletedAt: new Map(),
    hiddenAt: new Map(),
    dismissals: new Map(),
    /** When a delivery about something was first acknowledged. */
    heardAt: new Map(),
    calls: [],
    troubles: [],
    errors: [],
  };
  switches = SWITCHES;
  timeline = [];
  /** The oracle's own reads are never cut short. */
  observing = false;
  #credentials;
  #startedAt = this.clock.now;

  constructor(settings, { storage, schema, privateKey }) {
    this.settings = settings;
    this.deliveries = new Deliveries(this);
    const surroundings = { now: () => this.clock.now, send: this.deliveries.send };
    const app = { name: "tickmark", privateKey, webhookSecret: SECRET, ...askedBySetup("--teams", "--merge-queue") };
    this.github = new GitHub({ ...surroundings, schema, app });
    this.slack = new Slack({ ...surroundings, signingSecret: SECRET, botToken: SECRET });
    this.callback = callbackReceiver();
    resetCast(this.github);
    this.repository = addRepository(this.github, "acme/widgets");
    this.issue = this.repository.addIssue({ author: bob, pullRequest: settings.pullRequest });
    // The service keeps tokens by GitHub's address, so a new address keeps one run out of the next.
    const host = `http://127.0.${++worlds >> 8}.${worlds & 255}`;
    this.urls = { github: `${host}:1`, slack: `${host}:2/api/`, callback: `${host}:3/hook` };
    worlds %= 65_535;
    this.calls = new Calls(this);
    this.platform = new Platform(this, storage);
    this.#credentials =
      settings.mode === "app"
        ? { GITHUB_APP_ID: String(this.github.app.id), GITHUB_APP_PRIVATE_KEY: privateKey }
        : { GITHUB_TOKEN: this.github.credentials.personalToken(alice) };
    this.env = this.#variables();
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

  api(method, path, body) {
    return this.request(method, `/v1/repos/acme/widgets/items/1${path}`, JSON.stringify(body));
  }

  note(text) {
    this.timeline.push(`${((this.clock.now - this.#startedAt) / 1000).toFixed(3).padStart(10)}  ${text}`);
  }

  trouble(kind, lasting = 0) {
    this.truth.troubles.push({ kind, from: this.clock.now, until: this.clock.now + lasting });
    this.note(`! ${kind}`);
  }

  /** Records what a call that has just been served left behind. */
  noteWrites(call) {
    const { posts, slackPosts, byPeople } = this.truth;
    if (call.kind === "post") {
      const isNew = (comment) => !byPeople.has(comment.original) && !posts.some((post) => post.comment === comment);
      for (const comment of this.issue.comments.filter(isNew)) {
        const [, marker] = /<!-- tickmark:gate (.*?) -->/.exec(comment.body) ?? [];
        const [, envelope] = /<!-- tickmark:event (.*?) -->/.exec(comment.body) ?? [];
        const role = marker ? "gate" : Object.keys(ROLES).find((name) => ROLES[name].test(comment.body));
        posts.push({ comment, call, role, ...JSON.parse(marker ?? envelope ?? "{}") });
      }
    }
    for (const status of this.repository.statuses) status.call ??= call;
    if (call.method === "chat.postMessage") {
      const message = structuredClone([...this.slack.messages.values()].at(-1));
      const [, gate, round] = /`([\w-]+)`.*\n.*Round (\d+)/.exec(message.blocks?.[0].text.text) ?? [];
      slackPosts.push({ message, call, gate, round: Number(round) });
    }
  }

  #variables() {
    const { lookups, callback, settleSeconds, reconcileSeconds } = this.settings;
    const [aliceEntry, bobEntry] = defaultConfig.authorizedUsers;
    const { carol, policy, gates, repository } = this.switches;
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
      CONFIG: {
        ...defaultConfig,
        repositories: repository ? defaultConfig.repositories : ["acme/gadgets"],
        authorizedUsers: [aliceEntry, bobEntry, ...(lookups ? [{ team: TEAM }] : []), ...(carol ? [carolEntry] : [])],
        policies: policy ? POLICIES : {},
        gates: { enabled: gates },
        ...(callback && { callbackUrl: this.urls.callback }),
        settleSeconds,
        reconcileSeconds,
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
