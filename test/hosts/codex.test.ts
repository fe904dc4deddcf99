import { expect, test } from "vitest";
import { alice } from "../support/index.ts";
import { example, installed, machine, TOKEN } from "./machine.ts";
import { responses, scriptedModel } from "./model.ts";

const CODEX = installed("node_modules/@openai/codex/bin/codex.js");
const TOUCH = {
  name: "exec_command",
  input: { cmd: "touch ran", sandbox_permissions: "require_escalated", justification: "It writes a file." },
};

/** Starts Codex with the manual's hook and MCP server. The flag stands for its user's trusting that hook. */
async function codex(m, steps) {
  const model = await scriptedModel(responses, steps);
  m.write(".codex/hooks.json", example("agents.md", /PermissionRequest.*curl/s));
  m.write(
    ".codex/config.toml",
    `model = "scripted"
    model_provider = "scripted"
    approval_policy = "on-request"
    sandbox_mode = "read-only"
    check_for_update_on_startup = false
    model_providers.scripted = { name = "scripted", base_url = "${model.url}/v1" }
    projects."${m.project}".trust_level = "trusted"
    ${example("agents.md", /mcp_servers/)}`,
  );
  const command = `'${process.execPath}' '${CODEX}' --dangerously-bypass-hook-trust Go`;
  m.startInTerminal(command, { TICKMARK_TOKEN: TOKEN });
  return model.results;
}

test("a command runs only after the passkey allows it", async () => {
  const m = await machine();
  await codex(m, [TOUCH]);
  await m.asked();
  expect(m.has("ran")).toBe(false);
  await m.answer("approved");
  await expect.poll(() => m.has("ran")).toBe(true);
});

test("a denied command does not run, and the model hears why", async () => {
  const m = await machine();
  const results = await codex(m, [TOUCH]);
  await m.answer("changes-requested", "Not on a Friday.");
  await expect.poll(() => results[0]).toContain("alice refused the call: Not on a Friday.");
  expect(m.has("ran")).toBe(false);
});

test("over MCP, the model asks, waits and learns who ticked", async () => {
  const m = await machine();
  const gate = { item: m.t.issue.reference, name: "plan" };
  const results = await codex(m, [
    { namespace: "mcp__tickmark", name: "ask", input: { ...gate, kind: "approval", prompt: "Go?" } },
    { namespace: "mcp__tickmark", name: "wait", input: gate },
  ]);
  await expect.poll(() => results[0]).toContain("open");
  await expect.poll(() => m.t.issue.comments).toHaveLength(1);
  m.t.issue.comments[0].tick(alice);
  await expect.poll(() => results[1]).toContain("Round 1 of plan passed: alice approved.");
});
