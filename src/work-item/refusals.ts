// Never silent: whatever does not count is logged, and explained where its author will look.
import type { Ignored, Reason } from "../api/events.ts";
import { describeRefusal, type Refusal } from "../gates/explanations.ts";
import { hasChecklist } from "../gates/kinds/index.ts";
import { idOf, isOpen, type RoundId } from "../gates/round.ts";
import { log } from "../log.ts";
import type { SlackMessage } from "../slack/inbound.ts";
import { commentEntry, explanationEntry, noticeEntry } from "./effects/entries.ts";
import type { Tables } from "./store/store.ts";

const SHOWN_REFUSALS = 10;
const LOGGED_IGNORED = 20;

type Store = Tables<"rounds" | "events" | "outbox" | "workItem">;

/** Who tried to answer, and from where. */
export interface Origin {
  actor: string | null;
  via: Refusal["via"];
  slack: SlackMessage | null;
}

export function refuse(store: Store, rounds: RoundId[], origin: Origin, reason: Reason): void {
  const { actor, via } = origin;
  const fields = { name: rounds.at(-1)?.name ?? null, round: rounds.at(-1)?.round ?? null, actor, via, reason };
  log("answer.refused", { workItem: store.workItem, ...fields });
  store.events.add({ type: "answer.refused", ...fields });
  explain(store, rounds, origin, reason);
}

/** An authorized person's answer that a keyword beside it turned into a command. */
export function explainOutranked(store: Store, round: RoundId, origin: Origin): void {
  store.events.add({ type: "reply.ignored", ...idOf(round), actor: origin.actor, reason: "command" });
  explain(store, [round], origin, "command");
}

/** Leaves a trace for `tickmark why` of a reply that was not read. Bounded, and writes nothing to GitHub. */
export function ignore(store: Tables<"rounds" | "events" | "transaction">, actor: string, reason: Ignored): void {
  const mark = `${actor}:${reason}`;
  const round = store.rounds
    .open()
    .sort((a, b) => a.opening.seq - b.opening.seq)
    .at(-1);
  if (!round || round.log.ignored.includes(mark) || round.log.ignored.length >= LOGGED_IGNORED) return;
  store.transaction(() => {
    store.rounds.updateLog(round, ({ ignored }) => ({ ignored: [...ignored, mark] }));
    store.events.add({ type: "reply.ignored", ...idOf(round), actor, reason });
  });
}

function explain(store: Store, rounds: RoundId[], { actor, via, slack }: Origin, reason: Reason | Ignored): void {
  const refusal = { actor, via, reason };
  if (slack) store.outbox.enqueue(noticeEntry(slack, describeRefusal(refusal, String)));
  for (const id of rounds) {
    // A box is cleared where it was ticked. Anyone else is told where they can answer now.
    const round = (via !== "tick" && store.rounds.current(id.name)) || store.rounds.get(id);
    if (isOpen(round) && hasChecklist(round.question)) {
      store.outbox.enqueue(explanationEntry(round, refusal, store.events.now().seq));
    } else {
      store.rounds.updateLog(round, ({ refusals }) => ({
        refusals: [...refusals.filter((other) => other.actor !== actor), refusal].slice(-SHOWN_REFUSALS),
      }));
      store.outbox.enqueue(commentEntry(round));
    }
  }
}
