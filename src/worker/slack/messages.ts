// Everything that the service says in Slack.
import type { AnyMessageBlock, Button } from "slack-web-api-client";
import type { People } from "../../rules/eligibility.ts";
import { allows, kindOf, type Medium, showsAttachment } from "../../rules/kinds.ts";
import { describeRun, warningOfNewerRun } from "../../rules/requester.ts";
import { commentOf, decisionOf, endingOf, type Round, type RoundId } from "../../rules/round.ts";
import { OWN_WORDS } from "../../rules/text/reply.ts";
import { visible } from "../../rules/text/unseen.ts";
import { describeEnd } from "../../rules/wording.ts";
import { iso, SECOND } from "../../time.ts";
import { attachedInSlack } from "../attachment.ts";
import { pressValue, REASON_INPUT } from "./inbound.ts";
import { asTyped, rendered } from "./rich-text.ts";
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
  /** The round on the approvers' page. */
  page: string | null;
}

export interface Setting extends Place, People {
  /** The channel holds `gate.feedback`. */
  mayAnswer: boolean;
  /** It is a reply that is also sent to the channel, where Slack may leave out its buttons. */
  isBroadcast: boolean;
  /** The member ids to notify. */
  mentions: string[];
  /** The attachment's text. */
  attached?: string;
}

const SECTION_LIMIT = 3000;
/** For all blocks, as JSON. Slack does not publish it, and is known to refuse them at about 13,200 characters. */
const MESSAGE_LIMIT = 12_000;
const MOST_BLOCKS = 50;
const MOST_NAMED = 20;

/** For instructions in a channel that can answer. A notice is plain text, so there a page is named by its address. */
export const inSlack = (page: string | null): Medium => ({ where: "slack", quote: (words) => `“${words}”`, page });

/** Identifies an announcement in the channel's history. */
export const announcementId = (key: string, { name, round }: RoundId): string => `tickmark ${key} ${name} ${round}`;

const link = (url: string, label: string): string =>
  `<${escaped(new URL(url).href.replaceAll("|", "%7C"))}|${escaped(label)}>`;
const mentioning = (members: string[]): string => members.map((id) => `<@${id}>`).join(" ");

function heading(round: Round, { url, workItem, page }: Place): string {
  const item = link(commentOf(round)?.url ?? url, workItem);
  return `*${kindOf(round.question).title}* \`${round.name}\` on ${item}${page ? ` (${link(page, "its page")})` : ""}`;
}

/** A notification shows little more than its start. */
const titled = ({ question: { title } }: Round, text: string): string => (title ? `${escaped(title)} · ${text}` : text);

export function announcementMessage(round: Round, setting: Setting): Outgoing {
  const { prompt = "", options } = round.question;
  const showing = (shown: AnyMessageBlock[], isWhole: boolean) => announcing(round, setting, shown, isWhole);
  if (round.question.private) return showing([verbatim("What is asked is private. Only its page shows it.")], true);
  const [pretty, source] = prompt.trim() ? [rendered(prompt), asTyped(prompt)] : [[], []];
  const choices = options ? asTyped(listOptions(options)) : [];
  const whole = [pretty, source].map((shown) => showing([...shown, ...choices], true));
  const starts = [...source, ...choices].map((_, kept, all) => showing(all.slice(0, kept), false)).reverse();
  return [...whole, ...starts].find(fits) ?? showing([], false);
}

const listOptions = (options: { id: string; label: string }[]): string =>
  options.map(({ id, label }) => `${id}: ${visible(label)}`).join("\n");

function chosen(round: Round): AnyMessageBlock[] {
  const options = round.question.options?.filter(({ id }) => decisionOf(round)?.selected?.includes(id)) ?? [];
  return options.length ? [verbatim(`Chosen:\n${listOptions(options)}`)] : [];
}

const fits = ({ blocks = [] }: Outgoing): boolean =>
  blocks.length <= MOST_BLOCKS && JSON.stringify(blocks).length <= MESSAGE_LIMIT;

