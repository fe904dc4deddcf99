// Faults put into the service on purpose, in the bundle only, to show that the oracle catches them.
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** The expression between « and » gives way to `put`. `property` is the one that must then fail. */
export const BREAKS = {
  "anyone-may-tick": {
    property: "no-false-pass",
    file: "rules/eligibility.ts",
    find: "if («isAuthorized !== true») return",
    put: "false",
  },
  "altered-text-counts": {
    property: "no-false-pass",
    file: "rules/history.ts",
    find: '«altered» ? "comment-altered"',
    put: "false",
  },
  "reply-to-altered-text": {
    property: "no-false-pass",
    file: "rules/history.ts",
    find: "|| «!round.posting.alteration») return false",
    put: "true",
  },
  "credit-the-first": {
    property: "no-false-pass",
    file: "rules/answers.ts",
    find: "attestedBy: «actor»",
    put: "answers[0].actor",
  },
  "refuse-in-silence": {
    property: "never-silent",
    file: "rules/refusals.ts",
    find: "if («untold.length») draft.tell(",
    put: "false",
  },
  "overtake-slack": {
    property: "no-stands",
    file: "worker/work-item/sync/backlog.ts",
    find: "«this.#unseen.stored()».some(",
    put: "[]",
  },
  "forget-late-writes": {
    property: "statuses",
    file: "worker/work-item/effects/posting.ts",
    find: "«RECHECK_AFTER».map(",
    put: "[]",
  },
  "stay-green-after-push": {
    property: "statuses",
    file: "rules/status.ts",
    find: "«decision?.passed && !current»",
    put: "false",
  },
  "keep-edited-answers": {
    property: "no-stands",
    file: "rules/withdrawal.ts",
    find: "if («cause» && !(cause ===",
    put: "false",
  },
  "lose-second-objection": {
    property: "no-stands",
    file: "rules/answers.ts",
    find: "if («!earlier» || compare(",
    put: "!standing.objections.length",
  },
  "keep-withdrawn-pass": {
    property: "no-stands",
    file: "rules/withdrawal.ts",
    find: "!(«hasPassed(round)» && (canReopen(round) || isLast || isRequested))",
    put: "false",
  },
  "forget-lost-posts": {
    property: "not-doubled",
    file: "worker/work-item/sync/recovery.ts",
    find: "«store.writes.unplaced()»",
    put: "[]",
  },
  "never-reread": {
    property: "life-cycle",
    file: "worker/work-item/schedule.ts",
    find: "decidedAt = «guarding».map(",
    put: "[]",
  },
  "outvote-twin": {
    property: "statuses",
    file: "rules/status.ts",
    find: '«state === "pending"») ?? all[0]',
    put: "false",
  },
  "forget-closed-twin": {
    property: "statuses",
    file: "rules/pull-request.ts",
    find: '«isOpen(before)» ? [] : ["twins"]',
    put: "true",
  },
  "open-on-drafts": {
    property: "auto-open",
    file: "rules/pull-request.ts",
    find: "«item.draft» && last?.current",
    put: "false",
  },
  "open-only-on-opening": {
    property: "auto-open",
    file: "worker/work-item/work-item.ts",
    find: "mayOpenGate = «readyForReview» &&",
    put: 'readyForReview && doorbell.kind === "pushed"',
  },
  "push-clears-objections": {
    property: "no-stands",
    file: "worker/work-item/state/commit.ts",
    find: "if (before) «noteSuccession(store, before, round)»",
    put: "(noteSuccession(store, before, round), before.question.digest !== round.question.digest && store.standings.put({ ...store.standings.get(round.name), objections: [] }))",
  },
  "pass-outlasts-no": {
    property: "no-stands",
    file: "rules/no.ts",
    find: "rounds.filter((each) => «hasPassed(each)» &&",
    put: "false",
  },
  "forget-earlier-reviews": {
    property: "no-stands",
    file: "rules/gate.ts",
    find: "looksBack = «heedsReviews(round)» &&",
    put: "false",
  },
  "open-while-stopped": {
    property: "no-stands",
    file: "rules/gate.ts",
    find: "if («item.stop?.by» &&",
    put: "false",
  },
  "pass-outlasts-stop": {
    property: "no-stands",
    file: "rules/holds.ts",
    find: "(«!question.followHead» && stop?.by)",
    put: "false",
  },
  "never-contested": {
    property: "no-stands",
    file: "rules/holds.ts",
    find: "...(«isContested(item, name, question.followHead)» &&",
    put: "false",
  },
  "list-contested-pass": {
    property: "contested",
    file: "rules/holds.ts",
    find: "if («pass.contested») return",
    put: "false",
  },
  "green-while-contested": {
    property: "contested",
    file: "rules/status.ts",
    find: "if («isContested(holds, standing.name, true)») return",
    put: "false",
  },
  "guess-the-question": {
    property: "no-false-pass",
    file: "rules/yes.ts",
    find: "const meant = «roundsMeant(draft.state, yes, fits)»",
    put: "fits.slice(-1)",
  },
  "refuse-every-yes": {
    property: "never-silent",
    file: "rules/yes.ts",
    find: "if («!isInTime(yes, round)») return",
    put: "true",
  },
  "miss-old-names": {
    property: "auto-open",
    file: "worker/github/pulls.ts",
    find: "«previous_filename» ?? []",
    put: "null",
  },
  "exempt-any-base": {
    property: "statuses",
    file: "rules/pull-request.ts",
    find: "if («hasMoved» || hasOtherPaths)",
    put: "item.head !== exemption.head",
  },
  "forget-pushers": {
    property: "no-false-pass",
    file: "worker/work-item/state/lookups.ts",
    find: "...committers, ...«pushers»]",
    put: "[]",
  },
  "rerun-on-any-end": {
    property: "parking",
    file: "rules/waiting-runs.ts",
    find: "const fault = «faultOfRound(round, item, { at })»",
    put: "null",
  },
  "rerun-twice": {
    property: "parking",
    file: "worker/work-item/effects/rerun.ts",
    find: "|| «error.mayHaveLanded») throw",
    put: "false",
  },
  "forget-parked-runs": {
    property: "parking",
    file: "worker/work-item/state/commit.ts",
    find: "(«round.parked» ?? []).map(",
    put: "[]",
  },
  "any-route-passes": {
    property: "no-false-pass",
    file: "rules/yes.ts",
    find: "if («!allows(question, act.via)») return",
    put: "false",
  },
  "any-route-lifts": {
    property: "causes",
    file: "rules/withdrawal.ts",
    find: "!«mayEndObjectionsBy(draft, round, act.via)»",
    put: "true",
  },
  "overtake-signature": {
    property: "no-stands",
    file: "worker/work-item/state/contested.ts",
    find: "[...inSlack, ...«signed»]",
    put: "[]",
  },
  "forget-lost-issue": {
    property: "names",
    file: "worker/directory/keys.ts",
    find: "if («found») return",
    put: "false",
  },
  "own-closing-cancels": {
    property: "life-cycle",
    file: "worker/work-item/effects/issue-state.ts",
    find: "isOwn = «own !== undefined» &&",
    put: "false",
  },
  "deploy-on-any-end": {
    property: "deployments",
    file: "rules/waiting-runs.ts",
    find: 'if («!fault») return { state: "approved"',
    put: "true",
  },
  "never-reject-jobs": {
    property: "deployments",
    file: "rules/waiting-runs.ts",
    find: '(«fault === "contested"» ||',
    put: "!!fault",
  },
  "deploy-twice": {
    property: "deployments",
    file: "worker/work-item/effects/deployment.ts",
    find: "&& «later».some(",
    put: "[]",
  },
  "deploy-next-attempt": {
    property: "deployments",
    file: "worker/work-item/effects/deployment.ts",
    find: "«run_attempt === attempt» &&",
    put: "true",
  },
  "policy-stays-behind": {
    property: "life-cycle",
    file: "rules/policy.ts",
    find: "[repository, ...«formerNames»]",
    put: "[]",
  },
};

/** An esbuild plugin that builds every break in, for a run to turn on by name. It fails if the source has moved on. */
export function breakable(breaks = BREAKS) {
  const sources = new Map();
  for (const [name, { file, find, put }] of Object.entries(breaks)) {
    const path = join(import.meta.dirname, "../../src", file);
    const [before, expression, after] = find.split(/[«»]/);
    const parts = (sources.get(path) ?? readFileSync(path, "utf8")).split(before + expression + after);
    if (parts.length !== 2) throw new Error(`The break ${name} no longer applies: src/${file} must hold ${find} once.`);
    sources.set(path, parts.join(`${before}(globalThis.broken === "${name}" ? ${put} : ${expression})${after}`));
  }
  const load = ({ path }) => (sources.has(path) ? { contents: sources.get(path), loader: "ts" } : undefined);
  return { name: "breakable", setup: (build) => build.onLoad({ filter: /\.ts$/ }, load) };
}
