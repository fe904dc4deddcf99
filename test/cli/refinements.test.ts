import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { scratchFolder, scripted, spawned, tickmark } from "./launch.ts";

const SAVED = readFileSync(new URL("../../fixtures/saved-thread.json", import.meta.url), "utf8");
const MARKED = expect.stringMatching(/^REFINEMENT-READ-FAILED\n.*body alone/s);

function render(content, ...flags) {
  const file = join(scratchFolder(), "thread.json");
  writeFileSync(file, content);
  return tickmark(["refinements", "--render", file, ...flags]);
}

const threadOf = (...comments) =>
  JSON.stringify({
    comments: comments.map((fields) => ({
      author: { login: "alice" },
      body: "Use Postgres.",
      createdAt: "2026-03-01T09:00:00Z",
      ...fields,
    })),
  });

test("a saved thread is judged offline", async () => {
  expect(JSON.parse((await render(SAVED, "--json")).stdout)).toMatchObject({
    workItem: "acme/widgets#12",
    declarations: { targetBranch: "feature/menu", dependsOn: ["acme/widgets#7"] },
    refinements: [{ author: "alice" }],
    dropped: [{ reason: "no-write-access" }, { reason: "command-only" }],
  });
});

test("CRLF, a byte-order mark and standard input change nothing", async () => {
  const clean = await render(SAVED);
  expect(clean).toEqual({ code: 0, stdout: expect.stringContaining("> Use Postgres, as Zoë suggested."), stderr: "" });
  expect(await render(`\ufeff${SAVED.replaceAll("\n", "\r\n").replaceAll("\\n", "\\r\\n")}`)).toEqual(clean);
  const { child } = spawned(["refinements", "--render", "-"]);
  child.stdin.end(SAVED);
  expect(await text(child.stdout)).toBe(clean.stdout);
});

test("writeAccess vouches for its own comment only, and for no bot or agent", async () => {
  const thread = threadOf(
    { writeAccess: true },
    {},
    { writeAccess: null, author: { login: "bob" } },
    { writeAccess: true, author: { login: "helper[bot]" } },
    { writeAccess: true, author: { login: "helper", is_bot: true } },
    { writeAccess: true, author: { login: "" } },
    { writeAccess: true, body: "Done. <!-- mine -->" },
  );
  const { dropped, unresolvedAuthors } = JSON.parse(
    (await render(thread, "--json", "--agent-marker", "<!-- mine -->")).stdout,
  );
  expect(dropped.map(({ reason }) => reason).join(" ")).toBe(
    "no-write-access permission-unknown bot bot no-author own-comment",
  );
  expect(unresolvedAuthors).toEqual(["bob"]);
});

test("unresolved authors are named on standard error, however the thread is read and printed", async () => {
  const thread = threadOf({ writeAccess: true }, { writeAccess: null, author: { login: "bob" } });
  const [digest, json] = [await render(thread), await render(thread, "--json")];
  const service = await scripted(
    new Response(digest.stdout, { headers: { "content-type": "text/markdown" } }),
    Response.json(JSON.parse(json.stdout)),
  );
  const live = (...flags) => tickmark(["refinements", "a/b#1", ...flags], service.env);
  for (const result of [digest, json, await live(), await live("--json")]) {
    expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining("could not be checked for bob.") });
  }
});

test("what the file cannot say is pointed out", async () => {
  expect((await render(threadOf({}))).stderr).toContain("No comment has a writeAccess field");
  expect((await render(threadOf({ writeAccess: true, includesCreatedEdit: true }))).stderr).toContain("by whom");
});

test.each([
  ["is empty", ""],
  ["not valid JSON", '{"comments": [secret words'],
  ["not UTF-8", Buffer.from(`\ufeff${SAVED}`, "utf16le")],
  ["not UTF-8", Buffer.from(SAVED, "latin1")],
  ["comments", "{}"],
  ["comments.0.writeAccess", threadOf({ writeAccess: "true" })],
  ["expected a login", threadOf({ author: { login: "a\n# secret words" } })],
  ["write access is known", threadOf({ writeAccess: null })],
])("a broken file is a marked failure that says: %s", async (cause, content) => {
  const result = await render(content);
  expect(result).toEqual({ code: 3, stdout: MARKED, stderr: expect.stringContaining(cause) });
  expect(result.stdout).not.toContain("secret");
});

test("so are a missing file, an unreachable service, and an answer that is no digest", async () => {
  expect(await tickmark(["refinements", "--render", "missing.json"])).toMatchObject({ code: 3, stdout: MARKED });
  const empty = new Response("", { headers: { "content-type": "text/markdown" } });
  const service = await scripted(new Error("dropped"), new Response("<html>Sign in</html>"), empty);
  for (let n = 0; n < 3; n++) {
    expect(await tickmark(["refinements", "a/b#1"], service.env)).toMatchObject({ code: 3, stdout: MARKED });
  }
});

test.each([[[]], [["a/b#1"]], [["a/b#1", "--rendre"]]])("even the usage error %j is marked", async (args) => {
  expect(await tickmark(["refinements", ...args])).toMatchObject({ code: 2, stdout: MARKED });
});
