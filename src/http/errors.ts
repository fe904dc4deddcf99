import { STATUS_CODES } from "node:http";
import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ProblemDocument } from "../api/item.ts";
import { log } from "../log.ts";
import { Problem } from "../problem.ts";
import { failedDigest } from "../refinements/digest.ts";
import { wantsDigest } from "./refinements.ts";

export function answerError(error: Error, c: Context): Response {
  const { status, code, message: detail } = problemOf(error);
  const { method, path } = c.req;
  if (status >= 500 || path.startsWith("/webhooks/")) log("request.failed", { method, path, status, code, detail });
  if (code === "bad-token") c.header("www-authenticate", "Bearer");
  if (/\/items\/[^/]+\/refinements$/.test(path) && wantsDigest(c)) {
    return c.body(failedDigest(detail), status, { "content-type": "text/markdown; charset=utf-8" });
  }
  const document: ProblemDocument = { type: "about:blank", title: STATUS_CODES[status] ?? "", status, code, detail };
  return c.body(JSON.stringify(document), status, { "content-type": "application/problem+json" });
}

function problemOf(error: Error): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof HTTPException && error.status < 500) return new Problem("malformed-request", error.message);
  log("internal.error", { stack: error.stack });
  return new Problem("internal", "The service failed; its log has the cause.");
}
