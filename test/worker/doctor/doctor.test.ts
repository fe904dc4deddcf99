import { expect, test } from "vitest";
import { generatePrivateKey } from "../../../src/sandbox/github/credentials.ts";
import { VERSION } from "../../../src/version.ts";
import { envFor, tickmark } from "../../cli/launch.ts";
import { alice, channels, defaultConfig, faults, scene, secrets, TEAM } from "../../support/index.ts";

async function deployed(settings) {
  const t = await scene(settings);
  t.github.app.webhookUrl = `${t.url}/webhooks/github`;
  return t;
}

/** The exit code, and each line that calls for something. */
async function doctor(t, ...args) {
  const { code, stdout, stderr } = await tickmark(["doctor", ...args], envFor(t.url));
  for (const secret of [...Object.values(secrets), "PRIVATE KEY", "ghp_", "ghs_"]) {
    expect(stdout + stderr).not.toContain(secret);
  }
  return [code, ...stdout.split("\n").filter((line) => line && !/^(ok|off) /.test(line))];
}
const line = (pattern) => expect.stringMatching(pattern);

test("a sound deployment passes every check, which only a token may see", async () => {
  const t = await deployed();
  expect(await doctor(t)).toEqual([0]);
  const { checks, version } = (await t.api("GET", "/v1/doctor", undefined, { token: secrets.API_READ_TOKEN })).body;
  expect(checks.map(({ name }) => name).join()).toBe(
    "version,configuration,receipts,credentials,permissions,events,private merge queues,parking,environments,webhook,deliveries,installation acme/*,slack," +
      "channel C0REVIEW,channel C0CHAT,stuck rounds",
  );
  expect([version, checks[0].detail]).toEqual([VERSION, expect.stringContaining(VERSION)]);
  expect(
    checks
      .filter(({ status }) => status === "off")
      .map(({ name }) => name)
      .join(),
  ).toBe("receipts,private merge queues,parking,environments");
  expect(checks[2].detail).toMatch(/Receipts are off.*--receipt-key/);
  expect((await t.api("GET", "/v1/doctor", undefined, { token: null })).status).toBe(401);
});

test("a missing permission or event is named, for the App and for its installation", async () => {
  const t = await deployed();
  t.github.app.permissions.issues = "read";
  t.github.app.events = ["issues", "pull_request"];
  expect(await doctor(t)).toEqual([
    3,
    line(/^failed +permissions: The App lacks issues: write\. .*\/settings\/apps\/tickmark\/permissions$/),
    line(/^failed +events: The App lacks issue_comment\./),
    line(/^failed +installation acme\/\*: It lacks issues: write, issue_comment\./),
  ]);
});

test("a webhook on another path fails, and one on another host is warned of", async () => {
  const t = await deployed();
  t.github.app.webhookUrl = t.url;
  expect(await doctor(t)).toEqual([3, line(/^failed +webhook: .*\/webhooks\/github/)]);
  t.github.app.webhookUrl = "https://tunnel.example/webhooks/github";
  expect(await doctor(t)).toEqual([0, line(/^warning webhook: .*tunnel.example/)]);
});

