import { createHmac } from "node:crypto";
import type { Config } from "../../config/config.ts";
import { SECOND } from "../../time.ts";
import { type Budget, UpstreamError, withTimeout } from "../../upstream.ts";
import type { JobOf } from "../store/outbox.ts";

/** Signed as Standard Webhooks. A redirect is a failure: the body goes to the configured address only. */
export async function sendCallback(
  { callback }: Config,
  budget: Budget,
  { id, body }: JobOf<"callback">,
): Promise<void> {
  if (!callback) return;
  const timestamp = Math.floor(Date.now() / SECOND);
  const signature = createHmac("sha256", Buffer.from(callback.secret, "base64"))
    .update(`${id}.${timestamp}.${body}`)
    .digest("base64");
  const headers = {
    "content-type": "application/json",
    "user-agent": "tickmark",
    "webhook-id": id,
    "webhook-timestamp": String(timestamp),
    "webhook-signature": `v1,${signature}`,
  };
  budget.spend();
  // The runtime's own message could quote the address, and an address can hold a secret.
  const response = await withTimeout((signal) =>
    fetch(callback.url, { method: "POST", headers, body, redirect: "manual", signal }),
  ).catch(() => {
    throw new UpstreamError("callback", "The callback address did not answer.");
  });
  await response.body?.cancel();
  const { ok, status } = response;
  if (!ok) throw new UpstreamError("callback", `The callback address answered HTTP ${status}.`, { status });
}
