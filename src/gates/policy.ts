// From a caller's request and the configured policy to the question that a round asks.
import type { Requester } from "../api/gate.ts";
import {
  type ConfiguredPolicy,
  type GateRequest,
  Kind,
  LONGEST_PUBLIC_PROMPT,
  Policy,
  type Question,
} from "../api/gate-request.ts";
import { Problem } from "../problem.ts";
import type { Keywords } from "../text/keywords.ts";
import { canonical, eligibilityOf, type Grantee, reachOf } from "./eligibility.ts";
import { KINDS, kindOf } from "./kinds/index.ts";
import { OWN_FIELDS } from "./kinds/kind.ts";
import { usableRoutes } from "./routes.ts";

/** What a caller asked for, before defaults and policy. */
export type Request = Omit<GateRequest, "round">;

export type Policies = Record<string, ConfiguredPolicy>;

/** The settings that bear on what may be asked. */
export interface Settings {
  gates: { enabled: boolean };
  policies: Policies;
  authorizedUsers: Grantee[];
  keywords: Keywords;
  slackApp: object | null;
  publicUrl?: string;
  passkeys: { id: string }[];
}

/** A repository's own policies follow it through renames and transfers. */
export interface RepositoryNames {
  repository: string;
  /** The latest first. */
  formerNames?: string[];
}

/** Where and by whom a gate is asked. */
export interface GateAsked {
  name: string;
  request: Request;
  requestedBy: Requester;
  item: RepositoryNames & { author: { login: string } | null; head: string | null };
}

const STATEMENTS = new Map([
  ["spec-quiz", "I have read the spec and taken its quiz."],
  ["code-quiz", "I have read the change and taken its quiz."],
]);

/** A repository's own policy before a general one, its present name before a former one, and then a whole name before the longest prefix. */
function policyFor(
  policies: Policies,
  { repository, formerNames = [] }: RepositoryNames,
  name: string,
): ConfiguredPolicy | undefined {
  const patterns = [
    name,
    ...Array.from({ length: name.length + 1 }, (_, cut) => `${name.slice(0, name.length - cut)}*`),
  ];
  const own = [repository, ...formerNames].flatMap((each) =>
    patterns.map((pattern) => `${canonical(each)}:${pattern}`),
  );
  const key = [...own, ...patterns].find((each) => Object.hasOwn(policies, each));
  return key === undefined ? undefined : policies[key];
}

const keyedNames = new WeakMap<Policies, string[]>();

/** The repositories that the policies' keys name. */
export function repositoriesWithPolicies(policies: Policies): string[] {
  const names = keyedNames.get(policies) ?? [
    ...new Set(Object.keys(policies).flatMap((key) => key.split(":").slice(0, -1))),
  ];
  keyedNames.set(policies, names);
  return names;
}

const autoOpenNames = new WeakMap<Policies, string[]>();

/** The gates that open by themselves on this repository's pull requests. */
export function autoOpenGates(policies: Policies, repository: RepositoryNames): string[] {
  const names = autoOpenNames.get(policies) ?? [
    ...new Set(Object.keys(policies).flatMap((key) => (policies[key]?.autoOpen ? [key.replace(/.*:/, "")] : []))),
  ];
  autoOpenNames.set(policies, names);
  return names.filter((name) => policyFor(policies, repository, name)?.autoOpen);
}

type Fixed = Omit<ConfiguredPolicy, "title" | "prompt" | "autoOpen">;

const within = (some: string[], all: string[]): boolean =>
  some.every((name) => all.map(canonical).includes(canonical(name)));
const same = (asked: unknown, fixed: unknown): boolean => asked === fixed;
const onlyOn = (asked: boolean, fixed: boolean): boolean => asked || !fixed;
const atMost = (asked: number, fixed: number): boolean => asked <= fixed;

/** For each field that a policy can fix: whether what a request asks is at least as tight. */
const AS_TIGHT: {
  [Field in keyof Fixed]-?: (asked: NonNullable<Fixed[Field]>, fixed: NonNullable<Fixed[Field]>) => boolean;
} = {
  kind: same,
  statement: same,
  slackChannel: same,
  // Reviews add a way to say yes and a way to say no, so neither value is the tighter.
  reviews: same,
  approvers: within,
  via: within,
  private: onlyOn,
  exclude: (asked, fixed) => within(fixed, asked),
  notify: (asked, fixed) => within(fixed, asked),
  quorum: (asked, fixed) => asked >= fixed,
  excludeAuthor: onlyOn,
  excludeRequester: onlyOn,
  strict: onlyOn,
  followHead: onlyOn,
  expiresInSeconds: atMost,
  validForSeconds: atMost,
  remindAfterSeconds: atMost,
};

