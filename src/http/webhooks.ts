import type { Context } from "hono";
import { ZodError } from "zod";
import { describeIssues, Problem } from "../problem.ts";
import { deliverFromGitHub, deliverFromSlack } from "../service/deliveries.ts";
import { Challenge } from "../slack/inbound.ts";
import { limitedTo, MB } from "./middleware.ts";
import { problems, type Router, router } from "./route.ts";
import { isFromGitHub, isFromSlack } from "./signatures.ts";

export const webhookRoutes: Router = router();

webhookRoutes.post("/webhooks/github", limitedTo(25 * MB), async (c) => {
  const { config } = c.var;
  const body = await c.req.text();
  if (!isFromGitHub(config.github.webhookSecrets, body, c.req.header("x-hub-signature-256"))) {
    throw new Problem("bad-signature", "X-Hub-Signature-256 does not match the body and GITHUB_WEBHOOK_SECRET.");
  }
  await deliverFromGitHub({ env: c.env, config }, c.req.header("x-github-event") ?? "", payloadOf(c, body)).catch(
    asMalformed,
  );
  return c.body(null, 202);
});

webhookRoutes.post("/webhooks/slack", limitedTo(MB), async (c) => {
  const { slackApp } = c.var.config;
  if (!slackApp)
    throw new Problem("not-found", "Slack is off, as SLACK_SIGNING_SECRET and SLACK_BOT_TOKEN are not set.");
  const body = await c.req.text();
  if (
    !isFromSlack(
      slackApp.signingSecrets,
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
  const payload = payloadOf(c, body);
  const challenge = Challenge.safeParse(payload).data?.challenge;
  if (challenge !== undefined) return c.json({ challenge });
  await deliverFromSlack({ env: c.env, config: c.var.config }, payload).catch(asMalformed);
  return c.body(null, 200);
});

/** Both services send JSON, either bare or as the form field `payload`. */
function payloadOf(c: Context, body: string): unknown {
  const isForm = c.req.header("content-type")?.toLowerCase().startsWith("application/x-www-form-urlencoded");
  try {
    return JSON.parse(isForm ? (new URLSearchParams(body).get("payload") ?? "") : body);
  } catch {
    throw new Problem("malformed-request", "The payload is not JSON.");
  }
}

function asMalformed(error: unknown): never {
  throw error instanceof ZodError ? new Problem("malformed-request", describeIssues(error)) : error;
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
