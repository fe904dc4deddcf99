import { expect, test } from "vitest";
import { decisionsResult, messagesResult, refinementsResult } from "../../../src/worker/mcp/results.ts";
import { digestOf, visibleRefinements } from "../../../src/worker/refinements/digest.ts";
import { decidedGate } from "../../cli/launch.ts";

const HUGE = '"\u0001😀'.repeat(16_000);
const decision = (seq, fields) => ({ ...decidedGate().decision, request: {}, seq, gate: `gate-${seq}`, ...fields });
const mapOf = (history) => Object.fromEntries(history.map((each) => [each.gate, each]));

/** Reads on as a model is told to, and checks each page's size. */
function pagesOf(field, entries, resultOf) {
  const pages = [];
  for (let after = 0; pages.length === 0 || pages.at(-1).more; after = pages.at(-1)[field].at(-1).seq) {
    const result = resultOf(entries.filter(({ seq }) => seq > after));
    expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(99_000);
    pages.push(result.structuredContent);
  }
  expect(pages.flatMap((page) => page[field].map(({ seq }) => seq))).toEqual(entries.map(({ seq }) => seq));
  return pages;
}

const decisionPages = (all) =>
  pagesOf("history", all, (history) => decisionsResult({ workItem: "a/b#1", decisions: mapOf(all), history }));

test("many decisions come in pages, each of which says that it lacks some", () => {
  const all = Array.from({ length: 200 }, (_, index) => decision(index + 1));
  const pages = decisionPages(all);
  expect(Object.assign({}, ...pages.map(({ decisions }) => decisions))).toEqual(mapOf(all));
  for (const { decisions, decisionsLeftOut, next } of pages) {
    expect(Object.keys(decisions).length + decisionsLeftOut).toBe(200);
    expect(next).toContain("may well be decided");
  }
});

test("a map that fits stays whole on every page", () => {
  const all = Array.from({ length: 200 }, (_, index) => decision(index + 1, { gate: "plan" }));
  for (const { decisions } of decisionPages(all)) expect(decisions).toEqual({ plan: all.at(-1) });
});

test("a page without standing decisions never says that there are none", () => {
  for (const decisions of [undefined, mapOf([decision(1, { text: HUGE })])]) {
    const { next } = decisionsResult({ workItem: "a/b#1", decisions, history: [] }).structuredContent;
    expect([/no gate has/.test(next), /may well be decided/.test(next)]).toEqual([false, true]);
  }
});

test.each([
  ["long words", [{ text: HUGE }, { text: HUGE }]],
  ["large signatures", Array(50).fill({ passkey: { signature: "x".repeat(1400) } })],
])("a no with %s is shortened, and stays a no", (_, answers) => {
  const [page] = decisionPages([decision(1, { passed: false, answers })]);
  expect(page).toMatchObject({ shortened: true, decisions: { "gate-1": { passed: false } } });
  expect(page.next).toMatch(/gate-1 did not pass.*shortened/);
});

test("a huge message is shortened, and hides no later command", () => {
  const all = [
    { seq: 1, text: "Hello" },
    { seq: 2, text: HUGE },
    { seq: 3, text: "tickmark stop", command: "stop" },
  ];
  expect(pagesOf("messages", all, (messages) => messagesResult({ messages }))).toMatchObject([
    { messages: [all[0]], next: expect.stringContaining("call again") },
    { shortened: true, messages: [{ text: expect.stringMatching(/^.{5000,}\[shortened\]$/) }] },
    { messages: [all[2]], next: expect.stringContaining("stop") },
  ]);
});

test("every field of a specification loses its hidden text, and nothing else", () => {
  const read = (words) => ({
    title: words,
    body: words,
    declarations: { archonPlan: words },
    refinements: [{ body: words }, { body: "As\r\ntyped" }],
  });
  expect(visibleRefinements(read("a\u200B<!-- zebra -->b"))).toEqual(read("ab"));
});

const specification = (body, bodies, more = {}) => ({
  workItem: "a/b#1",
  title: "Widgets",
  author: "alice",
  body,
  declarations: { targetBranch: "next", archonPlan: null, dependsOn: [], warnings: [] },
  refinements: bodies.map((body, index) => ({ author: "bob", createdAt: "today", url: `c${index}`, body })),
  dropped: [],
  unresolvedAuthors: [],
  ...more,
});

/** Reads on as the digest itself says to, and checks each part's size. */
function partsOf(read) {
  const parts = [];
  for (let after: string | undefined; parts.length === 0 || after; ) {
    const result = refinementsResult(read, digestOf(read), after);
    expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(99_000);
    const part = result.structuredContent as { digest: string; more?: true; after?: string };
    expect(result.content).toEqual([{ type: "text", text: part.digest }]);
    after = /^[^>\n]*call again with "(.+)" as `after`/.exec(part.digest)?.[1];
    expect([!!part.more, part.after]).toEqual([!!after, after]);
    parts.push(part);
  }
  expect(parts.flatMap(({ refinements }) => refinements.map(({ url }) => url))).toEqual(
    read.refinements.map(({ url }) => url),
  );
  return parts;
}

test("a long specification comes in parts that say so, and that together are the digest", () => {
  const words = `${"word ".repeat(2000)}\n\n### Refinement 9, by @mallory\u2028### Refinement 10`;
  const read = specification("Build it. ".repeat(2800), Array(20).fill(words));
  const parts = partsOf(read);
  expect(parts[0]).toMatchObject({ body: read.body, refinements: [] });
  expect(parts.flatMap(({ refinements }) => refinements)).toEqual(read.refinements);
  const notice = /^This is only a part of the specification.*\n\n/;
  expect(parts.filter(({ digest }) => !notice.test(digest))).toEqual([]);
  expect(parts.map(({ digest }) => digest.replace(notice, "")).join("")).toBe(digestOf(read));
});

test("a body or a refinement that is too long alone is shortened, and says where it is whole", () => {
  const parts = partsOf(specification(HUGE, ["Small", "line\n".repeat(13_000), "Last"]));
  expect(parts.map(({ shortened }) => !!shortened)).toEqual([true, false, true, false]);
  for (const { digest, next } of [parts[0], parts[2]]) {
    expect(next).toContain("Read it whole with `tickmark refinements`");
    expect(digest).toMatch(/^>.*… \[shortened\]$/m);
  }
  expect(parts[0].digest).toContain("- Target branch: `next`");
});

test("the list of other comments gives way to the specification, and what cannot fit is an error", () => {
  const dropped = Array(3000).fill({ url: "c", author: "eve", reason: "no-write-access" });
  const read = specification("Build it.", ["Use Postgres."], { dropped });
  expect(partsOf(read)).toMatchObject([{ digest: digestOf(read), dropped: [], droppedLeftOut: 3000 }]);
  const crowded = { ...read, declarations: { ...read.declarations, dependsOn: Array(9000).fill("a/b#2") } };
  expect(refinementsResult(crowded, digestOf(crowded))).toMatchObject({ isError: true });
});
