import { GraphqlResponseError } from "@octokit/graphql";
import { RequestError } from "@octokit/request-error";
import { MINUTE, SECOND } from "../../time.ts";
import { retryAfter, UpstreamError } from "../upstream.ts";

type Headers = Record<string, string | number | undefined>;

/** GraphQL's refusals, which arrive with HTTP 200, as the statuses that REST would give. */
const REFUSALS: Record<string, number> = {
  NOT_FOUND: 404,
  FORBIDDEN: 403,
  INSUFFICIENT_SCOPES: 403,
  UNPROCESSABLE: 422,
};

export const RATE_LIMITED = "GitHub's rate limit is reached.";

const LIMIT_WORDS = /rate limit|too quickly|abuse detection/i;

/** Sorts whatever a call threw into a rate limit, a refusal or a passing fault. */
export function failureOf(error: unknown, token: string): UpstreamError {
  const said = (message: string) => message.replaceAll(token, "…").replace(/\s+/g, " ").slice(0, 200);
  if (error instanceof GraphqlResponseError) {
    const errors = error.errors ?? [];
    const message = said(errors[0]?.message ?? "");
    // A secondary limit may come as UNPROCESSABLE, or with no type at all.
    if (errors.some((each) => each.type?.startsWith("RATE_LIMIT") || LIMIT_WORDS.test(each.message)))
      return limited(200, error.headers);
    const status = REFUSALS[errors[0]?.type ?? ""];
    return status
      ? refusal(status, message)
      : new UpstreamError("github", `GitHub failed: ${message}`, { status: 200 });
  }
  if (!(error instanceof RequestError && error.response)) return new UpstreamError("github", "GitHub did not answer.");
  const { status, headers } = error.response;
  const limit = "retry-after" in headers || headers["x-ratelimit-remaining"] === "0" || LIMIT_WORDS.test(error.message);
  if (status === 429 || (status === 403 && limit) || (status === 422 && LIMIT_WORDS.test(error.message)))
    return limited(status, headers);
  if (status < 500 && status !== 408) return refusal(status, said(error.message));
  return new UpstreamError("github", `GitHub failed with HTTP ${status}.`, {
    status,
    rateLimitedUntil: retryAfter(headers["retry-after"]),
  });
}

function refusal(status: number, message: string): UpstreamError {
  return new UpstreamError("github", `GitHub refused with ${status}: ${message}`, { status, refused: true });
}

function limited(status: number, headers: Headers): UpstreamError {
  const quotaSpent = headers["x-ratelimit-remaining"] === "0";
  const reset = quotaSpent && Number(headers["x-ratelimit-reset"]) * SECOND;
  const rateLimitedUntil = retryAfter(headers["retry-after"]) ?? (reset || Date.now() + MINUTE);
  return new UpstreamError("github", RATE_LIMITED, { status, rateLimitedUntil, quotaSpent });
}

export const hasStatus = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof UpstreamError && statuses.includes(error.cause.status ?? 0);
