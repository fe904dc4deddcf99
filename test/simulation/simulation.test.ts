import { afterAll, expect, test } from "vitest";
import { channels } from "../support/cast.ts";
import { BREAKS, breakable } from "./breaks.ts";
import { ceilingOf, overCeiling } from "./ceilings.ts";
import { readFlags } from "./flags.ts";
import { historyFrom } from "./history.ts";
import { shrink } from "./shrink.ts";
import { startSimulator } from "./simulator.ts";

const settings = {
  mode: "app",
  pullRequest: true,
  channel: channels.review,
  settleSeconds: 30,
  reconcileSeconds: 3600,
  latency: 100,
};
const open = { type: "open", gate: "deploy" };
const onTwin = (step) => ({ ...step, on: "twin" });
const guard = { ...open, followHead: true };
const withTwin = [guard, onTwin({ type: "openPull" }), onTwin(guard)];
const lose = { type: "misdeliver", from: "github", how: "lose", times: 1 };
const objection = { type: "reply", who: "bob", phrase: "rejectDeploy" };
const park = { type: "park", gate: "deploy", run: 0 };
const endRun = { type: "endRun", run: 0 };
const tick = (who) => ({ type: "tick", who, gate: "deploy", box: 0 });
const keyed = { keys: true, pullRequest: false };
const ruled = { ...keyed, environments: true };
const waitOn = { type: "waitOn", gate: "deploy" };
const lostApproval = [waitOn, { type: "fail", call: "deployment", fault: "lostReply", times: 1 }, tick("alice")];
const claim = { type: "claimKey" };

const command = (phrase) => ({ type: "command", who: "bob", phrase });
const unpostedNo = [
  { ...guard, slackChannel: channels.review },
  tick("alice"),
  { type: "outage", call: "post", fault: "outage", ms: 40_000 },
  { type: "say", who: "bob", phrase: "rejectDeploy" },
  { type: "wait" },
  { type: "wait" },
];

