import type { Gate } from "../api/gate.ts";
import { describeEnd, describeRefusal, type Ending, type Refusal } from "../gates/explanations.ts";
import { kindOf } from "../gates/kinds/index.ts";
import type { GateRead, Grant } from "../slack/classification.ts";
import { broken, code, plain, quoted } from "../text/inert.ts";
import { type Keywords, replaceKeywords } from "../text/keywords.ts";
import { ENVELOPE_START, SELF_MARKER } from "../text/markers.ts";

/** What a round's comment shows beyond the gate itself. */
export interface Extras {
  refusals: Refusal[];
  ending: Ending | null;
  reposted: boolean;
  keywords: Keywords;
}

const LONGEST_RECORD = 20_000;

const blocks = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join("\n\n");

/** Makes a body unique, so that the service knows each of its own writes again. */
export const withNonce = (body: string): string => `${body}\n<!-- tickmark:nonce ${crypto.randomUUID()} -->`;

export function gateComment(gate: Gate, { refusals, ending, reposted, keywords }: Extras): string {
  const { name, round, digest, request } = gate;
  const kind = kindOf(gate);
  return blocks(
    `### ${kind.title}: ${code(name)}`,
    request.prompt?.trim() && quoted(request.prompt),
    request.link && `<${new URL(request.link).href}>`,
    ending
      ? outcome(gate, ending)
      : blocks(kind.boxes(name, request).join("\n"), kind.howToAnswer(name, keywords), policy(gate)),
    !ending && reposted && "The first copy of this comment was deleted. If you had ticked it, tick again.",
    refusals.map((refusal) => `⚠️ ${describeRefusal(refusal, code)}`).join("\n"),
    `<sub>Round ${round}${digest ? ` · ${code(digest)}` : ""}</sub>`,
    `${SELF_MARKER}\n<!-- tickmark:gate ${JSON.stringify({ gate: name, round, digest })} -->`,
  );
}

function policy({ request, waitingFor, answers, expiresAt }: Gate): string {
  const ruledOut = [...(request.exclude ?? []).map(code), ...(request.excludeAuthor ? ["the author"] : [])];
  const answered = answers.map(({ actor }) => code(actor)).join(", ") || "nobody yet";
  return [
    `**May answer:** ${waitingFor.map(code).join(", ") || "nobody"}${ruledOut.length ? `, but not ${ruledOut.join(", ")}` : ""}`,
    request.quorum > 1 && `**Answered (${answers.length} of ${request.quorum}):** ${answered}`,
    expiresAt && `**Open until:** ${expiresAt.slice(0, 19).replace("T", " ")} UTC`,
  ]
    .filter(Boolean)
    .join("\n");
}

function outcome({ decision, statement, request }: Gate, ending: Ending): string {
  const icon = decision ? (decision.passed ? "✅" : "❌") : "⚪";
  const chosen = request.options?.filter(({ id }) => decision?.selected?.includes(id));
  return blocks(
    `${icon} **${describeEnd(ending, code)}**`,
    decision && statement && `“${plain(statement)}”`,
    decision &&
      chosen &&
      (chosen.map(({ id, label }) => `- ${code(id)}: ${plain(label)}`).join("\n") || "No option was chosen."),
  );
}

/** An open checklist is never rewritten, since that would erase its ticks. */
export function refusalComment({ name, comment }: Gate, refusal: Refusal): string {
  const remedy =
    refusal.reason === "comment-altered" ? "Undo the edit, or delete it to get a new one" : "Check it, and sign again";
  return blocks(
    `⚠️ ${describeRefusal(refusal, code)}`,
    `The checklist of ${code(name)}: ${comment ?? "to come"}. ${remedy}.`,
    SELF_MARKER,
  );
}

export function duplicateComment({ name, comment }: Gate): string {
  return blocks(
    `This was a second copy of the comment for ${code(name)}. Only the other one counts: ${comment ?? "see below"}`,
    SELF_MARKER,
  );
}

export interface Recorded {
  kind: Grant;
  gate: GateRead;
  user: string;
  login: string;
  ts: string;
}

/** A Slack message on the ledger. Only a plain reply is marked as ours: the rest are the member's own acts. */
export function recordComment({ kind, gate, user, login, ts }: Recorded, markdown: string, keywords: Keywords): string {
  const words = markdown.length > LONGEST_RECORD ? `${markdown.slice(0, LONGEST_RECORD)}…` : markdown;
  const from = `**${plain(login)}** in Slack`;
  if (kind === "work-item.reply")
    return blocks(`${from}:`, quoted(replaceKeywords(words, keywords, broken)), SELF_MARKER);
  const purpose =
    kind === "control.command"
      ? "a command"
      : gate === "open"
        ? "answer to the open gate"
        : "recorded for the work item";
  const envelope = { type: kind, source: "slack", actor: { slack: user, github: login }, ts };
  return blocks(`${from}, ${purpose}:`, quoted(words), `${ENVELOPE_START}${JSON.stringify(envelope)} -->`);
}
