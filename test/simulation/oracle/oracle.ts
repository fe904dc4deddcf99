// Written from the contract and from what people did. It imports none of the service's rules.
import { latestWord, order, withdrawals } from "./changes-of-mind.ts";
import { factsOf } from "./facts.ts";
import { credit, failClosed } from "./fail-closed.ts";
import { neverSilent } from "./never-silent.ts";
import { objections } from "./objections.ts";
import { inbox, notDoubled, unchanged } from "./once.ts";
import { neverWronglyGreen } from "./pulls.ts";
import { lifeCycle, outside, quiet } from "./settled.ts";

const PROPERTIES = {
  "fail-closed": failClosed,
  "never-wrongly-green": neverWronglyGreen,
  order,
  objections,
  "latest-word": latestWord,
  withdrawals,
  credit,
  "never-silent": neverSilent,
  unchanged,
  "not-doubled": notDoubled,
  inbox,
  "life-cycle": lifeCycle,
  outside,
  quiet,
};

/** `tally` counts what the run contained, as `{ group: { name: times } }`. */
export function judge(truth, shown) {
  const facts = factsOf(truth, shown);
  const tally = {};
  const count = (group, name) => {
    tally[group] ??= {};
    tally[group][name] = (tally[group][name] ?? 0) + 1;
  };
  const excuse = (name) => count("excused", name);
  count("modes", facts.settings.mode);
  for (const { via } of facts.acts) count("acts", via);
  for (const { state } of facts.rounds) count("rounds", state);
  for (const { via, kind } of facts.decisions.history) count("decisions", `${kind} by ${via}`);
  for (const { isRethought } of facts.rounds) if (isRethought) count("rounds", "opened by a second thought");
  for (const { type, cause } of facts.events) {
    if (type === "answer.withdrawn") count("withdrawn", cause);
    if (type.startsWith("objection.")) count("objected", cause ? `ended as ${cause}` : "raised");
    if (type === "gate.reminded") count("rounds", "reminded");
  }
  for (const { type } of facts.itemChanges) count("changes", type);
  for (const _ of facts.deploys) count("changes", "settings");
  for (const { state } of facts.statuses) count("statuses", state);
  for (const { reason } of facts.refusals) count("refusals", reason);
  for (const { source } of facts.messages) count("messages", source);
  for (const { service } of facts.calls) count("calls", service);
  for (const { kind } of facts.troubles) count("faults", kind);

  const violations = Object.entries(PROPERTIES).flatMap(([property, check]) =>
    [...check(facts, excuse, count)].map((detail) => ({ property, detail })),
  );
  return { violations, tally };
}
