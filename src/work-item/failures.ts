import { log } from "../log.ts";
import { iso } from "../time.ts";
import { retryTime, type Service, UpstreamError } from "../upstream.ts";
import type { Failure } from "./store/item.ts";
import type { Tables } from "./store/store.ts";

/** A fault of our own is retried like any other, so that it cannot stop the alarm for good. */
export function asUpstream(service: Service, error: unknown): UpstreamError {
  if (error instanceof UpstreamError) return error;
  log("internal.error", { stack: error instanceof Error ? error.stack : String(error) });
  return new UpstreamError(service, "The service failed; its log has the cause.");
}

/** Logs a failed call, heeds its rate limit, and returns the streak that it makes. */
export function noteFailure(
  store: Tables<"events" | "item" | "workItem">,
  operation: string,
  error: UpstreamError,
  streak: Failure | null,
): Failure {
  const { service, message: detail } = error;
  const { status = null, refused = false, rateLimitedUntil } = error.cause;
  const count = (streak?.count ?? 0) + 1;
  const retryAt = retryTime(count, error, streak?.refused ?? false);
  log("upstream.failed", {
    workItem: store.workItem,
    service,
    operation,
    status,
    detail,
    count,
    retryAt: iso(retryAt),
  });
  if (!streak) store.events.add({ type: "upstream.failed", service, operation, status });
  if (rateLimitedUntil && service === "github") store.item.update({ rateLimitedUntil });
  return { count, detail, refused, retryAt };
}
