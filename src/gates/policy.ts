import { type GateRequest, Kind, Policy, type Question } from "../api/gate-request.ts";
import { Problem } from "../problem.ts";
import type { Keywords } from "../text/keywords.ts";
import { canonical, type Grantee, reachOf } from "./eligibility.ts";
import { KINDS, kindOf } from "./kinds/index.ts";
import { OWN_FIELDS } from "./kinds/kind.ts";

/** The settings that bear on what may be asked. */
export interface Settings {
  gates: { enabled: boolean };
  policies: Record<string, Policy>;
  authorizedUsers: Grantee[];
  keywords: Keywords;
  slackApp: object | null;
}

const STATEMENTS = new Map([
  ["spec-quiz", "I have read the spec and taken its quiz."],
  ["code-quiz", "I have read the change and taken its quiz."],
]);

const invalid = (detail: string): Problem => new Problem("invalid-request", detail);

/** Fills in a request's defaults and the configured policy, and refuses what could never be answered. */
export function questionOf(name: string, { round: _, ...request }: GateRequest, config: Settings): Question {
  if (!config.gates.enabled) throw new Problem("gates-disabled", "Gates are turned off by CONFIG.gates.enabled.");
  const kind = request.kind ?? (STATEMENTS.has(name) ? "quiz" : undefined);
  if (!kind) throw invalid("kind: say quiz, approval or selection. Only spec-quiz and code-quiz have a default.");
  const statement = request.statement ?? (kind === "quiz" ? STATEMENTS.get(name) : undefined);
  const fixed = (Object.hasOwn(config.policies, name) && config.policies[name]) || {};
  const question = { kind, quorum: 1, excludeAuthor: false, followHead: false, ...request, statement, ...fixed };

  for (const field of Policy.keyof().options) {
    if (field in fixed && field in request && comparable(field, request) !== comparable(field, fixed)) {
      throw new Problem("policy-conflict", `${field}: CONFIG.policies fixes it for ${name}. Leave it out.`);
    }
  }
  const rules = kindOf(question);
  for (const field of OWN_FIELDS) {
    const needed = rules.ownFields.includes(field);
    if (needed && !question[field]) throw invalid(`${field}: a ${kind} needs it.`);
    const owner = Kind.options.find((other) => KINDS[other].ownFields.includes(field));
    if (!needed && question[field]) throw invalid(`${field}: only a ${owner} has it.`);
  }
  const fault = rules.faultIn(question, config.keywords);
  if (fault) throw invalid(fault);
  if (question.slackChannel && !config.slackApp)
    throw invalid("slackChannel: Slack is off, as SLACK_BOT_TOKEN is not set.");
  return question;
}

/** The rest of the filling in and checking, which needs the item. */
export function questionOn(
  item: { author: { login: string } | null; head: string | null },
  question: Question,
  config: Settings,
): Question {
  const { quorum, approvers, exclude = [], excludeAuthor, followHead, digest } = question;
  const ruledOut = excludeAuthor && item.author ? [...exclude, item.author.login] : exclude;
  // With a quorum of one the gate may wait for the operator to authorize somebody.
  const reach = reachOf(quorum > 1 ? config.authorizedUsers : null, approvers, ruledOut);
  if (reach < quorum) throw new Problem("quorum-unreachable", `quorum: ${quorum} must answer, but only ${reach} may.`);
  if (!followHead) return question;
  if (!item.head) throw invalid("followHead: only a pull request has a head to follow.");
  if (digest && digest !== item.head) throw invalid(`digest: with followHead it is the head commit, now ${item.head}.`);
  return { ...question, digest: item.head };
}

export function isSameQuestion(a: Question, b: Question): boolean {
  return Object.keys({ ...a, ...b }).every((field) => comparable(field, a) === comparable(field, b));
}

/** Lists of people are sets, in any case. */
function comparable(field: string, fields: Record<string, unknown>): string | undefined {
  const isPeople = field === "approvers" || field === "exclude";
  return JSON.stringify(
    isPeople ? [...new Set(((fields[field] ?? []) as string[]).map(canonical))].sort() : fields[field],
  );
}
