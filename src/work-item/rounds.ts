// Opening and ending rounds: the rules in gates/ say what changes, and `commit` stores it. Call these in a transaction.
import type { Question } from "../api/gate-request.ts";
import { describeEnd } from "../gates/explanations.ts";
import { type Effect, end, open, reusesRound, type Transition } from "../gates/lifecycle.ts";
import { type End, endingOf, isOpen, type Round, type RoundId } from "../gates/round.ts";
import type { ItemState } from "../github/fields.ts";
import { Problem } from "../problem.ts";
import type { Context } from "./context.ts";
import {
  announcementEntry,
  callbackEntry,
  commentEntry,
  listingEntry,
  noticeEntry,
  statusEntry,
} from "./effects/entries.ts";
import type { NewEntry } from "./store/outbox.ts";

const MAX_OPEN_GATES = 20;

export interface Asking {
  name: string;
  question: Question;
  /** The round that the caller expects to get. */
  round: number | undefined;
}

/** The round that answers a request: the current one if it asks the same, or else a new one. */
export function ask(
  context: Context,
  { name, question, round }: Asking,
  item: ItemState,
): { round: Round; created: boolean } {
  const { rounds } = context.store;
  const current = rounds.current(name);
  if (reusesRound(name, current, question, round) && current) return { round: current, created: false };
  if (!(current && isOpen(current)) && rounds.open().length >= MAX_OPEN_GATES) {
    throw new Problem("too-many-gates", `An item can have ${MAX_OPEN_GATES} open gates. Cancel one first.`);
  }
  return { round: openRound(context, name, question, item), created: true };
}

export function openRound(
  context: Context,
  name: string,
  question: Question,
  { closedAt, updatedAt }: ItemState,
): Round {
  const { rounds, events } = context.store;
  const previous = rounds.current(name);
  if (previous) rounds.put({ ...endRound(context, previous, { state: "stale" }), current: false });
  const opening = { ...events.now(), item: { closedAt, updatedAt }, replacedOpen: previous?.life.state === "open" };
  return commit(context, open(name, (previous?.round ?? 0) + 1, question, opening));
}

/** Does nothing to a round that has ended already. */
export function endRound(context: Context, id: RoundId, how: End): Round {
  const round = context.store.rounds.get(id);
  return isOpen(round) ? commit(context, end(round, how, context.store.events.now())) : round;
}

/** Turning gates off ends the open ones, so that a sync agrees with Slack's reading that there are none. */
export function cancelIfDisabled(context: Context): void {
  const { store, config } = context;
  for (const round of config.gates.enabled ? [] : store.rounds.open()) {
    store.transaction(() => endRound(context, round, { state: "cancelled", cause: "disabled" }));
  }
}

/** Stores a round with its events and its outbox entries, so that all of them happen or none. */
export function commit(context: Context, { round, events, effects }: Transition): Round {
  const { store } = context;
  store.rounds.put(round);
  for (const event of events) store.events.add(event);
  for (const entry of effects.flatMap((effect) => entriesFor(context, round, effect))) store.outbox.enqueue(entry);
  return round;
}

/** None where the round or the settings have no such place. */
function entriesFor({ store, config }: Context, round: Round, effect: Effect): NewEntry[] {
  const { followHead, digest, slackChannel } = round.question;
  switch (effect) {
    case "status":
      return followHead && digest ? [statusEntry(round, digest)] : [];
    case "comment":
      return [commentEntry(round)];
    case "announcement":
      return slackChannel ? [announcementEntry(round, slackChannel)] : [];
    case "listing":
      return [listingEntry()];
    case "callback":
      return config.callback ? [callbackEntry(round)] : [];
    case "thread-notice": {
      const ending = endingOf(round);
      if (!ending || !config.slackApp) return [];
      const channels = new Set([...Object.keys(store.item.get().threads), ...(slackChannel ? [slackChannel] : [])]);
      const text = `${round.name}, round ${round.round}: ${describeEnd(ending, String)}.`;
      return [...channels].map((channel) => noticeEntry({ channel, threadTs: null }, text));
    }
  }
}
