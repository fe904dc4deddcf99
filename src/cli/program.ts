import { createRequire } from "node:module";
import type { Writable } from "node:stream";
import { Command, CommanderError } from "commander";
import { addAsk } from "./commands/ask.ts";
import { addDoctor } from "./commands/doctor.ts";
import { addMessages } from "./commands/messages.ts";
import { addCancel, addDecisions, addExport, addTrack } from "./commands/records.ts";
import { addRefinements } from "./commands/refinements.ts";
import { addSandbox } from "./commands/sandbox.ts";
import { addSetup } from "./commands/setup.ts";
import { addWait } from "./commands/wait.ts";
import { addWhy } from "./commands/why.ts";
import { type Context, failureOf } from "./context.ts";
import { EXIT, type ExitCode } from "./exit.ts";
import { Terminal } from "./terminal.ts";

const COMMANDS = [
  addAsk,
  addWait,
  addCancel,
  addDecisions,
  addWhy,
  addMessages,
  addTrack,
  addRefinements,
  addExport,
  addSandbox,
  addSetup,
  addDoctor,
];

const EPILOGUE = `
Environment:
  TICKMARK_URL    the service's address
  TICKMARK_TOKEN  its API_TOKEN, or API_READ_TOKEN for reading only

Exit codes:
  0 passed or done   1 changes requested   2 usage
  3 could not read   4 expired             5 cancelled or stale

Example:
  tickmark ask acme/widgets#12 deploy --kind approval --prompt "Deploy v2?" --wait`;

export interface Surroundings {
  env: Context["env"];
  stdout: Writable;
  stderr: Writable;
}

export async function run(args: string[], { env, stdout, stderr }: Surroundings): Promise<ExitCode> {
  const terminal = new Terminal(stdout, stderr);
  const context: Context = { env, terminal, exitCode: EXIT.done };
  const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };
  const program = new Command("tickmark")
    .description("Human approval gates for coding agents and CI")
    .version(version)
    // Or a stray -V after `wait` would print the version and exit 0.
    .enablePositionalOptions()
    .addHelpText("after", EPILOGUE)
    .showHelpAfterError("Run tickmark --help for the commands.")
    .configureOutput({ writeOut: (text) => terminal.print(text), writeErr: (text) => terminal.note(text) })
    .exitOverride();
  for (const add of COMMANDS) add(program, context);
  try {
    await program.parseAsync(args, { from: "user" });
    return context.exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
    const { message, exitCode } = failureOf(error);
    terminal.note(`tickmark: ${message}`);
    return exitCode;
  }
}