test("a wrong webhook secret is named, until a delivery is accepted again", async () => {
  const t = await deployed();
  const deliver = async (webhookSecret) => {
    t.github.app.webhookSecret = webhookSecret;
    t.issue.reply(alice, "Hello.");
    await t.deliver();
  };
  await deliver("another secret").finally(() => {
    t.github.app.webhookSecret = secrets.GITHUB_WEBHOOK_SECRET;
  });
  expect(await doctor(t)).toEqual([
    3,
    line(/^failed +deliveries: .*GITHUB_WEBHOOK_SECRET is not the App's.*\/advanced$/),
  ]);
  await deliver(secrets.GITHUB_WEBHOOK_SECRET);
  expect(await doctor(t)).toEqual([0]);

  t.github.hookLog.record({ event: "ping", at: t.now(), status: 503 });
  expect(await doctor(t)).toEqual([0, line(/^warning deliveries: The latest \(ping.*until it has its secrets/)]);
  t.github.traffic.fail(({ path }) => path.endsWith("/deliveries"), faults.forbidden);
  expect(await doctor(t)).toEqual([0, line(/^warning deliveries: GitHub did not list them/)]);
});

test("a channel without the bot fails, with the scopes that the manifest asks for", async () => {
  const t = await deployed();
  t.slack.channelsWithoutBot.add(channels.chat);
  t.slack.traffic.fail(({ args }) => args.channel === channels.review, faults.slackError("channel_not_found"));
  expect(await doctor(t)).toEqual([
    3,
    line(/^failed +channel C0REVIEW: The id is wrong, or the channel is private/),
    line(/^failed +channel C0CHAT: The bot is not in the channel.*\/invite/),
  ]);
});

test("an App from release 0.1.0 is sound, and told only of what a policy relies on", async () => {
  expect(await doctor(await deployed({ releaseApp: true }))).toEqual([0]);
  const policies = { review: { kind: "approval", followHead: true, reviews: true } };
  const t = await deployed({ releaseApp: true, config: { policies } });
  t.github.app.owner = "acme";
  const address = "/organizations/acme/settings/apps/tickmark/permissions$";
  expect(await doctor(t)).toEqual([
    0,
    line(`^warning reviews: .*lacks pull_request_review, .*${address}`),
    line(`^warning merge queues: .*lacks merge_queues: read, merge_group, .*${address}`),
    line(`^warning private merge queues: .*lacks contents: read, .*${address}`),
  ]);
});

test("Contents: read is named for a private merge queue, and its lack fails nothing", async () => {
  const queues = async (settings) => {
    const { ok, checks } = (await (await deployed(settings)).api("GET", "/v1/doctor")).body;
    return [ok, ...checks.filter(({ name }) => name.endsWith("queues")).map((each) => `${each.status} ${each.detail}`)];
  };
  const config = { policies: { review: { kind: "approval", followHead: true } } };
  expect(await queues()).toEqual([true, line(/^off The App lacks contents: read/)]);
  expect(await queues({ config })).toEqual([true, line(/^warning A policy has followHead\. .*lacks contents: read/)]);
  expect(await queues({ config, setup: ["--merge-queue"] })).toEqual([true]);
});

test("an installation that has not accepted what the App now asks for is warned of", async () => {
  const t = await deployed({
    setup: ["--merge-queue"],
    config: { policies: { review: { kind: "approval", followHead: true, reviews: true } } },
  });
  t.github.traffic.intercept(async ({ path }, proceed) => {
    if (path !== "/app/installations") return proceed();
    const installations = await (await proceed()).json();
    for (const { permissions } of installations) delete permissions.contents;
    return Response.json(installations);
  });
  expect(await doctor(t)).toEqual([0, line(/^warning installation acme\/\*: It lacks contents: read.*must accept/)]);
});

test("given an item, it runs the thread's query, writes nothing, and names each field that is withheld", async () => {
  const t = await deployed({ pullRequest: true });
  const { reference, url } = t.issue;
  const comment = t.issue.seed(alice, "- [ ] Done");
  expect(await doctor(t, reference)).toEqual([
    0,
    line(/^warning item .*private pull request, but it has no edit history/),
  ]);
  comment.tick(alice);
  expect(await doctor(t, url)).toEqual([0]);

  for (const field of ["userContentEdits", "editor"]) t.github.withheld.add(field);
  const withheld = (field, why) => line(`^failed +item ${reference}: GitHub withholds ${field}: ${why}`);
  expect(await doctor(t, reference)).toEqual(
    expect.arrayContaining([
      3,
      withheld("gates.userContentEdits", "Resource not accessible"),
      withheld("item.comments.*edits", "Resource not accessible"),
      line(/Contents: read/),
    ]),
  );
  t.github.withheld.clear();
  const recover = t.github.traffic.intercept(async ({ variables }, proceed) => {
    if (!variables?.gates) return proceed();
    const answer = await (await proceed()).json();
    answer.data.gates[0].userContentEdits.nodes = [];
    return Response.json(answer);
  });
  expect(await doctor(t, reference)).toEqual([3, withheld("gates.userContentEdits", "it is empty"), line(/Contents/)]);
  recover();
  expect([await t.tables(), t.github.traffic.count("post") + t.github.traffic.count("rewrite")]).toEqual([{}, 0]);
});

test("an item that cannot be read is never reported as sound", async () => {
  const t = await deployed();
  expect(await doctor(t, `${t.repo.fullName}#99`)).toEqual([3, line(/^failed +item .*does not show it/)]);
  expect(await doctor(t, "other/repo#1")).toEqual([3, line(/^failed +item .*not in CONFIG.repositories/)]);
  expect(await doctor(t, "twelve")).toEqual([2]);
  t.github.traffic.fail(({ variables }) => !!variables?.item, faults.graphqlRateLimit(60));
  expect(await doctor(t, t.issue.reference)).toEqual([3, line(/^unknown item .*rate limit/)]);
});

test("an outage is neither a pass nor a fault", async () => {
  const t = await deployed();
  t.github.traffic.fail("*");
  t.slack.traffic.fail("*");
  expect(await doctor(t)).toEqual([3, line(/^unknown credentials/), line(/^unknown slack/)]);
});

test("a Slack token that is refused or lacks a scope fails", async () => {
  const t = await deployed();
  t.slack.scopes = ["chat:write", "channels:history"];
  expect(await doctor(t)).toEqual([3, line(/^failed +slack: The token lacks groups:history\./)]);
  t.slack.traffic.fail("auth.test", faults.slackError("invalid_auth"));
  expect(await doctor(t)).toEqual([3, line(/^failed +slack: .*invalid_auth.*SLACK_BOT_TOKEN/)]);
});

test("a repository without the App is named, with where to install it or why its owner cannot", async () => {
  const t = await deployed({ config: { repositories: ["solo/with", "solo/without", "nobody/*"] } });
  t.github.app.owner = "Solo";
  t.addRepository("solo/with");
  t.addRepository("solo/without").installed = false;
  expect(await doctor(t)).toEqual([
    3,
    line(/solo\/without: [^.]*\. Install it at .*installations\/new/),
    line(/nobody\/\*: .*not installed.*belongs to Solo, and nobody can install it only if it is public.*\/advanced/),
  ]);
});

test("a policy should fix its kind, and teams must be visible and need the members permission", async () => {
  const authorizedUsers = [...defaultConfig.authorizedUsers, { team: TEAM }];
  const policies = {
    deploy: { kind: "approval", approvers: ["acme/misspelt"] },
    "release-*": { notify: ["acme/unheard"] },
  };
  const t = await deployed({ setup: ["--teams"], config: { authorizedUsers, policies } });
  expect(await doctor(t)).toEqual([
    3,
    line(/^warning configuration: The policy "release-\*" leaves kind open/),
    line(/^failed +team acme\/misspelt/),
    line(/^failed +team acme\/unheard/),
  ]);
  delete t.github.app.permissions.members;
  expect(await doctor(t)).toContainEqual(line(/permissions: The App lacks members: read/));
});

test("repositories past the limit are named as not checked", async () => {
  const repositories = Array.from({ length: 11 }, (_, n) => `many/r${n}`);
  const t = await deployed({ config: { repositories } });
  for (const name of repositories) t.addRepository(name);
  expect(await doctor(t)).toEqual([0, line(/^warning not checked: .*many\/r10/)]);
});

test("Slack needs both secrets, and someone whom it can name", async () => {
  const t = await deployed({ config: { authorizedUsers: ["alice"] } });
  expect(await doctor(t)).toEqual([0, line(/^warning configuration: .*Slack messages are dropped/)]);
  await t.restart({ config: { slack: { members: { U0ALICE: "alice" } } }, vars: { API_TOKEN_PREVIOUS: "older" } });
  t.github.app.webhookUrl = `${t.url}/webhooks/github`;
  expect(await doctor(t)).toEqual([0, line(/^warning configuration: .*delete API_TOKEN_PREVIOUS/)]);
  await t.restart({ vars: { SLACK_BOT_TOKEN: undefined } });
  expect(await doctor(t)).toContainEqual(line(/^warning slack: Slack is off, because only one.*Set SLACK_BOT_TOKEN/));
});

test("another App's key fails once", async () => {
  const t = await deployed({ vars: { GITHUB_APP_PRIVATE_KEY: generatePrivateKey() } });
  expect(await doctor(t)).toEqual([3, line(/^failed +credentials: .*GITHUB_APP_PRIVATE_KEY/)]);
});

test("token mode and empty lists are warned of", async () => {
  const t = await deployed({
    mode: "token",
    slack: false,
    config: { repositories: [], authorizedUsers: [], slack: {} },
  });
  expect(await doctor(t)).toEqual([
    0,
    line(/^warning configuration: CONFIG.repositories is empty/),
    line(/^warning configuration: CONFIG.authorizedUsers is empty/),
    line(/^warning token mode: .*whoever holds GITHUB_TOKEN can answer/),
  ]);
});

test("in token mode, a repository that the token cannot see fails", async () => {
  const t = await deployed({ mode: "token", config: { repositories: ["acme/missing"] } });
  expect(await doctor(t)).toEqual([3, line(/token mode/), line(/^failed +repository acme\/missing/)]);
});

test("a misconfigured service is a finding that names the setting", async () => {
  const t = await deployed({ vars: { GITHUB_WEBHOOK_SECRET: undefined } });
  expect(await doctor(t)).toEqual([3, line(/^failed +configuration: .*GITHUB_WEBHOOK_SECRET/)]);
  expect(JSON.parse((await tickmark(["doctor", "--json"], envFor(t.url))).stdout).ok).toBe(false);
});

test("with more than ten approvers and no notify, it says that nobody is mentioned", async () => {
  const authorizedUsers = [...defaultConfig.authorizedUsers, ...Array.from({ length: 8 }, (_, at) => `user${at}`)];
  const policies = {
    all: { kind: "approval" },
    few: { kind: "approval", approvers: ["bob"] },
    told: { kind: "approval", notify: ["bob"] },
  };
  expect(await doctor(await deployed({ config: { authorizedUsers, policies } }))).toEqual([
    0,
    line(/^warning configuration: Nobody is mentioned under the policy "all"/),
    line(/^warning configuration: Nobody is mentioned under a gate with no policy/),
  ]);
});
