// What kind of call a request to the local GitHub is, and which repository it names.
import { valueFromASTUntyped } from "graphql";
import type { GitHub } from "../../src/sandbox/github/github.ts";
import type { GraphqlRequest } from "../../src/sandbox/github/graphql.ts";
import type { Repository } from "../../src/sandbox/github/repository.ts";

export type CallKind =
  | "auth"
  | "read"
  | "post"
  | "rewrite"
  | "permission"
  | "team"
  | "status"
  | "issue"
  | "files"
  | "commits"
  | "run"
  | "rerun"
  | "deployment";

export interface GitHubCall {
  kind: CallKind;
  method: string;
  path: string;
  at: number;
  /** Absent when the call names none, as with teams and tokens. */
  repositoryId?: number;
  /** A GraphQL call's variables. */
  variables?: Record<string, unknown>;
}

const REST_KINDS: [RegExp, CallKind][] = [
  [/^\/app\b|\/installation$|\/settings\/apps\//, "auth"],
  [/\/collaborators\/[^/]+\/permission$/, "permission"],
  [/^\/orgs\/[^/]+\/teams\//, "team"],
  [/\/actions\/runs\/\d+(\/pending_deployments)?$/, "run"],
  [/\/deployment_protection_rule$/, "deployment"],
  [/\/rerun-failed-jobs$/, "rerun"],
  [/\/statuses\/[^/]+$/, "status"],
  [/\/pulls\/\d+\/files$/, "files"],
  [/\/pulls\/\d+\/commits$/, "commits"],
  [/\/issues(\/\d+)?$/, "issue"],
];
const FIELD_KINDS: Record<string, CallKind> = {
  addComment: "post",
  updateIssueComment: "rewrite",
  organization: "team",
};

interface Description {
  kind: CallKind;
  repository: Repository | undefined;
}

export function describeRest(github: GitHub, path: string): Description {
  const [, name, id] = /^\/(?:repos\/([^/]+\/[^/]+)|repositories\/(\d+))/.exec(path) ?? [];
  return {
    kind: REST_KINDS.find(([pattern]) => pattern.test(path))?.[1] ?? "read",
    repository: name ? github.repository(name) : github.repositories.get(Number(id)),
  };
}

export function describeGraphql(github: GitHub, { fields, query, variables }: GraphqlRequest): Description {
  const [, id] = /"(?:R|I|PR|IC|PRR)_r(\d+)_/.exec(JSON.stringify(variables) + query) ?? [];
  const description: Description = { kind: "read", repository: github.repositories.get(Number(id)) };
  for (const field of fields) {
    description.kind = FIELD_KINDS[field.name.value] ?? description.kind;
    if (field.name.value !== "repository") continue;
    const { owner, name } = Object.fromEntries(
      (field.arguments ?? []).map((argument) => [argument.name.value, valueFromASTUntyped(argument.value, variables)]),
    );
    description.repository ??= github.repository(`${owner}/${name}`);
  }
  return description;
}
