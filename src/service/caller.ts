import type { Requester } from "../api/gate.ts";
import { type Config, hashOfToken } from "../config/config.ts";
import { Problem } from "../problem.ts";

export type Access = "read" | "write";

/** Whoever presented a bearer token. */
export interface Caller {
  /** How gates and events name the caller. */
  requester: Requester;
  access: Access;
}

export function identify({ grants }: Config, token: string): Caller {
  const requester = { caller: "api-token", actor: null, actorId: null, run: null };
  const grant = grants.get(hashOfToken(token));
  if (grant && !grant.repositories) return { requester, access: grant.access };
  throw new Problem("bad-token", "Send API_TOKEN as `Authorization: Bearer <token>`.");
}

export function requireAccess(caller: Caller, access: Access): void {
  if (access === "write" && caller.access === "read")
    throw new Problem("read-only-token", "API_READ_TOKEN allows only GET.");
}
