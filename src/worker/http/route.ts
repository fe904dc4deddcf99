// What all routes share: knowing the caller, reading and checking the input, and answering with a problem.
// @hono/zod-openapi would refuse a JSON body under another label, and load the document's generator at every start.

import { isUtf8 } from "node:buffer";
import { STATUS_CODES } from "node:http";
import type { Context as HonoContext } from "hono";
import { accepts } from "hono/accepts";
import { bodyLimit } from "hono/body-limit";
import type * as z from "zod";
import type { ProblemDocument } from "../../api/item.ts";
import { describeIssues, Problem, problemOf } from "../../api/problem.ts";
import { configOf } from "../../common/config/config.ts";
import { log } from "../../log.ts";
import type { Env } from "../objects.ts";
import { failedDigest } from "../refinements/digest-format.ts";
import { type Context, type Deployment, identify, requireAccess } from "../service/context.ts";

export type Http = HonoContext<{ Bindings: Env }>;

const KB = 1024;
export const MB = 1024 * KB;
const USUAL_BODY = 64 * KB;
/** JSON can take six bytes for each one of an attachment. */
export const BODY_WITH_ATTACHMENT = 7 * MB;
export const MARKDOWN = "text/markdown";

/** What the OpenAPI document says of a route, and what its input is checked against. */
interface Description<Query, Body> {
  summary: string;
  /** With none, the query string is ignored. */
  query?: z.ZodObject & z.ZodType<Query>;
  body?: z.ZodType<Body>;
  responses: Record<number, { description: string; content?: Record<string, { schema: z.ZodType }> }>;
}

export interface Route extends Description<unknown, unknown> {
  method: "get" | "put" | "post" | "delete";
  path: string;
  params?: z.ZodObject;
  handle(http: Http): Response | Promise<Response>;
}

interface Operation<Target, Query, Body> extends Description<Query, Body> {
  read?(http: HonoContext): Promise<string>;
  run(context: Context, target: Target, input: { query: Query; body: Body }, http: Http): Promise<object>;
}

/**
 * Returns a function that makes the routes under `base`, whose parameters name a target, such as an item. Each route
 * identifies the caller, checks the input, and sends what `run` returns as JSON.
 */
export function resource<Params, Target>(
  base: string,
  params: z.ZodObject & z.ZodType<Params>,
  targetOf: (params: Params) => Target,
) {
  return <Query, Body>(method: Route["method"], path: string, operation: Operation<Target, Query, Body>): Route => {
    const { run, read = readBody, ...description } = operation;
    const handle = async (http: Http) => {
      const context = await contextOf(http);
      // `run` checks this too, but a reader should hear it before any complaint about the input.
      if (context.caller.scope.kind === "deployment")
        requireAccess(context.caller, method === "get" ? "read" : "write");
      const text = await read(http);
      const query = checked(description.query, queryOf(http));
      const target = targetOf(checked(params, http.req.param()));
      const body = checked(description.body, description.body && jsonOf(text));
      const result = await run(context, target, { query, body }, http);
      return result instanceof Response ? result : http.json(result);
    };
    return { ...description, method, path: base + path, params, handle };
  };
}

export const deploymentOf = ({ env }: Http): Deployment => ({ env, config: configOf(env) });

export async function contextOf(http: Http): Promise<Context> {
  const { env, config } = deploymentOf(http);
  return { env, config, caller: await identify(config, tokenOf(http)) };
}

export const tokenOf = (http: Http): string | undefined =>
  /^bearer +(\S+)$/i.exec(http.req.header("authorization") ?? "")?.[1];

export function checked<T>(shape: z.ZodType<T> | undefined, input: unknown): T {
  if (!shape) return undefined as T;
  const { data, error } = shape.safeParse(input);
  if (error) throw new Problem("invalid-request", describeIssues(error));
  return data;
}

/** A field that is given twice stays a list, which no schema takes. */
const queryOf = (http: Http): object =>
  Object.fromEntries(Object.entries(http.req.queries()).map(([name, all]) => [name, all.length > 1 ? all : all[0]]));

/** A body is JSON whatever its label, since skipping it would drop a `quorum` unnoticed. */
export function jsonOf(text: string, reviver?: (key: string, value: unknown) => unknown): unknown {
  try {
    return JSON.parse(text.trim() || "{}", reviver);
  } catch {
    throw new Problem("malformed-request", "The body is not JSON.");
  }
}

export const wantsDigest = (http: HonoContext): boolean =>
  accepts(http, { header: "Accept", supports: ["application/json", MARKDOWN], default: "application/json" }) ===
  MARKDOWN;

/** A body that says that it is too large is refused unread, and any other as soon as it turns out to be. */
async function limited(http: HonoContext, maxSize: number, limit: string): Promise<Request> {
  await bodyLimit({ maxSize, onError: () => refuseSize(limit) })(http, async () => {});
  return http.req.raw;
}

function refuseSize(limit: string): never {
  throw new Problem("too-large", `The body is larger than ${limit}.`);
}

export const readBody = async (http: HonoContext, maxSize = USUAL_BODY): Promise<string> =>
  (await limited(http, maxSize, maxSize < MB ? `${maxSize / KB} KB` : `${maxSize / MB} MB`)).text();

/** Only the attachment may be larger than usual, since the rest is repeated in every list. */
export async function readWithAttachment(http: HonoContext): Promise<string> {
  const limit = "64 KB and an attachment of 1 MB";
  const bytes = new Uint8Array(await (await limited(http, BODY_WITH_ATTACHMENT, limit)).arrayBuffer());
  if (!isUtf8(bytes)) throw new Problem("malformed-request", "The body is not UTF-8.");
  const text = new TextDecoder().decode(bytes);
  if (bytes.byteLength <= USUAL_BODY) return text;
  const withoutAttachment = (key: string, value: unknown) => (key === "attachment" ? undefined : value);
  const rest = text.includes('"attachment"') ? JSON.stringify(jsonOf(text, withoutAttachment)) : text;
  return Buffer.byteLength(rest) > USUAL_BODY ? refuseSize(limit) : text;
}

export function answerError(error: Error, http: HonoContext): Response {
  const { status, code, message: detail, field } = problemOf(error);
  const { method, path } = http.req;
  if (status >= 500 || path.startsWith("/webhooks/")) log("request.failed", { method, path, status, code, detail });
  if (code === "bad-token") http.header("www-authenticate", "Bearer");
  if (/\/items\/[^/]+\/refinements$/.test(path) && wantsDigest(http)) {
    return http.body(failedDigest(detail), status, { "content-type": `${MARKDOWN}; charset=utf-8` });
  }
  const title = STATUS_CODES[status] ?? "";
  const document: ProblemDocument = { type: "about:blank", title, status, code, detail, field };
  return http.body(JSON.stringify(document), status, { "content-type": "application/problem+json" });
}
