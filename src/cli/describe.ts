// Gates and decisions in plain words.

import type { Message } from "../api/events.ts";
import type { Answer, Decision, Gate, Requester } from "../api/gate.ts";
import type { Question } from "../api/gate-request.ts";
import { faultOfPass } from "../rules/holds.ts";
import { describeRun, warningOfNewerRun } from "../rules/requester.ts";
import { describeEnd, endingOfDecision } from "../rules/wording.ts";
import { quoted } from "./terminal.ts";

export const roundName = (name: string, round: number): string => `${name}, round ${round}`;

export function describeDecision(decision: Decision): string {
  const { gate, round, answers, attestedAt, comment, selected, digest, validUntil, requestedBy } = decision;
  const fault = faultOfPass(decision, { at: Date.now() });
  return lines(
    `${roundName(gate, round)}: ${describeEnd(endingOfDecision(decision), String)} at ${attestedAt}`,
    `  ${comment}`,
    digest && `  Digest: ${digest}`,
    describeAttachment(decision.request),
    requestedBy && isNamed(requestedBy) && `  Asked by ${describeRequester(requestedBy)}`,
    decision.base && `  Base: ${decision.base}`,
    fault === "overturned" && `  This pass was overturned at ${decision.overturnedAt}, and allows nothing.`,
    fault === "lapsed" && `  This pass lapsed at ${validUntil}, and allows nothing. Ask again.`,
    fault === "stopped" && "  This pass allows nothing while the item is stopped.",
    fault === "contested" &&
      "  This pass is contested: a no, a withdrawal or a stop may undo it, and is not judged yet.",
    !fault && validUntil && `  Valid until ${validUntil}`,
    decision.text === null && "  The words of the answer were erased.",
    selected && `  Selected: ${selected.join(", ") || "nothing"}`,
    describeWords(answers),
  );
}

export const describeAttachment = ({ attachment }: Partial<Question> = {}): string | undefined =>
  attachment && `  Attachment: ${attachment.name}, with the SHA-256 ${attachment.sha256}`;

export const describeWords = (answers: Answer[]): string =>
  lines(...answers.map(({ actor, text }) => text && `  ${actor} wrote:\n${quoted(text)}`));

const STATES: Record<string, string> = {
  stale: "stale, replaced by a newer round or run, or no longer needed",
  expired: "expired without a decision",
  cancelled: "cancelled",
};

export function describeGate(gate: Gate): string {
  const { objections, stopped } = gate;
  return lines(
    describeRound(gate),
    ...objections.map(({ actor, comment }) => `  ${actor} objects: ${comment}`),
    stopped && `  ${stopped.actor} stopped the item at ${stopped.at}: ${stopped.comment}`,
    stopped && "  A reply of `tickmark resume` lifts the stop.",
  );
}

function describeRound(gate: Gate): string {
  const { name, round, state, decision, comment, blocked, slackBlocked, waitingFor, answers, request, expiresAt } =
    gate;
  if (decision) return describeDecision(decision);
  if (state !== "open") return lines(`${roundName(name, round)}: ${STATES[state] ?? state}`, comment && `  ${comment}`);
  const who = waitingFor.join(", ") || "nobody, since no authorized user may answer";
  const takesWords = gate.kind === "question" && (!request.via || request.via.includes("reply"));
  const answered = answers.map(({ actor }) => actor).join(", ");
  return lines(
    `${roundName(name, round)}: open, waiting for ${who}`,
    request.title && `  Title: ${request.title}`,
    describeAttachment(request),
    gate.newerRun && `  ${warningOfNewerRun(gate.newerRun)}`,
    `  ${comment ?? "Its comment is not posted yet."}`,
    gate.page && `  Page: ${gate.page}`,
    !!request.via?.length && `  A yes counts only by: ${request.via.join(", ")}`,
    takesWords && `  To answer, reply \`answer ${name}${round > 1 ? ` round ${round}` : ""}:\` and your words.`,
    request.quorum > 1 && `  Answers: ${answers.length} of ${request.quorum}${answered && ` (${answered})`}`,
    expiresAt && `  Expires at ${expiresAt}`,
    blocked && `  Blocked: ${blocked}`,
    blocked && request.approvers?.length !== 0 && "  The service keeps trying; tickmark doctor checks its access.",
    slackBlocked &&
      `  Slack refuses the service: ${describeSlackError(slackBlocked)}. It can still be answered on GitHub.`,
  );
}

export const describeStop = ({ actor, command, comment }: Message): string =>
  lines(`Stopped by ${actor}, with the command ${command}.`, comment && `  ${comment}`);

/** API_TOKEN is everybody's, so naming it with each decision would say nothing. */
const isNamed = ({ caller }: Requester): boolean => caller !== null && caller !== "api-token";

export function describeRequester(requester: Requester): string {
  const { caller, actor, run, rerunBy } = requester;
  if (caller === null) return "a policy";
  if (caller === "api-token") return "a caller with API_TOKEN";
  if (!run) return `the caller ${caller}${actor ? `, for ${actor}` : ""}`;
  const people = actor ? `, which ${actor} started${rerunBy ? ` and ${rerunBy} re-ran` : ""}` : "";
  const job = `GitHub Actions run ${run}${people}`;
  return [job, describeRun(requester)].filter(Boolean).join(". ");
}

const SLACK_ERRORS: Record<string, string> = {
  not_in_channel: "invite the bot to the channel",
  channel_not_found: "check the channel's id, and invite the bot if it is private",
  invalid_auth: "check SLACK_BOT_TOKEN",
  missing_scope: "tickmark doctor names the scope to add",
};

export const describeSlackError = (word: string): string =>
  SLACK_ERRORS[word] ? `${word} (${SLACK_ERRORS[word]})` : word;

export const lines = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join("\n");
