// Written from the contract and from what people did. It imports none of the service's rules.
import { featuresIn } from "../features/index.ts";
import { deployments } from "./deployments.ts";
import { factsOf } from "./facts.ts";
import { noFalsePass } from "./false-pass.ts";
import { autoOpen, lifeCycle, names } from "./life-cycle.ts";
import { neverSilent } from "./never-silent.ts";
import { causes, contested, noesStand } from "./noes.ts";
import { inbox, notDoubled, unchanged } from "./once.ts";
import { outside, quiet, statuses } from "./outside.ts";
import { parking } from "./parking.ts";

/** Each yields its breaches. None checks which code a refusal has. */
const PROPERTIES = {
  // Every counted yes is an eligible person's, in time, by an allowed route and on unaltered text, and can mean no
  // other question. A pass meets the present policy, has its quorum and is credited to those who gave it.
  "no-false-pass": noFalsePass,
  // No GET, PUT, callback, status, re-run or deployment shows a pass while a no, a stop or the taking back of a yes
  // stands against it. An objection outlasts pushes, and a stop lasts until a resume.
  "no-stands": noesStand,
  // A gate, the `decisions` map, the receipt and the status agree on whether a pass is contested, and none stays so.
  contested,
  // Nothing is rejected, overturned, withdrawn, lifted, stopped or resumed unless somebody did something that can cause
  // it.
  causes,
  // A commit turns green only on a pass or where no guarded file changed, and ends up showing the worst that its pull
  // requests say.
  statuses,
  // Every authorized answer is counted, or refused where its writer can see it. A numbered yes with nothing against it
  // is counted.
  "never-silent": neverSilent,
  // Decisions are only ever overturned.
  unchanged,
  // Nothing is posted twice.
  "not-doubled": notDoubled,
  // Each authorized reply arrives once.
  inbox,
  // Rounds open and end exactly when they have cause, under the policy of their moment.
  "life-cycle": lifeCycle,
  // So do those that a policy opens.
  "auto-open": autoOpen,
  // A key has one issue, and nothing is written to a repository that takes an old name.
  names,
  // A parked run is re-run once, and only on a pass.
  parking,
  // A waiting job is approved only on a pass of the rule's own round that then holds, and that approves no other job.
  // Every other end rejects it.
  deployments,
  // Comments, Slack and callbacks end up true.
  outside,
  // Nothing throws, and an idle item costs only a few reads.
  quiet,
};

/** Each item is judged by itself, with its twins in view. `tally` counts what the run contained, as `{ group: { name: times } }`. */
export function judge(truth, items, shown) {
  const all = items.map((item, index) => {
    const calls = truth.calls.filter((call) => (call.item ?? item) === item);
    return factsOf({ ...truth, ...item.truth, item, issue: item.issue, calls }, shown[index]);
  });
  for (const facts of all) facts.twins = all.filter((other) => other !== facts);

  const tally = {};
  const count = (group, name) => {
    tally[group] ??= {};
    tally[group][name] = (tally[group][name] ?? 0) + 1;
  };
  for (const name of [truth.settings.mode, ...featuresIn(truth.settings)]) count("features", name);
  for (const { kind } of truth.troubles) count("faults", kind);
  for (const { state } of shown[0]?.statuses ?? []) count("statuses", state);
  for (const { via } of all.flatMap(({ acts }) => acts)) count("acts", via);
  for (const { via, kind } of all.flatMap(({ decisions }) => decisions.history))
    count("decisions", `${kind} by ${via}`);
  for (const { type, reason } of all.flatMap(({ events }) => events))
    count(type === "answer.refused" ? "refusals" : "events", type === "answer.refused" ? reason : type);

  const breaches = Object.entries(PROPERTIES).flatMap(([property, check]) =>
    all.flatMap((facts, index) =>
      [...check(facts, count)].map(({ detail, excuse }) => ({
        property,
        excuse,
        detail: index ? `On the twin: ${detail}` : detail,
      })),
    ),
  );
  const excused = breaches.filter(({ excuse }) => excuse);
  for (const name of new Set(excused.map(({ excuse }) => excuse))) count("excused", name);
  return { violations: breaches.filter(({ excuse }) => !excuse), excused, tally };
}
