// The host runs the tool on any exit code but 2, so main.ts and program.ts turn every other failure into that too.
import type { Readable } from "node:stream";
import type { Command } from "commander";
import type { Gate } from "../../api/gate.ts";
import type { Tickmark } from "../../client/client.ts";
import { gatePath } from "../../client/names.ts";
import { FIRST_CONTACT, persist } from "../../client/persist.ts";
import { waitForGate } from "../../client/wait.ts";
import { MINUTE, SECOND } from "../../time.ts";
import { type Context, connect, failureOf, ITEM_HELP, subcommand } from "../context.ts";
import { describeGate } from "../describe.ts";
import { EXIT, exitCodeOf, Failure } from "../exit.ts";
import { readInput } from "../files.ts";
import { addFlags } from "../parser.ts";
import { REQUEST_FLAGS, type RequestFlags, requestOf } from "../request.ts";
import { digestOf, gateNameOf, parseToolCall, promptOf } from "../tool-call.ts";
import { duration } from "../values.ts";
import { deadline } from "../waiting.ts";

const FIELDS = [
  "slackChannel",
  "approvers",
  "exclude",
  "quorum",
  "expiresInSeconds",
  "title",
  "via",
  "private",
  "notify",
  "notifyNobody",
  "remindAfterSeconds",
] as const;

type Flags = Pick<RequestFlags, (typeof FIELDS)[number]> & { timeout: number };

/** Short of the ten minutes after which the host gives up on a hook and runs the tool. */
const DEFAULT_TIMEOUT = (9 * MINUTE) / SECOND;
const CANCEL_WITHIN = 4 * SECOND;
const LARGEST_INPUT = 1_000_000;

/** What the hook needs of its process, and no other command does. */
export interface HookContext extends Context {
  /** Opened only when it is read. */
  stdin(): Readable;
  /** By a signal to the process. */
  interrupted: AbortSignal;
}

export function addHook(program: Command, context: HookContext): void {
  const command = subcommand(
    program,
    "hook",
    "As a Claude Code PreToolUse hook, have a person approve a tool call; exits 2 unless they do",
    "acme/widgets#12 --approvers alice < call.json",
  )
    .argument("<item>", ITEM_HELP)
    .option("--timeout <time>", "then cancel the round and block the tool", duration, DEFAULT_TIMEOUT);
  addFlags(
    command,
    FIELDS.map((field) => REQUEST_FLAGS[field]),
  ).action((item: string, flags: Flags) => approve(context, item, flags));
}

async function approve(context: HookContext, item: string, { timeout, ...fields }: Flags): Promise<void> {
  const { terminal, stdin, interrupted } = context;
  const signal = AbortSignal.any([interrupted, deadline(timeout, "Nobody approved the call.")]);
  const client = connect(context, signal);
  const call = parseToolCall(await readInput(stdin(), LARGEST_INPUT, signal));
  const name = gateNameOf(call);
  // A bad item is refused here, before there is anything to cancel.
  gatePath(item, name);
  const prompt = promptOf(call, fields.private);
  const question = { kind: "approval", strict: true, digest: digestOf(call), prompt } as const;
  const request = await requestOf({ ...fields, ...question });

  let gate: Gate | undefined;
  try {
    gate = await persist(() => client.ask(item, name, request), { signal, within: FIRST_CONTACT });
    gate = await waitForGate(client, item, name, { round: gate, onOpen: (seen) => (gate = seen) });
  } catch (error) {
    if (gate?.blocked) terminal.note(`The gate is blocked: ${gate.blocked}`);
    // An interrupted request may have opened the round too.
    if (gate || signal.aborted) await takeBack(context, client, item, name, gate?.round);
    throw error;
  }
  if (exitCodeOf({ gate }) !== EXIT.done)
    throw new Failure(EXIT.usage, `The call was not approved.\n${describeGate(gate)}`);

  const permissionDecisionReason = describeGate(gate);
  terminal.jsonLine({
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow", permissionDecisionReason },
  });
  await terminal.flushed();
  interrupted.throwIfAborted();
  if (terminal.closed)
    throw new Failure(EXIT.usage, "The approval could not be handed over: standard output is closed.");
}

/** So that nobody approves a call that will not run. */
async function takeBack(context: Context, client: Tickmark, item: string, name: string, round?: number): Promise<void> {
  const signal = AbortSignal.timeout(CANCEL_WITHIN);
  const cancel = () => client.withSignal(signal).cancel(item, name, { round });
  await persist(cancel, { signal, within: CANCEL_WITHIN / 2 }).catch((error: unknown) =>
    context.terminal.note(`The gate ${name} could not be cancelled. ${failureOf(error).message}`),
  );
}
