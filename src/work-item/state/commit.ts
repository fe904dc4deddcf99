// Opening and ending rounds: the rules in gates/ say what changes, and `commit` stores it. Call these in a transaction.
import type { Requester } from "../../api/gate.ts";
import type { GateRequest } from "../../api/gate-request.ts";
import { coversRepository } from "../../config/config.ts";
import { describeEnd } from "../../gates/explanations.ts";
import { type Effect, end, type NextRound, open, reusesRound, type Transition } from "../../gates/lifecycle.ts";
import { questionNow, questionOf } from "../../gates/policy.ts";
import { decisionOf, type End, endingOf, type ItemView, isOpen, type Round, type RoundId } from "../../gates/round.ts";
import { Problem } from "../../problem.ts";
import * as entries from "../store/entries.ts";
import type { NewEntry } from "../store/outbox.ts";
import type { Context } from "./context.ts";
import { noteFollowing, tellTwins } from "./statuses.ts";

const MAX_OPEN_GATES = 20;

export interface Asking {
  name: string;
  request: GateRequest;
  requestedBy: Requester;
}

/** The round that answers a request: the current one if it asks the same, or else a new one. */
export function ask(
  context: Context,
  next: NextRound,
  expected: number | undefined,
): { round: Round; created: boolean } {
  const { rounds } = context.store;
  const current = rounds.current(next.name);
  if (reusesRound(current, next, expected, Date.now()) && current) return { round: current, created: false };
  if (!(current && isOpen(current)) && rounds.open().length >= MAX_OPEN_GATES) {
    throw new Problem("too-many-gates", `An item can have ${MAX_OPEN_GATES} open gates. Cancel one first.`);
  }
  return { round: openRound(context, next), created: true };
}

/** What a caller's request would open. Throws if it may not. */
export function requestedRound(
  { config }: Context,
  { name, request: { round: _, ...request }, requestedBy }: Asking,
  item: ItemView & { repository: string; author: { login: string } | null },
): NextRound {
  const question = questionOf({ name, request, requestedBy, item }, config);
  return { name, question, request, requestedBy, item, cause: "request" };
}

type Asked = Pick<Round, "name" | "request" | "requestedBy">;

/** What a gate that follows the head asks next, under today's settings. */
export function followingRound(
  { store, config }: Context,
  { name, request, requestedBy }: Asked,
  item: ItemView,
  cause: NextRound["cause"],
): NextRound & { answerable: boolean } {
  const { repository, author } = store.item.get();
  const { question, answerable } = questionNow(
    { name, request, requestedBy, item: { repository, author, head: item.head } },
    store.rounds.current(name)?.question,
    config,
  );
  return {
    name,
    question,
    request,
    requestedBy,
    item,
    cause,
    answerable: answerable && coversRepository(config, repository),
  };
}

/** A round that today's settings do not allow is opened and cancelled, so that its commit does not stay green. */
export function askAgain(context: Context, asked: Asked, item: ItemView): void {
  const { answerable, ...next } = followingRound(context, asked, item, "pull-request");
  const round = openRound(context, next);
  if (!answerable) endRound(context, round, { state: "cancelled", cause: "disabled" });
}

export function openRound(context: Context, next: NextRound): Round {
  const { store, config } = context;
  const previous = store.rounds.current(next.name);
  if (previous) store.rounds.put({ ...endRound(context, previous, { state: "stale" }), current: false });
  const transition = open(next, {
    previous,
    now: store.events.now(),
    lastEndAt: store.rounds.lastEndAt(),
    settleSeconds: config.settleSeconds,
    inboxSeq: store.messages.lastSeq(),
    keyword: config.keywords.execute ?? null,
  });
  const round = commit(context, transition);
  if (previous) {
    noteFollowing(store, previous, round);
    leaveCommit(context, previous, round);
  }
  return round;
}

/** The commit that the last round was about loses its pass, and no longer holds back a pull request that shares it. */
function leaveCommit({ store }: Context, previous: Round, round: Round): void {
  const { followHead, digest } = previous.question;
  if (!followHead || !digest || (round.question.followHead && round.question.digest === digest)) return;
  const speaker = round.question.followHead ? previous : round;
  if (speaker === previous && !decisionOf(previous)?.passed) tellTwins(store, previous, digest);
  else for (const entry of entries.statuses(speaker, digest, store.item.get().queue)) store.outbox.enqueue(entry);
}

/** Does nothing to a round that has ended already. */
export function endRound(context: Context, id: RoundId, how: End, by?: Requester): Round {
  const round = context.store.rounds.get(id);
  if (!isOpen(round)) return round;
  const ended = commit(context, end(round, how, context.store.events.now(), by));
  noteFollowing(context.store, round, ended);
  return ended;
}

export function cancelAll(context: Context, cause: "disabled" | "gone"): void {
  for (const round of context.store.rounds.open()) endRound(context, round, { state: "cancelled", cause });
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
  const channels = () =>
    config.slackApp
      ? [...new Set([...Object.keys(store.item.get().threads), ...(slackChannel ? [slackChannel] : [])])]
      : [];
  switch (effect) {
    case "status":
      return followHead && digest ? entries.statuses(round, digest, store.item.get().queue) : [];
    case "comment":
      return [entries.commentEntry(round)];
    case "announcement":
      return slackChannel ? [entries.announcementEntry(round, slackChannel)] : [];
    case "index":
      return [entries.indexEntry(round)];
    case "listing":
      return [entries.listingEntry()];
    case "callback":
      return config.callback ? [entries.callbackEntry(round)] : [];
    case "reminder":
      return [
        entries.reminderEntry(round),
        ...channels().map((channel) => entries.roundNoticeEntry(round, channel, "reminder")),
      ];
    case "opening-notice":
      return channels()
        .filter((channel) => channel !== slackChannel)
        .map((channel) => entries.roundNoticeEntry(round, channel, "opened"));
    case "ending-notice": {
      const ending = endingOf(round);
      if (!ending) return [];
      const text = `${round.name}, round ${round.round}: ${describeEnd(ending, String)}.`;
      return channels().map((channel) => entries.noticeEntry({ channel, threadTs: null }, text));
    }
  }
}