/** For each break, a short history that shows it: its steps, or those and the settings that it needs. */
const EXPOSING = {
  "anyone-may-tick": [open, tick("walter")],
  "altered-text-counts": [open, { type: "alter", who: "alice", gate: "deploy", how: "rewordAndTick" }],
  "reply-to-altered-text": [
    open,
    { type: "alter", who: "walter", gate: "deploy", how: "reword" },
    { type: "reply", who: "bob", phrase: "approveDeploy" },
  ],
  "credit-the-first": [{ ...open, quorum: 2 }, tick("alice"), tick("bob")],
  "refuse-in-silence": [open, { type: "reply", who: "bob", phrase: "approveBut" }],
  "overtake-slack": [
    { ...open, slackChannel: channels.review },
    { type: "outage", call: "post", fault: "outage", ms: 40_000 },
    { type: "press", who: "bob", gate: "deploy", button: 1 },
    tick("alice"),
  ],
  "forget-late-writes": [
    { ...open, followHead: true },
    { type: "slow", call: "status", leg: "request", ms: 25_000 },
    tick("alice"),
    { type: "reply", who: "bob", phrase: "rejectDeploy" },
  ],
  "stay-green-after-push": [{ ...open, followHead: true }, tick("alice"), { type: "push" }],
  "keep-edited-answers": [
    { ...open, quorum: 2 },
    { type: "reply", who: "bob", phrase: "approve" },
    { type: "editReply", who: "bob", phrase: "chat" },
    tick("alice"),
  ],
  "lose-second-objection": [
    { ...open, followHead: true },
    { type: "reply", who: "bob", phrase: "rejectDeploy" },
    { type: "reply", who: "carol", phrase: "reject" },
    { type: "reply", who: "bob", phrase: "approveDeploy" },
  ],
  "keep-withdrawn-pass": [
    { ...open, followHead: true },
    tick("alice"),
    { type: "reply", who: "alice", phrase: "cancelApproval" },
  ],
  "forget-lost-posts": [{ type: "fail", call: "post", fault: "lostReply", times: 1 }, open],
  "never-reread": [
    { ...open, followHead: true },
    tick("alice"),
    { type: "misdeliver", from: "github", how: "lose", times: 1, after: 60_000 },
    { type: "retarget" },
  ],
  "outvote-twin": [...withTwin, tick("alice")],
  "forget-closed-twin": [...withTwin, onTwin(objection), tick("alice"), onTwin({ type: "close" })],
  "open-on-drafts": {
    autoOpen: {},
    steps: [{ type: "openPull", draft: true }, { type: "open", gate: "merge" }, { type: "sync" }],
  },
  "open-only-on-opening": {
    autoOpen: {},
    steps: [lose, { type: "openPull" }, { type: "reply", who: "bob", phrase: "chat" }],
  },
  "push-clears-objections": [guard, objection, { type: "push" }, tick("alice")],
  "pass-outlasts-no": [open, tick("alice"), objection],
  "forget-earlier-reviews": [
    { type: "review", who: "bob", verdict: "CHANGES_REQUESTED" },
    { type: "readInbox" },
    { ...guard, reviews: true },
    tick("alice"),
  ],
  "open-while-stopped": [open, command("stop"), open],
  "pass-outlasts-stop": [open, tick("alice"), command("stop")],
  "never-contested": unpostedNo,
  "list-contested-pass": unpostedNo,
  "green-while-contested": unpostedNo,
  "guess-the-question": [
    open,
    tick("bob"),
    { type: "open", gate: "merge" },
    { type: "reply", who: "alice", phrase: "approve", after: 60_000 },
  ],
  "refuse-every-yes": [open, { type: "reply", who: "bob", phrase: "approveDeployRound" }],
  "miss-old-names": { autoOpen: {}, paths: true, steps: [{ type: "openPull", diff: "movedOut" }] },
  "exempt-any-base": {
    autoOpen: {},
    paths: true,
    steps: [{ type: "openPull", diff: "code" }, lose, { type: "retarget", diff: "migration" }],
  },
  "forget-pushers": [
    { ...open, excludeContributors: true },
    { type: "push", by: "alice", writer: "walter" },
    tick("alice"),
  ],
  "rerun-on-any-end": [open, park, endRun, objection],
  "rerun-twice": [
    open,
    park,
    endRun,
    { type: "lag", ms: 30_000, after: 60_000 },
    { type: "fail", call: "rerun", fault: "lostReply", times: 1 },
    tick("alice"),
    { ...endRun, during: "rerun" },
    { ...endRun, after: 200 },
  ],
  "forget-parked-runs": [open, park, tick("alice")],
  "any-route-passes": {
    routes: {},
    steps: [
      { ...open, via: ["passkey"] },
      { type: "reply", who: "bob", phrase: "approve" },
    ],
  },
  "any-route-lifts": {
    routes: {},
    steps: [{ ...guard, via: ["passkey"] }, objection, { type: "reply", who: "bob", phrase: "withdraw" }],
  },
  "overtake-signature": {
    routes: {},
    steps: [
      open,
      { type: "slow", call: "read", leg: "request", ms: 4000 },
      { type: "sync" },
      { type: "sign", who: "bob", objects: true, after: 1000 },
      { ...tick("alice"), after: 1500 },
    ],
  },
  "forget-lost-issue": {
    ...keyed,
    steps: [{ type: "fail", call: "issue", fault: "lostReply", times: 1 }, claim, { ...claim, after: 60_000 }],
  },
  "own-closing-cancels": {
    ...keyed,
    steps: [
      claim,
      { type: "slow", call: "issue", leg: "request", ms: 4000, after: 590_000 },
      { ...open, during: "issue" },
    ],
  },
  "deploy-on-any-end": { ...ruled, steps: [waitOn, objection] },
  "never-reject-jobs": { ...ruled, steps: [waitOn, { type: "cancel", gate: "deploy" }] },
  "deploy-twice": {
    ...ruled,
    steps: [...lostApproval, { type: "wait", during: "deployment" }, { ...waitOn, after: 100 }],
  },
  "deploy-next-attempt": { ...ruled, steps: [waitOn, { type: "nextAttempt" }, lose, waitOn, tick("alice")] },
  "policy-stays-behind": {
    renames: true,
    steps: [{ type: "reconfigure", setting: "policy" }, { type: "rename", tellsCaller: true }, open],
  },
};

function historyFor(name) {
  const { steps = EXPOSING[name], ...more } = Array.isArray(EXPOSING[name]) ? {} : EXPOSING[name];
  return { settings: { ...settings, ...more }, steps: steps.map((step) => ({ after: 5000, ...step })) };
}

const { run, stop } = await startSimulator([breakable()]);
afterAll(stop);

const failedIn = ({ violations }) => violations.map(({ property }) => property);

