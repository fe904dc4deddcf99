import { baseAddress } from "../../client/connection.ts";
import type { Context } from "../context.ts";
import { misuse } from "../exit.ts";
import { type CreatedApp, createApp } from "./create-app.ts";
import { appManifest, slackManifest } from "./manifests.ts";
import { newReceiptKey, prepareSecretsFile, writeProject, writeSecrets } from "./project.ts";

export interface SetupFlags {
  url?: string;
  org?: string;
  name?: string;
  secretsFile: string;
  public?: boolean;
  filesOnly?: boolean;
  slackOnly?: boolean;
  receiptKey?: boolean;
  port?: number;
  githubUrl?: string;
  githubApiUrl?: string;
}

export async function setUp(context: Context, flags: SetupFlags, features: string[]): Promise<void> {
  const { terminal, env } = context;
  const { org, name, secretsFile, port } = flags;
  if (flags.receiptKey) return terminal.print(newReceiptKey());
  if (flags.filesOnly) {
    await writeFiles(context);
    return terminal.note(FIRST_STEPS);
  }
  const given = flags.url ?? env.TICKMARK_URL;
  if (!given)
    throw misuse(
      "Give the Worker's address with --url. wrangler deploy prints it. If there is nothing to deploy yet, start with --files-only.",
    );
  const url = addressIn("--url", given);
  if (flags.slackOnly) {
    terminal.note(SLACK_STEPS);
    return terminal.json(slackManifest(url));
  }
  // Otherwise one GitHub's code, which is as good as the App's key, would be sent to another.
  if (!flags.githubUrl !== !flags.githubApiUrl) throw misuse("Give --github-url and --github-api-url together.");
  const webUrl = addressIn("--github-url", flags.githubUrl || "https://github.com");
  const apiUrl = addressIn("--github-api-url", flags.githubApiUrl || "https://api.github.com");
  if (org !== undefined && !/^[A-Za-z0-9][\w-]*$/.test(org)) throw misuse("--org takes an organization's login.");
  if (name !== undefined && !/^.{1,34}$/.test(name)) throw misuse("--name takes 1 to 34 characters.");
  await prepareSecretsFile(secretsFile);
  await writeFiles(context);

  const app = await createApp({
    port,
    apiUrl,
    formUrl: `${webUrl}${org ? `/organizations/${org}` : ""}/settings/apps/new`,
    manifest: appManifest(url, { ...flags, features }),
    onListening: (address) => terminal.note(`Open ${address} in a browser that is signed in to GitHub. Waiting…`),
    keep: (created) => writeSecrets(secretsFile, created),
  });

  terminal.note(`
Created the GitHub App ${app.slug}. Its secrets and new API tokens are in ${secretsFile}, which git ignores.

${githubSteps(app, url, secretsFile, flags.githubApiUrl && apiUrl)}

To answer from Slack too, with the manifest below:

${SLACK_STEPS}`);
  terminal.json(slackManifest(url));
}

async function writeFiles({ terminal }: Context): Promise<void> {
  const written = await writeProject(".");
  terminal.note(written.length ? `Wrote ${written.join(", ")}.` : "The deployment's files are there already.");
}

function addressIn(flag: string, text: string): string {
  const address = baseAddress(text);
  if (address) return address;
  throw misuse(`${flag} takes an address that starts with https:// and holds no password.`);
}

const numbered = (steps: string[]): string => steps.map((step, at) => `${at + 1}. ${step}`).join("\n");

const FIRST_STEPS = numbered([
  "In wrangler.toml, list repositories and authorizedUsers.",
  "Deploy: npx --no wrangler deploy",
  "Create the GitHub App: npx --no tickmark setup --url ADDRESS, with the address that the deploy printed.",
]);

/** The secrets come before the installation, whose delivery then shows `doctor` that the webhook's secret is right. */
function githubSteps({ html_url }: CreatedApp, url: string, secretsFile: string, apiUrl?: string): string {
  return numbered([
    `In wrangler.toml, list repositories and authorizedUsers${apiUrl ? `, and set GITHUB_API_URL to ${apiUrl}` : ""}. Then: npx --no wrangler deploy`,
    `Upload the secrets: npx --no wrangler secret bulk ${secretsFile}`,
    `Install the App on your repositories: ${html_url}/installations/new`,
    `Set TICKMARK_URL to ${url} and TICKMARK_TOKEN to the file's API_TOKEN. Then: npx --no tickmark doctor`,
  ]);
}

/** Slack's check of the address is signed, so it fails until the service has the secrets. */
const SLACK_STEPS = numbered([
  "Create an app from the manifest at https://api.slack.com/apps, and install it in your workspace.",
  "Upload both secrets: npx --no wrangler secret put SLACK_SIGNING_SECRET, and the same for SLACK_BOT_TOKEN.",
  "Verify the address: under Event Subscriptions, press Retry beside the Request URL.",
  "Invite the bot to each channel: /invite @tickmark",
  "List the channels and members in CONFIG, deploy, and run: npx --no tickmark doctor",
]);
