import { afterEach, expect, test, vi } from "vitest";
import { breakable } from "../simulation/breaks.ts";
import { loadWalk } from "./load.ts";

/** Faults planted as the simulation plants its own. `acts` is the length of the shortest history that shows each. */
const BREAKS = {
  "stay-green-after-withdrawal": {
    property: "no-false-pass",
    acts: 2,
    file: "gates/withdrawals.ts",
    find: "if («undoesPass») askAgainOnCommit",
    put: "false",
  },
  "end-anyones-objection": {
    property: "no-lost-no",
    acts: 2,
    file: "gates/objections.ts",
    find: "«objection.actorId === personId» &&",
    put: "true",
  },
  "stay-rejected": {
    property: "no-lost-pass",
    acts: 2,
    file: "gates/objections.ts",
    find: "if («isClear» &&",
    put: "false",
  },
};

const walk = await loadWalk([breakable(BREAKS)]);
afterEach(() => vi.unstubAllGlobals());

test("the fold agrees with the reference on every history of up to three acts", () => {
  const { longest, failures } = walk(3);
  expect({ longest, failures }).toEqual({ longest: 3, failures: {} });
});

test.for(Object.keys(BREAKS))("the walk catches %s", (broken) => {
  const { property, acts } = BREAKS[broken];
  vi.stubGlobal("broken", broken);
  expect(walk(acts).failures).toHaveProperty(property);
});

test.for([
  "alice: no by review, bob: no, bob: yes, dismiss act 1",
  "alice: no by review, request, bob: yes, dismiss act 1",
  "alice: yes, alice: withdraw, alice: no by review, bob: no, bob: yes, dismiss act 3",
  "alice: no, reopen, alice: yes by review, alice: yes, dismiss act 3",
])("the fold agrees with the reference on a longer history that it once got wrong: %s", (history) => {
  const acts = history.split(", ");
  const { longest, failures } = walk(acts.length, acts);
  expect({ longest, failures }).toEqual({ longest: acts.length, failures: {} });
});
