import { once } from "node:events";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { harmless } from "../../src/cli/terminal.ts";
import { decidedGate, openGate, scripted, spawned, tickmark } from "./launch.ts";

const PIECES = [
  "\x1b[2J",
  "\x07",
  "\b",
  "\r",
  "\n",
  "\x7f",
  "\x9b",
  "\u202e",
  "\u2066",
  "\u2028",
  "\\",
  "#",
  "##[",
  "::",
  " ",
];
const hostile = fc.array(fc.constantFrom(...PIECES, "é", "👍")).map((pieces) => pieces.join(""));
const DANGER = /[^\n -~é👍]|##\[|^\s*::/mu;

const message = (seq, words) => ({ seq, at: "2026-03-01T09:00:00Z", actor: "alice", source: "github", text: words });

test("no text reaches a terminal or a runner as a command, and JSON keeps its values", () => {
  fc.assert(
    fc.property(hostile, (words) => {
      expect(harmless(words)).not.toMatch(DANGER);
      const json = harmless(JSON.stringify({ words }, null, 2));
      expect(json).not.toMatch(DANGER);
      expect(JSON.parse(json)).toEqual({ words });
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("a message is quoted line by line, and an error's detail is made harmless too", async () => {
  const words = "Café\r[2] forged\n::error::\x1b[2J";
  const service = await scripted({ messages: [message(1, words)] }, { messages: [] });
  const { stdout } = await tickmark(["messages", "a/b#1"], service.env);
  expect(stdout).toContain("  > Café\n  > [2] forged\n  > ::error::\\u001b[2J\n");
  const failing = await scripted(Response.json({ code: "internal", detail: words }, { status: 500 }));
  expect((await tickmark(["why", "a/b#1"], failing.env)).stderr).not.toMatch(DANGER);
});

test("that the inbox is behind goes to standard error", async () => {
  const service = await scripted({ messages: [], behind: "GitHub did not answer." });
  const { stdout, stderr } = await tickmark(["messages", "a/b#1"], service.env);
  expect([stdout, stderr]).toEqual(["", expect.stringMatching(/newer replies may exist: GitHub did not answer/)]);
});

test("--follow goes on from the last message through an outage, until its reader leaves", async () => {
  const pages = [
    { messages: [message(1, "a")] },
    new Error("dropped"),
    { messages: [message(2, "b")] },
    { messages: [] },
  ];
  const service = await scripted(...pages);
  const following = tickmark(["messages", "a/b#1", "--follow", "--json"], service.env);
  await following.shows("stdout", '"seq":2');
  following.closePipe();
  const { code, stdout } = await following;
  expect([code, stdout]).toEqual([0, `${JSON.stringify(message(1, "a"))}\n${JSON.stringify(message(2, "b"))}\n`]);
  expect(service.requests.slice(0, 3).map(({ after }) => after)).toEqual(["0", "1", "1"]);
});

test("--after latest is asked for once, so that nothing falls between two reads", async () => {
  const service = await scripted({ messages: [], latest: 7 }, { messages: [message(8, "b")] }, { messages: [] });
  const following = tickmark(["messages", "a/b#1", "--after", "latest", "--follow"], service.env);
  await following.shows("stdout", "[8]");
  following.closePipe();
  await following;
  expect(service.requests.slice(0, 2).map(({ after }) => after)).toEqual(["latest", "7"]);
});

const decision = (seq) => ({ ...decidedGate().decision, seq });
test.each([
  ["why", "events", (seq) => ({ seq })],
  ["messages", "messages", (seq) => message(seq, "a")],
  ["decisions", "history", decision],
])(
  "%s reads on after a page that is full or says more, and fails if it gets no further",
  async (command, list, entry) => {
    const full = Array.from({ length: 1000 }, (_, at) => entry(at + 4));
    const service = await scripted({ [list]: [entry(3)], more: true }, { [list]: full }, { [list]: [entry(2000)] });
    const { stdout } = await tickmark([command, "a/b#1", "--json"], service.env);
    expect(JSON.parse(stdout)[list]).toEqual([entry(3), ...full, entry(2000)]);
    expect(service.requests.map(({ after }) => after)).toEqual(["0", "3", "1003"]);
    const stuck = await scripted({ [list]: [], more: true });
    expect(await tickmark([command, "a/b#1"], stuck.env)).toMatchObject({ code: 3, stdout: "" });
  },
);

test("why has words for callers, withdrawals, reminders, erasing, refusals and stops", async () => {
  const by = { caller: "actions", actor: "walter", run: "77" };
  const told = [
    [{ type: "gate.opened", name: "deploy", round: 2, by }, "Opened by GitHub Actions run 77, which walter started."],
    [{ type: "gate.opened", by: { caller: null } }, "Opened by a policy."],
    [{ type: "gate.cancelled", cause: "request", by: { caller: "claude" } }, "by the caller claude."],
    [{ type: "gate.reminded" }, "were reminded."],
    [{ type: "answer.withdrawn", actor: "bob", cause: "edited" }, "by bob no longer counts: it was edited"],
    [{ type: "text.erased", actor: "bob" }, "The words of bob were erased."],
    [{ type: "upstream.failed", service: "slack", status: 200, error: "not_in_channel" }, "not_in_channel (invite"],
    [{ type: "upstream.failed", service: "github", status: 404, team: "acme/relase" }, "not show the team acme/relase"],
    [{ type: "upstream.abandoned", service: "callback" }, "given up"],
    [
      { type: "answer.refused", via: "reply", reason: "stale-round", detail: "it had expired" },
      ": it had expired (stale-round).",
    ],
    [{ type: "objection.raised", via: "reply", actor: "bob", commit: "abc" }, "A reply by bob is an objection."],
    [{ type: "item.stopped", actor: "bob" }, "bob stopped the item. Until a reply of `tickmark resume`"],
    [{ type: "item.resumed", actor: "bob" }, "bob lifted the stop."],
  ];
  const events = told.map(([event], at) => ({ seq: at + 1, ...event }));
  const service = await scripted({ events }, openGate({ blocked: "It is locked.", slackBlocked: "invalid_auth" }));
  const { stdout } = await tickmark(["why", "a/b#1"], service.env);
  expect(stdout.split("\n").slice(0, told.length)).toEqual(told.map(([, words]) => expect.stringContaining(words)));
  expect(stdout).toMatch(/Now:.*Blocked: It is locked.*Slack refuses the service: invalid_auth/s);
});

test("why ends with the passes that are contested", async () => {
  const gate = decidedGate({ seq: 1, contested: true });
  const events = [{ seq: 1, type: "gate.decided", name: "deploy", round: 2 }];
  const { env } = await scripted({ events }, { history: [gate.decision] }, gate);
  expect((await tickmark(["why", "a/b#1"], env)).stdout).toMatch(/Now:.*This pass is contested/s);
});

test("waiting shows every page as one table", async () => {
  const listed = (name, hours, fields) => {
    const openedAt = new Date(Date.now() - hours * 3_600_000).toISOString();
    return {
      workItem: "acme/widgets#12",
      name,
      kind: "approval",
      openedAt,
      waitingFor: ["bob"],
      comment: null,
      ...fields,
    };
  };
  const service = await scripted(
    { gates: [listed("deploy", 75, { comment: "https://github.example/c1" })], next: "x" },
    { gates: [], next: "y" },
    { gates: [listed("plan", 0.1, { waitingFor: ["a", "b", "c", "d", "e"] })], next: null },
  );
  expect((await tickmark(["waiting", "@acme", "--for", "bob"], service.env)).stdout.split("\n")).toEqual([
    "ITEM             GATE    KIND      AGE  WAITING FOR         ADDRESS",
    "acme/widgets#12  deploy  approval  3d   bob                 https://github.example/c1",
    "acme/widgets#12  plan    approval  6m   a, b, c and 2 more  not posted yet",
    "",
  ]);
  expect(service.requests[2]).toMatchObject({
    pathname: "/v1/owners/acme/gates",
    state: "open",
    for: "bob",
    after: "y",
  });
});

const longInbox = () => scripted({ messages: [message(1, "word ".repeat(1_000_000))] }, { messages: [] });

test("long output reaches a pipe whole", async () => {
  const { child, code } = spawned(["messages", "a/b#1", "--json"], (await longInbox()).env);
  expect(JSON.parse(await text(child.stdout)).messages[0].text).toHaveLength(5_000_000);
  expect(await code).toBe(0);
});

test("a pipe that closes early is no error", async () => {
  const { child, code } = spawned(["messages", "a/b#1"], (await longInbox()).env);
  const stderr = text(child.stderr);
  await once(child.stdout, "data");
  child.stdout.destroy();
  expect([await code, await stderr]).toEqual([0, ""]);
});

test.each(["setTimeout(() => { throw new Error('boom') })", "Promise.reject(new Error('boom'))"])(
  "a crash is not taken for changes requested: %s",
  async (crash) => {
    const preload = `data:text/javascript,process.getBuiltinModule('http').globalAgent.addRequest = () => { ${crash} }`;
    const { child, code } = spawned(["wait", "a/b#1", "deploy"], (await scripted({})).env, ["--import", preload]);
    expect([await text(child.stderr), await code]).toEqual([expect.stringContaining("boom"), 3]);
  },
);
