import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { App, Viewer } from "./credentials.ts";
import type { GitHub } from "./github.ts";
import type { GraphqlRequest } from "./graphql.ts";

/** What the routes are told about a request. They take the stand-in from here, so that all stand-ins share one router. */
export interface Incoming {
  github: GitHub;
  token: string;
  graphql?: GraphqlRequest;
}

export type Routes = { Bindings: Incoming };

export function refuse(status: ContentfulStatusCode, message: string): never {
  throw new HTTPException(status, { res: Response.json({ message, status: String(status) }, { status }) });
}

export function notFound(): never {
  return refuse(404, "Not Found");
}

export function viewerOf({ github, token }: Incoming): Viewer {
  return github.credentials.viewerFor(token) ?? refuse(401, "Bad credentials");
}

export function appOf({ github, token }: Incoming): App {
  return github.credentials.appFor(token) ?? refuse(401, "A JSON web token could not be decoded");
}
