import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { Problem } from "../problem.ts";
import { identify, requireAccess } from "../service/caller.ts";
import type { AppEnv } from "./route.ts";

export const KB = 1024;
export const MB = 1024 * KB;

export function limitedTo(maxSize: number): MiddlewareHandler {
  const limit = maxSize < MB ? `${maxSize / KB} KB` : `${maxSize / MB} MB`;
  return bodyLimit({
    maxSize,
    onError: () => {
      throw new Problem("too-large", `The body is larger than ${limit}.`);
    },
  });
}

export const authenticate: MiddlewareHandler<AppEnv> = (c, next) => {
  const { config } = c.var;
  const token = /^bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1] ?? "";
  const caller = identify(config, token);
  // The operation checks this too, but a reader should hear it before any complaint about the body.
  requireAccess(caller, c.req.method === "GET" || c.req.method === "HEAD" ? "read" : "write");
  c.set("context", { env: c.env, config, caller });
  return next();
};

/** A PUT's body is JSON whatever its label. The validator skips any other kind, which would drop a `quorum` unnoticed. */
export const bodyIsJson: MiddlewareHandler = async (c, next) => {
  if (c.req.method === "PUT") {
    const body = new TextDecoder().decode(await c.req.raw.arrayBuffer()).trim() || "{}";
    c.req.raw = new Request(c.req.url, { method: "PUT", headers: { "content-type": "application/json" }, body });
  }
  await next();
};
