import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { type App, NOT_ACCESSIBLE, type Viewer } from "./credentials.ts";
import type { GitHub } from "./github.ts";
import type { GraphqlRequest } from "./graphql.ts";

/** What the routes are told about a request. They take the stand-in from here, so that all stand-ins share one router. */
export interface Incoming {
  github: GitHub;
  token: string;
  graphql?: GraphqlRequest;
}

export type Routes = { Bindings: Incoming };

const REFUSALS = { 401: "Bad credentials", 403: NOT_ACCESSIBLE, 404: "Not Found" };

export function refuse(status: ContentfulStatusCode, message: string): never {
  throw new HTTPException(status, { res: Response.json({ message, status: String(status) }, { status }) });
}

export function notFound(): never {
  return refuse(404, "Not Found");
}

export function viewerOf({ github, token }: Incoming): Viewer {
  const viewer = github.credentials.viewerFor(token) ?? refuse(401, REFUSALS[401]);
  const refusal = github.credentials.refuseNewTokens;
  const tooNew = refusal && viewer.installation && github.now() < viewer.installation.issuedAt + refusal.ms;
  return tooNew ? refuse(refusal.status, REFUSALS[refusal.status]) : viewer;
}

/** The page that the request asks for: 30 entries unless it says otherwise, and never more than 100. */
export function pageOf<Entry>(c: Context<Routes>, all: Entry[]): Entry[] {
  const size = Math.min(Number(c.req.query("per_page")) || 30, 100);
  const page = Number(c.req.query("page")) || 1;
  return all.slice((page - 1) * size, page * size);
}

export function appOf({ github, token }: Incoming): App {
  return github.credentials.appFor(token) ?? refuse(401, "A JSON web token could not be decoded");
}
