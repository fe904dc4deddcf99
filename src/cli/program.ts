// Every command is declared at each start, so one that needs a schema or a library imports it only when it runs.
import { Readable, type Writable } from "node:stream";
import { CommanderError } from "commander";
import { VERSION } from "../version.ts";
import { addAsk, addWait } from "./commands/ask.ts";
import { addExport } from "./commands/export.ts";
import { addHook } from "./commands/hook.ts";
import { addMessages } from "./commands/messages.ts";
import { addCancel, addDecisions, addErase, addReceipt, addSync, addTrack } from "./commands/records.ts";
import { addRefinements } from "./commands/refinements.ts";
import { addCheck, addDoctor, addToken } from "./commands/settings.ts";
import { addSandbox, addSetup } from "./commands/setup.ts";
import { addVerify } from "./commands/verify.ts";
import { addWaiting } from "./commands/waiting.ts";
import { addWhy } from "./commands/why.ts";
import { type Context, failureOf } from "./context.ts";
import { EXIT, type ExitCode } from "./exit.ts";
import type { HookContext } from "./hook.ts";
import { Parser } from "./parser.ts";
import { Terminal } from "./terminal.ts";

const COMMANDS = [
  addAsk,
  addWait,
  addCancel,
  addHook,
  addWaiting,
  addDecisions,
  addWhy,
  addMessages,
  addTrack,
  addSync,
  addRefinements,
  addExport,
  addReceipt,
  addVerify,
  addErase,
  addSandbox,
  addSetup,
  addToken,
  addCheck,
  addDoctor,
];

const EPILOGUE = `
Environment:
  TICKMARK_URL        the service's address
  TICKMARK_TOKEN      one of its tokens; in GitHub Actions, the job's own by default
  NODE_USE_ENV_PROXY  set it to 1 behind a proxy, which needs Node 24

Exit codes:
  0 passed or done   1 changes requested   2 usage
  3 could not read   4 expired or lapsed   5 cancelled, stale or overturned
  6 stopped

Progress goes to standard error, and other people's text is printed after "> ".

Example:
  tickmark ask acme/widgets#12 deploy --kind approval --prompt "Deploy v2?"`;

export interface Surroundings {
  env: Context["env"];
  stdout: Writable;
  stderr: Writable;
  stdin?: HookContext["stdin"];
  interrupted?: AbortSignal;
}

const lightFetch: Context["fetch"] = async (url, init) => (await import("./http.ts")).send(url, init);

export async function run(args: string[], surroundings: Surroundings): Promise<ExitCode> {
  const {
    env,
    stdout,
    stderr,
    stdin = () => Readable.from([]),
    interrupted = new AbortController().signal,
  } = surroundings;
  // The hook's host runs the tool on any exit code but 2, so only a pass and a plain `hook --help` may differ.
  const blocks = args[0] === "hook" && !(args.length === 2 && ["-h", "--help"].includes(args[1] ?? ""));
  const terminal = new Terminal(stdout, stderr);
  // Before Node 24.5, only the global `fetch` follows the proxy variables.
  const fetch = env.NODE_USE_ENV_PROXY ? undefined : lightFetch;
  const context: HookContext = { env, terminal, fetch, stdin, interrupted, exitCode: EXIT.done };
  const program = new Parser("tickmark")
    .description("Human approval gates for coding agents and CI")
    .version(VERSION)
    // Or a stray -V after `wait` would print the version and exit 0.
    .enablePositionalOptions()
    .addHelpText("after", EPILOGUE)
    .showHelpAfterError("Run tickmark --help for the commands.")
    .configureOutput({ writeOut: (text) => terminal.print(text), writeErr: (text) => terminal.note(text) })
    .exitOverride();
  for (const add of COMMANDS) add(program, context);
  try {
    // Commander's own `help` command would exit with the failure that `main.ts` presets.
    const [first, topic = "help"] = args;
    const isTopic = program.commands.some((command) => command.name() === topic);
    const help = isTopic ? [topic, "--help"] : topic === "help" ? ["--help"] : [topic];
    await program.parseAsync(first === "help" ? help : args, { from: "user" });
    return context.exitCode;
  } catch (error) {
    if (error instanceof CommanderError) {
      if (!blocks) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
      const { isLaterEvent } = await import("./hook.ts");
      return (await isLaterEvent(context)) ? EXIT.unread : EXIT.usage;
    }
    const { message, exitCode } = failureOf(error);
    terminal.note(`tickmark: ${message}`);
    return blocks ? EXIT.usage : exitCode;
  }
}
