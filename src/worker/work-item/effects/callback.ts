import { Webhook } from "standardwebhooks";
import { Callback } from "../../../api/events.ts";
import type { Config } from "../../../common/config/config.ts";
import { publicView } from "../../../common/passkeys/statement.ts";
import { DAY, SECOND } from "../../../time.ts";
import { UpstreamError, withTimeout } from "../../upstream.ts";
import { gateOf } from "../state/views.ts";
import type { Sender } from "./sender.ts";

/** The end of a round, or the overturning of its pass, posted to `callbackUrl`. */
export const callback: Sender<"callback"> = {
  lifetime: DAY,
  async send(sending, job) {
    const { store, config, budget } = sending;
    if (!config.callback) return;
    const gate = publicView(gateOf(sending, store.rounds.get(job)));
    // A receiver acts on a pass at once, so it hears of none that may be about to be undone.
    if (gate.decision?.contested) return store.outbox.setResendAt(sending.entry.key, [Date.now() + 5 * SECOND]);
    const type = Callback.shape.type.parse(job.overturnedAt ? "gate.overturned" : `gate.${gate.state}`);
    const body: Callback = { type, timestamp: job.timestamp, data: { workItem: store.workItem, gate } };
    budget.spend();
    await postSigned(config.callback, job.id, JSON.stringify(body));
  },
};

/** Signed as Standard Webhooks. A redirect is a failure: the body goes to the configured address only. */
async function postSigned(callback: NonNullable<Config["callback"]>, id: string, body: string): Promise<void> {
  const now = Date.now();
  const headers = {
    "content-type": "application/json",
    "user-agent": "tickmark",
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now / SECOND)),
    // While the secret is being changed there are two, and the receiver needs to know only one.
    "webhook-signature": callback.secrets.map((secret) => new Webhook(secret).sign(id, new Date(now), body)).join(" "),
  };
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
