// The commands that make a deployment: a real one, or one to try here.

import { Option } from "commander";
import { OPTIONAL_FEATURES } from "../../common/permissions.ts";
import type { Context } from "../context.ts";
import type { Parser } from "../parser.ts";
import type { SetupFlags } from "../setup/setup.ts";
import { wholeNumber } from "../values.ts";

function only(flag: string, description: string): Option {
  const option = new Option(flag, description);
  return option.conflicts(["filesOnly", "slackOnly", "receiptKey"].filter((name) => name !== option.attributeName()));
}

export function addSetup(program: Parser, context: Context): void {
  const features = OPTIONAL_FEATURES.flatMap(({ option }) =>
    option ? new Option(option.flag, option.description) : [],
  );
  const command = program
    .subcommand(
      "setup",
      "Write a deployment's files, create the GitHub App and the secrets, and print the Slack app's manifest",
      "--files-only",
      "--url https://tickmark.acme.workers.dev --org acme",
    )
    .option("--url <address>", "where the Worker is deployed (default: TICKMARK_URL)")
    .option("--org <name>", "the organization that will own the App (default: your own account)")
    .option("--name <name>", "the App's name, which you can still change on GitHub's page")
    .option("--public", "let other owners install the App, for repositories under more than one")
    .option("--secrets-file <file>", "where to write the secrets; it must not exist", "tickmark-secrets.json")
    .addOption(only("--files-only", "only write worker.js, wrangler.toml and .gitignore, where they are missing"))
    .addOption(only("--slack-only", "only print the Slack manifest and its steps"))
    .addOption(only("--receipt-key", "only print a new key, to pipe into wrangler secret put RECEIPT_KEY"))
    .option("--port <number>", "the port to listen on, on loopback (default: a free one)", wholeNumber(0, 65_535))
    .option("--github-url <address>", "GitHub's web address, if not https://github.com")
    .option("--github-api-url <address>", "GitHub's API address, if not https://api.github.com");
  for (const option of features) command.addOption(option);
  command.action(async (flags: SetupFlags) => {
    const chosen = features.flatMap((option) => (command.getOptionValue(option.attributeName()) ? option.flags : []));
    const { setUp } = await import("../setup/setup.ts");
    await setUp(context, flags, chosen);
  });
}

export function addSandbox(program: Parser): void {
  program
    .subcommand("sandbox", "Try it here: the real Worker with a local GitHub and Slack", "", "--demo")
    .option("--demo", "tell the story without a browser, and exit")
    .addOption(
      new Option("--port <number>", "the page's port (default: a free one)")
        .argParser(wholeNumber(0, 65_535))
        .conflicts("demo"),
    )
    .action(async ({ demo = false, port }: { demo?: boolean; port?: number }) => {
      const { runSandbox } = await import("../../sandbox/run.ts");
      await runSandbox({ demo, port });
    });
}
