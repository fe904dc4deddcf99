// Where a Slack message goes. It answers no gate here: that is for a sync, once its record is on the ledger.
import { type Config, coversRepository } from "../config/config.ts";
import { type Account, isAccount } from "../gates/eligibility.ts";
import { kindOf } from "../gates/kinds/index.ts";
import { roundsOf } from "../gates/kinds/kind.ts";
import { NO_READING, type Reading, readReply, type Surroundings } from "../gates/reply.ts";
import { decisionOf, followsHead, isOpen } from "../gates/round.ts";
import { log } from "../log.ts";
import { classify, type GateRead, type Grant } from "../slack/classification.ts";
import { type Press, type SlackMessage, timeOf } from "../slack/inbound.ts";
import { startsWithPhrase } from "../text/phrases.ts";
import { iso } from "../time.ts";
import type { Context } from "./context.ts";
import { noticeEntry, recordEntry } from "./effects/entries.ts";
import { slackLines, surroundingsAt, writtenInSlack } from "./reading.ts";
import { refuse, turnDownPress } from "./refusals.ts";
import { recordKey, type SlackRecord } from "./store/records.ts";

const senderOf = ({ user, channel, ts }: SlackMessage) => ({ user, channel, ts });

export function receiveSlack(context: Context, message: SlackMessage): void {
  const { store, config } = context;
  const key = recordKey(message);
  if (store.records.has(key) || !coversRepository(config, store.item.get().repository)) return;
  store.records.close(key);
  const member = memberOf(config, message.user);
  if (!member) turnAway(context, message);
  else if (member.listed) route(context, message, member.account);
  else
    keep(context, { ...message, key, account: member.account, kind: "unverified", isAnswer: false, commentId: null });
}

/** `CONFIG.slack.members` only says who someone is. Unless their login is listed too, GitHub must be asked about them. */
function memberOf({ authorizedUsers, slack }: Config, user: string): { account: Account; listed: boolean } | null {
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
  const { press } = message;
  const { gate, surroundings } = readGate(context, timeOf(message.ts));
  const lines = press ? [] : slackLines(message);
  const reading = readReply(lines, writtenInSlack(message), surroundings);
  const grants = config.slack.channels[message.channel]?.publish ?? [];
  const { kind, granted } = press
    ? { kind: "gate.feedback" as const, granted: grants.includes("gate.feedback") }
    : classify(reading.hasKeyword, hasSecondThoughts(reading) ? "open" : gate, grants);
  store.events.add({ type: "channel.reply_received", ...senderOf(message), actor: account.github, kind, gate });
  const tell = (what: string, grant: Grant) => {
    const text = `A message by ${account.github} ${what}: this channel does not hold the ${grant} grant. Say it on GitHub instead.`;
    store.outbox.enqueue(noticeEntry(message, text));
  };
  if (!granted) {
    drop(context, message, "not-granted");
    tell("was dropped", kind);
    return;
  }

  const origin = { actor: account.github, via: "slack", slack: message } as const;
  const pressed = press && store.rounds.find(press);
  if (press && !(pressed && isOpen(pressed))) {
    refuse(store, pressed ? [pressed] : [], origin, "stale-round");
    return;
  }
  const isAnswer = gate === "open" && (press !== null || reading.attempts.some((attempt) => "round" in attempt));
  keep(context, { ...message, key: recordKey(message), account, kind, isAnswer, commentId: null });
  if (kind !== "work-item.reply") return;

  const { text } = message;
  store.messages.add({
    at: iso(timeOf(message.ts)),
    kind: "reply",
    command: null,
    actor: account.github,
    source: "slack",
    text,
    comment: null,
  });
  // A sync never sees a plain reply, so the member hears from here if it was meant as an answer.
  const meantFor = [...reading.attempts.flatMap(roundsOf), ...reading.withdrawals];
  if (grants.includes("gate.feedback")) {
    if (meantFor.length) refuse(store, meantFor, origin, "stale-round");
  } else if (meantFor.length || (gate === "unknown" && startsWithPhrase(text))) {
    tell("did not count as an answer", "gate.feedback");
  }
}

/** What a stored message or press says, as things stand. */
export function readRecord(context: Context, record: SlackRecord): Reading {
  const { press, text } = record;
  if (!press) return readReply(slackLines(record), writtenInSlack(record), surroundingsAt(context, timeOf(record.ts)));
  const round = context.store.rounds.find(press);
  const button = buttonOf(context, press);
  if (!round || !button) return NO_READING;
  return { ...NO_READING, attempts: [{ round, named: true, outcome: (text && button.withReason) || button.outcome }] };
}

/** The reply that a press stands for. */
export function pressedWords(context: Context, press: Press): string {
  return buttonOf(context, press)?.words(context.store.rounds.get(press)) ?? "";
}

function buttonOf({ store }: Context, press: Press) {
  const round = store.rounds.find(press);
  return round && kindOf(round.question).buttons.find(({ outcome }) => outcome === press.outcome);
}

function keep({ store }: Context, record: SlackRecord): void {
  store.records.put(record);
  store.outbox.enqueue(recordEntry(record));
}

/** A decided gate that guards a commit can still be answered. */
function hasSecondThoughts({ attempts }: Reading): boolean {
  return attempts.some((attempt) => "round" in attempt && followsHead(attempt.round) && decisionOf(attempt.round));
}

/** From the rounds that a sync reads, changing nothing. Not knowing is never taken for "none". */
function readGate(context: Context, at: number): { gate: GateRead; surroundings: Surroundings } {
  const { store, config } = context;
  const none = { rounds: [], currentRound: () => undefined, keywords: config.keywords, appLogin: null };
  if (!config.gates.enabled) return { gate: "none", surroundings: none };
  try {
    const surroundings = surroundingsAt(context, at);
    const { rounds } = surroundings;
    return { gate: rounds.some(isOpen) ? "open" : rounds.length ? "none" : "unknown", surroundings };
  } catch (error) {
    log("gate.unreadable", { workItem: store.workItem, error: error instanceof Error ? error.name : "unknown" });
    return { gate: "unknown", surroundings: none };
  }
}

function drop({ store }: Context, message: SlackMessage, reason: "unauthorized-actor" | "not-granted"): void {
  store.events.add({ type: "channel.dropped", ...senderOf(message), reason });
  log("channel.dropped", { workItem: store.workItem, ...senderOf(message), reason });
}
