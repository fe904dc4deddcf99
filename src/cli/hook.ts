// A PreToolUse hook's host runs the tool on any exit code but 2, so main.ts and program.ts turn every failure into that.

import type { Readable } from "node:stream";
import type { Tickmark } from "../client/client.ts";
import { itemParts, parseRepository } from "../client/names.ts";
import { waitForGate } from "../client/wait.ts";
import { askAbout, type Gates } from "../common/hook/ask.ts";
import { type LaterEvent, laterEventIn, parseToolCall, refuseSecrets } from "../common/hook/tool-call.ts";
import { allowedToolUse, permissionOf, type Verdict } from "../common/hook/verdict.ts";
import { FIRST_CONTACT, isTransient, retry } from "../common/retry.ts";
import { deadline } from "./await-round.ts";
import { type Context, connect, failureOf } from "./context.ts";
import { EXIT, Failure, misuse } from "./exit.ts";
import { readInput } from "./files.ts";
import { refuseOwnEvent } from "./job.ts";
import { type RequestFlags, requestOf } from "./request.ts";

export type HookFlags = RequestFlags & { timeout: number; remember?: number; public?: boolean };

/** A tool's response comes along, and may be far larger than any call that can be asked about. */
const LARGEST_INPUT = 256 * 1024 * 1024;
/** In seconds. The host waits for this after every tool call. */
const TELL_WITHIN = 5;

/** What the hook needs of its process, and no other command does. */
export interface HookContext extends Context {
  /** Opened only when it is read. */
  stdin(): Readable;
  /** By a signal to the process. */
  interrupted: AbortSignal;
}

export async function runHook(context: HookContext, where: string, flags: HookFlags): Promise<void> {
  const signal = AbortSignal.any([context.interrupted, deadline(flags.timeout, "Nobody approved the call.")]);
  const json = await readJson(context.stdin(), signal);
  const later = laterEventIn(json);
  return later ? tell(context, where, later) : approve(context, where, flags, json, signal);
}

/** For a command line that is wrong. With a person at the terminal, no input comes. */
export const isLaterEvent = ({ stdin }: HookContext): Promise<boolean> =>
  readJson(stdin(), deadline(1, "")).then(
    (json) => !!laterEventIn(json),
    () => false,
  );

function placeOf(where: string): { repository: string; item?: string } {
  const repository = parseRepository(where);
  if (repository) return { repository };
  const parts = itemParts(where);
  return { repository: parts.repository, item: String(parts.id) };
}

/** It never fails, since exit code 2 would keep the host from stopping. */
async function tell(context: HookContext, where: string, event: LaterEvent): Promise<void> {
  try {
    const { repository, item } = placeOf(where);
    const client = connect(context, deadline(TELL_WITHIN, "Open prompts were left to expire."));
    await client.hook(repository, event, { item });
  } catch (error) {
    context.terminal.note(`tickmark: ${failureOf(error).message}`);
  }
  context.terminal.jsonLine({});
}

async function approve(
  context: HookContext,
  where: string,
  flags: HookFlags,
  json: unknown,
  signal: AbortSignal,
): Promise<void> {
  const { env, terminal, interrupted } = context;
  const { timeout, remember, public: isPublic, private: isPrivate, ...rest } = flags;
  const client = connect(context, signal);
  await refuseOwnEvent(env);
  const call = parseToolCall(json);
  refuseSecrets([env.TICKMARK_TOKEN, env.ACTIONS_ID_TOKEN_REQUEST_TOKEN], call, flags.title);
  const caller = env.TICKMARK_TOKEN?.trim() || (env.GITHUB_RUN_ID ?? "");
  const { repository, item } = placeOf(where);
  const fields = await requestOf(rest);
  const hook = { caller, item, timeout, remember, private: isPrivate, public: isPublic, fields };
  const verdict = await askAbout(call, hook, (id) => gatesOf(client, `${repository}#${id}`), signal).catch(
    (error: unknown): Verdict => {
      if (isTransient(error)) return { is: "none", why: failureOf(error).message };
      throw error;
    },
  );
  interrupted.throwIfAborted();
  if (!verdict || call.event === "permissionrequest") {
    if (verdict?.is === "none") terminal.note(verdict.why);
    return handOver(context, permissionOf(verdict));
  }
  if (verdict.is !== "allow") throw new Failure(EXIT.usage, `The call was not approved.\n${verdict.why}`);
  return handOver(context, allowedToolUse(verdict));
}

async function readJson(stdin: Readable, signal: AbortSignal): Promise<unknown> {
  const text = await readInput(stdin, LARGEST_INPUT, signal);
  try {
    return JSON.parse(text);
  } catch {
    throw misuse("Standard input is not a tool call: it is not JSON.");
  }
}

function gatesOf(client: Tickmark, item: string): Gates {
  const retried = <T>(signal: AbortSignal, call: (client: Tickmark) => Promise<T>) =>
    retry(() => call(client.withSignal(signal)), { signal, within: FIRST_CONTACT });
  return {
    ask: (name, request, placing, signal) => retried(signal, (client) => client.ask(item, name, request, placing)),
    read: (name, round, signal) => retried(signal, (client) => client.gate(item, name, { round })),
    attachment: ({ name, round }, signal) => retried(signal, (client) => client.attachment(item, name, { round })),
    sync: (signal) => retried(signal, (client) => client.sync(item)),
    cancel: ({ name, round }, signal) => retried(signal, (client) => client.cancel(item, name, { round })),
    wait: (gate, signal) => waitForGate(client.withSignal(signal), item, gate.name, { round: gate }),
  };
}

async function handOver({ terminal, interrupted }: HookContext, output: object): Promise<void> {
  terminal.jsonLine(output);
  await terminal.flushed();
  interrupted.throwIfAborted();
  if (terminal.closed)
    throw new Failure(EXIT.usage, "The approval could not be handed over: standard output is closed.");
}
