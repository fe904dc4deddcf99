// agents.md, refinements.md, and answering.md for whoever is asked.
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { toolCall } from "../../cli/launch.ts";
import { alice, bob, walter } from "../../support/index.ts";
import { callTool, connect } from "../../worker/mcp/client.ts";
import { checkout, section } from "../pages.ts";
import { newcomer, veteran } from "../reader.ts";

const agents = (heading) => section("agents.md", heading);
const prompts = agents("Answer the host's prompts");
const typed = (pattern) => section("answering.md").span(pattern);

const HOOK_WAITS_SECONDS = 540;

/** A host puts into a header only the variables that it is allowed to. */
const expanded = (text, env, allowed = Object.keys(env)) =>
  text.replace(/\$\{?(\w+)}?/g, (_, name) => (allowed.includes(name) ? env[name] : ""));

/** Does what an agent's host does with a hook entry. Resolves to "allow", or else to what it was told. */
async function callHook(me, settings, env) {
  const [[event, [{ hooks }]]] = Object.entries(JSON.parse(me.here(settings)).hooks);
  const [{ type, command, url, headers, allowedEnvVars = [], timeout }] = hooks;
  expect(timeout).toBeGreaterThan(HOOK_WAITS_SECONDS);
  const input = toolCall({ hook_event_name: event });
  async function post() {
    const sent = JSON.parse(expanded(JSON.stringify(headers), env, allowedEnvVars));
    return { stdout: await (await fetch(url, { method: "POST", headers: sent, body: input })).text() };
  }
  const project = { ...env, CLAUDE_PROJECT_DIR: me.shell.env.PWD };
  const { stdout, stderr = "" } = await (type === "http" ? post() : me.shell.run(command, { env: project, input }));
  const { decision, permissionDecision } = JSON.parse(stdout || "{}").hookSpecificOutput ?? {};
  return (permissionDecision ?? decision?.behavior) === "allow" ? "allow" : stdout + stderr;
}

/** Everything that the agent runs from here on has its own token. */
async function agent() {
  const me = await veteran();
  Object.assign(me.shell.env, await me.agentToken());
  return me;
}

