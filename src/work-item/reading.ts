// What words mean on this item: the rules in gates/reply.ts, given the rounds in storage.
import { kindOf } from "../gates/kinds/index.ts";
import { NO_READING, type Reading, readReply, type Surroundings } from "../gates/reply.ts";
import { AFTERMATH, type Written } from "../gates/timeline.ts";
import { type Press, type SlackMessage, timeOf } from "../slack/inbound.ts";
import { asMarkdown } from "../slack/text.ts";
import { addressed } from "../text/address.ts";
import type { Line } from "../text/line.ts";
import { readProse } from "../text/prose.ts";
import type { Context } from "./state/context.ts";
import type { SlackRecord } from "./store/records.ts";

/** The item's gates as someone writing at this time could know them. */
export function surroundingsAt({ store, config }: Context, at: number): Surroundings {
  const around = store.rounds.around(at - AFTERMATH);
  // The writer knew nothing of a round that has opened since, and was looking at the one before it.
  const before = around
    .filter(({ opening }) => opening.at > at)
    .map(({ name, round }) => ({ name, round: round - 1 }))
    .filter((id) => id.round > 0 && !around.some(({ name, round }) => name === id.name && round === id.round))
    .map((id) => store.rounds.get(id));
  return {
    rounds: [...before, ...around].sort((a, b) => a.opening.seq - b.opening.seq),
    currentRound: (name) => store.rounds.current(name),
    keywords: config.keywords,
    appLogin: store.item.get().appLogin,
  };
}

export const readLines = (context: Context, lines: Line[], written: Written): Reading =>
  readReply(lines, written, surroundingsAt(context, written.at));

export function slackLines(message: SlackMessage): Line[] {
  const { lines } = readProse(asMarkdown(message.text), "slack");
  return lines.map((line, at) => (message.addressed && at === 0 ? { ...line, text: addressed(line.text) } : line));
}

export const writtenInSlack = ({ ts }: SlackMessage): Written => ({ at: timeOf(ts), commentId: null });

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
