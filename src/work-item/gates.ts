import type { Question } from "../api/gate-request.ts";
import { describeEnd } from "../gates/explanations.ts";
import type { ItemState } from "../github/fields.ts";
import { Problem } from "../problem.ts";
import { iso, SECOND } from "../time.ts";
import type { Context } from "./context.ts";
import { isSameQuestion } from "./question.ts";
import { idOf, type Round, type RoundId } from "./store/rounds.ts";
import { endingOf, gateOf } from "./views.ts";

const MAX_OPEN_GATES = 20;

export interface Asking {
  name: string;
  question: Question;
  /** The round that the caller expects to get. */
  round: number | undefined;
}

/** The round that answers a PUT: the current one if it asks the same, or else a new one. */
export function ask(
  context: Context,
  { name, question, round }: Asking,
  item: ItemState,
): { round: Round; created: boolean } {
  const current = context.store.rounds.current(name);
  const next = (current?.round ?? 0) + 1;
  if (round !== undefined && round !== next && round !== current?.round) {
    throw new Problem("round-conflict", `round: the next round of ${name} is ${next}, not ${round}.`);
  }
  if (current && round !== next) {
    const same = isSameQuestion(current.question, question);
    const lapsed = current.state === "expired" || current.state === "cancelled";
    if (same && (!lapsed || round !== undefined)) return { round: current, created: false };
    if (round !== undefined)
      throw new Problem("round-conflict", `round: round ${round} of ${name} asks something else.`);
  }
  if (current?.state !== "open" && context.store.rounds.open().length >= MAX_OPEN_GATES) {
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
  const { store } = context;
  const previous = store.rounds.current(name);
  const replacedOpen = previous?.state === "open";
  if (replacedOpen) endRound(context, previous, { state: "stale" });
  if (previous) store.rounds.update(previous, { current: false });
  const id = { name, round: (previous?.round ?? 0) + 1 };
  const openedAt = Date.now();
  const round = store.rounds.put({
    ...id,
    question,
    state: "open",
    current: true,
    replacedOpen,
    openedAt,
    openedSeq: store.addEvent({ type: "gate.opened", ...id }),
    openedOn: { closedAt, updatedAt },
    expiresAt: question.expiresInSeconds ? openedAt + question.expiresInSeconds * SECOND : null,
    closedAt: null,
    shownAt: null,
    comment: null,
    firstCommentId: null,
    announcementTs: null,
    lastLook: false,
    missingSince: null,
    deletions: 0,
    judged: [],
    refusals: [],
    ignored: [],
    answers: [],
    decision: null,
    decidedAfter: null,
    cause: null,
    endedAt: null,
    endedSeq: null,
  });
  publish(context, round);
  store.outbox.owe({ type: "listing" });
  return round;
}

export type End =
  | { state: "stale" | "expired" }
  | { state: "cancelled"; cause: NonNullable<Round["cause"]> }
  | { state: "decided"; decision: NonNullable<Round["decision"]>; decidedAfter: number };

/** Does nothing to a round that has ended already. */
export function endRound(context: Context, id: RoundId, end: End): Round {
  const { store, config } = context;
  const before = store.rounds.get(id);
  if (before.state !== "open") return before;
  const seq = logEnd(context, idOf(id), end);
  const round = store.rounds.put({ ...before, ...end, endedAt: Date.now(), endedSeq: seq });
  publish(context, round);
  store.outbox.owe({ type: "listing" });

  const ending = endingOf(round);
  const channels = new Set([...Object.keys(store.item.get().threads), round.question.slackChannel]);
  for (const channel of channels) {
    if (!channel || !ending || !config.slackApp) continue;
    const text = `${round.name}, round ${round.round}: ${describeEnd(ending, String)}.`;
    store.outbox.owe({ type: "notice", id: crypto.randomUUID(), channel, threadTs: null, text });
  }
  if (config.callback) {
    const data = { workItem: store.workItem, gate: gateOf(context, round) };
    const body = JSON.stringify({ type: `gate.${end.state}`, timestamp: iso(Date.now()), data });
    store.outbox.owe({ type: "callback", id: `msg_${crypto.randomUUID()}`, body });
  }
  return round;
}

function logEnd({ store }: Context, id: RoundId, end: End): number {
  if (end.state === "cancelled") return store.addEvent({ type: "gate.cancelled", ...id, cause: end.cause });
  if (end.state !== "decided") return store.addEvent({ type: `gate.${end.state}`, ...id });
  const { attestedBy: actor, outcome, passed } = end.decision;
  return store.addEvent({ type: "gate.decided", ...id, actor, outcome, passed });
}

/** Owes an update to every place that shows the round. */
export function publish({ store }: Context, round: Round): void {
  const id = idOf(round);
  const { followHead, digest, slackChannel } = round.question;
  if (followHead && digest) store.outbox.owe({ type: "status", ...id, sha: digest });
  store.outbox.owe({ type: "comment", ...id });
  if (slackChannel) store.outbox.owe({ type: "announcement", ...id, channel: slackChannel });
}

/** Notes the first time that anybody could see the round, by the clock of the service that shows it. */
export function markShown({ store }: Context, id: RoundId, at: number): void {
  const { openedAt, shownAt } = store.rounds.get(id);
  store.rounds.update(id, { shownAt: Math.min(shownAt ?? Infinity, Math.max(openedAt, at)) });
}

/** Turning gates off ends the open ones, so that the judge agrees with Slack's reading that there are none. */
export function cancelIfDisabled(context: Context): void {
  const { store, config } = context;
  for (const round of config.gates.enabled ? [] : store.rounds.open()) {
    store.transaction(() => endRound(context, round, { state: "cancelled", cause: "disabled" }));
  }
}
