import { type Reading, readReply, type Surroundings } from "../gates/reply.ts";
import { AFTERMATH, type Written } from "../gates/timeline.ts";
import { type SlackMessage, timeOf } from "../slack/inbound.ts";
import { asMarkdown } from "../slack/text.ts";
import { addressed } from "../text/address.ts";
import type { Line } from "../text/line.ts";
import { readProse } from "../text/prose.ts";
import type { Context } from "./context.ts";

/** The item's gates as someone writing at this time could know them. */
export function surroundingsAt({ store, config }: Context, at: number): Surroundings {
  return {
    rounds: store.rounds.around(at - AFTERMATH),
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
