// Everything that the service says on GitHub. Each comment starts with a gate's heading or with one of OWN_WORDS.

import type { Requester } from "../../api/gate.ts";
import type { NoRerun } from "../../api/parking.ts";
import { adviceOn, howToAnswer, howToEndObjections, howToOverride } from "../../rules/advice.ts";
import type { People } from "../../rules/eligibility.ts";
import { kindOf, type Medium, showsAttachment } from "../../rules/kinds.ts";
import { deadlockOf } from "../../rules/question.ts";
import { describeRun, isBot, warningOfBot, warningOfNewerRun } from "../../rules/requester.ts";
import { baseOf, commentOf, decisionOf, endingOf, type Round } from "../../rules/round.ts";
import { inWords } from "../../rules/text/duration.ts";
import { broken, code, plain, quoted, quotedPrompt } from "../../rules/text/inert.ts";
import { type Keywords, replaceKeywords } from "../../rules/text/keywords.ts";
import { ENVELOPE_START, SELF_MARKER } from "../../rules/text/markers.ts";
import { OWN_WORDS } from "../../rules/text/reply.ts";
import { visible } from "../../rules/text/unseen.ts";
import { describeEnd, describeNote, describeRefusal, NOT_RERUN, type Note } from "../../rules/wording.ts";
import { iso } from "../../time.ts";
import { attachedInComment } from "../attachment.ts";
import type { Grant } from "../slack/inbound.ts";

const LONGEST_RECORD = 20_000;
const MOST_NAMED = 20;
const ALTERED =
  "⚠️ Somebody changed this comment, or hid an edit of it. These are the words that were asked: read them again.";
const PRIVATE = "🔒 What is asked is private. Only its page shows it.";

const blocks = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join("\n\n");
const lines = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join("\n");
const mention = (name: string): string => `@${name}`;

/** A statement or a configured keyword can hold backticks, so the span's own are longer than any of those. */
function toType(words: string): string {
  const longest = words.match(/`+/g)?.sort().at(-1);
  const line = words.replace(/\s+/g, " ");
  return code(longest ? `${longest} ${line} ${longest}` : line);
}

const on = (where: Medium["where"], page: string | null): Medium => ({
  where,
  quote: toType,
  page: page && `[its page](${page})`,
});

/** Makes a body unique, so that the service knows each of its own writes again. */
export const withNonce = (body: string): string => `${body}\n<!-- tickmark:nonce ${crypto.randomUUID()} -->`;

export const nonceIn = (body: string): string | null =>
  [...body.matchAll(/<!-- tickmark:nonce ([\w-]{36}) -->/g)].at(-1)?.[1] ?? null;

/** What is asked, by whom and how to answer come first, since a phone or a notification shows little more. */
export function gateComment(round: Round, people: People, page: string | null = null, attached = ""): string {
  const { name, question, log, posting } = round;
  const { title, prompt, link, digest = null } = question;
  const kind = kindOf(question);
  const base = baseOf(round);
  const ending = endingOf(round);
  const of = people.mentions.length ? ` For ${people.mentions.map(mention).join(", ")}.` : "";
  return blocks(
    // The title comes last, or a mailed copy of it could be read as the sender's own answer.
    `### ${kind.title}: ${code(name)}${title ? ` · ${plain(title)}` : ""}`,
    lines(`Asked by ${requesterOf(round.requestedBy)}.${of}`, !ending && howToAnswer(round, on("comment", page))),
    describeRun(round.requestedBy, code),
    round.newerRun && `⚠️ **${warningOfNewerRun(round.newerRun)}**`,
    !ending && posting.alteration && ALTERED,
    question.private ? PRIVATE : prompt?.trim() && quotedPrompt(prompt),
    attachment(round, attached),
    link && `<${new URL(link).href}>`,
    ending
      ? outcome(round, describeEnd(ending, code))
      : blocks(lines(...kind.boxes(name, question)), policy(round, people)),
    people.objectors.length > 0 &&
      `**Objections:** ${people.objectors.map(code).join(", ")}. ${howToEndObjections(round, on("thread", page))}`,
    howToOverride(round, on("thread", page)),
    !ending && posting.deletions > 0 && "The first copy of this comment was deleted. If you had ticked it, tick again.",
    lines(...log.refusals.map((refusal) => `⚠️ ${describeRefusal(refusal, code)}`)),
    `<sub>Round ${round.round}${digest ? ` · ${code(digest)}` : ""}${base ? ` into ${plain(base)}` : ""}${page ? ` · [Page](${page})` : ""}</sub>`,
    `${SELF_MARKER}\n<!-- tickmark:gate ${JSON.stringify({ gate: name, round: round.round, digest })} -->`,
  );
}

function attachment(round: Round, text: string): string | null {
  const { attachment, private: isPrivate } = round.question;
  if (!attachment || isPrivate) return null;
  const label = `**Attachment:** ${plain(visible(attachment.name))}`;
  if (!showsAttachment(round, "reply")) return `${label}. It is too large for a comment, so only its page shows it.`;
  return blocks(label, "<details><summary>Show all of it</summary>", attachedInComment(text), "</details>");
}