export function agentPaths() {
  test("each hook entry allows a call only on a passkey, and hands the model a refusal's reason", async () => {
    const me = await agent();
    const entries = [prompts.fence("json"), prompts.fence("json", 1), agents("Approve risky tool calls").fence("json")];
    for (const entry of entries) {
      const allowed = callHook(me, entry, me.shell.env);
      const first = await me.asked(allowed);
      expect(first.comment).toBeUndefined();
      await first.sign(alice);
      expect(await allowed).toBe("allow");
      expect(await me.proofOf(first, "--passkeys wrangler.toml")).toContain("by alice");

      const refused = callHook(me, entry, me.shell.env);
      await (await me.asked(refused)).sign(alice, { outcome: "changes-requested", words: "once was enough" });
      expect(await refused).toContain("once was enough");
    }
  });

  test("the README shows the comment that is posted, and the decision that its request fetches", async () => {
    const me = await newcomer();
    me.write("wrangler.toml", me.read("wrangler.toml").replace(', "bob", "carol"', ""));
    Object.assign(me.shell.env, await me.agentToken());
    const approval = me.run(section("README.md", "Gate an agent").fence("sh"));
    const round = await me.asked(approval);
    const [quoted] = /^>.*?\n(?=\n)/ms.exec(readFileSync(join(checkout, "README.md"), "utf8"));
    expect(round.comment.body.replace(/\n<!--.*/s, "")).toBe(quoted.replace(/^> ?/gm, ""));

    const lead = section("README.md", "tickmark");
    const fetched = me.run(lead.fence("sh"));
    await round.tick(alice);
    expect(JSON.parse(await fetched)).toMatchObject(JSON.parse(lead.fence("json")));
    expect(await approval).toContain("alice");
  });

  test("a script gets the answer to a question", async () => {
    const me = await agent();
    const question = me.run(agents("Ask a question").fence("sh"));
    await (await me.asked(question)).reply(bob, agents("Ask a question").span(/^answer /));
    await question;
    expect(me.shell.env.database).toBe("Postgres");
  });

  test("the loop revises its plan until it is approved, and a person can stop it", async () => {
    const me = await agent();
    const loop = agents("A loop that a person can stop");
    const tasks = [];
    me.shell.install("my-agent", ([task, ...files]) => {
      tasks.push([task, files.map(me.read).join("\n")]);
      return { stdout: `Plan ${tasks.length}` };
    });
    const built = me.run(loop.fence("sh"));
    await (await me.asked(built)).reply(bob, "reject plan: it has no rollback");
    const revised = await me.asked(built);
    await revised.tick(bob);
    await built;
    expect(await me.proofOf(revised, `--digest ${hash("sha256", me.read("plan.md"))}`)).toContain("by bob");
    expect(tasks).toEqual([
      ["plan", expect.stringContaining("Cache the widget index.")],
      ["revise", expect.stringContaining("it has no rollback")],
      ["build", expect.stringContaining("Plan 2")],
    ]);

    const stopped = me.try(loop.fence("sh"));
    await (await me.asked(stopped)).reply(bob, loop.span(/^tickmark stop/));
    expect([(await stopped).code, tasks.at(-1)[0]]).toEqual([6, "plan"]);
  });

  test("a model asks and waits through each MCP entry", async () => {
    const me = await agent();
    const [guide, { env }] = [agents("MCP"), me.shell];
    const claude = JSON.parse(me.here(guide.fence("json"))).mcpServers.tickmark;
    const codex = parse(me.here(guide.fence("toml"))).mcp_servers.tickmark;
    for (const [url, token] of [
      [claude.url, /^Bearer (.*)/.exec(expanded(claude.headers.Authorization, env))[1]],
      [codex.url, env[codex.bearer_token_env_var] ?? ""],
    ]) {
      expect(url).toBe(`${me.t.publicUrl}/mcp`);
      const client = await connect(me.t, { token });
      const gate = { item: me.item.issue.reference, name: "plan" };
      await callTool(client, "ask", { ...gate, kind: "approval", digest: me.t.repo.newCommit() });
      const waiting = callTool(client, "wait", gate);
      await (await me.asked(waiting)).tick(bob);
      expect((await waiting).json.decision).toMatchObject({ passed: true, attestedBy: "bob" });
    }
  });

  test("an approver finds what waits, and each reply does what answering.md says", async () => {
    const me = await agent();
    const asking = me.try("npx --no tickmark ask acme/widgets#12 deploy --quorum 2 --wait");
    const round = await me.asked(asking);
    const waitsFor = async (login) =>
      (await me.run(section("answering.md").fence("sh").replace("alice", login))).includes(round.comment.url);
    expect([await waitsFor("alice"), await waitsFor("bob")]).toEqual([false, true]);
    await round.reply(bob, typed(/^approve /));
    expect(await waitsFor("bob")).toBe(false);
    await round.reply(bob, typed(/^withdraw /));
    expect(await waitsFor("bob")).toBe(true);
    await round.reply(bob, typed(/^reject /));
    expect((await asking).code).toBe(1);
  });

  test("an answer passes, a no overturns the pass, and a stop lasts, as answering.md says", async () => {
    const me = await agent();
    const ask = "npx --no tickmark ask acme/widgets#12 deploy --no-wait";
    const waited = async () => (await me.try("npx --no tickmark wait acme/widgets#12 deploy")).code;
    const round = await me.asked(me.run(ask));
    expect(await round.reply(bob, typed(/^Approved\./))).toBe("open");
    await round.reply(bob, typed(/^approve /));
    expect(await waited()).toBe(0);
    await round.reply(bob, typed(/^reject /));
    expect(await waited()).toBe(5);
    await round.reply(bob, typed(/^tickmark stop/));
    expect((await me.try(ask)).code).toBe(6);
    await round.reply(bob, typed(/^tickmark resume/));
    expect((await me.try(ask)).code).toBe(0);
  });

  test("an agent reads an issue with its declarations and corrections, live or saved", async () => {
    const me = await agent();
    const guide = section("refinements.md");
    me.item.issue.body = guide.fence("markdown");
    me.item.issue.seed(walter, "Use Postgres.");
    await me.run(guide.fence("sh"));
    expect(me.read("spec.md")).toContain("Use Postgres.");
    expect(me.read("spec.md")).toContain(/"(.*)"/.exec(guide.fence("text"))[1]);
    const { declarations } = (await me.item.api("GET", "refinements")).body;
    expect(declarations).toMatchObject({
      targetBranch: "feature/x",
      archonPlan: "plans/x.json",
      dependsOn: { length: 2 },
    });

    me.write("thread.json", readFileSync(join(checkout, "fixtures/saved-thread.json")));
    expect(await me.run(`npx --no tickmark ${guide.span(/--render/)} thread.json`, { env: {} })).toContain(
      "Use Postgres",
    );
  });
}
