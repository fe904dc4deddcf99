import { expect, test } from "vitest";
import { decisionsResult, messagesResult } from "../../../src/worker/mcp/results.ts";
import { visibleRefinements } from "../../../src/worker/refinements/digest.ts";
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
