import type { AnyMessageBlock, Button } from "slack-web-api-client";
import type { Gate } from "../api/gate.ts";
import { describeEnd, type Ending, TITLES } from "../gates/explanations.ts";
import { type Press, pressValue } from "./inbound.ts";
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
  executeKeyword: string | undefined;
}

const SECTION_LIMIT = 3000;

/** Identifies an announcement in the channel's history. */
export const announcementId = (key: string, { name, round }: Gate): string => `tickmark ${key} ${name} ${round}`;

export function announcement(gate: Gate, setting: Setting): Outgoing {
  const { name, kind, round, digest, statement, request } = gate;
  const link = (url: string, label: string) =>
    `<${escaped(new URL(url).href.replaceAll("|", "%7C"))}|${escaped(label)}>`;
  const asks = TITLES[kind];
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

function howToAnswer({ kind, waitingFor }: Gate, { mayAnswer, executeKeyword }: Setting): string {
  const here =
    kind === "selection" ? `Tick the options on GitHub, then reply “${executeKeyword}”.` : "Answer here or on GitHub.";
  return `Waiting for ${waitingFor.join(", ") || "nobody"}. ${mayAnswer ? here : "Answer on GitHub: this channel cannot."}`;
}

function buttonsOf({ kind, name, round }: Gate, item: string): Button[] {
  const button = (label: string, outcome: Press["outcome"], style: Button["style"]): Button => ({
    type: "button",
    action_id: outcome,
    text: { type: "plain_text", text: label },
    value: pressValue({ item, name, round, outcome }),
    style,
  });
  return {
    quiz: [button("I confirm this", "attested", "primary")],
    approval: [button("Approve", "approved", "primary"), button("Request changes", "changes-requested", "danger")],
    selection: [],
  }[kind];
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

export const notice = (text: string): Outgoing => ({ text: escaped(text) });
