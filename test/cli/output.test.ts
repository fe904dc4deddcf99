import { once } from "node:events";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { harmless } from "../../src/cli/terminal.ts";
import { scripted, spawned, tickmark } from "./launch.ts";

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

test("why reads every page, and shows an event that it has no words for", async () => {
  const events = [{ seq: 1, type: "upstream.abandoned", service: "callback", operation: "post" }];
  const service = await scripted({ events }, { events: [{ seq: 7, type: "gate.moved" }] }, { events: [] });
  expect((await tickmark(["why", "a/b#1"], service.env)).stdout).toMatch(/callback address.*given up.*gate.moved/s);
  expect(service.requests.map(({ after }) => after)).toEqual(["0", "1", "7"]);
});

test("an export that breaks off says so", async () => {
  const service = await scripted({ items: [{ number: 1 }] }, { items: [] }, new Error("dropped"));
  expect(await tickmark(["export", "a/b"], service.env)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("incomplete"),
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
    const preload = `data:text/javascript,globalThis.fetch = () => { ${crash}; return new Promise(() => {}) }`;
    const { child, code } = spawned(["wait", "a/b#1", "deploy"], (await scripted({})).env, ["--import", preload]);
    expect([await text(child.stderr), await code]).toEqual([expect.stringContaining("boom"), 3]);
  },
);
