// The Action's post step, which runs even when the job was cancelled or timed out.

import type { ParkingQuery } from "../api/parking.ts";
import { describeGate } from "../cli/describe.ts";
import { fitForLog } from "../cli/job.ts";
import { Terminal } from "../cli/terminal.ts";
import type { Tickmark } from "../client/client.ts";
import { TickmarkError } from "../client/connection.ts";
import { cancelRound } from "../client/wait.ts";
import { FIRST_CONTACT, retry } from "../common/retry.ts";
import { clientOf } from "./inputs.ts";
import { annotate, explain, loadPending, type Pending, type Runner } from "./runner.ts";

/** So that nobody approves a job that is gone. It only ever warns, since the main step has given the verdict. */
export async function cancelIfOpen(runner: Runner): Promise<void> {
  try {
    const pending = loadPending(runner);
    if (!pending) return;
    const client = clientOf(runner.env);
    const round = pending.round ?? (await roundOfRun(client, pending, runner.env.GITHUB_RUN_ID));
    if (round === null) return;
    const terminal = new Terminal(runner.stdout, runner.stderr);
    const step = runner.env.STATE_step;
    // When one leg of a matrix parks, GitHub cancels the others, and they must not take its round with them.
    if (step && (await othersParked(client, pending, { round, step })))
      return terminal.print("The gate stays open, since another job is parked on it.");
    const gate = await cancelRound(client, pending.item, { name: pending.name, round });
    terminal.print(describeGate(await fitForLog(runner.env, gate)));
  } catch (error) {
    annotate(runner, "warning", `The gate may still be open. ${explain(error)}`);
  }
}

/** Null if the service refuses. Then it refused the main step too, and nothing was opened or parked. */
const unlessRefused = <T>(call: Promise<T>): Promise<T | null> =>
  call.catch((error: unknown) => (error instanceof TickmarkError && !error.transient ? null : Promise.reject(error)));

/** Also takes back this step's own parking, in case it was cut short while it asked for that. */
async function othersParked(client: Tickmark, { item, name }: Pending, query: ParkingQuery): Promise<boolean> {
  const parking = await unlessRefused(retry(() => client.unpark(item, name, query), { within: FIRST_CONTACT }));
  return parking !== null && parking.others > 0;
}

/** The main step ended before it learnt its round. The current one is its own only if it bears this run's id. */
async function roundOfRun(client: Tickmark, { item, name, commit }: Pending, run?: string): Promise<number | null> {
  const gate = await unlessRefused(client.gate(item, name));
  // The round that a push opens bears the id of the run that asked first.
  if (!gate || (gate.request.followHead && gate.digest !== commit)) return null;
  return run && [gate.digest, gate.requestedBy?.run].includes(run) ? gate.round : null;
}
