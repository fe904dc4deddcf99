import { SlackAPIError } from "slack-web-api-client";
import type { Check } from "../api/doctor.ts";
import type { Config } from "../config/config.ts";
import { slackApi } from "../slack/client.ts";
import { UpstreamError, withTimeout } from "../upstream.ts";
import { check, failed, ok, warning } from "./check.ts";
import { SLACK_SCOPES } from "./needs.ts";

const BAD_TOKEN = ["invalid_auth", "not_authed", "account_inactive", "token_revoked", "token_expired"];

export function checkSlack({ slackApp, slack }: Config): Promise<Check> {
  const advice = "Set SLACK_BOT_TOKEN to the Slack app's Bot User OAuth Token.";
  return check("slack", advice, async () => {
    if (!slackApp) {
      return Object.keys(slack.channels).length
        ? warning("CONFIG.slack lists channels, but Slack is off. Set SLACK_SIGNING_SECRET and SLACK_BOT_TOKEN.")
        : ok("Slack is off.");
    }
    const api = slackApi(slackApp);
    const { team, user, bot_id, headers } = await withTimeout(() => api.auth.test()).catch((error: unknown) => {
      throw error instanceof SlackAPIError && BAD_TOKEN.includes(error.error)
        ? new UpstreamError("slack", `Slack answered ${error.error}.`, { refused: true })
        : new UpstreamError("slack", "Slack did not say whether the token is good.");
    });
    if (!bot_id) return failed(`The token is a person's, not a bot's. ${advice}`);
    const scopes = headers.get("x-oauth-scopes")?.split(/[, ]+/);
    if (!scopes) return warning("The token is valid, but Slack did not list its scopes.");
    const missing = SLACK_SCOPES.filter((scope) => !scopes.includes(scope));
    return missing.length
      ? failed(`The token lacks ${missing.join(", ")}. Add that to the Slack app's bot scopes and install it again.`)
      : ok(`The token is that of ${user} in ${team}.`);
  });
}
