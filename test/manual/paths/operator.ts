// deploy.md, configuration.md, passkeys.md and slack.md.
import { build } from "esbuild";
import MarkdownIt from "markdown-it";
import { parse } from "smol-toml";
import { expect, onTestFinished, test, vi } from "vitest";
import { jsonLines } from "../../cli/launch.ts";
import { alice, bob, dave, faults, MINUTE, secrets } from "../../support/index.ts";
import { bundling } from "../../support/runtime.ts";
import { checkout, linesOf, section } from "../pages.ts";
import { newcomer, veteran } from "../reader.ts";
import { workflowRun } from "../runner.ts";

const deploying = (heading, index) => section("deploy.md", heading).fence("sh", index);
const operations = (heading) => section("deploy.md", heading);

const { unescapeAll } = new MarkdownIt().utils;

/** Presses the button on the page that `setup` serves, and confirms on GitHub. Resolves to the new App. */
async function createApp(me) {
  const [address] = await vi.waitUntil(() => /(?<=Open )http:\S+/.exec(me.command.output.stderr), { timeout: 30_000 });
  const page = await (await fetch(address)).text();
  const [action, manifest] = [/action="(.*?)"/, /value="(.*?)"/].map((field) => unescapeAll(field.exec(page)[1]));
  const confirmed = await fetch(action, {
    method: "POST",
    body: new URLSearchParams({ manifest }),
    redirect: "manual",
  });
  const { app } = [...me.t.github.manifestCodes.values()].at(-1);
  await fetch(confirmed.headers.get("location"));
  return app;
}

/** The sandbox's GitHub delivers to one App. */
function installApp({ github }, app) {
  const { app: usual } = github;
  onTestFinished(() => void Object.assign(github, { app: usual }));
  github.app = app;
}

/** With the App and the teams that the manual's policies need, so that `doctor` has nothing to say. */
async function soundDeployment() {
  const me = await veteran({ setup: ["--teams"] });
  for (const team of ["acme/database", "acme/billing", "acme/release"])
    me.t.github.accounts.setTeam(team, [alice, bob]);
  return me;
}

