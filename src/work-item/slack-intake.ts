import { type Account, isAccount } from "../gates/eligibility.ts";
import { kindOf } from "../gates/kinds/index.ts";
import { roundsOf } from "../gates/kinds/kind.ts";
import { readReply } from "../gates/reply.ts";
import { isOpen, type Round } from "../gates/round.ts";
import { log } from "../log.ts";
import { classify, type GateRead, type Grant } from "../slack/classification.ts";
import { type Press, type SlackMessage, timeOf } from "../slack/inbound.ts";
import { asMarkdown } from "../slack/text.ts";
import { commandsIn } from "../text/keywords.ts";
import { readApproval } from "../text/phrases.ts";
import { type Line, readProse } from "../text/prose.ts";
import { iso } from "../time.ts";
import type { Context } from "./context.ts";
import { noticeEntry, recordEntry } from "./effects/entries.ts";
import { refuse } from "./refusals.ts";
import { recordKey } from "./store/records.ts";

export const linesOf = ({ text }: SlackMessage): Line[] => readProse(asMarkdown(text), "slack").lines;

const senderOf = ({ user, channel, ts }: SlackMessage) => ({ user, channel, ts });

/** Decides where a Slack message goes. It answers no gate here: that is for the judge, once it is on the ledger. */
export function receiveSlack(context: Context, message: SlackMessage): void {
  const { store, config } = context;
  const key = recordKey(message);
  if (store.records.has(key)) return;
  store.records.close(key);
  const account = config.authorizedUsers.filter(isAccount).find(({ slack }) => slack === message.user);
  if (!account) {
    drop(context, message, "unauthorized-actor");
    return;
  }

  const { gate, rounds } = readGate(context, timeOf(message.ts));
  const lines = linesOf(message);
  const grants = config.slack.channels[message.channel]?.publish ?? [];
  const hasKeyword =
    commandsIn(
      lines.map(({ text }) => text),
      config.keywords,
    ).length > 0;
  const { kind, granted } = message.press
    ? { kind: "gate.feedback" as const, granted: grants.includes("gate.feedback") }
    : classify(hasKeyword, gate, grants);
  store.events.add({ type: "channel.reply_received", ...senderOf(message), actor: account.github, kind, gate });
  if (!granted) {
    drop(context, message, "not-granted");
    store.outbox.enqueue(noticeEntry(message, `A message by ${account.github} was dropped: ${lacks(kind)}`));
    return;
  }

  const text = message.press ? pressedText(context, message, message.press, account) : message.text;
  if (text === null) return;
  const record = { ...message, key, text, account, kind, gate, commentId: null };
  store.records.put(record);
  store.outbox.enqueue(recordEntry(record));
  if (kind !== "work-item.reply") return;

  const at = timeOf(message.ts);
  store.messages.add({
    at: iso(at),
    kind: "reply",
    command: null,
    actor: account.github,
    source: "slack",
    text,
    comment: null,
  });
  // The judge never sees a plain reply, so the member hears from here if it was meant as an answer.
  const meantFor = readReply(lines, { at, commentId: null }, rounds, config.keywords).attempts.flatMap(roundsOf);
  if (grants.includes("gate.feedback")) {
    if (meantFor.length)
      refuse(context.store, meantFor, { actor: account.github, via: "slack", slack: message }, "stale-round");
  } else if (meantFor.length || (gate === "unknown" && readApproval(lines, []))) {
    store.outbox.enqueue(
      noticeEntry(message, `A message by ${account.github} did not count as an answer: ${lacks("gate.feedback")}`),
    );
  }
}

/** From the rounds that the judge reads, changing nothing. Not knowing is never taken for "none". */
function readGate({ store, config }: Context, at: number): { gate: GateRead; rounds: Round[] } {
  if (!config.gates.enabled) return { gate: "none", rounds: [] };
  try {
    const rounds = store.rounds.around(at);
    return { gate: rounds.some(isOpen) ? "open" : rounds.length ? "none" : "unknown", rounds };
  } catch (error) {
    log("gate.unreadable", { workItem: store.workItem, error: error instanceof Error ? error.name : "unknown" });
    return { gate: "unknown", rounds: [] };
  }
}

/** The reply that a press stands for. Null, and refused, if its round is over. */
function pressedText(context: Context, message: SlackMessage, press: Press, { github }: Account): string | null {
  const round = context.store.rounds.find(press);
  if (!round || !isOpen(round)) {
    refuse(context.store, round ? [round] : [], { actor: github, via: "slack", slack: message }, "stale-round");
    return null;
  }
  return (
    kindOf(round.question)
      .buttons.find(({ outcome }) => outcome === press.outcome)
      ?.words(round) ?? null
  );
}

function drop({ store }: Context, message: SlackMessage, reason: "unauthorized-actor" | "not-granted"): void {
  store.events.add({ type: "channel.dropped", ...senderOf(message), reason });
  log("channel.dropped", { workItem: store.workItem, ...senderOf(message), reason });
}

const lacks = (grant: Grant): string => `this channel does not hold the ${grant} grant. Say it on GitHub instead.`;
