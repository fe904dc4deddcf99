// Where a Slack message goes. It answers no gate here: that is for a sync, once its record is on the ledger.
import { type Config, coversRepository } from "../../../common/config/config.ts";
import { log } from "../../../log.ts";
import { type Account, isAccount } from "../../../rules/eligibility.ts";
import {
  isDoubt,
  looksLikeAnswer,
  type Meaning,
  mayTakeBack,
  meaningInSlack,
  stakeOf,
} from "../../../rules/meaning.ts";
import { tooLate } from "../../../rules/refusals.ts";
import { blankStanding, isOpen } from "../../../rules/round.ts";
import { hintedRounds } from "../../../rules/state.ts";
import { iso } from "../../../time.ts";
import { classify, type GateRead, type Grant, type SlackMessage, timeOf, wordsOf } from "../../slack/inbound.ts";
import { dispatch, stateOf, turnDownPress } from "../state/commit.ts";
import { noteContested } from "../state/contested.ts";
import type { Context } from "../state/context.ts";
import { noticeEntry, recordEntry } from "../store/entries.ts";
import { recordKey, type SlackRecord } from "../store/records.ts";

const senderOf = ({ user, channel, ts }: SlackMessage) => ({ user, channel, ts });

export function receiveSlack(context: Context, message: SlackMessage): void {
  const { store, config } = context;
  const key = recordKey(message);
  if (store.records.has(key) || !coversRepository(config, store.item.get().repository)) return;
  store.records.close(key);

  const member = memberOf(config, message.user);
  if (!member) turnAway(context, message);
  else
    keep(context, { ...message, key, account: member.account, kind: "unverified", isAnswer: false, commentId: null });
}

/** `CONFIG.slack.members` only says who someone is. Unless their login is listed too, GitHub must be asked about them. */
export function memberOf(
  { authorizedUsers, slack }: Config,
  user: string,
): { account: Account; listed: boolean } | null {
  const accounts = authorizedUsers.filter(isAccount);
  const login = Object.hasOwn(slack.members, user) ? slack.members[user] : undefined;
  const account = accounts.find((each) => each.slack === user) ?? accounts.find(({ github }) => github === login);
  if (account) return { account, listed: true };
  return login && accounts.length < authorizedUsers.length ? { account: { github: login }, listed: false } : null;
}

export function turnAway(context: Context, message: SlackMessage): void {
  drop(context, message, "unauthorized-actor");
  turnDownPress(context.store, message);
}

/** For a message by someone who is authorized. */
export function route(context: Context, message: SlackMessage, account: Account): void {
  const { store, config } = context;
  const { press, channel, text, ts } = message;
  const actor = account.github;
  const { gate, meaning, isFeedback } = readMessage(context, message);
  const grants = config.slack.channels[channel]?.publish ?? [];
  const hasKeyword = meaning.command !== null || meaning.flaw === "two-commands";
  const { kind, granted } = press
    ? { kind: "gate.feedback" as const, granted: grants.includes("gate.feedback") }
    : classify(hasKeyword, isFeedback ? "open" : gate, grants);
  store.events.add({ type: "channel.reply_received", ...senderOf(message), actor, kind, gate });
  if (!granted) {
    drop(context, message, "not-granted");
    tellOfMissingGrant(context, message, `A message by ${actor} was dropped`, kind);
    return;
  }

  const pressed = press && store.rounds.find(press);
  if (press && !(pressed && (isOpen(pressed) || meaning.intent.type === "no"))) {
    const [rounds, fault] = pressed ? [[pressed], tooLate(pressed)] : [[], "stale-round" as const];
    dispatch(context, { type: "refusal", rounds, origin: { actor, via: "slack", slack: message }, fault });
    return;
  }
  const isAnswer = gate === "open" && meaning.intent.type !== "remark";
  keep(context, { ...message, key: recordKey(message), account, kind, isAnswer, commentId: null });
  if (kind !== "work-item.reply") return;

  // A sync never sees a plain reply, so it reaches the inbox from here, and its writer hears from here.
  store.messages.add({
    at: iso(timeOf(ts)),
    kind: "reply",
    command: null,
    actor,
    actorId: account.githubId,
    source: "slack",
    text,
    comment: null,
  });
  if (grants.includes("gate.feedback")) dispatch(context, { type: "plain-reply", words: wordsOf(message), actor });
  else if (looksLikeAnswer(meaning.intent) && (gate !== "none" || isFeedback || meaning.intent.type !== "remark"))
    tellOfMissingGrant(context, message, `A message by ${actor} did not count as an answer`, "gate.feedback");
}

function tellOfMissingGrant({ store }: Context, message: SlackMessage, what: string, grant: Grant): void {
  store.outbox.enqueue(
    noticeEntry(message, `${what}: this channel does not hold the ${grant} grant. Say it on GitHub instead.`),
  );
}

function keep(context: Context, record: SlackRecord): void {
  context.store.records.put(record);
  context.store.outbox.enqueue(recordEntry(record));
  try {
    noteContested(context);
  } catch {
    // The message must not be lost. While the rounds cannot be read no pass can be either, and the next sync notes it.
  }
}

/** Changes nothing. Not knowing is never taken for "none". With `isFeedback` the judge must see it, though no round is open. */
export function readMessage(
  context: Context,
  message: SlackMessage,
): { gate: GateRead; meaning: Meaning; isFeedback: boolean } {
  const { store, config } = context;
  const words = wordsOf(message);
  try {
    const state = stateOf(context);
    const meaning = meaningInSlack(state, words);
    const live = store.rounds.live();
    const isKnown = live.length > 0 || store.rounds.lastEndAt() !== null || !config.gates.enabled;
    // A pull request's gate takes answers when its round is over, and an earlier message may be about to reopen it.
    const { gates } = stakeOf(state, meaning, words.position);
    const mayReopen = live.some(({ name, question }) => question.followHead && gates.includes(name));
    const findsGate = !isDoubt(meaning.intent) || hintedRounds(state, words.position).length > 0;
    const isFeedback = (mayTakeBack(meaning) && findsGate) || (mayReopen && config.gates.enabled);
    return { gate: live.some(isOpen) ? "open" : isKnown ? "none" : "unknown", meaning, isFeedback };
  } catch (error) {
    log("gate.unreadable", { workItem: store.workItem, error: error instanceof Error ? error.name : "unknown" });
    const meaning = meaningInSlack({ ...NO_GATES, settings: config }, words);
    return { gate: config.gates.enabled ? "unknown" : "none", meaning, isFeedback: false };
  }
}

const NO_GATES = {
  rounds: { find: () => undefined, current: () => undefined, live: () => [], all: () => [], passedSince: () => [] },
  standings: { get: blankStanding, exempt: () => [] },
  item: { appLogin: null },
};

function drop({ store }: Context, message: SlackMessage, reason: "unauthorized-actor" | "not-granted"): void {
  store.events.add({ type: "channel.dropped", ...senderOf(message), reason });
  log("channel.dropped", { workItem: store.workItem, ...senderOf(message), reason });
}
