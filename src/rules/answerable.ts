// Refuses a question that nobody could answer, or that would pass too easily.

import { LONGEST_PUBLIC_PROMPT } from "../api/constants.ts";
import type { Requester } from "../api/gate.ts";
import { Kind, type Question } from "../api/gate-request.ts";
import { privateCallOf } from "../api/hook.ts";
import { Problem } from "../api/problem.ts";
import { takesNoReplies } from "./alteration.ts";
import { mightAnswer, reachOf, ruledOut } from "./eligibility.ts";
import { KINDS, kindOf, OWN_FIELDS } from "./kinds.ts";
import type { GateAsked, Settings } from "./question.ts";
import type { Round } from "./round.ts";
import { usableRoutes } from "./routes.ts";

const ROOM = "A comment shows about 50 KB, an announcement in Slack about 5 KB, and only the page shows more.";

export const invalid = (detail: string): Problem => new Problem("invalid-request", detail);

export function checkAnswerable(question: Question, { name, item, requestedBy }: GateAsked, settings: Settings): void {
  if (!settings.gates.enabled) throw new Problem("gates-disabled", "Gates are turned off by CONFIG.gates.enabled.");
  const { kind, followHead, reviews, excludeRequester } = question;
  const rules = kindOf(question);
  if (question.overriders && kind !== "approval")
    throw new Problem("policy-conflict", `kind: the policy for ${name} has overriders, which only an approval takes.`);
  for (const field of OWN_FIELDS) {
    const needed = rules.ownFields.includes(field);
    if (needed && !question[field]) throw invalid(`${field}: a ${kind} needs it.`);
    const owner = Kind.options.find((other) => KINDS[other].ownFields.includes(field));
    if (!needed && question[field]) throw invalid(`${field}: only a ${owner} has it.`);
  }
  const fault = rules.faultIn(question, settings.keywords);
  if (fault) throw invalid(fault);
  if (!question.private && [...(question.prompt ?? "")].length > LONGEST_PUBLIC_PROMPT) {
    throw invalid(
      `prompt: a comment shows ${LONGEST_PUBLIC_PROMPT} characters at most. Give the rest as attachment or link, or make the gate private.`,
    );
  }
  if (item.key && !question.private)
    throw invalid(`private: ${item.key} has no thread, so only a private gate can be asked there.`);
  if (followHead && !item.head) throw invalid("followHead: only a pull request has a head to follow.");
  if (question.excludeContributors && !item.head)
    throw invalid("excludeContributors: only a pull request has contributors.");
  if (reviews && !(item.head && kind === "approval"))
    throw invalid("reviews: only an approval on a pull request takes reviews.");
  if (excludeRequester && requestedBy.actor === null) {
    throw invalid("excludeRequester: only a GitHub Actions token, or a named token with an owner, says who asks.");
  }
}

export function faultOfRoutes(
  question: Question,
  { slackApp, publicUrl, passkeys }: Pick<Settings, "slackApp" | "publicUrl" | "passkeys">,
  takesReplies = true,
): Problem | null {
  const boxes = kindOf(question).ticks.are === "answers";
  if (
    usableRoutes(question, { boxes, reply: takesReplies, slack: !!slackApp, page: !!publicUrl && passkeys.length > 0 })
      .length
  )
    return null;
  const needs = {
    tick: "tick needs an approval or a quiz",
    reply: "reply needs a comment that nobody has changed",
    review: "review needs reviews",
    slack: "slack needs Slack's secrets",
    passkey: "passkey needs CONFIG.publicUrl and CONFIG.passkeys",
  };
  const causes = question.via?.map((route) => needs[route]).join(", and ");
  if (question.attachment && !question.private)
    return invalid(`attachment: nobody could answer, as ${causes || "via has no route that shows it"}. ${ROOM}`);
  return invalid(
    `${question.private ? "private" : "via"}: nobody could answer, as ${causes || "private allows only passkey"}.`,
  );
}

/** A gate can wait for someone to enrol, but an agent's private prompt cannot. */
export function faultOfSigners(
  question: Question,
  { item, requestedBy }: GateAsked,
  settings: Settings,
): Problem | null {
  if (!privateCallOf(question)) return null;
  const { approvers, quorum, via } = question;
  const narrowing = { approvers, exclude: ruledOut(question, item.author?.login, requestedBy) };
  const holders = settings.passkeys.filter((holder) => mightAnswer(holder, settings.authorizedUsers, narrowing));
  if (settings.publicUrl && via?.length && new Set(holders.map(({ githubId }) => githubId)).size >= quorum) return null;
  return new Problem(
    "passkey-needed",
    `Only a passkey passes a private tool call, and too few of those who may answer${approvers ? ` (${approvers.join(", ")})` : ""} can use one. ` +
      "Either set CONFIG.publicUrl and enrol a passkey at /enrol, or post the call on an issue: " +
      "with private=false (--no-private) in a private repository, or public=true (--public) in any.",
  );
}

export function faultOfReach(
  question: Question,
  { item, requestedBy }: { item: Pick<GateAsked["item"], "author">; requestedBy: Requester },
  { authorizedUsers }: Pick<Settings, "authorizedUsers">,
): Problem | null {
  const { quorum, approvers } = question;
  // With no approvers named, one answer may wait for the operator to authorize somebody.
  if (quorum === 1 && !approvers) return null;
  const reach = reachOf(authorizedUsers, approvers, ruledOut(question, item.author?.login, requestedBy));
  if (reach >= quorum) return null;
  const detail =
    approvers && !reach
      ? "approvers: no quorum can be reached, as each of them is unauthorized or ruled out."
      : `quorum: ${quorum} must answer, but only ${reach} may.`;
  return new Problem("quorum-unreachable", detail);
}

/** Why nobody may answer, if a request and a later policy have left no approver or no route. */
export function deadlockOf({ approvers, via }: Pick<Question, "approvers" | "via">): string | null {
  const lacking = approvers?.length === 0 ? "approver" : via?.length === 0 ? "route" : null;
  return (
    lacking &&
    `Nobody may answer, as the request and the present policy have no ${lacking} in common. Ask again within the policy, or change it.`
  );
}

/** Why an open round can no longer pass, under today's settings; null if it can. */
export function whyUnpassable(
  round: Round,
  item: Pick<GateAsked["item"], "author">,
  settings: Settings,
): string | null {
  const { question, requestedBy } = round;
  const isNobodyLeft =
    reachOf(settings.authorizedUsers, undefined, ruledOut(question, item.author?.login, requestedBy)) === 0;
  const fault =
    faultOfRoutes(question, settings, !takesNoReplies(round)) ??
    faultOfReach(question, { item, requestedBy }, settings);
  const cause = fault?.message ?? (isNobodyLeft && "authorizedUsers: nobody is left who may answer.");
  return deadlockOf(question) ?? (cause ? `This round cannot pass. ${cause}` : null);
}
