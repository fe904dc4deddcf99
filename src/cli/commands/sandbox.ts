import { type Command, Option } from "commander";
import { subcommand } from "../context.ts";
import { wholeNumber } from "../values.ts";

export function addSandbox(program: Command): void {
  subcommand(program, "sandbox", "Try it here: the real Worker with a local GitHub and Slack", "", "--demo")
    .option("--demo", "tell the story without a browser, and exit")
    .addOption(
      new Option("--port <number>", "the page's port (default: a free one)")
        .argParser(wholeNumber(0, 65_535))
        .conflicts("demo"),
    )
    .action(async ({ demo = false, port }: { demo?: boolean; port?: number }) => {
      // Loaded only here: it brings GitHub's whole schema with it.
      const { runSandbox } = await import("../../sandbox/run.ts");
      await runSandbox({ demo, port });
    });
}
