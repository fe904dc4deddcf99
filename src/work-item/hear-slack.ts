import { type Account, isAccount } from "../gates/eligibility.ts";
import { readReply, roundsOf } from "../gates/reply.ts";
import { log } from "../log.ts";
import { classify, type GateRead, type Grant } from "../slack/classification.ts";
import { type Heard, type Press, timeOf } from "../slack/inbound.ts";
import { asMarkdown } from "../slack/text.ts";
import { commandsIn } from "../text/keywords.ts";
import { readApproval } from "../text/phrases.ts";
import { type Line, readProse } from "../text/prose.ts";
import { iso } from "../time.ts";
import type { Context } from "./context.ts";
import { refuse, tellThread } from "./refusals.ts";
import { recordKey } from "./store/records.ts";
import type { Round } from "./store/rounds.ts";

export const linesOf = ({ text }: Heard): Line[] => readProse(asMarkdown(text), "slack").lines;

const senderOf = ({ user, channel, ts }: Heard) => ({ user, channel, ts });

/** Decides where a Slack message goes. It answers no gate here: that is for the judge, once it is on the ledger. */
export function hearSlack(context: Context, heard: Heard): void {
  const { store, config } = context;
  const key = recordKey(heard);
  if (store.records.has(key)) return;
  store.records.close(key);
  const account = config.authorizedUsers.filter(isAccount).find(({ slack }) => slack === heard.user);
  if (!account) {
    drop(context, heard, "unauthorized-actor");
    return;
  }

  const { gate, rounds } = readGate(context, timeOf(heard.ts));
  const lines = linesOf(heard);
  const grants = config.slack.channels[heard.channel]?.publish ?? [];
  const hasKeyword =
    commandsIn(
      lines.map(({ text }) => text),
      config.keywords,
    ).length > 0;
  const { kind, granted } = heard.press
    ? { kind: "gate.feedback" as const, granted: grants.includes("gate.feedback") }
    : classify(hasKeyword, gate, grants);
  store.addEvent({ type: "channel.reply_received", ...senderOf(heard), actor: account.github, kind, gate });
  if (!granted) {
    drop(context, heard, "not-granted");
    tellThread(context, heard, `A message by ${account.github} was dropped: ${lacks(kind)}`);
    return;
  }

  const text = heard.press ? pressedText(context, heard, heard.press, account) : heard.text;
  if (text === null) return;
  store.records.put({ ...heard, key, text, account, kind, gate, commentId: null });
  store.outbox.owe({ type: "record", record: key, ts: heard.ts });
  if (kind !== "work-item.reply") return;

  const at = timeOf(heard.ts);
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
    if (meantFor.length) refuse(context, meantFor, { actor: account.github, via: "slack", heard }, "stale-round");
  } else if (meantFor.length || (gate === "unknown" && readApproval(lines, []))) {
    tellThread(context, heard, `A message by ${account.github} did not count as an answer: ${lacks("gate.feedback")}`);
  }
}

/** From the rounds that the judge reads, changing nothing. Not knowing is never taken for "none". */
function readGate({ store, config }: Context, at: number): { gate: GateRead; rounds: Round[] } {
  if (!config.gates.enabled) return { gate: "none", rounds: [] };
  try {
    const rounds = store.rounds.around(at);
    return { gate: rounds.some(({ state }) => state === "open") ? "open" : rounds.length ? "none" : "unknown", rounds };
  } catch (error) {
    log("gate.unreadable", { workItem: store.workItem, error: error instanceof Error ? error.name : "unknown" });
    return { gate: "unknown", rounds: [] };
  }
}

/** The reply that a press stands for. Null, and refused, if its round is over. */
function pressedText(context: Context, heard: Heard, press: Press, { github }: Account): string | null {
  const round = context.store.rounds.find(press);
  if (round?.state !== "open") {
    refuse(context, round ? [round] : [], { actor: github, via: "slack", heard }, "stale-round");
    return null;
  }
  return {
    attested: `- [x] ${round.question.statement}`,
    approved: `approve ${press.name}`,
    "changes-requested": `request changes ${press.name}`,
  }[press.outcome];
}

function drop({ store }: Context, heard: Heard, reason: "unauthorized-actor" | "not-granted"): void {
  store.addEvent({ type: "channel.dropped", ...senderOf(heard), reason });
  log("channel.dropped", { workItem: store.workItem, ...senderOf(heard), reason });
}

const lacks = (grant: Grant): string => `this channel does not hold the ${grant} grant. Say it on GitHub instead.`;
