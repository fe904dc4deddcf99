// Never silent: whatever does not count is logged, and explained where its author will look.
import type { Ignored, Reason } from "../api/events.ts";
import type { Via } from "../api/gate.ts";
import type { Act, SlackOrigin } from "./act.ts";
import type { Draft } from "./draft.ts";
import type { Refusal } from "./explanations.ts";
import { idOf, isOpen, type RoundId } from "./round.ts";

const SHOWN_REFUSALS = 10;
const LOGGED_IGNORED = 20;

/** Who tried to answer, and from where. */
export interface Origin {
  actor: string | null;
  via: Via;
  slack: SlackOrigin | null;
}

export function originOf(act: Act): Origin {
  const { via, person } = act;
  if (act.via === "slack") return { actor: person?.login ?? act.login, via, slack: act.slack };
  return { actor: person?.login ?? null, via, slack: null };
}

export function refuse(draft: Draft, rounds: RoundId[], origin: Origin, reason: Reason): void {
  const { actor, via } = origin;
  const { name = null, round = null } = rounds.at(-1) ?? {};
  draft.log({ type: "answer.refused", name, round, actor, via, reason });
  explain(draft, rounds, origin, reason);
}

/** An authorized person's answer that a keyword beside it turned into a command. */
export function explainOutranked(draft: Draft, round: RoundId, origin: Origin): void {
  draft.log({ type: "reply.ignored", ...idOf(round), actor: origin.actor, reason: "command" });
  explain(draft, [round], origin, "command");
}

/** Leaves a trace for `tickmark why` of a reply that was not read. Bounded, and writes nothing to GitHub. */
export function ignore(draft: Draft, actor: string, reason: Ignored): void {
  const mark = `${actor}:${reason}`;
  const open = draft.situation.gates.live().filter(isOpen);
  const round = open.sort((a, b) => a.opening.seq - b.opening.seq).at(-1);
  if (!round || round.log.ignored.includes(mark) || round.log.ignored.length >= LOGGED_IGNORED) return;
  draft.put({ ...round, log: { ...round.log, ignored: [...round.log.ignored, mark] } });
  draft.log({ type: "reply.ignored", ...idOf(round), actor, reason });
}

function explain(draft: Draft, rounds: RoundId[], { actor, via, slack }: Origin, reason: Reason | Ignored): void {
  const refusal = { actor, via, reason };
  if (slack) draft.tell({ ...refusal, gates: rounds.map(({ name }) => name) }, slack);
  else if (via === "tick") for (const round of rounds) restoreBox(draft, round, refusal);
  else tellOnGitHub(draft, rounds, refusal);
}

/** The box is cleared so that the right person can tick it, and the comment says why. */
function restoreBox(draft: Draft, id: RoundId, refusal: Refusal): void {
  const round = draft.round(id);
  const others = round.log.refusals.filter(({ actor }) => actor !== refusal.actor);
  draft.put({ ...round, log: { ...round.log, refusals: [...others, refusal].slice(-SHOWN_REFUSALS) } }, ["comment"]);
}

function tellOnGitHub(draft: Draft, ids: RoundId[], refusal: Refusal): void {
  // Without a gate or an answer from GitHub, it may be any stranger's remark.
  if (!ids.length && refusal.reason === "lookup-failed") return;
  const mark = `${refusal.actor}:${refusal.reason}`;
  const untold = ids.map((id) => draft.round(id)).filter(({ log }) => !log.told.includes(mark));
  if (ids.length && !untold.length) return;
  for (const round of untold) draft.put({ ...round, log: { ...round.log, told: [...round.log.told, mark] } });
  draft.tell({ ...refusal, gates: ids.map(({ name }) => name) }, null);
}