function requesterOf({ caller, actor, run }: Requester): string {
  const quote = (text: string) => code(text.replace(/[`\s]/g, ""));
  if (!caller) return "this repository's policy";
  return actor ? `${quote(actor)}, through ${quote(caller)}${run ? ` run ${quote(run)}` : ""}` : quote(caller);
}

function policy({ question, requestedBy, answers, expiresAt }: Round, { waitingFor }: People): string {
  const { exclude = [], excludeAuthor, excludeRequester, quorum, validForSeconds } = question;
  const ruledOut = [
    ...exclude.map(code),
    excludeAuthor && "the author",
    excludeRequester && (requestedBy.run ? "whoever started the run" : "the token's owner"),
    excludeRequester && requestedBy.rerunBy && `${code(requestedBy.rerunBy)}, who re-ran it`,
  ].filter(Boolean);
  const named = [...waitingFor.slice(0, MOST_NAMED).map(code), ...(waitingFor.length > MOST_NAMED ? ["others"] : [])];
  const answered = answers.map(({ actor }) => code(actor)).join(", ") || "nobody yet";
  return lines(
    `**May answer:** ${named.join(", ") || "nobody"}${ruledOut.length ? `, but not ${ruledOut.join(", ")}` : ""}`,
    warningOfBot(question, requestedBy),
    !!question.excludeContributors && "**May not approve:** anyone who committed or pushed to this pull request",
    deadlockOf(question) ?? false,
    quorum > 1 && `**Answered (${answers.length} of ${quorum}):** ${answered}`,
    !!validForSeconds && `**A pass is remembered for:** ${inWords(validForSeconds)}, for an identical request`,
    expiresAt !== null && `**Open until:** ${iso(expiresAt).slice(0, 19).replace("T", " ")} UTC`,
  );
}

function outcome(round: Round, how: string): string {
  const { statement, options } = round.question;
  const decision = decisionOf(round);
  const chosen = options?.filter(({ id }) => decision?.selected?.includes(id));
  return blocks(
    `${decision ? (decision.passed ? "✅" : "❌") : "⚪"} **${how}**`,
    decision?.overturnedAt && "❌ **This pass was overturned afterwards, and allows nothing more.**",
    decision?.outcome === "overridden" &&
      `⚠️ The quorum and any objections were set aside, for [this reason](${decision.comment}).`,
    decision?.passed && commenters(round),
    statement && `“${plain(statement)}”`,
    chosen && lines(...chosen.map(({ id, label }) => `- ${code(id)}: ${plain(label)}`)),
  );
}

/** Whose comments a quorum's pass came with. They are linked and not copied, since words can be private, or erased. */
function commenters({ answers }: Round): string | false {
  const links = answers
    .filter(({ outcome }) => outcome === "approved-with-comments")
    .map(({ actor, comment }) => `[${code(actor)}](${comment})`);
  return answers.length > 1 && links.length > 0 && `Read the comments of ${links.join(", ")}.`;
}

function linkTo(round: Round): string {
  const url = commentOf(round)?.url;
  return url ? `[${code(round.name)}](${url})` : code(round.name);
}

/** A gate that a note names, as it stands now. */
interface Named {
  round: Round;
  objectors: string[];
  page: string | null;
}

/** A new comment, because an edit notifies nobody. */
export function explanationComment(notes: Note[], gates: Named[]): string {
  return blocks(
    `**${OWN_WORDS.notice}:**`,
    lines(...new Set(notes.map((note) => `- ${describeNote(note, mention, toType)}`))),
    ...gates.map(({ round, objectors, page }) => `${linkTo(round)} ${adviceOn(round, objectors, on("thread", page))}`),
    SELF_MARKER,
  );
}

/** For whoever started the run, and those who passed its gate and take it to be under way. */
export function notRerunComment(round: Round, run: string, cause: NoRerun, itemUrl: string): string {
  const starter = round.requestedBy.run === run ? round.requestedBy.actor : null;
  const ending = endingOf(round);
  const logins = [starter, ...(ending && "by" in ending ? ending.by : [])];
  const whom = [...new Set(logins)].flatMap((login) => (login && !isBot(login) ? [mention(login)] : []));
  const link = `[run ${run}](${new URL(`../actions/runs/${run}`, itemUrl)})`;
  return blocks(
    `**${OWN_WORDS.notRerun}.** ${whom.slice(0, MOST_NAMED).join(" ")}`,
    `${linkTo(round)} passed, but ${link} was not re-run: ${NOT_RERUN[cause]}.`,
    "If it is still wanted and has not gone on, re-run its failed jobs by hand, or start a new run.",
    SELF_MARKER,
  );
}

export function reminderComment(round: Round, mentions: string[], page: string | null = null): string {
  const whom = mentions.length ? ` for ${mentions.map(mention).join(", ")}` : "";
  return blocks(`${OWN_WORDS.reminder}${whom}: ${linkTo(round)}.`, howToAnswer(round, on("thread", page)), SELF_MARKER);
}

export function duplicateComment(round: Round): string {
  return blocks(
    `${OWN_WORDS.duplicate} for ${code(round.name)}. Only the other one counts: ${commentOf(round)?.url ?? "see below"}`,
    SELF_MARKER,
  );
}

export interface Recorded {
  kind: Grant;
  /** A gate was open, and the words read as an answer. */
  isAnswer: boolean;
  user: string;
  login: string;
  ts: string;
}

/** A Slack message on the ledger. Only a plain reply is marked as ours: the rest are the member's own acts. */
export function recordComment(
  { kind, isAnswer, user, login, ts }: Recorded,
  markdown: string,
  keywords: Keywords,
): string {
  const words = markdown.length > LONGEST_RECORD ? `${markdown.slice(0, LONGEST_RECORD)}…` : markdown;
  const from = `${OWN_WORDS.record} **${plain(login)}**`;
  if (kind === "work-item.reply")
    return blocks(`${from}:`, quoted(replaceKeywords(words, keywords, broken)), SELF_MARKER);
  const command = kind === "control.command" ? "a command, " : "";
  const purpose = command + (isAnswer ? "answer to the open gate" : "recorded for the work item");
  const envelope = { type: kind, source: "slack", actor: { slack: user, github: login }, ts };
  return blocks(`${from}, ${purpose}:`, quoted(words), `${ENVELOPE_START}${JSON.stringify(envelope)} -->`);
}
