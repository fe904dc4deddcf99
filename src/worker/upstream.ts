import { Problem } from "../api/problem.ts";
import { HOUR, MINUTE, SECOND } from "../time.ts";

export const CALL_TIMEOUT = 10 * SECOND;
/** A write that timed out, or was cut short by a restart, can still land this long after it was sent. */
export const LATE_WRITE = MINUTE;

export const hasTimedOut = (sentAt: number): boolean => Date.now() - sentAt >= CALL_TIMEOUT;

/** Not AbortSignal.timeout, whose timer would keep the object awake after the call. */
export async function withTimeout<T>(call: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), CALL_TIMEOUT);
  // Not every client takes a signal.
  const aborted = new Promise<never>((_, reject) => timeout.signal.addEventListener("abort", reject));
  try {
    return await Promise.race([call(timeout.signal), aborted]);
  } finally {
    clearTimeout(timer);
  }
}

export const OUTSIDE_SERVICES = ["github", "slack", "callback"] as const;
export type Service = (typeof OUTSIDE_SERVICES)[number] | "directory";

interface FailureDetails {
  status?: number;
  /** The service understood and said no, so asking again soon will not help. */
  refused?: boolean;
  /** Set by a rate limit: no call may be made before then. */
  rateLimitedUntil?: number;
  /** The hour's quota is used up, so this is no secondary limit. */
  quotaSpent?: boolean;
  /** The limit holds only posts, or only rewrites. */
  onlyContent?: boolean;
  /** What failed was the token for the call, which was therefore never made. */
  unsent?: boolean;
  /** Slack's word for what is wrong. */
  error?: string;
  /** A team that GitHub does not show. */
  team?: string;
}

/** An outside call that failed. The message is safe to log and to show. */
export class UpstreamError extends Problem {
  readonly service: Service;
  override readonly cause: FailureDetails;

  constructor(service: Service, detail: string, cause: FailureDetails = {}) {
    super("upstream-failed", detail);
    this.service = service;
    this.cause = cause;
  }

  /** A write that failed this way may have taken effect all the same. */
  get mayHaveLanded(): boolean {
    const { refused, unsent, rateLimitedUntil, status = 0 } = this.cause;
    return !refused && !unsent && (rateLimitedUntil === undefined || status >= 500);
  }
}

/** GitHub can refuse a new token for some seconds, so a refusal is taken to last only after this long. */
const LASTING = 5 * MINUTE;

const isLasting = (refusedSince: number | null): boolean =>
  refusedSince !== null && Date.now() - refusedSince >= LASTING;

/** When to try again after the nth failure in a row. */
export function retryTime(failures: number, { cause }: UpstreamError, refusedSince: number | null): number {
  const longest = refusedSince !== null ? MINUTE : failures > 20 ? HOUR : 5 * MINUTE;
  const wait = isLasting(refusedSince) ? HOUR : Math.min(0.5 * SECOND * 2 ** (failures - 1), longest);
  return Math.max(Date.now() + wait, cause.rateLimitedUntil ?? 0);
}

/** The time that a `Retry-After` header in seconds asks for. */
export function retryAfter(header: string | number | null | undefined): number | undefined {
  return Number(header) > 0 ? Date.now() + Number(header) * SECOND : undefined;
}

/** Counts the outside calls of one invocation. The free plan allows 50, so work stops at 40 and goes on by alarm. */
export class Budget {
  #left = 40;

  spend(): void {
    this.#left--;
  }

  /** Leaves room for the step about to start: two calls, and two to authenticate. */
  get spent(): boolean {
    return this.#left < 4;
  }
}
