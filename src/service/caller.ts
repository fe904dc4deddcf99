import type { Requester } from "../api/gate.ts";
import type { Config } from "../config/config.ts";
import { Problem } from "../problem.ts";
import { isSameSecret } from "./secrets.ts";

export type Access = "read" | "write";

/** Whoever presented a bearer token. */
export interface Caller {
  /** How gates and events name the caller. */
  requester: Requester;
  access: Access;
}

export function identify({ apiToken, apiReadToken }: Config, token: string): Caller {
  const requester = { caller: "api-token", actor: null, actorId: null, run: null };
  if (isSameSecret(token, apiToken)) return { requester, access: "write" };
  if (isSameSecret(token, apiReadToken)) return { requester, access: "read" };
  throw new Problem("bad-token", "Send API_TOKEN as `Authorization: Bearer <token>`.");
}

export function requireAccess(caller: Caller, access: Access): void {
  if (access === "write" && caller.access === "read")
    throw new Problem("read-only-token", "API_READ_TOKEN allows only GET.");
}
