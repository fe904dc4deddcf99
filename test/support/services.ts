import { generateKeyPairSync } from "node:crypto";
import { inject } from "vitest";
import { loadGitHubSchema } from "../../src/sandbox/github-schema.ts";
import { listen } from "../../src/sandbox/listen.ts";
import { alice, defaultConfig, resetCast } from "./cast.ts";
import { Traffic } from "./traffic.ts";
import { Actions, GitHub, PushService, Slack } from "./watched.ts";

export const secrets = {
  API_TOKEN: "test-api-token",
  API_READ_TOKEN: "test-read-token",
  GITHUB_WEBHOOK_SECRET: "test-webhook-secret",
  SLACK_SIGNING_SECRET: "test-signing-secret",
  SLACK_BOT_TOKEN: "xoxb-test",
  CALLBACK_SECRET: `whsec_${btoa("test-callback-secret-32-bytes-ok")}`,
};

/** `privateKey` is the RECEIPT_KEY of a scene that asks for one. Both are PEM. */
export const receiptKeys = generateKeyPairSync("ed25519", {
  privateKeyEncoding: { type: "pkcs8", format: "pem" },
  publicKeyEncoding: { type: "spki", format: "pem" },
});

const schema = loadGitHubSchema();

/** Everything outside the Worker, on loopback: GitHub, Slack, Actions, a push service and a receiver of callbacks. */
export async function startServices(surroundings) {
  const github = new GitHub({
    ...surroundings,
    schema,
    app: { name: "tickmark", privateKey: inject("harness").privateKey, webhookSecret: secrets.GITHUB_WEBHOOK_SECRET },
  });
  const slack = new Slack({
    ...surroundings,
    signingSecret: secrets.SLACK_SIGNING_SECRET,
    botToken: secrets.SLACK_BOT_TOKEN,
  });
  const actions = new Actions(surroundings);
  const push = new PushService();
  const callbacks = new Traffic();
  const receive = async (request) => {
    const call = { kind: "callback", at: surroundings.now(), headers: Object.fromEntries(request.headers) };
    return callbacks.pass({ ...call, body: await request.text() }, () => new Response(null, { status: 204 }));
  };
  const handlers = [github.fetch, slack.fetch, receive, actions.fetch, push.fetch];
  const listeners = await Promise.all(handlers.map((handler) => listen(handler)));
  actions.url = listeners[3].url;
  const urls = {
    github: listeners[0].url,
    slack: `${listeners[1].url}/api/`,
    callback: `${listeners[2].url}/hook`,
    actions: actions.url,
    push: listeners[4].url,
  };
  const { permissions, events, owner } = github.app;
  const appSettings = structuredClone({ permissions, events, owner, public: true, webhookUrl: "" });
  const scopes = [...slack.scopes];

  return {
    github,
    slack,
    actions,
    push,
    callbacks,
    urls,

    /** The Worker's variables and secrets for a test's settings. */
    bindings({ mode = "app", slack: withSlack = true, callback = false, receiptKey = false, config = {}, vars = {} }) {
      const { SLACK_SIGNING_SECRET, SLACK_BOT_TOKEN, CALLBACK_SECRET, ...always } = secrets;
      const all = {
        ...always,
        ...(mode === "app"
          ? { GITHUB_APP_ID: String(github.app.id), GITHUB_APP_PRIVATE_KEY: github.app.privateKey }
          : { GITHUB_TOKEN: github.credentials.personalToken(alice) }),
        ...(withSlack && { SLACK_SIGNING_SECRET, SLACK_BOT_TOKEN }),
        ...(callback && { CALLBACK_SECRET }),
        ...(receiptKey && { RECEIPT_KEY: receiptKeys.privateKey }),
        CONFIG: { ...defaultConfig, ...(callback && { callbackUrl: urls.callback }), ...config },
        ...vars,
      };
      // Left out, these would default to the real services.
      all.GITHUB_API_URL ||= urls.github;
      all.SLACK_API_URL ||= urls.slack;
      all.PUSH_API_URL ||= urls.push;
      all.ACTIONS_ISSUER_URL ||= urls.actions;
      return JSON.parse(JSON.stringify(all));
    },

    /** Undoes what a test did to the things that tests share. */
    reset() {
      for (const part of [github.traffic, github.deliveries, slack.traffic, slack.deliveries, callbacks]) part.reset();
      actions.reset();
      for (const { traffic } of [actions, push]) traffic.reset();
      resetCast(github);
      github.deliveryEncoding = "json";
      Object.assign(github.app, structuredClone(appSettings));
      github.credentials.refuseNewTokens = null;
      github.withheld.clear();
      github.commentLimits.reset();
      github.hookLog.entries.length = 0;
      slack.ephemerals.length = 0;
      slack.messages.clear();
      slack.channelsWithoutBot.clear();
      slack.restrictedChannels.clear();
      slack.scopes = [...scopes];
    },

    stop: () => Promise.all(listeners.map((listener) => listener.close())),
  };
}
