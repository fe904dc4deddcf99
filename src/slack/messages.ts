import type { AnyMessageBlock, Button } from "slack-web-api-client";
import type { Gate } from "../api/gate.ts";
import { describeEnd, type Ending } from "../gates/explanations.ts";
import { kindOf } from "../gates/kinds/index.ts";
import type { Keywords } from "../text/keywords.ts";
import { pressValue } from "./inbound.ts";
import { escaped } from "./text.ts";

export interface Outgoing {
  text: string;
  blocks?: AnyMessageBlock[];
}

export interface Setting {
  key: string;
  workItem: string;
  url: string;
  /** The channel holds `gate.feedback`. */
  mayAnswer: boolean;
  ending: Ending | null;
  keywords: Keywords;
}

const SECTION_LIMIT = 3000;

/** Identifies an announcement in the channel's history. */
export const announcementId = (key: string, { name, round }: Gate): string => `tickmark ${key} ${name} ${round}`;

export function announcementMessage(gate: Gate, setting: Setting): Outgoing {
  const { name, round, digest, statement, request } = gate;
  const link = (url: string, label: string) =>
    `<${escaped(new URL(url).href.replaceAll("|", "%7C"))}|${escaped(label)}>`;
  const asks = kindOf(gate).title;
  const heading = `*${asks}* \`${name}\` on ${link(gate.comment ?? setting.url, setting.workItem)}`;
  const more = request.link ? link(request.link, "Details") : "";
  // Encoding can make an address too long for a section. The comment on GitHub has it too.
  const details = [`Round ${round}`, digest && `\`${digest}\``, more.length < SECTION_LIMIT - 1000 && more];
  const buttons = setting.ending || !setting.mayAnswer ? [] : buttonsOf(gate, setting.key);
  const blocks: AnyMessageBlock[] = [
    { ...markup(`${heading}\n${details.filter(Boolean).join(" · ")}`), block_id: announcementId(setting.key, gate) },
    ...[request.prompt, statement].flatMap((text) => (text?.trim() ? [verbatim(text)] : [])),
    verbatim(setting.ending ? describeEnd(setting.ending, String) : howToAnswer(gate, setting)),
    ...(buttons.length ? [{ type: "actions" as const, elements: buttons }] : []),
  ];
  return { text: `${asks} ${name} on ${escaped(setting.workItem)}`, blocks };
}

function howToAnswer(gate: Gate, { mayAnswer, keywords }: Setting): string {
  const how = mayAnswer
    ? kindOf(gate).howToAnswerInSlack(gate.name, keywords)
    : "Answer on GitHub: this channel cannot.";
  return `Waiting for ${gate.waitingFor.join(", ") || "nobody"}. ${how}`;
}

function buttonsOf(gate: Gate, item: string): Button[] {
  return kindOf(gate).buttons.map(({ label, outcome, style }) => ({
    type: "button",
    action_id: outcome,
    text: { type: "plain_text", text: label },
    value: pressValue({ item, name: gate.name, round: gate.round, outcome }),
    style,
  }));
}

const markup = (text: string) => ({
  type: "section" as const,
  text: { type: "mrkdwn" as const, text, verbatim: true },
});

/** Slack reads nothing into plain text, so it can ping no one. */
function verbatim(text: string): AnyMessageBlock {
  const more = "… (more on GitHub)";
  const fitting =
    text.length > SECTION_LIMIT
      ? text.slice(0, SECTION_LIMIT - more.length).replace(/[\uD800-\uDBFF]$/, "") + more
      : text;
  return { type: "section", text: { type: "plain_text", text: fitting } };
}

export const noticeMessage = (text: string): Outgoing => ({ text: escaped(text) });
