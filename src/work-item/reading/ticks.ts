import { boxesIn, KEPT_REVISIONS } from "../../gates/history.ts";
import { faultOf, type Tick, ticksIn } from "../../gates/tick.ts";
import type { GateComment } from "../../github/thread.ts";
import { refuse } from "../refusals.ts";
import { commentKey } from "../store/outbox.ts";
import { idOf, type Round } from "../store/rounds.ts";
import { type Pass, takeAnswer } from "./answers.ts";

export interface FoundTick extends Tick {
  round: Round;
  comment: GateComment;
}

/** The ticks that await judging on a round's comment. A selection's ticks are no answers. */
export function findTicks({ store, thread }: Pass, round: Round): FoundTick[] {
  const comment = thread.gates.find(({ id }) => id === round.comment?.id);
  if (!comment || round.question.kind === "selection") return [];
  // Somebody edited the box away, and nobody could tick it.
  if (round.state === "open" && !boxesIn(comment.body).length) store.outbox.owe({ type: "comment", ...idOf(round) });
  const ticks = ticksIn(comment, store.writes.wordings(commentKey(round)), new Set(round.judged), Date.now());
  return ticks.map((tick) => ({ ...tick, round, comment }));
}

export async function takeTick(pass: Pass, tick: FoundTick): Promise<void> {
  const { store, lookups, holds } = pass;
  const { round, comment, ticker, at, ids } = tick;
  const fault = faultOf(tick, await lookups.eligibility(ticker, round), await lookups.authorization(tick.lastEditor));
  const lookupFailed = fault?.reason === "lookup-failed";
  const act = { key: `tick ${ids[0]}`, commentId: comment.id, at, isTick: true };
  if (holds.postpones(act, !fault || lookupFailed ? [round] : [], lookupFailed)) return;

  store.transaction(() => {
    const judged = [...new Set([...store.rounds.get(round).judged, ...ids])].slice(-2 * KEPT_REVISIONS);
    store.rounds.update(round, { judged });
    const origin = { actor: (fault ? fault.actor : ticker)?.login ?? null, via: "tick", heard: null } as const;
    if (fault || !ticker) return refuse(pass, [round], origin, fault?.reason ?? "unknown-actor");
    const outcome = round.question.kind === "quiz" ? "attested" : "approved";
    takeAnswer(pass, round, {
      ...origin,
      person: ticker,
      outcome,
      at,
      actedAt: at,
      typed: null,
      comment: comment.url,
      text: null,
    });
  });
}
