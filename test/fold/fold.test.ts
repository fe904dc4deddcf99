import { afterEach, expect, test, vi } from "vitest";
import { breakable } from "../simulation/breaks.ts";
import { loadWalk } from "./load.ts";

/** Faults planted as the simulation plants its own, each with the shortest history that shows it. */
const BREAKS = {
  "guess-the-gate": {
    property: "no-false-pass",
    history: "two gates; ask deploy one, alice: approve",
    file: "rules/one-question.ts",
    find: "const questions = «latestOfEach(posted)»;",
    put: "posted.slice(-1)",
  },
  "end-anyones-objection": {
    property: "no-lost-no",
    history: "a pull request; alice: reject, bob: reject, alice: withdraw",
    file: "rules/answers.ts",
    find: "«by(person)(objection)» &&",
    put: "true",
  },
  "forget-the-stop": {
    property: "no-lost-stop",
    history: "stops; bob: tickmark stop",
    file: "rules/apply.ts",
    find: 'if («command === "stop"»)',
    put: "false",
  },
  "anyone-may-override": {
    property: "no-false-pass",
    history: "overrides; bob: override release: outage",
    file: "rules/yes.ts",
    find: "draft.authorization(person, «{ approvers: overridersOf(settings.policies, item, name) }»)",
    put: "undefined",
  },
  "override-outlasts-push": {
    property: "no-false-pass",
    history: "overrides on a pull request; push b, push a, alice: override merge: outage",
    file: "rules/yes.ts",
    find: "|| «isAskedAnew(draft, seen)») return tooLate",
    put: "false",
  },
  "stay-rejected": {
    property: "no-lost-pass",
    history: "a pull request; alice: reject, alice: approve check",
    file: "rules/answers.ts",
    find: "if («!objections.length» &&",
    put: "false",
  },
};

const walk = await loadWalk([breakable(BREAKS)]);
afterEach(() => vi.unstubAllGlobals());

test("the rules agree with the reference on every history of up to three acts", () => {
  const { longest, failures } = walk(3);
  expect({ longest, failures }).toEqual({ longest: 3, failures: {} });
});

test.for(Object.keys(BREAKS))("the walk catches %s", (broken) => {
  const { property, history } = BREAKS[broken];
  vi.stubGlobal("broken", broken);
  expect(walk(3, history).failures).toHaveProperty(property);
});

test("the rules agree with the reference on a longer history that they once got wrong", () => {
  const acts = "alice: yes by review, alice: no by review, bob: no by review, bob: yes by review, dismiss act 2";
  const { longest, failures } = walk(5, `reviews; ${acts}`);
  expect({ longest, failures }).toEqual({ longest: 5, failures: {} });
});