function loosenedBy(request: Request, policy: Fixed): (keyof Fixed)[] {
  return (Object.keys(AS_TIGHT) as (keyof Fixed)[]).filter((field) => {
    const isAsTight = AS_TIGHT[field] as (asked: unknown, fixed: unknown) => boolean;
    return request[field] !== undefined && policy[field] !== undefined && !isAsTight(request[field], policy[field]);
  });
}

const invalid = (detail: string): Problem => new Problem("invalid-request", detail);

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
  const question = withPreferred(fillIn(asking, policy), asking, settings);
  // The caller cannot leave out a channel that the policy names, so that must not stop the gate while Slack is off.
  if (policy?.slackChannel && !settings.slackApp) delete question.slackChannel;
  // A job's answer is for its own run unless it is for something else, so that no later run inherits it.
  if (!question.followHead && !question.digest && requestedBy.run) question.digest = requestedBy.run;
  // A job cannot know that a policy sets followHead, so its run's id counts as no digest.
  const named = request.digest === requestedBy.run ? undefined : request.digest;
  if (question.followHead && named && item.head && named !== item.head) {
    throw invalid(`digest: with followHead it is the head commit, now ${item.head}.`);
  }
  checkAnswerable(question, asking, settings);
  if (question.slackChannel && !settings.slackApp)
    throw invalid("slackChannel: Slack is off, as SLACK_BOT_TOKEN or SLACK_SIGNING_SECRET is not set.");
  checkRoutes(question, settings);
  checkReach(question, asking, settings);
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
  // A caller's prompt that a policy kept private is not published because that policy has gone.
  const staysPrivate = last?.private && asking.request.prompt !== undefined;
  const request = { ...asking.request, followHead: true, ...(staysPrivate && { private: true }) };
  for (const field of policy ? loosenedBy(request, policy) : []) Object.assign(request, { [field]: policy?.[field] });
  // Neither list may let in someone whom the other keeps out.
  const { approvers, exclude, via } = asking.request;
  if (via) request.via = via.filter((route) => request.via?.includes(route));
  if (exclude && request.exclude !== exclude) request.exclude = [...new Set([...exclude, ...(request.exclude ?? [])])];
  if (approvers) request.approvers = approvers.filter((name) => within([name], request.approvers ?? []));
  if (policy?.kind)
    for (const field of OWN_FIELDS) if (!KINDS[policy.kind].ownFields.includes(field)) delete request[field];

  const question = withPreferred(fillIn({ ...asking, request }, policy, last), asking, settings);
  if (!settings.slackApp) delete question.slackChannel;
  try {
    checkAnswerable(question, asking, settings);
    return { question, answerable: true };
  } catch (error) {
    if (error instanceof Problem) return { question, answerable: false };
    throw error;
  }
}

/** Why nobody may answer, if a request and a later policy have left no approver or no route. */
export function deadlockOf({ approvers, via }: Pick<Question, "approvers" | "via">): string | null {
  const lacking = approvers?.length === 0 ? "approver" : via?.length === 0 ? "route" : null;
  return (
    lacking &&
    `Nobody may answer, as the request and the present policy have no ${lacking} in common. Ask again within the policy, or change it.`
  );
}

function fillIn(
  { name, request: { preferred, ...request }, item }: GateAsked,
  { autoOpen, ...policy }: ConfiguredPolicy = {},
  last?: Question,
): Question {
  const given = {
    ...policy,
    ...Object.fromEntries(Object.entries(request).filter(([, value]) => value !== undefined)),
  } as Request;
  const kind = given.kind ?? (autoOpen ? "approval" : STATEMENTS.has(name) ? "quiz" : last?.kind);
  if (!kind) throw invalid(`kind: say one of ${Kind.options.join(", ")}. Only spec-quiz and code-quiz have a default.`);
  const statement =
    given.statement ??
    (KINDS[kind].ownFields.includes("statement") ? (STATEMENTS.get(name) ?? last?.statement) : undefined);
  const question = { quorum: 1, excludeAuthor: false, followHead: false, ...given, kind, statement };
  // Elsewhere a person would be approving words that they cannot see.
  if (question.private) question.via = (question.via ?? ["passkey"]).filter((route) => route === "passkey");
  return question.followHead && item.head ? { ...question, digest: item.head } : question;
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
  if (preferred.notifyRequester && actor && requesterSuffices(asked, asking, settings)) question.notify ??= [actor];
  return question;
}

