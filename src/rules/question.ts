// From a caller's request and the configured policy to the question that a round asks.
import { LONGEST_PUBLIC_PROMPT } from "../api/constants.ts";
import type { Requester } from "../api/gate.ts";
import { type ConfiguredPolicy, Kind, Policy, type Question, Via } from "../api/gate-request.ts";
import { privateCallOf } from "../api/hook.ts";
import { Problem } from "../api/problem.ts";
import { canonical, eligibilityOf, type Grantee, type Holder, mightAnswer, reachOf, ruledOut } from "./eligibility.ts";
import { takesNoReplies } from "./history.ts";
import { KINDS, kindOf, OWN_FIELDS, showsAttachment, usableRoutes } from "./kinds.ts";
import {
  loosenedBy,
  type Policies,
  policyFor,
  type RepositoryNames,
  type Request,
  STATEMENTS,
  within,
} from "./policy.ts";
import type { Round } from "./round.ts";
import type { Keywords } from "./text/keywords.ts";
import { sortedJson } from "./text/sorted-json.ts";

/** The settings that bear on what may be asked. */
export interface Settings {
  gates: { enabled: boolean };
  policies: Policies;
  authorizedUsers: Grantee[];
  keywords: Keywords;
  slackApp: object | null;
  publicUrl?: string;
  passkeys: (Holder & { id: string })[];
}

/** Where and by whom a gate is asked. Only an item with no thread has a `key`. */
interface GateAsked {
  name: string;
  request: Request;
  requestedBy: Requester;
  item: RepositoryNames & { author: { login: string } | null; head: string | null; key?: string };
}

/** For a caller's request. Refuses one that loosens its policy, or that could never be answered. */
export function questionOf(asking: GateAsked, settings: Settings): Question {
  const { name, request, requestedBy, item } = asking;
  const policy = policyFor(settings.policies, item, name);
  const [loosened] = policy ? loosenedBy(request, policy) : [];
  if (loosened)
    throw new Problem(
      "policy-conflict",
      `${loosened}: CONFIG.policies fixes it for ${name}. Leave it out, or ask for something tighter.`,
    );
  if (policy && !policy.approvers && (policy.excludeRequester || (policy.quorum ?? 1) > 1) && soleApproverOf(asking))
    throw new Problem(
      "policy-conflict",
      `Only the token's owner may answer ${name}, but its policy needs somebody else. Name approvers in that policy.`,
    );
  const question = fillIn(asking, policy, settings);
  // The caller cannot leave out a channel that the policy names, so that must not stop the gate while Slack is off.
  if (policy?.slackChannel && !settings.slackApp) delete question.slackChannel;
  // A job's answer is for its own run unless it is for something else, so that no later run inherits it.
  if (!question.followHead && !question.digest && requestedBy.run) question.digest = requestedBy.run;
  // A job cannot know that a policy sets followHead, so its run's id counts as no digest.
  const named = request.digest === requestedBy.run ? undefined : request.digest;
  if (question.followHead && named && item.head && named !== item.head) {
    throw invalid(`digest: with followHead it is the head commit, now ${item.head}.`);
  }
  const fault =
    faultOfFields(question, asking, settings) ??
    faultOfSigners(question, asking, settings) ??
    faultOfRoutes(question, settings) ??
    faultOfReach(question, asking, settings);
  if (fault) throw fault;
  return question;
}

/**
 * For a round that no caller is waiting on, as after a push. Where today's policy is tighter than the request, it wins.
 * `last` is the gate's last question, whose kind and statement may have come from a policy that is gone.
 */
export function questionNow(
  asking: GateAsked,
  last: Question | undefined,
  settings: Settings,
): { question: Question; answerable: boolean } {
  const policy = policyFor(settings.policies, asking.item, asking.name);
  // What a caller sent and a policy kept private is not published because that policy has gone.
  const staysPrivate = last?.private && (asking.request.prompt ?? asking.request.attachment) !== undefined;
  const request = {
    ...asking.request,
    ...(last?.followHead && { followHead: true }),
    ...(staysPrivate && { private: true }),
  };
  for (const field of policy ? loosenedBy(request, policy) : []) Object.assign(request, { [field]: policy?.[field] });
  // Neither list may let in someone whom the other keeps out.
  const { approvers, exclude, via } = asking.request;
  if (via) request.via = via.filter((route) => request.via?.includes(route));
  if (exclude && request.exclude !== exclude) request.exclude = [...new Set([...exclude, ...(request.exclude ?? [])])];
  if (approvers) request.approvers = approvers.filter((name) => within([name], request.approvers ?? []));
  if (policy?.kind)
    for (const field of OWN_FIELDS) if (!KINDS[policy.kind].ownFields.includes(field)) delete request[field];

  const question = fillIn({ ...asking, request }, policy, settings, last);
  if (!question.followHead) question.digest = last?.digest;
  if (!settings.slackApp) delete question.slackChannel;
  return { question, answerable: !faultOfFields(question, asking, settings) };
}

function fillIn(
  asking: GateAsked,
  { autoOpen, paths, ...policy }: ConfiguredPolicy = {},
  settings: Settings,
  last?: Question,
): Question {
  const { name, item } = asking;
  const { preferred, rerunBy, ...request } = asking.request;
  const given = {
    ...policy,
    ...Object.fromEntries(Object.entries(request).filter(([, value]) => value !== undefined)),
  } as Request;
  const kind = given.kind ?? (STATEMENTS.has(name) ? "quiz" : last?.kind);
  if (!kind) throw invalid(`kind: say one of ${Kind.options.join(", ")}. Only spec-quiz and code-quiz have a default.`);
  const statement =
    given.statement ??
    (KINDS[kind].ownFields.includes("statement") ? (STATEMENTS.get(name) ?? last?.statement) : undefined);
  const question = { quorum: 1, excludeAuthor: false, followHead: false, ...given, kind, statement };
  // Elsewhere a person would be approving words that they cannot see.
  if (question.private) question.via = (question.via ?? ["passkey"]).filter((route) => route === "passkey");
  if (request.attachment) {
    question.attachment = { name: request.attachment.name, sha256: request.attachment.sha256 };
    const shows = (route: Via) => showsAttachment({ question, request }, route);
    if (!Via.options.every(shows)) question.via = (question.via ?? Via.options).filter(shows);
  }
  if (question.followHead && item.head) question.digest = item.head;
  return withPreferred(question, asking, settings);
}

