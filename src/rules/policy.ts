// Which configured policy a gate is under, and what that policy fixes.
import type { ConfiguredPolicy, GateRequest, Question } from "../api/gate-request.ts";
import { canonical, remembered } from "./eligibility.ts";

/** What a caller asked for, before defaults and policy. */
export interface Request extends Omit<GateRequest, "round" | "attachment"> {
  /** `inComment` is how many bytes of a comment it takes, unless it is too large for any. */
  attachment?: { name: string; sha256: string; inComment?: number; fitsSlack?: boolean };
}

export type Policies = Record<string, ConfiguredPolicy>;

/** A repository's own policies follow it through renames and transfers. */
export interface RepositoryNames {
  repository: string;
  /** The latest first. */
  formerNames?: string[];
}

export const STATEMENTS = new Map([
  ["spec-quiz", "I have read the spec and taken its quiz."],
  ["code-quiz", "I have read the change and taken its quiz."],
]);

/** A repository's own policy before a general one, its present name before a former one, and then a whole name before the longest prefix. */
export function policyFor(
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
  const policy = key === undefined ? undefined : policies[key];
  if (!policy) return undefined;
  // Only an approval can be rejected, so a policy never leaves the kind to its caller.
  const isQuiz = !policy.autoOpen && (policy.statement || STATEMENTS.has(name));
  return { ...policy, kind: policy.kind ?? (isQuiz ? "quiz" : "approval") };
}

export const overridersOf = (policies: Policies, repository: RepositoryNames, name: string): string[] =>
  policyFor(policies, repository, name)?.overriders ?? [];

/** The repositories that the policies' keys name. */
export const repositoriesWithPolicies = remembered((policies: Policies) => [
  ...new Set(Object.keys(policies).flatMap((key) => key.split(":").slice(0, -1))),
]);

const autoOpenNames = remembered((policies: Policies) => [
  ...new Set(Object.keys(policies).flatMap((key) => (policies[key]?.autoOpen ? [key.replace(/.*:/, "")] : []))),
]);

/** The gates that open by themselves on this repository's pull requests. */
export const autoOpenGates = (policies: Policies, repository: RepositoryNames): string[] =>
  autoOpenNames(policies).filter((name) => policyFor(policies, repository, name)?.autoOpen);

export const hasPaths = (policies: Policies, repository: RepositoryNames): boolean =>
  autoOpenGates(policies, repository).some((name) => policyFor(policies, repository, name)?.paths);

type Fixed = Omit<ConfiguredPolicy, "title" | "prompt" | "autoOpen" | "paths" | "overriders">;

export const within = (some: string[], all: string[]): boolean =>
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
  excludeContributors: onlyOn,
  strict: onlyOn,
  followHead: onlyOn,
  expiresInSeconds: atMost,
  validForSeconds: atMost,
  remindAfterSeconds: atMost,
};

const FIELDS = Object.keys(AS_TIGHT) as (keyof Fixed)[];

/** The restrictions in a request that are at least as tight as these. */
export function tighteningOf(request: Request, than: Fixed): Request {
  const loosened = loosenedBy(request, than);
  const isTight = (field: keyof Fixed) => field in AS_TIGHT && AS_TIGHT[field] !== same && !loosened.includes(field);
  return Object.fromEntries(
    Object.entries(request).filter(([field, value]) => value !== undefined && isTight(field as keyof Fixed)),
  );
}

export function loosenedBy(request: Request, policy: Fixed): (keyof Fixed)[] {
  return FIELDS.filter((field) => {
    const isAsTight = AS_TIGHT[field] as (asked: unknown, fixed: unknown) => boolean;
    return request[field] !== undefined && policy[field] !== undefined && !isAsTight(request[field], policy[field]);
  });
}

/** These say whom to tell, and nothing of what passes. */
const ONLY_TELL: (keyof Fixed)[] = ["notify", "remindAfterSeconds", "slackChannel"];

const UNRESTRICTED = {
  exclude: [],
  private: false,
  strict: false,
  reviews: false,
  excludeRequester: false,
  excludeContributors: false,
};

/** Whether a round's question lets something pass that its gate's policy of today would not, or names other overriders. */
export function isLooser(question: Question, policy: ConfiguredPolicy | undefined): boolean {
  const [asked, fixed] = [question.overriders ?? [], policy?.overriders ?? []];
  if (!within(asked, fixed) || !within(fixed, asked)) return true;
  if (!policy) return false;
  const request: Request = { ...UNRESTRICTED, ...question };
  const lacks = FIELDS.filter((field) => policy[field] !== undefined && request[field] === undefined);
  return [...lacks, ...loosenedBy(request, policy)].some((field) => !ONLY_TELL.includes(field));
}
