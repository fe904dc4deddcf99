import type * as z from "zod";
import { log } from "../log.ts";

export const STATUSES = {
  "malformed-request": 400,
  "bad-token": 401,
  "bad-signature": 401,
  "no-session": 401,
  "unknown-passkey": 401,
  "read-only-token": 403,
  "repository-not-configured": 403,
  "out-of-scope": 403,
  "not-yours": 403,
  "bad-origin": 403,
  "not-found": 404,
  "no-decision": 409,
  contested: 409,
  stopped: 409,
  "receipts-disabled": 409,
  "gates-disabled": 409,
  "slack-disabled": 409,
  "round-conflict": 409,
  "signature-used": 409,
  "thread-taken": 409,
  "too-many-gates": 409,
  "too-large": 413,
  "invalid-request": 422,
  "public-repository": 422,
  "passkey-needed": 422,
  "policy-conflict": 422,
  "quorum-unreachable": 422,
  internal: 500,
  "upstream-failed": 502,
  misconfigured: 503,
  unavailable: 503,
} as const;

export type ProblemCode = keyof typeof STATUSES;

/** A refusal meant for the caller: the message becomes the `detail` of a problem document. */
export class Problem extends Error {
  readonly code: ProblemCode;
  readonly status: (typeof STATUSES)[ProblemCode];

  constructor(code: ProblemCode, detail: string) {
    super(detail);
    this.code = code;
    this.status = STATUSES[code];
  }

  /** The request's field at fault. Every refusal of one begins with its name. */
  get field(): string | undefined {
    return this.status === 422 ? /^([\w.]+): /.exec(this.message)?.[1] : undefined;
  }
}

/** What the caller is told. Any other error may say more than a caller should hear, so it goes to the log. */
export function problemOf(error: unknown): Problem {
  if (error instanceof Problem) return error;
  log("internal.error", { stack: error instanceof Error ? error.stack : String(error) });
  return new Problem("internal", "The service failed; its log has the cause.");
}

/** A thrown error loses its class on the way out of a Durable Object, so problems cross as values. */
export type Result<T> = { value: T } | { code: ProblemCode; detail: string };

export async function resultOf<T>(work: () => T | Promise<T>): Promise<Result<T>> {
  try {
    return { value: await work() };
  } catch (error) {
    if (error instanceof Problem) return { code: error.code, detail: error.message };
    throw error;
  }
}

export function unwrap<T>(result: Result<T>): T {
  if ("code" in result) throw new Problem(result.code, result.detail);
  return result.value;
}

/** Names each faulty field. Zod's messages never repeat the value. */
export function listIssues(issues: z.core.$ZodIssue[], within: PropertyKey[] = []): string[] {
  return issues.flatMap((issue) => {
    const path = [...within, ...issue.path];
    const inner = causesOf(issue);
    if (inner) return listIssues(inner, path);
    return path.length ? `${path.join(".")}: ${issue.message}` : issue.message;
  });
}

export const describeIssues = ({ issues }: { issues: z.core.$ZodIssue[] }): string => listIssues(issues).join("; ");

/** What is wrong with a key, or with the one form of a union that has all the right keys. */
function causesOf(issue: z.core.$ZodIssue): z.core.$ZodIssue[] | undefined {
  if (issue.code === "invalid_key") return issue.issues;
  return issue.code === "invalid_union"
    ? issue.errors.find((form) => form.every(({ path }) => path.length))
    : undefined;
}
