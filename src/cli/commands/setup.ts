import type { Command } from "commander";
import { baseAddress } from "../../client/address.ts";
import { type Context, subcommand, wholeNumber } from "../context.ts";
import { misuse } from "../exit.ts";
import { appManifest, slackManifest } from "../setup/manifests.ts";
import { prepareSecretsFile, writeSecrets } from "../setup/secrets.ts";

interface Flags {
  url?: string;
  org?: string;
  name?: string;
  teams?: boolean;
  secretsFile: string;
  slackOnly?: boolean;
  port?: number;
  githubUrl?: string;
  githubApiUrl?: string;
}

export function addSetup(program: Command, context: Context): void {
  subcommand(
    program,
    "setup",
    "Create the GitHub App and the secrets, and print the Slack app's manifest",
    "--url https://tickmark.acme.workers.dev --org acme",
  )
    .option("--url <address>", "where the Worker is deployed (default: TICKMARK_URL)")
    .option("--org <name>", "the organization that will own the App (default: your own account)")
    .option("--name <name>", "the App's name, which you can still change on GitHub's page")
    .option("--teams", "also ask to read the organization's members, which team entries need")
    .option("--secrets-file <file>", "where to write the secrets; it must not exist", "tickmark-secrets.json")
    .option("--slack-only", "only print the Slack manifest")
    .option("--port <number>", "the port to listen on, on loopback (default: a free one)", wholeNumber(0, 65_535))
    .option("--github-url <address>", "GitHub's web address, if not https://github.com")
    .option("--github-api-url <address>", "GitHub's API address, if not https://api.github.com")
    .action((flags: Flags) => setUp(context, flags));
}

async function setUp({ terminal, env }: Context, flags: Flags): Promise<void> {
  const { org, name, teams = false, secretsFile, port } = flags;
  const given = flags.url ?? env.TICKMARK_URL;
  if (!given) throw misuse("Give the Worker's address with --url. wrangler deploy prints it.");
  const url = addressIn("--url", given);
  if (flags.slackOnly) return terminal.json(slackManifest(url));
  // Otherwise one GitHub's code, which is as good as the App's key, would be sent to another.
  if (!flags.githubUrl !== !flags.githubApiUrl) throw misuse("Give --github-url and --github-api-url together.");
  const webUrl = addressIn("--github-url", flags.githubUrl || "https://github.com");
  const apiUrl = addressIn("--github-api-url", flags.githubApiUrl || "https://api.github.com");
  if (org !== undefined && !/^[A-Za-z0-9][\w-]*$/.test(org)) throw misuse("--org takes an organization's login.");
  if (name !== undefined && !/^.{1,34}$/.test(name)) throw misuse("--name takes 1 to 34 characters.");
  await prepareSecretsFile(secretsFile);

  const { createApp } = await import("../setup/create-app.ts");
  const app = await createApp({
    port,
    apiUrl,
    formUrl: `${webUrl}${org ? `/organizations/${org}` : ""}/settings/apps/new`,
    manifest: appManifest({ url, name, teams }),
    onListening: (address) => terminal.note(`Open ${address} in a browser that is signed in to GitHub. Waiting…`),
    keep: (created) => writeSecrets(secretsFile, created),
  });

  terminal.note(`
Created the GitHub App ${app.slug}. Its secrets and new API tokens are in ${secretsFile}, which git ignores.

1. Install the App on your repositories: ${app.html_url}/installations/new
2. Upload the secrets: npx wrangler secret bulk ${secretsFile}
3. In wrangler.toml, list repositories and authorizedUsers${flags.githubApiUrl ? `, and set GITHUB_API_URL to ${apiUrl}` : ""}. Then: npx wrangler deploy
4. Set TICKMARK_URL to ${url} and TICKMARK_TOKEN to the file's API_TOKEN. Then: npx tickmark doctor

To answer from Slack too, create a Slack app from this manifest:`);
  terminal.json(slackManifest(url));
}

function addressIn(flag: string, text: string): string {
  const address = baseAddress(text);
  if (address) return address;
  throw misuse(`${flag} takes an address that starts with https:// and holds no password.`);
}
