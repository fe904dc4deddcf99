import { chmodSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { checkout } from "../manual/pages.ts";
import { alice } from "../support/index.ts";
import { example, installed, machine, TOKEN } from "./machine.ts";
import { messages, scriptedModel } from "./model.ts";

const CLAUDE = installed(`node_modules/@anthropic-ai/claude-code-linux-${process.arch}/claude`);
const API_KEY = "scripted";
const TOUCH = { name: "Bash", input: { command: "touch ran" } };
const options = ["SQS", "NATS"].map((label) => ({ label, description: "A queue" }));
const questions = [{ question: "Which queue?", header: "Queue", multiSelect: false, options }];
const QUESTION = { name: "AskUserQuestion", input: { questions } };
const PLAN = { name: "ExitPlanMode", input: {} };
/** A plan must first be written to the file that the host's prompt names. */
const writePlan = (prompt) => ({
  name: "Write",
  input: { file_path: /\/[\w./-]+\/plans\/[\w-]+\.md/.exec(prompt)[0], content: "# Drop the old index" },
});

/** Starts Claude Code with the manual's hooks, in a project that its user has already trusted. */
async function claude(
  m,
  steps,
  { hooks = /PermissionRequest.*"http"/s, mode = "default", flags = "", terminal = false } = {},
) {
  const model = await scriptedModel(messages, steps);
  m.write("project/.claude/settings.json", example("agents.md", hooks));
  const firstRun = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [API_KEY] },
    projects: { [m.project]: { hasTrustDialogAccepted: true } },
  };
  m.write(".claude.json", JSON.stringify(firstRun));
  const env = {
    TICKMARK_URL: m.t.url,
    TICKMARK_TOKEN: TOKEN,
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: API_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };
  const command = `'${CLAUDE}' Go --permission-mode ${mode} ${flags}`;
  const program = terminal
    ? m.startInTerminal(command, env)
    : m.start("sh", ["-c", `exec ${command} --print </dev/null`], env);
  return { ...program, results: model.results };
}

test("a command runs only after the passkey allows it", async () => {
  const m = await machine();
  const { exited } = await claude(m, [TOUCH]);
  await m.asked();
  expect(m.has("ran")).toBe(false);
  await m.answer("approved");
  expect([await exited, m.has("ran")]).toEqual([0, true]);
});

test("a denied command does not run, and the model hears why", async () => {
  const m = await machine();
  const { exited, results } = await claude(m, [TOUCH]);
  await m.answer("changes-requested", "Not on a Friday.");
  expect([await exited, m.has("ran")]).toEqual([0, false]);
  expect(results[0]).toContain("alice refused the call: Not on a Friday.");
});

test("the model gets the answer to its question", async () => {
  const m = await machine();
  const { results } = await claude(m, [QUESTION], { terminal: true });
  await m.answer("approved-with-comments", JSON.stringify({ "Which queue?": "NATS" }));
  await expect.poll(() => results[0]).toContain('"Which queue?"="NATS"');
});

test("a plan is sent back with a reason, and then approved", async () => {
  const m = await machine();
  const { results } = await claude(m, [writePlan, PLAN, PLAN], { mode: "plan", terminal: true });
  await m.answer("changes-requested", "Which index?");
  await expect.poll(() => results[1]).toContain("Which index?");
  await m.answer("approved");
  await expect.poll(() => results[2]).toMatch(/approved your plan.*Drop the old index/s);
});

/** Waits for the host's own prompt and for the request on the page, and presses a key. */
async function answerAtTerminal(m, { screen, press }, key) {
  const gate = await m.asked();
  await expect.poll(screen).toMatch(/ 1\. (Yes|SQS)/);
  // A person reads first.
  await setTimeout(2000);
  press(key);
  return gate;
}

test.each([
  ["a command", [TOUCH], "default"],
  ["a question", [QUESTION], "default"],
  ["a plan", [writePlan, PLAN], "plan"],
])("answering %s at the terminal takes it off the page, while the agent goes on", async (_, steps, mode) => {
  const m = await machine();
  // The last question keeps the turn from ending, which would clear every request.
  const host = await claude(m, [...steps, QUESTION], { mode, terminal: true });
  const { name } = await answerAtTerminal(m, host, "Enter");
  await expect.poll(m.openGates).toMatchObject([{ name: expect.not.stringMatching(name) }]);
  expect([host.results.length, m.has("ran")]).toEqual([steps.length, steps[0] === TOUCH]);
});

test("Escape at the terminal runs nothing, and takes the request off the page", async () => {
  const m = await machine();
  await answerAtTerminal(m, await claude(m, [TOUCH], { terminal: true }), "Escape");
  await expect.poll(m.openGates).toEqual([]);
  expect(m.has("ran")).toBe(false);
});

const EVERY_CALL = { hooks: /"PreToolUse"/, flags: "--allowedTools Bash" };

test.each([
  ["approved", true],
  ["changes-requested", false],
])("the PreToolUse entry asks about a command that the host allows, and obeys %s", async (outcome, runs) => {
  const m = await machine();
  const bin = "project/node_modules/.bin/tickmark";
  const command = `'${process.execPath}' '${checkout}/node_modules/.bin/tsx' '${checkout}/src/cli/main.ts'`;
  m.write(bin, `#!/bin/sh\nexec ${command} "$@"\n`);
  chmodSync(join(m.home, bin), 0o755);
  const { exited } = await claude(m, [TOUCH], EVERY_CALL);
  await m.answer(outcome);
  expect([await exited, m.has("ran")]).toEqual([0, runs]);
});

test("the PreToolUse entry blocks the command if tickmark is not installed", async () => {
  const m = await machine();
  const { exited, results } = await claude(m, [TOUCH], EVERY_CALL);
  expect([await exited, m.has("ran")]).toEqual([0, false]);
  expect(results[0]).toContain("node_modules/.bin/tickmark");
});

test("over MCP, the model asks, waits and learns who ticked", async () => {
  const m = await machine();
  m.write("project/.mcp.json", example("agents.md", /mcpServers/));
  const gate = { item: m.t.issue.reference, name: "plan" };
  const steps = [
    { name: "mcp__tickmark__ask", input: { ...gate, kind: "approval", prompt: "Go?" } },
    { name: "mcp__tickmark__wait", input: gate },
  ];
  const { exited, results } = await claude(m, steps, { flags: "--allowedTools mcp__tickmark" });
  await expect.poll(() => results[0]).toContain("open");
  await expect.poll(() => m.t.issue.comments).toHaveLength(1);
  m.t.issue.comments[0].tick(alice);
  expect(await exited).toBe(0);
  expect(results[1]).toContain("Round 1 of plan passed: alice approved.");
});
