// A stop is the item's state. A gate that follows the head protects a branch and not an agent, so it goes on.
import { iso } from "../time.ts";
import { type AnswerAct, type Attributed, compare } from "./act.ts";
import { endRound } from "./gate.ts";
import { originOf, refuse } from "./refusals.ts";
import type { Draft } from "./state.ts";
import { resumeKeyword } from "./wording.ts";

export function stop(draft: Draft, attributed: Attributed): void {
  const { act, person } = attributed;
  const last = draft.state.item.stop;
  if (last && compare(act.position, last.position) < 0) return;
  const by = last?.by ?? { actor: person.login, at: iso(act.at), comment: act.url };
  draft.changes.push({ stop: { by, position: act.position } });
  if (last?.by) return;

  draft.log({ type: "item.stopped", actor: person.login });
  for (const round of draft.state.rounds.live())
    if (!round.question.followHead) endRound(draft, round, { state: "cancelled", cause: "stopped" });
  announce(draft, attributed, "stopped", resumeKeyword(draft.state.settings.keywords));
}

/** Anyone can talk about resuming, so only a reply that starts with the keyword does it. In a tie the stop wins. */
export function resume(draft: Draft, attributed: Attributed, startsWithKeyword: boolean): void {
  const { act, person } = attributed;
  const last = draft.state.item.stop;
  if (!startsWithKeyword || (last && compare(act.position, last.position) <= 0)) {
    if (!last?.by) return;
    const detail = startsWithKeyword ? "it was not written after the stop" : "it does not start with the keyword";
    refuse(draft, [], originOf(act), { reason: "not-decisive", detail });
    remindOfStop(draft, act);
    return;
  }
  draft.changes.push({ stop: { by: null, position: act.position } });
  if (!last?.by) return;
  draft.log({ type: "item.resumed", actor: person.login });
  announce(draft, attributed, "resumed");
}

/** Follows a resume that did not count. */
export function remindOfStop(draft: Draft, act: AnswerAct): void {
  const { item, settings } = draft.state;
  if (!item.stop?.by) return;
  const note = { gates: [], actor: item.stop.by.actor, via: act.via, notice: "stopped" as const };
  draft.tell({ ...note, detail: resumeKeyword(settings.keywords) }, originOf(act).slack);
}

function announce(draft: Draft, { act, person }: Attributed, notice: "stopped" | "resumed", detail?: string): void {
  const note = { gates: [], actor: person.login, via: act.via, notice, detail };
  draft.tell(note, null);
  if (act.via === "slack") draft.tell(note, act.slack);
}
