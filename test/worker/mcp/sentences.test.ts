import { expect, test } from "vitest";
import { Problem } from "../../../src/api/problem.ts";
import { describeGate, failed } from "../../../src/worker/mcp/results.ts";
import { decidedGate, openGate, STOP } from "../../cli/launch.ts";

test.each([
  [{ validUntil: "2999-01-01T00:00:00Z" }, /deploy passed: alice approved/],
  [{ answers: [{ actor: "bob" }, { actor: "alice" }] }, /deploy passed: bob, alice approved/],
  [{ validUntil: "2020-01-01T00:00:00Z" }, /deploy lapsed.*Do not go ahead/],
  [{ overturnedAt: "2026-03-01T10:00:00Z" }, /deploy was overturned.*Do not go ahead/],
  [{ contested: true }, /is contested.*Do not go ahead. Call wait with round 2/],
  [{ stopped: true }, /stopped this item. Do not go ahead/],
  [{ kind: "question", outcome: "answered", text: null }, /words were erased/],
])("a model is told what a pass with %j allows", (fields, sentence) => {
  expect(describeGate(decidedGate(fields))).toMatch(sentence);
});

test("a model is told who stopped the item, and what lifts the stop", () => {
  expect(describeGate(openGate({ state: "cancelled", stopped: STOP }))).toMatch(/bob stopped.*`tickmark resume`/);
  expect(failed(new Problem("stopped", "bob stopped it.")).content[0].text).toMatch(/bob stopped.*`tickmark resume`/);
});

test("a model is told how a question is answered", () => {
  expect(describeGate(openGate({ kind: "question", round: 1 }))).toContain("`answer deploy:`");
});
