// Waiting for a round and reporting its end, for `ask`, `wait` and the Action.

import type { Gate } from "../api/gate.ts";
import type { Tickmark } from "../client/client.ts";
import { cancelRound, type Waited, waitUnlessStopped } from "../client/wait.ts";
import type { RetryOptions } from "../common/retry.ts";
import { statusOf } from "../common/status.ts";
import { DAY, SECOND } from "../time.ts";
import { type Context, failureOf, type JsonOption } from "./context.ts";
import { describeGate, describeStop } from "./describe.ts";
import { EXIT, type ExitCode, exitCodeOf, Failure, misuse } from "./exit.ts";
import { appendValues, fitForLog, outputsOf } from "./job.ts";
import type { Flag } from "./request.ts";
import { commands, duration } from "./values.ts";

export interface WaitFlags {
  timeout?: number;
  stopOn?: string[];
}

export const WAIT_FLAGS: Record<keyof WaitFlags, Flag> = {
  timeout: {
    usage: "--timeout <time>",
    help: "stop waiting after this long, leave the gate open and exit 3",
    parse: duration,
  },
  stopOn: {
    usage: "--stop-on <command>",
    help: "cancel the round and exit 6 on this command, such as pause",
    parse: commands,
  },
};

/** A timer cannot be set further ahead. */
const LONGEST_TIMEOUT = 24 * DAY;

/** Ends calls and waits after `timeout` seconds, with a failure that ends in `nextStep`. */
export function deadline(timeout: number, nextStep: string): AbortSignal {
  if (timeout * SECOND > LONGEST_TIMEOUT) throw misuse("--timeout can be 24d at most.");
  const controller = new AbortController();
  const failure = new Failure(EXIT.unread, `No outcome within ${timeout} s. ${nextStep}`);
  setTimeout(() => controller.abort(failure), timeout * SECOND).unref();
  return controller.signal;
}

export const reportingRetries = ({ terminal }: Context): RetryOptions => ({
  onRetry: ({ message }) => terminal.progress(`${message} Trying again.`),
});

export async function awaitRound(
  context: Context,
  client: Tickmark,
  item: string,
  name: string,
  { round, stopOn = [], json, isLogged }: JsonOption & WaitFlags & { round?: number | Gate; isLogged?: boolean },
): Promise<Waited> {
  const { terminal, env } = context;
  const waited = await waitUnlessStopped(client, item, name, {
    round,
    stopOn,
    onOpen: (gate) => terminal.progress(describeGate(gate)),
    onBehind: (cause) => terminal.progress(`The gate passed, but a command may still be unread: ${cause}`),
    ...reportingRetries(context),
  });
  if (waited.stop) {
    terminal.note(describeStop(waited.stop));
    // A stop stands even if the round cannot be cancelled, as with a token that only reads.
    waited.gate = await cancelRound(client, item, waited.gate).catch((error: unknown) => {
      terminal.note(`The round could not be cancelled. ${failureOf(error).message}`);
      return waited.gate;
    });
  }

  const exitCode = waited.stop ? EXIT.stopped : exitCodeOf(statusOf(waited.gate));
  if (waited.gate.kind === "question" && !json && !isLogged) printWords(context, waited.gate, exitCode);
  else await printGate(context, waited.gate, json);
  await appendValues(env, "GITHUB_OUTPUT", outputsOf(waited));
  context.exitCode = exitCode;
  return waited;
}

export async function printGate({ env, terminal }: Context, gate: Gate, json: boolean | undefined): Promise<void> {
  if (json) terminal.json(gate);
  else terminal.print(describeGate(await fitForLog(env, gate)));
}

/** Standard output holds the answer alone, so that a script can capture it. */
function printWords({ terminal }: Context, gate: Gate, exitCode: ExitCode): void {
  const { decision } = gate;
  terminal.note(describeGate({ ...gate, decision: decision && { ...decision, answers: [] } }));
  if (exitCode === EXIT.done && decision?.text) terminal.print(decision.text);
}
