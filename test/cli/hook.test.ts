import { cpSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { show } from "../../src/common/hook/question.ts";
import { verdictOf } from "../../src/common/hook/verdict.ts";
import { decidedGate, openGate, problem, STOP, scratchFolder, serving, spawned, tickmark, toolCall } from "./launch.ts";

const HOOK = ["hook", "acme/widgets#12", "--no-private"];
const input = toolCall();
const blocked = (reason) => ({ code: 2, stdout: "", stderr: expect.stringMatching(reason) });

/** Like `scripted`, but each gate is about the digest that the hook sent, which holds a nonce. */
function echoing(...answers) {
  let digest;
  return serving(({ body }, count) => {
    digest = body?.digest ?? digest;
    const answer = answers[Math.min(count, answers.length) - 1];
    return answer.state ? { ...answer, digest, decision: answer.decision && { digest, ...answer.decision } } : answer;
  });
}

test("a quorum's pass is told with every approver, and their own words", () => {
  const gate = decidedGate({
    digest: "abc",
    answers: [{ actor: "bob", text: "lgtm, on staging" }, { actor: "alice" }],
  });
  expect(verdictOf(gate, "abc").why).toMatch(/^bob, alice approved the call.*\nbob wrote: lgtm, on staging$/);
});

test("a pass allows the call, and each call is asked afresh, only where the repository is private", async () => {
  const service = await echoing(decidedGate());
  for (const call of [input, `\ufeff${input}\r\n`]) {
    const { code, stdout } = await tickmark([...HOOK, "--approvers", "bob"], service.env, { input: call });
    expect([code, JSON.parse(stdout).hookSpecificOutput]).toMatchObject([
      0,
      { hookEventName: "PreToolUse", permissionDecision: "allow" },
    ]);
  }
  const [first, second] = service.requests;
  expect(first).toMatchObject({
    pathname: expect.stringMatching(/\/tool-[0-9a-f]{6}$/),
    onlyPrivate: "true",
    body: { kind: "approval", strict: true, approvers: ["bob"] },
  });
  expect(second.body.digest).not.toBe(first.body.digest);
});

test("a field named __proto__ is shown like any other", async () => {
  const service = await echoing(decidedGate());
  await tickmark(HOOK, service.env, { input: '{"tool_name":"Bash","tool_input":{"__proto__":"zebra"}}' });
  expect(service.requests[0].body.prompt).toContain("zebra");
});

const contested = decidedGate({ contested: true });
test.each([
  ["allow", undefined, [contested, decidedGate()]],
  ["deny", /overturned/, [contested, decidedGate({ overturnedAt: STOP.at })]],
  [
    "deny",
    /bob told the agent to stop.*tickmark resume/,
    [contested, { ...decidedGate({ stopped: true }), stopped: STOP }],
  ],
  ["deny", /bob told the agent to stop/, [openGate(), openGate({ state: "cancelled", stopped: STOP })]],
  ["deny", /It is stopped/, [problem(409, "stopped")]],
])("a contested pass is waited out, and a stop denies: %s, %s", async (behavior, why, answers) => {
  const { env } = await echoing(...answers);
  const { stdout } = await tickmark(HOOK, env, { input: toolCall({ hook_event_name: "PermissionRequest" }) });
  expect(JSON.parse(stdout).hookSpecificOutput.decision).toEqual({
    behavior,
    message: why && expect.stringMatching(why),
  });
});

test.each([
  [["acme/widgets"], true, { thread: "false" }],
  [["acme/widgets#12", "--private", "--public"], true, {}],
  [["acme/widgets#12", "--no-private"], false, { onlyPrivate: "true" }],
  [["acme/widgets#12", "--public"], false, {}],
])("it is private unless told otherwise, and passes on its other flags: %s", async (args, isPrivate, placing) => {
  const service = await echoing(decidedGate());
  await tickmark(["hook", ...args, "--title", "Run a tool", "--via", "passkey"], service.env, { input });
  const [{ body, thread, onlyPrivate }] = service.requests;
  expect([body.private, { thread, onlyPrivate }]).toEqual([isPrivate, placing]);
  expect(body).toMatchObject({ title: "Run a tool", via: ["passkey"] });
});

const questions = [{ question: "Which?", options: [{ label: "SQS" }] }];
test.each([
  ["ExitPlanMode", { plan: "# Plan" }, null, { plan: "# Plan" }],
  ["AskUserQuestion", { questions }, '{"Which?":"SQS"}', { questions, answers: { "Which?": "SQS" } }],
])("before a tool's use, %s gets its updated input", async (tool_name, tool_input, text, updatedInput) => {
  const { env } = await echoing(decidedGate({ answers: [{ actor: "alice", text }] }));
  const { stdout } = await tickmark(["hook", "acme/widgets"], env, { input: toolCall({ tool_name, tool_input }) });
  expect(JSON.parse(stdout).hookSpecificOutput).toMatchObject({ permissionDecision: "allow", updatedInput });
});

test.each([null, "yes", "null", '{"Which?":" "}', '{"Which?":1}', '{"Other?":"SQS"}'])(
  "a pass whose words are %s answers no question",
  async (text) => {
    const { env } = await echoing(decidedGate({ answers: [{ actor: "alice", text }] }));
    const asked = toolCall({ tool_name: "AskUserQuestion", tool_input: { questions } });
    expect(await tickmark(["hook", "acme/widgets"], env, { input: asked })).toEqual(blocked(/Not every question/));
  },
);

test("a later event is handed on without its response, and never blocks", async () => {
  const event = toolCall({ hook_event_name: "PostToolUse", tool_response: "x".repeat(3_000_000) });
  const service = await echoing(problem(401, "bad-token"));
  for (const env of [service.env, {}])
    expect(await tickmark(HOOK, env, { input: event })).toMatchObject({ code: 0, stdout: "{}\n" });
  expect((await tickmark([...HOOK, "--typo"], service.env, { input: event })).code).toBe(3);
  expect(service.requests).toMatchObject([{ pathname: "/v1/repos/acme/widgets/hook", item: "12" }]);
  expect(service.requests[0].body).not.toHaveProperty("tool_response");
});

const edit = { old_string: "a\nb", new_string: "a\nc" };
const lines = "const widget = createWidget(options, defaults);\n".repeat(200);
test.each([
  ["Edit", { ...edit, file_path: "x.ts", replace_all: true }, /x\.ts\n```\n.*```diff\n a\n-b\n\+c\n```.*replace_all/s],
  ["MultiEdit", { file_path: "x.ts", edits: [edit, edit] }, /x\.ts.*-b\n\+c.*-b\n\+c/s],
  ["apply_patch", { command: "*** Update File: x.ts\n-b" }, /```diff\n\*\*\* Update File: x\.ts\n-b/],
  ["ExitPlanMode", { plan: "# Plan\nDo it" }, /\n> # Plan\n> Do it/],
  ["Write", { file_path: "x.ts", content: lines }, /^tool-call\.txt.*x\.ts\n\n`content`:\n(\+const widget.*?\n){200}/s],
  ["Bash", { command: `${lines}\u001b[0m\r\n` }, /^tool-call\.txt.*\n {2}⟨U\+001B⟩\[0m⟨U\+000D⟩/s],
  ["Write", { file_path: "x.ts", content: lines.repeat(10) }, /^tool-call\.json/],
])("a posted %s is shown as what it is", (tool, input, shown) => {
  const { prompt, attachment } = show({ tool, input }, false);
  expect(attachment ? attachment.name + attachment.text : prompt).toMatch(shown);
});

const rejection = {
  outcome: "changes-requested",
  passed: false,
  answers: [{ actor: "bob", outcome: "changes-requested", text: "Plan it first." }],
};
test.each([
  [/Plan it first/, decidedGate(rejection)],
  [/other-artefact/, decidedGate({ digest: "another" })],
  [/expired/, openGate({ state: "expired" })],
  [/cancelled/, openGate({ state: "cancelled" })],
  [/stale/, openGate({ state: "stale" })],
  [/paused/, openGate({ state: "paused" })],
  [/refused the token/, problem(401, "bad-token")],
  [/too-many-gates/, problem(409, "too-many-gates")],
  [/not as tickmark/, new Response("<html>Sign in</html>")],
])("the service's answer blocks: %s", async (reason, answer) => {
  expect(await tickmark(HOOK, (await echoing(answer)).env, { input })).toEqual(blocked(reason));
});

test.each([
  [/not JSON/, HOOK, ""],
  [/expected object/, HOOK, "null"],
  [/not UTF-8/, HOOK, Buffer.from([0x7b, 0xff, 0x7d])],
  [/tool_input/, HOOK, toolCall({ tool_input: ["ls"] })],
  [/tool_name/, HOOK, toolCall({ tool_name: 7 })],
  [/tool_input/, HOOK, toolCall({ tool_input: "ls" })],
  [/expected PermissionRequest, PreToolUse/, HOOK, toolCall({ hook_event_name: "Notification" })],
  [/1 MB fits/, HOOK, toolCall({ tool_input: { command: "x".repeat(2 ** 20) } })],
  [/beyond 2\^53/, HOOK, '{"tool_name":"pay","tool_input":{"to":[9007199254740993]}}'],
  [/more than 100 deep/, HOOK, `{"tool_name":"a","tool_input":{"a":${"[".repeat(1e5)}${"]".repeat(1e5)}}}`],
  [/missing required argument/, ["hook"], input],
  [/not an item/, ["hook", "widgets"], input],
  [/unknown option/, [...HOOK, "--wait"], input],
  [/24d at most/, [...HOOK, "--timeout", "30d"], input],
])("bad input blocks, and asks nobody: %s", async (reason, args, given) => {
  const service = await echoing(decidedGate());
  expect(await tickmark(args, service.env, { input: given })).toEqual(blocked(reason));
  expect(service.requests).toEqual([]);
});

test("a missing variable and a stray --help block", async () => {
  expect(await tickmark(HOOK, {}, { input })).toEqual(blocked(/TICKMARK_URL/));
  expect((await tickmark([...HOOK, "--help"])).code).toBe(2);
});

test("--timeout blocks and cancels the round, also when the service or the input never ends", async () => {
  const [open, down] = [await echoing(openGate({ blocked: "It is locked." })), await echoing(new Error("dropped"))];
  const within = ({ env }, given) => tickmark([...HOOK, "--timeout", "1"], env, { input: given });
  expect(await Promise.all([within(open, input), within(down, input), within(open, new PassThrough())])).toEqual([
    blocked(/Nobody answered.*It is locked/),
    blocked(/no answer in time/),
    blocked(/No outcome within 1 s/),
  ]);
  expect(open.requests.filter(({ method }) => method === "DELETE")).toMatchObject([{ round: "1" }]);
});

function started(env, nodeOptions, main) {
  const { child, code } = spawned(HOOK, env, nodeOptions, main);
  child.stdin.on("error", () => {}).end(input);
  return { child, ended: Promise.all([code, text(child.stderr)]) };
}

test.each(["SIGTERM", "SIGINT", "SIGHUP"])("%s blocks and cancels the round", async (signal) => {
  const service = await serving(({ wait }) => {
    if (!wait) return openGate({ digest: service.requests[0].body.digest });
    hook.child.kill(signal);
    return new Promise(() => {});
  });
  const hook = started(service.env);
  expect(await hook.ended).toEqual([2, expect.stringContaining(signal)]);
  expect(service.requests.at(-1)).toMatchObject({ method: "DELETE", round: "1" });
});

test("a pass that cannot be handed over blocks", async () => {
  const { child, ended } = started((await echoing(decidedGate())).env);
  child.stdout.destroy();
  expect(await ended).toEqual([2, expect.stringContaining("standard output is closed")]);
});

test.each([
  ["process.getBuiltinModule('http').globalAgent.addRequest", {}],
  ["globalThis.fetch", { NODE_USE_ENV_PROXY: "1" }],
])("a crash in %s blocks, with the variables %o", async (sender, proxy) => {
  const preload = `data:text/javascript,${sender} = () => new Promise(() => Promise.reject(new Error('boom')))`;
  const { ended } = started({ ...(await echoing(decidedGate())).env, ...proxy }, ["--import", preload]);
  expect(await ended).toEqual([2, expect.stringContaining("boom")]);
});

test("an installation that lacks its files blocks", async () => {
  const main = join(scratchFolder(), "main.mts");
  cpSync(new URL("../../src/cli/main.ts", import.meta.url), main);
  expect(await started({}, [], main).ended).toEqual([2, expect.stringContaining("Cannot find module")]);
});

const PIECES = [
  "```",
  "`".repeat(300),
  "~~~",
  "\n",
  "\r",
  " ",
  " ".repeat(60),
  "\t",
  "\u202e",
  "\u200b",
  "\u00a0",
  "\u2028",
];
const MORE = ["\u{e0041}", "\ud800", "\0", "⟨U+0041⟩", "- [ ] ", "<!--", "@bob", "\\", "rm é"];
const hostile = fc.array(fc.constantFrom(...PIECES, ...MORE)).map((pieces) => pieces.join(""));
const respelt = (shown) =>
  shown.replace(/⟨U\+(\w+)(?: ×(\d+))?⟩/g, (_, code, times = 1) =>
    String.fromCodePoint(Number(`0x${code}`)).repeat(times),
  );

test("any input stays in its code blocks, with nothing hidden, and can be read back exactly", () => {
  const markdown = new MarkdownIt({ html: true });
  fc.assert(
    fc.property(hostile, hostile, (command, key) => {
      const { prompt } = show({ tool: key, input: { command, [key]: [command] } }, false);
      expect(prompt).not.toMatch(/[\r\0\u202e\u200b\u00a0\u2028\u{e0041}\ud800]|[ \t]$| {41}|`{255}/mu);
      const tokens = markdown.parse(prompt, {});
      const blocks = tokens.filter(({ type }) => type === "fence").map(({ content }) => respelt(content.slice(0, -1)));
      expect([blocks.length, blocks[0], JSON.parse(blocks[1])]).toEqual([2, command, [command]]);
      const outside = tokens.flatMap(({ type, children }) => children?.map((child) => child.type) ?? type);
      expect(new Set(outside)).toEqual(new Set(["paragraph_open", "paragraph_close", "text", "code_inline", "fence"]));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ["lapsed", { validUntil: "2020-01-01T00:00:00Z" }],
  ["overturned", { overturnedAt: "2026-03-01T10:00:00Z" }],
])("a pass that is %s blocks the call", async (word, fields) => {
  const service = await echoing(decidedGate(fields));
  expect(await tickmark(HOOK, service.env, { input })).toEqual(blocked(word));
});