function announcing(round: Round, setting: Setting, prompt: AnyMessageBlock[], isWhole: boolean): Outgoing {
  const { title, statement, digest, link: address } = round.question;
  const { caller, actor } = round.requestedBy;
  const run = [describeRun(round.requestedBy), warningOfNewerRun(round.newerRun)].filter(Boolean).join("\n");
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
  const buttons = ending || !setting.mayAnswer ? [] : controls(round, setting.key, isWhole);
  const hint = setting.isBroadcast && buttons.length > 0 ? "If you see no buttons, open the thread." : "";
  const objectors = setting.objectors.join(", ");
  const blocks: AnyMessageBlock[] = [
    { ...markup(top), block_id: announcementId(setting.key, round) },
    ...(title ? [verbatim(title)] : []),
    ...(run ? [verbatim(run)] : []),
    ...prompt,
    ...(isWhole ? [] : [verbatim("… This is too long for Slack. Read the whole of it on GitHub.")]),
    ...attachment(round, setting),
    ...(statement?.trim() ? [verbatim(statement)] : []),
    ...(ending
      ? [verbatim(describeEnd(ending, String) + (decisionOf(round)?.overturnedAt ? ", and then overturned" : ""))]
      : [markup(progress(round, setting)), verbatim(`${howToAnswer(round, setting, isWhole)} ${hint}`.trim())]),
    ...chosen(round),
    ...(objectors
      ? [verbatim(`Objections: ${objectors}. It cannot pass until each of them approves or withdraws.`)]
      : []),
    ...buttons,
  ];
  const subject = `${kindOf(round.question).title} ${round.name} on ${escaped(setting.workItem)}`;
  return { text: titled(round, [subject, mentions, hint && `· ${hint}`].filter(Boolean).join(" ")), blocks };
}

function attachment(round: Round, { attached = "" }: Setting): AnyMessageBlock[] {
  const { attachment, private: isPrivate } = round.question;
  if (!attachment || isPrivate) return [];
  const label = `Attachment: ${visible(attachment.name)}`;
  if (showsAttachment(round, "slack")) return [verbatim(label), ...attachedInSlack(attached)];
  const place = showsAttachment(round, "reply") ? "GitHub" : "its page";
  return [verbatim(`${label}. It is too large for Slack, so read it on ${place}.`)];
}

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

function howToAnswer(round: Round, { mayAnswer, page }: Setting, isWhole: boolean): string {
  const kind = kindOf(round.question);
  const { via } = round.question;
  const ways = kind.howToAnswer(round, { ...inSlack(page && "its page"), where: mayAnswer ? "slack" : "thread" });
  if (!mayAnswer)
    return via ? `This channel cannot answer. Starting from GitHub, ${ways}` : "Answer on GitHub: this channel cannot.";
  if (!isWhole) return `${OWN_WORDS.howToAnswer}, go to its comment on GitHub.`;
  const how = kind.buttons.length && allows(round.question, "slack") ? `press a button, or ${ways}` : ways;
  return `${OWN_WORDS.howToAnswer}, ${how}`;
}

/** Nobody is offered a pass for words that they were not shown, or one that would be refused. */
function controls(round: Round, item: string, isWhole: boolean): AnyMessageBlock[] {
  const kind = kindOf(round.question);
  const mayPass = isWhole && allows(round.question, "slack");
  const buttons = kind.buttons.filter(({ outcome }) => mayPass || !kind.passing.includes(outcome));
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

/** Plain text can ping no one, and `:x:` in it stays as it is. */
function verbatim(text: string): AnyMessageBlock {
  const more = "… (more on GitHub)";
  const fitting =
    text.length > SECTION_LIMIT
      ? text.slice(0, SECTION_LIMIT - more.length).replace(/[\uD800-\uDBFF]$/, "") + more
      : text;
  return { type: "section", text: { type: "plain_text", text: fitting, emoji: false } };
}

export const noticeMessage = (text: string): Outgoing => ({ text: escaped(text) });

/** For a thread in which the round is not announced. It leaves out the prompt, which was not meant for that channel. */
export const openedMessage = (round: Round, place: Place): Outgoing =>
  about(round, `${heading(round, place)} has opened round ${round.round}.`);

export const reminderMessage = (round: Round, place: Place, mentions: string[]): Outgoing =>
  about(round, `${heading(round, place)} is still waiting for an answer. ${mentioning(mentions)}`.trim());

/** Slack shows `text` as markup unless there are blocks, so a title needs one of its own to stay text. */
function about(round: Round, text: string): Outgoing {
  const { title } = round.question;
  return { text: titled(round, text), ...(title && { blocks: [verbatim(title), markup(text)] }) };
}
