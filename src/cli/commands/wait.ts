import { appendFile } from "node:fs/promises";
import { type Command, Option } from "commander";
import type { Gate } from "../../api/gate.ts";
import type { Tickmark } from "../../client/client.ts";
import type { Patience } from "../../client/persist.ts";
import { waitForGate } from "../../client/wait.ts";
import { DAY, SECOND } from "../../time.ts";
import {
  type Context,
  connect,
  duration,
  ITEM_HELP,
  JSON_HELP,
  type JsonOption,
  subcommand,
  wholeNumber,
} from "../context.ts";
import { describeGate } from "../describe.ts";
import { EXIT, exitCodeOf, Failure, misuse } from "../exit.ts";
import { harmless } from "../terminal.ts";

export interface WaitFlags extends JsonOption {
  round?: number;
  timeout?: number;
}

/** A timer cannot be set further ahead. */
const LONGEST_TIMEOUT = 24 * DAY;

export const timeoutOption = (): Option =>
  new Option("--timeout <time>", "stop waiting after this long, leave the gate open and exit 3").argParser(duration);

export function addWait(program: Command, context: Context): void {
  subcommand(program, "wait", "Wait for one round of a gate to end", "acme/widgets#12 spec-quiz")
    .argument("<item>", ITEM_HELP)
    .argument("<name>", "the gate's name")
    .option("--round <number>", "the round to wait for (default: the current one)", wholeNumber(1))
    .addOption(timeoutOption())
    .option("--json", JSON_HELP)
    .action((item: string, name: string, flags: WaitFlags) =>
      awaitRound(context, connectUntil(context, flags.timeout), item, name, flags),
    );
}

export function connectUntil(context: Context, timeout: number | undefined): Tickmark {
  if (timeout === undefined) return connect(context);
  if (timeout * SECOND > LONGEST_TIMEOUT) throw misuse("--timeout can be 24d at most. Leave it out to wait for good.");
  const deadline = new AbortController();
  const failure = new Failure(EXIT.unread, `No outcome within ${timeout} s. Run tickmark wait to go on waiting.`);
  setTimeout(() => deadline.abort(failure), timeout * SECOND).unref();
  return connect(context, deadline.signal);
}

export const reportingRetries = ({ terminal }: Context): Patience => ({
  onRetry: ({ message }) => terminal.progress(`${message} Trying again.`),
});

export async function awaitRound(
  context: Context,
  client: Tickmark,
  item: string,
  name: string,
  { round, json }: JsonOption & { round?: number | Gate },
): Promise<void> {
  const { terminal, env } = context;
  const onOpen = (gate: Gate): void => terminal.progress(describeGate(gate));
  const gate = await waitForGate(client, item, name, { round, onOpen, ...reportingRetries(context) });
  printGate(context, gate, json);
  if (env.GITHUB_OUTPUT) await writeStepOutputs(env.GITHUB_OUTPUT, gate);
  context.exitCode = exitCodeOf(gate);
}

export function printGate({ terminal }: Context, gate: Gate, json: boolean | undefined): void {
  if (json) terminal.json(gate);
  else terminal.print(describeGate(gate));
}

/** Ids, logins and addresses only. What a person wrote stays out, since workflows paste outputs into scripts. */
async function writeStepOutputs(path: string, gate: Gate): Promise<void> {
  const { decision, state, round, comment } = gate;
  const passed = exitCodeOf(gate) === EXIT.done;
  const outputs = {
    outcome: decision?.outcome ?? state,
    passed,
    approver: passed ? decision?.attestedBy : "",
    approvers: passed ? decision?.answers.map(({ actor }) => actor).join(",") : "",
    actor: decision?.attestedBy,
    comment: decision?.comment ?? comment,
    round,
    selected: decision?.selected?.join(","),
  };
  const lines = Object.entries(outputs).map(([key, value]) => harmless(`${key}=${value ?? ""}`).replaceAll("\n", " "));
  await appendFile(path, `${lines.join("\n")}\n`).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Failure(EXIT.unread, `Could not write to the file that GITHUB_OUTPUT names (${code}).`);
  });
}
