// The Action's main step.

import type { Gate } from "../api/gate.ts";
import { awaitRound, deadline, reportingRetries, WAIT_FLAGS, type WaitFlags } from "../cli/await-round.ts";
import { type Context, failureOf } from "../cli/context.ts";
import { describeGate, describeStop } from "../cli/describe.ts";
import { EXIT, type ExitCode } from "../cli/exit.ts";
import { fitForLog } from "../cli/job.ts";
import { requestOf } from "../cli/request.ts";
import { Terminal } from "../cli/terminal.ts";
import type { Tickmark } from "../client/client.ts";
import { TickmarkError } from "../client/connection.ts";
import { gatePath } from "../client/names.ts";
import { allEvents } from "../client/pages.ts";
import { FIRST_CONTACT } from "../common/retry.ts";
import { clientOf, eventOf, flagsOf, itemOf, requestFlagsOf, required } from "./inputs.ts";
import { type Job, openRound } from "./open.ts";
import { PARK_FLAGS, type ParkFlags, waitOrPark } from "./park.ts";
import { annotate, explain, type Runner, reportParked, savePending, summarize } from "./runner.ts";

/** Opens the gate and waits for it. Resolves to the exit code that `ask` would have. */
export async function ask(runner: Runner): Promise<ExitCode> {
  try {
    return await askAndWait(runner);
  } catch (error) {
    annotate(runner, "error", explain(error));
    return failureOf(error).exitCode;
  }
}

async function askAndWait(runner: Runner): Promise<ExitCode> {
  const { env, stdout, stderr } = runner;
  const context: Context = { env, terminal: new Terminal(stdout, stderr), exitCode: EXIT.unread };
  const { timeout, stopOn } = flagsOf<WaitFlags>(env, WAIT_FLAGS);
  const { parkAfter } = flagsOf<ParkFlags>(env, PARK_FLAGS);
  if (parkAfter && timeout && timeout <= parkAfter)
    annotate(runner, "warning", "The job will never park, since timeout is no longer than park-after.");
  const client = clientOf(env, timeout ? deadline(timeout, "The post step cancels the round.") : undefined);
  const event = await eventOf(env);
  const [item, name] = [itemOf(env, event), required(env, "name")];
  gatePath(item, name);
  const request = await requestOf(requestFlagsOf(env));

  const retries = { ...reportingRetries(context), signal: client.signal, within: FIRST_CONTACT };
  const job = { runner, event, client, retries, item, name };
  const opened = await openRound(job, request);

  const wait = (waiter: Tickmark) => awaitRound(context, waiter, item, name, { round: opened, stopOn, isLogged: true });
  const waited = await (parkAfter ? waitOrPark(job, opened, parkAfter, wait) : wait(client));
  if ("parked" in waited) {
    await savePending(runner, null);
    await reportParked(runner, item, waited.parked);
    return EXIT.unread;
  }
  if (waited.gate.state !== "open") await savePending(runner, null);
  waited.gate = await fitForLog(env, waited.gate);
  await summarize(runner, item, waited, context.exitCode);
  if (context.exitCode !== EXIT.done) {
    annotate(runner, "error", waited.stop ? describeStop(waited.stop) : describeGate(waited.gate));
    if (!waited.stop) await explainSibling(job, waited.gate);
  }
  return context.exitCode;
}

const SIBLING_ADVICE =
  "Ask in one job that the others need, or give each job's gate its own name, as with a matrix value.";

/**
 * Says so when another job of the same run, such as a leg of a matrix, has ended this job's round.
 * The step has failed already, so a read that fails here changes nothing.
 */
async function explainSibling(job: Job, gate: Gate): Promise<void> {
  const cause = await whatSiblingDid(job, gate).catch((error: unknown) => {
    if (!(error instanceof TickmarkError)) throw error;
  });
  if (cause) annotate(job.runner, "error", `Another job of this run ${cause}. ${SIBLING_ADVICE}`);
}

async function whatSiblingDid({ runner, client, item }: Job, { name, round, state }: Gate): Promise<string | null> {
  const run = runner.env.GITHUB_RUN_ID;
  if (!run || (state !== "stale" && state !== "cancelled")) return null;
  for (const event of await allEvents(client, item)) {
    if (!("by" in event) || event.by?.run !== run || event.name !== name) continue;
    if (event.type === "gate.opened" && event.round === round + 1 && state === "stale")
      return `asked something else under the name ${name}, which made this job's round stale`;
    if (event.type === "gate.cancelled" && event.round === round)
      return `cancelled the round of ${name} that they shared, as a job does when it ends without an answer`;
  }
  return null;
}