/** Grants what the caller prefers, as far as that loosens nothing and publishes nothing private. */
function withPreferred(asked: Question, asking: GateAsked, settings: Settings): Question {
  const { preferred = {} } = asking.request;
  const { actor } = asking.requestedBy;
  const question = { ...asked };
  if (preferred.title && !asked.private) question.title = preferred.title;
  for (const field of ["expiresInSeconds", "validForSeconds"] as const) {
    const seconds = preferred[field];
    if (seconds) question[field] = Math.min(seconds, asked[field] ?? seconds);
  }
  const owner = soleApproverOf(asking);
  if (owner) question.approvers ??= [owner];
  if (preferred.notifyRequester && actor && requesterSuffices(asked, asking, settings)) question.notify ??= [actor];
  return question;
}

/** A job's token has no owner, and a caller that itself asks for a quorum has asked for others. */
function soleApproverOf({ request, requestedBy: { actor, caller } }: GateAsked): string | null {
  const { preferred, approvers, quorum = 1 } = request;
  return preferred?.requesterAnswers && caller !== "actions" && !approvers && quorum === 1 ? actor : null;
}

/** GitHub is not asked: a requester is taken to have a permission on the repository, and to be in no team. */
function requesterSuffices(question: Question, { item, requestedBy }: GateAsked, settings: Settings): boolean {
  const person = { login: requestedBy.actor ?? "", id: requestedBy.actorId ?? 0, bot: false };
  const narrowing = { approvers: question.approvers, exclude: ruledOut(question, item.author?.login, requestedBy) };
  const eligibility = eligibilityOf(person, settings.authorizedUsers, narrowing, (group) => "permission" in group);
  return question.quorum === 1 && eligibility === "eligible";
}

/** The same for two questions that ask the same. Lists of people are sets, and a restriction that is off is left out. */
export function fingerprintOf(question: Question): string {
  const fields = Object.entries(question).map(([field, value]: [string, unknown]) => {
    if (!Array.isArray(value) || !(field in Policy.shape || field === "overriders"))
      return [field, value === false ? undefined : value];
    return [field, field === "exclude" && !value.length ? undefined : [...new Set(value.map(canonical))].sort()];
  });
  return sortedJson(Object.fromEntries(fields));
}

// Why a question is refused: nobody could answer it, or it would pass too easily.

const ROOM = "A comment shows about 50 KB, an announcement in Slack about 5 KB, and only the page shows more.";

const invalid = (detail: string): Problem => new Problem("invalid-request", detail);

function faultOfFields(question: Question, { name, item, requestedBy }: GateAsked, settings: Settings): Problem | null {
  if (!settings.gates.enabled) return new Problem("gates-disabled", "Gates are turned off by CONFIG.gates.enabled.");
  const { kind, followHead, reviews, excludeRequester } = question;
  const rules = kindOf(question);
  if (question.overriders && kind !== "approval")
    return new Problem("policy-conflict", `kind: the policy for ${name} has overriders, which only an approval takes.`);
  for (const field of OWN_FIELDS) {
    const needed = rules.ownFields.includes(field);
    if (needed && !question[field]) return invalid(`${field}: a ${kind} needs it.`);
    const owner = Kind.options.find((other) => KINDS[other].ownFields.includes(field));
    if (!needed && question[field]) return invalid(`${field}: only a ${owner} has it.`);
  }
  const fault = rules.faultIn(question, settings.keywords);
  if (fault) return invalid(fault);
  if (!question.private && [...(question.prompt ?? "")].length > LONGEST_PUBLIC_PROMPT) {
    return invalid(
      `prompt: a comment shows ${LONGEST_PUBLIC_PROMPT} characters at most. Give the rest as attachment or link, or make the gate private.`,
    );
  }
  if (item.key && !question.private)
    return invalid(`private: ${item.key} has no thread, so only a private gate can be asked there.`);
  if (followHead && !item.head) return invalid("followHead: only a pull request has a head to follow.");
  if (question.excludeContributors && !item.head)
    return invalid("excludeContributors: only a pull request has contributors.");
  if (reviews && !(item.head && kind === "approval"))
    return invalid("reviews: only an approval on a pull request takes reviews.");
  if (excludeRequester && requestedBy.actor === null) {
    return invalid("excludeRequester: only a GitHub Actions token, or a named token with an owner, says who asks.");
  }
  if (question.slackChannel && !settings.slackApp)
    return invalid("slackChannel: Slack is off, as SLACK_BOT_TOKEN or SLACK_SIGNING_SECRET is not set.");
  return null;
}

export function faultOfRoutes(
  question: Question,
  { slackApp, publicUrl, passkeys }: Pick<Settings, "slackApp" | "publicUrl" | "passkeys">,
  takesReplies = true,
): Problem | null {
  const offered = { reply: takesReplies, slack: !!slackApp, passkey: !!publicUrl && passkeys.length > 0 };
  if (usableRoutes(question, offered).length) return null;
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
function faultOfSigners(question: Question, { item, requestedBy }: GateAsked, settings: Settings): Problem | null {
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
