import type { Outcome } from "../../../api/gate.ts";
import { boxesIn, KEPT_REVISIONS } from "../../../gates/history.ts";
import { kindOf } from "../../../gates/kinds/index.ts";
import { commentOf, isOpen, type Round } from "../../../gates/round.ts";
import { faultOf, type Tick, ticksIn } from "../../../gates/tick.ts";
import type { GateComment } from "../../../github/thread.ts";
import { commentEntry, commentKey } from "../../store/entries.ts";
import type { Activity, Read, Source } from "./source.ts";

/** Ticks on the rounds' own comments, from their edit histories. */
export const ticks: Source = async (read) => {
  const { store, thread } = read;
  const activities: Activity[] = [];
  for (const round of read.rounds) {
    const comment = thread.gates.find(({ id }) => id === commentOf(round)?.id);
    const meaning = kindOf(round.question).ticks;
    if (!comment || meaning.are !== "answers") continue;
    // Somebody edited the box away, and nobody could tick it.
    if (isOpen(round) && !boxesIn(comment.body).length) store.outbox.enqueue(commentEntry(round));
    const written = store.writes.wordings(commentKey(round));
    for (const tick of ticksIn(comment, written, new Set(round.log.judgedEdits), Date.now())) {
      activities.push(await activityOf(read, round, comment, tick, meaning.outcome));
    }
  }
  return activities;
};

async function activityOf(
  { store, lookups }: Read,
  round: Round,
  comment: GateComment,
  tick: Tick,
  outcome: Outcome,
): Promise<Activity> {
  const { ticker: person, at, ids } = tick;
  const fault = faultOf(tick, await lookups.eligibility(person, round), await lookups.authorization(tick.lastEditor));
  const lookupFailed = fault?.reason === "lookup-failed";
  const asTick = {
    via: "tick",
    at,
    actedAt: at,
    names: "round",
    written: null,
    loose: false,
    evidence: null,
    flaw: null,
    comment: comment.url,
    slack: null,
  } as const;
  return {
    key: `tick ${ids[0]}`,
    commentId: comment.id,
    at,
    via: "tick",
    objects: false,
    origin: { actor: (fault ? fault.actor : person)?.login ?? null, via: "tick", slack: null },
    candidates: person && !fault ? [{ round, person, outcome, ...asTick }] : [],
    refusals: fault ? [{ rounds: [round], reason: fault.reason }] : [],
    withdrawals: [],
    outranked: [],
    message: null,
    gates: !fault || lookupFailed ? [round.name] : [],
    lookupFailed,
    markJudged: () =>
      store.rounds.updateLog(round, ({ judgedEdits }) => ({
        judgedEdits: [...new Set([...judgedEdits, ...ids])].slice(-2 * KEPT_REVISIONS),
      })),
  };
}