export function operatorPaths() {
  test("a newcomer goes from an empty folder to a first tick, and later upgrades", async () => {
    const names = [...Object.keys(secrets), "GITHUB_APP_ID", "GITHUB_APP_PRIVATE_KEY", "RECEIPT_KEY"];
    const me = await newcomer({ pullRequest: true, vars: Object.fromEntries(names.map((name) => [name, undefined])) });
    Object.assign(me.shell.env, { TICKMARK_URL: "", TICKMARK_TOKEN: "" });
    await me.run(deploying("2. Deploy"));
    expect((await me.t.api("GET", "/healthz")).status).toBe(503);

    const [app] = await Promise.all([createApp(me), me.run(deploying("3. Create the GitHub App"))]);
    await me.run(deploying("4. Upload the secrets, and install the App"));
    installApp(me.t, app);
    await me.run(deploying("4. Upload the secrets, and install the App", 1));

    const asking = me.run(deploying("5. Tick"));
    const round = await me.asked(asking);
    await round.tick(alice);
    expect(await asking).toContain("by alice");
    expect(await me.proofOf(round)).toContain("by alice");
    await me.run(deploying("5. Tick", 1));
    expect(await me.run(section("deploy.md", "5. Tick").span(/ why /))).toContain("alice");

    await me.run(deploying("Upgrading"));
    expect(jsonLines(me.read("before-upgrade.jsonl"))).toMatchObject([{ gate: "hello", receipt: {} }]);
  });

  test("a local Worker needs only the three secrets of .dev.vars, and finds a tick with no delivery", async () => {
    const unset = Object.fromEntries([...Object.keys(secrets), "GITHUB_TOKEN"].map((name) => [name, undefined]));
    const me = await newcomer({ mode: "token", vars: unset });
    const { t } = me;
    await me.run(`ln -s ${checkout} node_modules/tickmark\n${deploying("Running locally")}`);
    const mine = { ...secrets, GITHUB_TOKEN: t.github.credentials.personalToken(alice) };
    const fill = (_, name) => `${name}="${mine[name]}"`;
    me.write(".dev.vars", me.read(".dev.vars").replace(/^(\w+)=""$/gm, fill));
    await me.run(deploying("Running locally", 1));

    t.github.deliveries.mode = "lose";
    const asking = me.run(deploying("5. Tick"));
    await (await me.asked(asking)).tick(alice);
    await t.advance(MINUTE);
    expect(await asking).toContain("by alice");
  });

  test("the settings of every page have no fault when they are joined, in wrangler.toml or in a file of their own", async () => {
    const me = await soundDeployment();
    await me.run(section("configuration.md", "Configuration").fence("sh"));

    const large = section("configuration.md", "Large settings");
    const { vars, durable_objects } = parse(me.read("wrangler.toml"));
    me.write(large.span(/\.json$/), JSON.stringify(vars.CONFIG));
    await me.run(`npx --no tickmark check ${large.span(/\.json$/)}`);
    const stdin = { contents: large.fence("js"), resolveDir: me.shell.env.PWD };
    const alias = { tickmark: `${checkout}/src/index.ts` };
    const { metafile } = await build({ ...bundling, stdin, alias, packages: "external", write: false, metafile: true });
    const needed = ["default", ...durable_objects.bindings.map((binding) => binding.class_name)];
    expect(Object.values(metafile.outputs)[0].exports.sort()).toEqual(needed.sort());
  });

  test("only a passkey passes the gate of passkeys.md, and its signature is checked offline", async () => {
    const [me, guide] = [await newcomer(), section("passkeys.md", "Setting it up")];
    me.enrol();
    me.append(guide.fence("toml"));
    await me.deploy();
    me.shell.env.COMMIT = me.t.repo.newCommit();
    const asking = me.run(guide.fence("sh"));
    const round = await me.asked(asking);
    expect([await round.reply(alice, "approve migrate"), await round.sign(alice)]).toEqual(["open", "decided"]);
    await asking;

    await me.proofOf(round);
    await me.run("mv proof.json receipt.json && mv proof.pem receipt-key.pem");
    const checking = section("passkeys.md", "Checking the signatures").fence("sh");
    expect((await me.try(checking)).stderr).toContain("Signed with the passkeys of alice");
    me.shell.env.COMMIT = me.t.repo.newCommit();
    expect((await me.try(checking)).code).toBe(3);
  });

  test("a gate is answered in Slack, and the record has the envelope that slack.md shows", async () => {
    const [me, guide] = [await newcomer(), section("slack.md", "Setting it up")];
    const { t } = me;
    t.slack.scopes = JSON.parse(await me.run(guide.fence("sh"))).oauth_config.scopes.bot;
    me.append(guide.fence("toml"));
    await me.deploy();
    const asking = me.run(guide.fence("sh", 1));
    const round = await me.asked(asking);
    t.slack.press(bob.slack, t.slackPosts()[0]);
    await t.advance(MINUTE);
    await asking;
    expect(await me.proofOf(round)).toContain("by bob");

    const timeless = (text) => text.replace(/"ts":"[\d.]+"/g, "").trim();
    const thread = me.item.issue.comments.map(({ body }) => body).join("\n");
    expect(timeless(thread)).toContain(timeless(section("slack.md").fence("html")));
  });

  test("the scheduled doctor fails once a round is stuck, and the commands for the night name it", async () => {
    const me = await soundDeployment();
    const stored = { TICKMARK_READ_TOKEN: secrets.API_READ_TOKEN };
    const alert = () => workflowRun(me, operations("An alert").fence("yaml"), alice, stored).attempt();
    expect(await alert()).not.toHaveProperty("failure");

    me.t.github.traffic.fail("post", faults.outage);
    await me.run("npx --no tickmark ask acme/widgets#12 plan --kind approval --no-wait");
    await me.t.advance(10 * MINUTE);
    expect((await alert()).failure).toContain(me.item.issue.reference);
    for (const command of linesOf(operations("When something is wrong").fence("sh")))
      expect((await me.try(command)).stdout).toContain(me.item.issue.reference);
  });

  test("a new approver can answer a round that was already open", async () => {
    const me = await soundDeployment();
    const round = await me.asked(me.run("npx --no tickmark ask acme/widgets#12 plan --kind approval --no-wait"));
    me.write("wrangler.toml", me.read("wrangler.toml").replace("authorizedUsers = [", '$&"dave", '));
    await me.run(operations("Adding an approver").fence("sh"));
    expect(await round.tick(dave)).toBe("decided");
  });

  test("a token is rotated with no moment at which its callers are refused", async () => {
    const me = await newcomer();
    const tokens = [secrets.API_TOKEN, "the-new-api-token"];
    const works = async (token) =>
      (await me.t.api("GET", "/v1/owners/acme/gates", undefined, { token })).status === 200;
    const history = [];
    for (const [at, command] of linesOf(operations("Rotating secrets").fence("sh")).entries()) {
      await me.run(command, { input: tokens[at] });
      history.push(await Promise.all(tokens.map(works)));
    }
    expect(history).toEqual([
      [true, false],
      [true, true],
      [false, true],
    ]);
  });
}
