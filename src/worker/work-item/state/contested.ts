// No pass may be used while something that may undo it has been heard and is still to be judged.
import { instant, type Position } from "../../../rules/act.ts";
import { meaningInSlack, type Stake, stakeOf } from "../../../rules/meaning.ts";
import { decisionOf } from "../../../rules/round.ts";
import { wordsOf } from "../../slack/inbound.ts";
import { statuses } from "../store/entries.ts";
import { CONTESTED_TOPIC } from "../store/logs.ts";
import type { Store } from "../store/store.ts";
import { signedKey } from "../store/unjudged.ts";
import { stateOf } from "./commit.ts";
import type { Context } from "./context.ts";

/** An answer from Slack or the page that is stored and not yet judged. */
export interface Stored extends Stake {
  key: string;
  position: Position;
}

export function storedAnswers(context: Context): Stored[] {
  const { records, signedAnswers } = context.store;
  const inSlack = records.pending().flatMap((record) => {
    if (record.kind === "work-item.reply") return [];
    const [state, words] = [stateOf(context), wordsOf(record)];
    return {
      ...stakeOf(state, meaningInSlack(state, words), words.position),
      key: record.key,
      position: words.position,
    };
  });
  const signed = signedAnswers.pending().map((answer) => {
    const { gate, outcome } = answer.proof.statement;
    const takesBack = outcome === "changes-requested";
    return { gates: [gate], takesBack, key: signedKey(answer), position: instant(answer.at) };
  });
  return [...inSlack, ...signed];
}

/** Call it whenever such a thing is stored or settled. `held` are the gates on which a read has put one off. */
export function noteContested(context: Context, held?: string[]): void {
  const { item, rounds, standings, outbox, news } = context.store;
  const stored = storedAnswers(context).flatMap(({ gates, takesBack }) => (takesBack ? gates : []));
  const { contested: before = [], heldOn = [], queue } = item.get();
  if (held && held.length + heldOn.length > 0) item.update({ heldOn: held });
  const contested = [...new Set([...(held ?? heldOn), ...stored])];
  const changed = [...before, ...contested].filter((name) => before.includes(name) !== contested.includes(name));
  if (!changed.length) return;
  item.update({ contested });
  news.add(CONTESTED_TOPIC);
  for (const name of changed) {
    const round = rounds.current(name);
    const passed = round?.question.followHead && decisionOf(round)?.passed && round.question.digest;
    const green = standings.get(name).exemption?.head ?? passed;
    if (green) for (const entry of statuses(round ?? { name }, green, queue)) outbox.enqueue(entry);
  }
}

/**
 * A pass or an exemption says nothing of another base, so its success goes at once, even if no read is possible.
 * Call it when such a doorbell comes, and before it is removed.
 */
export function noteRetargeting(store: Store): void {
  const { item, rounds, standings, doorbells, outbox } = store;
  const passed = rounds.live().filter((round) => round.question.followHead && decisionOf(round)?.passed);
  const green = [
    ...passed.map((round) => ({ gate: round, view: round.opening.item, head: round.question.digest })),
    ...standings.exempt().map((gate) => ({ gate, view: gate.exemption, head: gate.exemption.head })),
  ];
  for (const { gate, view, head } of green)
    if (head && doorbells.announceOtherBase(view))
      for (const entry of statuses(gate, head, item.get().queue)) outbox.enqueue(entry);
}
