import { expect, test } from "vitest";
import { generatePrivateKey } from "../../src/sandbox/github/credentials.ts";
import { envFor, tickmark } from "../cli/launch.ts";
import { defaultConfig, faults, scene, secrets, TEAM } from "../support/index.ts";

async function deployed(settings) {
  const t = await scene(settings);
  t.github.app.webhookUrl = `${t.url}/webhooks/github`;
  return t;
}

/** The exit code, and each line that is not ok. */
async function doctor(t) {
  const { code, stdout, stderr } = await tickmark(["doctor"], envFor(t.url));
  for (const secret of [...Object.values(secrets), "PRIVATE KEY", "ghp_", "ghs_"]) {
    expect(stdout + stderr).not.toContain(secret);
  }
  return [code, ...stdout.split("\n").filter((line) => line && !line.startsWith("ok"))];
}
const line = (pattern) => expect.stringMatching(pattern);

test("a sound deployment passes every check, which only a token may see", async () => {
  const t = await deployed();
  expect(await doctor(t)).toEqual([0]);
  const { checks } = (await t.api("GET", "/v1/doctor", undefined, { token: secrets.API_READ_TOKEN })).body;
  expect(checks.map(({ name }) => name).join()).toBe(
    "configuration,credentials,permissions,events,webhook,installation acme/*,slack",
  );
  expect((await t.api("GET", "/v1/doctor", undefined, { token: null })).status).toBe(401);
});

test("a missing permission or event is named, for the App and for its installation", async () => {
  const t = await deployed();
  t.github.app.permissions.issues = "read";
  t.github.app.events = ["issues", "pull_request"];
  expect(await doctor(t)).toEqual([
    3,
    line(/^failed +permissions: The App lacks issues: write\./),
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

test("a repository without the App is named, with where to install it", async () => {
  const t = await deployed({ config: { repositories: ["solo/with", "solo/without", "nobody/*"] } });
  t.addRepository("solo/with");
  t.addRepository("solo/without").installed = false;
  expect(await doctor(t)).toEqual([
    3,
    line(/solo\/without: .*installations\/new/),
    line(/nobody\/\*: .*not installed/),
  ]);
});

test("teams must be visible, and need the members permission", async () => {
  const authorizedUsers = [...defaultConfig.authorizedUsers, { team: TEAM }];
  const t = await deployed({ config: { authorizedUsers, policies: { deploy: { approvers: ["acme/misspelt"] } } } });
  expect(await doctor(t)).toEqual([3, line(/^failed +team acme\/misspelt/)]);
  delete t.github.app.permissions.members;
  expect(await doctor(t)).toContainEqual(line(/permissions: The App lacks members: read/));
});

test("repositories past the limit are named as not checked", async () => {
  const repositories = Array.from({ length: 11 }, (_, n) => `many/r${n}`);
  const t = await deployed({ config: { repositories } });
  for (const name of repositories) t.addRepository(name);
  expect(await doctor(t)).toEqual([0, line(/^warning not checked: .*many\/r10/)]);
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
