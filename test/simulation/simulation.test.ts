import { expect, test } from "vitest";
import { BREAKS, breaking } from "./breaks.ts";
import { readFlags } from "./flags.ts";
import { historyFrom } from "./history.ts";
import { shrink } from "./shrink.ts";
import { startSimulator } from "./simulator.ts";

const settings = { mode: "app", settleSeconds: 30, reconcileSeconds: 3600, latency: 100 };
const open = { type: "open", gate: "deploy" };
const tick = (who) => ({ type: "tick", who, gate: "deploy", box: 0 });

/** For each break, a short history that shows it. */
const EXPOSING = {
  "anyone-may-tick": [{ ...open, approvers: ["alice"] }, tick("bob")],
  "altered-text-counts": [open, { type: "alter", who: "walter", gate: "deploy", how: "reword" }, tick("alice")],
  "credit-the-first": [{ ...open, quorum: 2 }, tick("alice"), tick("bob")],
  "refuse-in-silence": [open, { type: "reply", who: "bob", phrase: "hesitate" }],
  "forget-lost-posts": [{ type: "fail", call: "post", fault: "lostReply", times: 1 }, open],
};

const historyFor = (name) => ({ settings, steps: EXPOSING[name].map((step) => ({ after: 5000, ...step })) });

async function using(plugins, work) {
  const simulator = await startSimulator(plugins);
  return work(simulator).finally(simulator.stop);
}

const failedIn = ({ violations }) => violations.map(({ property }) => property);

test.for(Object.keys(BREAKS))("the oracle catches %s", (name) =>
  using([breaking(name)], async ({ run }) => {
    expect(failedIn(await run(historyFor(name)))).toContain(BREAKS[name].property);
  }),
);

test("unbroken, the service passes those histories, and a seed plays the same after others", () =>
  using([], async ({ run }) => {
    const first = await run(historyFrom(7), true);
    for (const name of Object.keys(BREAKS)) expect(failedIn(await run(historyFor(name)))).toEqual([]);
    expect(await run(historyFrom(7), true)).toEqual(first);
  }));

test("shrinking keeps only the steps that a failure needs", async () => {
  const history = historyFrom(7);
  const needed = [history.steps[1], history.steps[9]].map((step) => Object.assign(step, { needed: true }).type);
  const shrunk = await shrink(history, ({ steps }) => steps.filter((step) => step.needed).length === 2);
  expect(shrunk.steps.map(({ type }) => type)).toEqual(needed);
});

test.for([
  [["--runs", "0"], "--runs must be a whole number"],
  [["--seed", "1.5"], "--seed must be a whole number"],
  [["--break", "everything"], 'no rule "everything"'],
  [["--rnus", "5"], "--rnus"],
])("the flags %j are refused", ([args, message]) => {
  expect(() => readFlags(args)).toThrow(message);
});
