// Who is calling, and where they may act.

import type { Decision, Gate, Requester } from "../../api/gate.ts";
import { Problem } from "../../api/problem.ts";
import { type Config, coversRepository, hashOfToken, ownerOf } from "../../common/config/config.ts";
import { publicView } from "../../common/passkeys/statement.ts";
import { owns } from "../../rules/requester.ts";
import type { Env } from "../objects.ts";

/** The running service. */
export interface Deployment {
  env: Env;
  config: Config;
}

/** What every operation takes first: the service, and who is calling it. */
export interface Context extends Deployment {
  caller: Caller;
}

export type Access = "read" | "write";

/** Where a caller may act. */
export type Scope =
  | { kind: "deployment" }
  | { kind: "names"; repositories: string[] }
  /** `repository` is the name when the job's token was issued. It grants nothing: only the id does. */
  | { kind: "job"; repositoryId: number; repository: string };

/** Whoever presented a bearer token. */
export interface Caller {
  /** How gates and events name the caller. */
  requester: Requester;
  access: Access;
  scope: Scope;
  /** The attempt that a job's token is of. Absent for other callers, and if the token does not say. */
  run?: { repositoryId: number; id: string; attempt: number };
}

const JWT = /^[\w-]+\.[\w-]+\.[\w-]+$/;

export async function identify(config: Config, token: string | undefined): Promise<Caller> {
  if (!token) throw new Problem("bad-token", "Send a token, such as API_TOKEN, as `Authorization: Bearer <token>`.");
  // The time that this takes can tell only of the hash, from which no token can be worked out.
  const grant = config.grants.get(hashOfToken(token));
  if (grant) {
    const { name, access, repositories, owner } = grant;
    const scope: Scope = repositories ? { kind: "names", repositories } : { kind: "deployment" };
    const requester = { caller: name, actor: owner?.login ?? null, actorId: owner?.id ?? null, run: null };
    return { requester, access, scope };
  }
  if (!JWT.test(token))
    throw new Problem("bad-token", "The token is not API_TOKEN, API_READ_TOKEN or one of CONFIG.callers.");
  if (!config.actions) throw new Problem("bad-token", "A job's OIDC token needs CONFIG.actions, which is not set.");

  const { verifyJobToken } = await import("./job-token.ts");
  const job = await verifyJobToken(token, config.actionsIssuer, config.actions.audience);
  const { actor, sha, ref, workflow_ref: workflow, event_name: event } = job;
  return {
    requester: { caller: "actions", actor, actorId: job.actor_id, run: job.run_id, sha, ref, workflow, event },
    access: "write",
    scope: { kind: "job", repositoryId: job.repository_id, repository: job.repository },
    run:
      job.run_id && job.run_attempt
        ? { repositoryId: job.repository_id, id: job.run_id, attempt: job.run_attempt }
        : undefined,
  };
}

export function requireAccess(caller: Caller, access: Access): void {
  if (access === "write" && caller.access === "read") throw new Problem("read-only-token", "This token can only read.");
}

/** API_READ_TOKEN has API_TOKEN's name, and owns nothing. */
export const mayReadPrivate = ({ caller }: Context, shown: Gate | Decision): boolean =>
  caller.access === "write" && owns(caller.requester, shown);

/** Every gate and decision that a caller gets goes through here. */
export const shownTo = <Shown extends Gate | Decision>(context: Context, shown: Shown): Shown =>
  mayReadPrivate(context, shown) ? shown : publicView(shown);

/** For what concerns the deployment as a whole, which no named token or job may do. */
export function requireOperator(caller: Caller, access: Access): void {
  if (caller.scope.kind !== "deployment")
    throw new Problem("out-of-scope", `This needs API_TOKEN${access === "read" ? " or API_READ_TOKEN" : ""}.`);
  requireAccess(caller, access);
}

export function reaches(scope: Scope, repository: { id: number | null; name: string }): boolean {
  switch (scope.kind) {
    case "deployment":
      return true;
    case "names":
      return coversRepository(scope, repository.name);
    case "job":
      return repository.id === scope.repositoryId;
  }
}

export function reachesOwner(scope: Scope, owner: string): boolean {
  if (scope.kind === "deployment") return true;
  return (scope.kind === "job" ? [scope.repository] : scope.repositories).some((name) => ownerOf(name) === owner);
}

/** The same words whether or not the thing exists or is configured. */
export const outOfScope = (): Problem => new Problem("out-of-scope", "That is outside this token's repositories.");
