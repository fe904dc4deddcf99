import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { Problem } from "../problem.ts";
import type { AppEnv } from "./route.ts";
import { isSameSecret } from "./signatures.ts";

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
  const { apiToken, apiReadToken } = c.var.config;
  const token = /^bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1] ?? "";
  if (isSameSecret(token, apiToken)) return next();
  if (!isSameSecret(token, apiReadToken))
    throw new Problem("bad-token", "Send API_TOKEN as `Authorization: Bearer <token>`.");
  if (c.req.method !== "GET" && c.req.method !== "HEAD")
    throw new Problem("read-only-token", "API_READ_TOKEN allows only GET.");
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