test.for(Object.keys(BREAKS))("the oracle catches %s, and passes the same history unbroken", async (broken) => {
  expect(failedIn(await run({ ...historyFor(broken), broken }))).toContain(BREAKS[broken].property);
  expect(failedIn(await run(historyFor(broken)))).toEqual([]);
});

test("a tick that its owner undoes before a read with a good token is owed nothing", async () => {
  const steps = [
    { ...open, after: 5000 },
    { ...tick("alice"), after: 1500 },
    { type: "revokeTokens", after: 0 },
    { ...tick("alice"), type: "untick", back: 0, after: 150 },
  ];
  expect(failedIn(await run({ settings, steps }))).toEqual([]);
});

test("an approval whose reply is lost does not reach the attempt's next job, though nothing has told of that job", async () => {
  const steps = [...lostApproval, { ...lose, during: "deployment" }, { ...waitOn, after: 100 }];
  const { violations, excused } = await run({
    settings: { ...settings, ...ruled },
    steps: steps.map((step) => ({ after: 5000, ...step })),
  });
  expect([violations, excused.map(({ excuse }) => excuse)]).toEqual([[], []]);
});

test("no lookup comes between a pass and a doubt that was read with it", async () => {
  const steps = [
    { ...guard, slackChannel: channels.review, after: 0 },
    { type: "say", who: "alice", phrase: "approveDeploy", after: 60_500 },
    { type: "press", who: "bob", gate: "deploy", button: 0, after: 0 },
    { type: "reply", who: "alice", phrase: "doNotDeploy", after: 900 },
  ];
  const { violations, tally } = await run({ settings: { ...settings, latency: 600 }, steps });
  expect([violations, tally.events["gate.overturned"]]).toEqual([[], 1]);
});

test.for([
  100207, 100988, 101356, 101886, 103125, 101051, 101245, 101863, 101907, 102106, 102783, 102971, 102992, 103119,
  200208, 200640, 201976, 300085, 301015, 301091, 301155, 302003, 301411, 303305, 303399, 304154, 304497, 304543,
  304635, 304783, 304880, 401053, 401593, 402279, 402614, 405768, 406494, 407593, 1003824, 1006017, 1006108, 1009693,
  1013092, 406873, 407631, 1002956, 1014350, 1015939, 1017618, 500268, 502523, 502865, 504430, 508047, 2000648, 2003206,
  2005294, 2005846, 2006264, 2007055, 2007389, 2010582, 2010898, 2016484, 2017420, 3006251, 3009492, 3010445, 3010752,
  1001713, 1004103, 1009407, 1012088, 1014869, 1019334, 1019536, 4000128, 4004803, 4008426, 5002859, 5003180, 5003343,
  5005782, 5007801, 6010701, 6010710, 6011450, 6016165,
])("seed %i, which once failed, passes", async (seed) => {
  expect(failedIn(await run(historyFrom(seed)))).toEqual([]);
});

test("a seed plays the same after others", async () => {
  const first = await run(historyFrom(7), true);
  await run(historyFrom(8));
  expect(await run(historyFrom(7), true)).toEqual(first);
});

test("shrinking keeps only the steps that a failure needs", async () => {
  const history = historyFrom(7);
  const needed = [history.steps[1], history.steps[9]].map((step) => Object.assign(step, { needed: true }).type);
  const shrunk = await shrink(history, ({ steps }) => steps.filter((step) => step.needed).length === 2);
  expect(shrunk.steps.map(({ type }) => type)).toEqual(needed);
});

test("an excuse may be used up to its ceiling, and one without a ceiling not at all", () => {
  expect(overCeiling({ undone: 5 }, 100)).toEqual([]);
  expect(overCeiling({ undone: 15, unlisted: 1 }, 100)).toEqual([
    expect.stringContaining("15 histories needed the excuse undone"),
    expect.stringContaining("unlisted"),
  ]);
});

test("a ceiling is where the Poisson tail ends, for a small mean and a large one", () => {
  expect([ceilingOf("untracked", 100), ceilingOf("untracked", 1000), ceilingOf("settings-changed", 100_000)]).toEqual([
    2, 7, 2857,
  ]);
});

test.for([
  [["--jobs", "0"], "--jobs must be a whole number"],
  [["--runs", "0"], "--runs must be a whole number"],
  [["--seed", "1.5"], "--seed must be a whole number"],
  [["--break", "everything"], 'no rule "everything"'],
  [["--rnus", "5"], "--rnus"],
])("the flags %j are refused", ([args, message]) => {
  expect(() => readFlags(args)).toThrow(message);
});