/** GitHub is not asked: a requester is taken to have a permission on the repository, and to be in no team. */
function requesterSuffices(question: Question, { item, requestedBy }: GateAsked, settings: Settings): boolean {
  const person = { login: requestedBy.actor ?? "", id: requestedBy.actorId ?? 0, bot: false };
  const narrowing = { approvers: question.approvers, exclude: ruledOut(question, item.author?.login, requestedBy) };
  const eligibility = eligibilityOf(person, settings.authorizedUsers, narrowing, (group) => "permission" in group);
  return question.quorum === 1 && eligibility === "eligible";
}

function checkAnswerable(question: Question, { name, item, requestedBy }: GateAsked, settings: Settings): void {
  if (!settings.gates.enabled) throw new Problem("gates-disabled", "Gates are turned off by CONFIG.gates.enabled.");
  const { kind, followHead, reviews, excludeRequester } = question;
  const rules = kindOf(question);
  const policy = policyFor(settings.policies, item, name);
  if (policy && !policy.kind && rules.replies === "any-words") {
    throw new Problem(
      "policy-conflict",
      `kind: any words pass a ${kind}, so the policy for ${name} must fix that kind to allow it.`,
    );
  }
  if (policy?.autoOpen && kind !== "approval")
    throw new Problem("policy-conflict", `kind: CONFIG.policies opens ${name} as an approval.`);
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
      `prompt: a comment shows ${LONGEST_PUBLIC_PROMPT} characters at most. Shorten it and give the rest as link, or make the gate private.`,
    );
  }
  if (followHead && !item.head) throw invalid("followHead: only a pull request has a head to follow.");
  if (reviews && !(item.head && rules.review))
    throw invalid("reviews: only an approval on a pull request takes reviews.");
  if (excludeRequester && requestedBy.actor === null) {
    throw invalid("excludeRequester: only a GitHub Actions token, or a named token with an owner, says who asks.");
  }
}

function checkRoutes(question: Question, { slackApp, publicUrl, passkeys }: Settings): void {
  const boxes = kindOf(question).ticks.are === "answers";
  if (usableRoutes(question, { boxes, slack: !!slackApp, page: !!publicUrl && passkeys.length > 0 }).length) return;
  const needs = {
    tick: "tick needs an approval or a quiz",
    reply: "",
    review: "review needs reviews",
    slack: "slack needs Slack's secrets",
    passkey: "passkey needs CONFIG.publicUrl and CONFIG.passkeys",
  };
  const causes = question.via?.map((route) => needs[route]).join(", and ") || "private allows only passkey";
  throw invalid(`${question.private ? "private" : "via"}: nobody could answer, as ${causes}.`);
}

function checkReach(question: Question, { item, requestedBy }: GateAsked, { authorizedUsers }: Settings): void {
  const { quorum, approvers } = question;
  // With no approvers named, one answer may wait for the operator to authorize somebody.
  if (quorum === 1 && !approvers) return;
  const reach = reachOf(authorizedUsers, approvers, ruledOut(question, item.author?.login, requestedBy));
  if (reach >= quorum) return;
  const detail =
    approvers && !reach
      ? "approvers: no quorum can be reached, as each of them is unauthorized or ruled out."
      : `quorum: ${quorum} must answer, but only ${reach} may.`;
  throw new Problem("quorum-unreachable", detail);
}

/** The logins and teams that a question keeps out. */
export function ruledOut(
  { exclude = [], excludeAuthor, excludeRequester }: Question,
  author: string | undefined,
  { actor }: Requester,
): string[] {
  return [...exclude, ...(excludeAuthor && author ? [author] : []), ...(excludeRequester && actor ? [actor] : [])].map(
    canonical,
  );
}

export function isSameQuestion(a: Question, b: Question): boolean {
  return Object.keys({ ...a, ...b }).every((field) => comparable(field, a) === comparable(field, b));
}

/** Lists of people are sets, in any case, and a restriction that is off is one that is left out. */
function comparable(field: string, fields: Record<string, unknown>): string | undefined {
  const value = fields[field];
  if (!Array.isArray(value) || !(field in Policy.shape)) return JSON.stringify(value === false ? undefined : value);
  return field === "exclude" && !value.length ? undefined : JSON.stringify([...new Set(value.map(canonical))].sort());
}
