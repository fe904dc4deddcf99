// Everything that the service says in Slack.
import type { AnyMessageBlock, Button } from "slack-web-api-client";
import type { People } from "../gates/audience.ts";
import { describeEnd } from "../gates/explanations.ts";
import { kindOf } from "../gates/kinds/index.ts";
import { commentOf, endingOf, type Round, type RoundId } from "../gates/round.ts";
import { OWN_WORDS } from "../text/own-words.ts";
import { iso, SECOND } from "../time.ts";
import { pressValue, REASON_INPUT } from "./inbound.ts";
import { escaped } from "./text.ts";

export interface Outgoing {
  text: string;
  blocks?: AnyMessageBlock[];
}

/** The work item that a round is on. */
export interface Place {
  key: string;
  workItem: string;
  url: string;
}

export interface Setting extends Place, People {
  /** The channel holds `gate.feedback`. */
  mayAnswer: boolean;
  /** The member ids to notify. */
  mentions: string[];
}

const SECTION_LIMIT = 3000;
const MOST_NAMED = 20;

/** Identifies an announcement in the channel's history. */
export const announcementId = (key: string, { name, round }: RoundId): string => `tickmark ${key} ${name} ${round}`;

const link = (url: string, label: string): string =>
  `<${escaped(new URL(url).href.replaceAll("|", "%7C"))}|${escaped(label)}>`;
const mentioning = (members: string[]): string => members.map((id) => `<@${id}>`).join(" ");

function heading(round: Round, { url, workItem }: Place): string {
  return `*${kindOf(round.question).title}* \`${round.name}\` on ${link(commentOf(round)?.url ?? url, workItem)}`;
}

export function announcementMessage(round: Round, setting: Setting): Outgoing {
  const { prompt, statement, digest, link: address } = round.question;
  const { caller, actor } = round.requestedBy;
  const ending = endingOf(round);
  const more = address ? link(address, "Details") : "";
  // Encoding can make an address too long for a section. The comment on GitHub has it too.
  const details = [
    `Asked by ${escaped(actor ?? caller ?? "policy")}`,
    `Round ${round.round}`,
    digest && `\`${digest}\``,
    more.length < SECTION_LIMIT - 1500 && more,
  ];
  const mentions = ending ? "" : mentioning(setting.mentions);
  const top = [heading(round, setting), details.filter(Boolean).join(" · "), mentions].filter(Boolean).join("\n");
  const isCut = (prompt?.length ?? 0) > SECTION_LIMIT;
  const blocks: AnyMessageBlock[] = [
    { ...markup(top), block_id: announcementId(setting.key, round) },
    ...[prompt, statement].flatMap((text) => (text?.trim() ? [verbatim(text)] : [])),
    ...(ending
      ? [verbatim(describeEnd(ending, String))]
      : [markup(progress(round, setting)), verbatim(howToAnswer(round, setting, isCut))]),
    ...objections(setting).map(verbatim),
    ...(ending || !setting.mayAnswer ? [] : controls(round, setting.key)),
  ];
  const title = `${kindOf(round.question).title} ${round.name} on ${escaped(setting.workItem)}`;
  return { text: `${title} ${mentions}`.trim(), blocks };
}

const objections = ({ objectors, earlierObjectors }: People): string[] => [
  ...(objectors.length ? [`Objections to this commit: ${objectors.join(", ")}.`] : []),
  ...(earlierObjectors.length ? [`Objected to the commit before: ${earlierObjectors.join(", ")}.`] : []),
];

function progress({ question: { quorum }, answers, expiresAt }: Round, { waitingFor }: Setting): string {
  const named = [...waitingFor.slice(0, MOST_NAMED), ...(waitingFor.length > MOST_NAMED ? ["others"] : [])];
  const answered = answers.length ? `: ${answers.map(({ actor }) => actor).join(", ")}` : "";
  const summary = [
    quorum > 1 && `${answers.length} of ${quorum} answered${answered}.`,
    `Waiting for ${named.join(", ") || "nobody"}.`,
  ];
  // Slack shows the date in the reader's own time zone.
  const deadline = (at: number) =>
    ` Open until <!date^${Math.floor(at / SECOND)}^{date_short_pretty} {time}|${iso(at).slice(0, 16).replace("T", " ")} UTC>.`;
  return (
    escaped(summary.filter(Boolean).join(" ")).slice(0, SECTION_LIMIT - 200) +
    (expiresAt === null ? "" : deadline(expiresAt))
  );
}

function howToAnswer(round: Round, { mayAnswer }: Setting, isCut: boolean): string {
  const kind = kindOf(round.question);
  const warning = isCut ? "Only the start is shown here. Read the whole of it on GitHub first. " : "";
  if (!mayAnswer) return `${warning}Answer on GitHub: this channel cannot.`;
  const how = kind.buttons.length
    ? "press a button, or answer on GitHub."
    : kind.howToAnswer(round, "elsewhere", (words) => `“${words}”`);
  return `${warning}${OWN_WORDS.howToAnswer}, ${how}`;
}

function controls(round: Round, item: string): AnyMessageBlock[] {
  const { buttons } = kindOf(round.question);
  const elements = buttons.map(
    ({ label, outcome, style }): Button => ({
      type: "button",
      action_id: outcome,
      text: { type: "plain_text", text: label },
      value: pressValue({ item, name: round.name, round: round.round, outcome }),
      style,
    }),
  );
  // Its ids stay the same, so that an update of the message keeps what somebody is typing.
  const reason: AnyMessageBlock = {
    type: "input",
    block_id: REASON_INPUT,
    optional: true,
    label: { type: "plain_text", text: "Reason" },
    element: { type: "plain_text_input", action_id: REASON_INPUT, multiline: true },
  };
  return [
    ...(buttons.some(({ withReason }) => withReason) ? [reason] : []),
    ...(elements.length ? [{ type: "actions" as const, elements }] : []),
  ];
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

/** For a thread in which the round is not announced. It leaves out the prompt, which was not meant for that channel. */
export const openedMessage = (round: Round, place: Place): Outgoing => ({
  text: `${heading(round, place)} has opened round ${round.round}.`,
});

export const reminderMessage = (round: Round, place: Place, mentions: string[]): Outgoing => ({
  text: `${heading(round, place)} is still waiting for an answer. ${mentioning(mentions)}`.trim(),
});
