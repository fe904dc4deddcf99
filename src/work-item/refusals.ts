import type { Ignored, Reason } from "../api/events.ts";
import { describeRefusal, type Refusal } from "../gates/explanations.ts";
import { log } from "../log.ts";
import type { Heard } from "../slack/inbound.ts";
import type { Context } from "./context.ts";
import { idOf, type RoundId } from "./store/rounds.ts";

const SHOWN_REFUSALS = 10;
const LOGGED_IGNORED = 20;

/** Who tried to answer, and from where. */
export interface Origin {
  actor: string | null;
  via: Refusal["via"];
  heard: Heard | null;
}

/** Logs a refusal, and says why wherever its author will look. */
export function refuse(context: Context, rounds: RoundId[], origin: Origin, reason: Reason): void {
  const { store } = context;
  const { actor, via } = origin;
  const fields = { name: rounds.at(-1)?.name ?? null, round: rounds.at(-1)?.round ?? null, actor, via, reason };
  log("answer.refused", { workItem: store.workItem, ...fields });
  explain(context, rounds, origin, reason, store.addEvent({ type: "answer.refused", ...fields }));
}

/** An authorized person's answer that a keyword beside it turned into a command. */
export function explainOutranked(context: Context, round: RoundId, origin: Origin): void {
  const seq = context.store.addEvent({ type: "reply.ignored", ...idOf(round), actor: origin.actor, reason: "command" });
  explain(context, [round], origin, "command", seq);
}

/** Leaves a trace for `tickmark why` of a reply that was not read. Bounded, and writes nothing to GitHub. */
export function ignore({ store }: Context, actor: string, reason: Ignored): void {
  const mark = `${actor}:${reason}`;
  const round = store.rounds
    .open()
    .sort((a, b) => a.openedSeq - b.openedSeq)
    .at(-1);
  if (!round || round.ignored.includes(mark) || round.ignored.length >= LOGGED_IGNORED) return;
  store.transaction(() => {
    store.rounds.update(round, { ignored: [...round.ignored, mark] });
    store.addEvent({ type: "reply.ignored", ...idOf(round), actor, reason });
  });
}

export function tellThread({ store }: Context, { channel, threadTs }: Heard, text: string): void {
  store.outbox.owe({ type: "notice", id: crypto.randomUUID(), channel, threadTs, text });
}

function explain(
  context: Context,
  rounds: RoundId[],
  { actor, via, heard }: Origin,
  reason: Reason | Ignored,
  seq: number,
): void {
  const { store } = context;
  const refusal = { actor, via, reason };
  if (heard) tellThread(context, heard, describeRefusal(refusal, String));
  for (const id of rounds) {
    // A box is cleared where it was ticked. Anyone else is told where they can answer now.
    const round = (via !== "tick" && store.rounds.current(id.name)) || store.rounds.get(id);
    if (round.state === "open" && round.question.kind === "selection") {
      store.outbox.owe({ type: "explanation", ...idOf(round), refusal, seq });
    } else {
      const others = round.refusals.filter((other) => other.actor !== actor);
      store.rounds.update(round, { refusals: [...others, refusal].slice(-SHOWN_REFUSALS) });
      store.outbox.owe({ type: "comment", ...idOf(round) });
    }
  }
}
