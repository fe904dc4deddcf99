import type { Context } from "hono";
import { ZodError } from "zod";
import { coversRepository } from "../config/config.ts";
import { readDelivery } from "../github/delivery.ts";
import { channelDirectory, itemKey, workItem } from "../objects.ts";
import { describeIssues, Problem } from "../problem.ts";
import { Challenge, readInbound } from "../slack/inbound.ts";
import { limitedTo, MB } from "./middleware.ts";
import { problems, type Router, router } from "./route.ts";
import { isFromGitHub, isFromSlack } from "./signatures.ts";

export const webhookRoutes: Router = router();

webhookRoutes.post("/webhooks/github", limitedTo(25 * MB), async (c) => {
  const { config } = c.var;
  const body = await c.req.text();
  if (!(await isFromGitHub(config.github.webhookSecret, body, c.req.header("x-hub-signature-256")))) {
    throw new Problem("bad-signature", "X-Hub-Signature-256 does not match the body and GITHUB_WEBHOOK_SECRET.");
  }
  const delivery = readPayload(c, body, (payload) => readDelivery(c.req.header("x-github-event") ?? "", payload));
  if (delivery && coversRepository(config, delivery.repository)) {
    await workItem(c.env, itemKey(delivery.repositoryId, delivery.number))((item) => item.ring(delivery.doorbell));
  }
  return c.body(null, 202);
});

webhookRoutes.post("/webhooks/slack", limitedTo(MB), async (c) => {
  const { slackApp } = c.var.config;
  if (!slackApp)
    throw new Problem("not-found", "Slack is off, as SLACK_SIGNING_SECRET and SLACK_BOT_TOKEN are not set.");
  const body = await c.req.text();
  if (
    !isFromSlack(
      slackApp.signingSecret,
      body,
      c.req.header("x-slack-request-timestamp"),
      c.req.header("x-slack-signature"),
    )
  ) {
    throw new Problem(
      "bad-signature",
      "X-Slack-Signature does not match the body and SLACK_SIGNING_SECRET, or its time is over five minutes off.",
    );
  }
  const inbound = readPayload(c, body, (payload) => Challenge.safeParse(payload).data ?? readInbound(payload));
  if (inbound && "challenge" in inbound) return c.json({ challenge: inbound.challenge });
  if (inbound) {
    const key =
      inbound.press?.item ??
      (await channelDirectory(c.env, inbound.channel)((channel) => channel.itemOf(inbound.threadTs)));
    if (key) await workItem(c.env, key)((item) => item.hear(inbound));
  }
  return c.body(null, 200);
});

/** Both services send JSON, either bare or as the form field `payload`. */
function readPayload<T>(c: Context, body: string, read: (payload: unknown) => T): T {
  const isForm = c.req.header("content-type")?.toLowerCase().startsWith("application/x-www-form-urlencoded");
  try {
    return read(JSON.parse(isForm ? (new URLSearchParams(body).get("payload") ?? "") : body));
  } catch (error) {
    throw new Problem(
      "malformed-request",
      error instanceof ZodError ? describeIssues(error) : "The payload is not JSON.",
    );
  }
}

for (const [service, status] of [
  ["GitHub", 202],
  ["Slack", 200],
] as const) {
  webhookRoutes.openAPIRegistry.registerPath({
    method: "post",
    path: `/webhooks/${service.toLowerCase()}`,
    summary: `Take a signed delivery from ${service}`,
    responses: { [status]: { description: "Stored, or of no concern" }, ...problems },
  });
}
