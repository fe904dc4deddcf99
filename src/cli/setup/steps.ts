// What is left for a person to do, in the order in which it works.
import type { CreatedApp } from "./create-app.ts";

const numbered = (steps: string[]): string => steps.map((step, at) => `${at + 1}. ${step}`).join("\n");

export const FIRST_STEPS = numbered([
  "In wrangler.toml, list repositories and authorizedUsers.",
  "Deploy: npx --no wrangler deploy",
  "Create the GitHub App: npx --no tickmark setup --url ADDRESS, with the address that the deploy printed.",
]);

interface Deployment {
  url: string;
  secretsFile: string;
  /** Set if it is not github.com's. */
  apiUrl: string | undefined;
}

/** The secrets come before the installation, whose delivery then shows `doctor` that the webhook's secret is right. */
export function githubSteps({ html_url }: CreatedApp, { url, secretsFile, apiUrl }: Deployment): string {
  return numbered([
    `In wrangler.toml, list repositories and authorizedUsers${apiUrl ? `, and set GITHUB_API_URL to ${apiUrl}` : ""}. Then: npx --no wrangler deploy`,
    `Upload the secrets: npx --no wrangler secret bulk ${secretsFile}`,
    `Install the App on your repositories: ${html_url}/installations/new`,
    `Set TICKMARK_URL to ${url} and TICKMARK_TOKEN to the file's API_TOKEN. Then: npx --no tickmark doctor`,
  ]);
}

/** Slack's check of the address is signed, so it fails until the service has the secrets. */
export const SLACK_STEPS = numbered([
  "Create an app from the manifest at https://api.slack.com/apps, and install it in your workspace.",
  "Upload both secrets: npx --no wrangler secret put SLACK_SIGNING_SECRET, and the same for SLACK_BOT_TOKEN.",
  "Verify the address: under Event Subscriptions, press Retry beside the Request URL.",
  "Invite the bot to each channel: /invite @tickmark",
  "List the channels and members in CONFIG, deploy, and run: npx --no tickmark doctor",
]);
