import {
  FIRST_CONTACT,
  Terminal,
  TickmarkError,
  annotate,
  cancelRound,
  clientOf,
  describeGate,
  explain,
  fitForLog,
  loadPending,
  retry
} from "./shared.js";

// src/action/cancel.ts
async function cancelIfOpen(runner) {
  try {
    const pending = loadPending(runner);
    if (!pending) return;
    const client = clientOf(runner.env);
    const round = pending.round ?? await roundOfRun(client, pending, runner.env.GITHUB_RUN_ID);
    if (round === null) return;
    const terminal = new Terminal(runner.stdout, runner.stderr);
    const step = runner.env.STATE_step;
    if (step && await othersParked(client, pending, { round, step }))
      return terminal.print("The gate stays open, since another job is parked on it.");
    const gate = await cancelRound(client, pending.item, { name: pending.name, round });
    terminal.print(describeGate(await fitForLog(runner.env, gate)));
  } catch (error) {
    annotate(runner, "warning", `The gate may still be open. ${explain(error)}`);
  }
}
var unlessRefused = (call) => call.catch((error) => error instanceof TickmarkError && !error.transient ? null : Promise.reject(error));
async function othersParked(client, { item, name }, query) {
  const parking = await unlessRefused(retry(() => client.unpark(item, name, query), { within: FIRST_CONTACT }));
  return parking !== null && parking.others > 0;
}
async function roundOfRun(client, { item, name, commit }, run) {
  const gate = await unlessRefused(client.gate(item, name));
  if (!gate || gate.request.followHead && gate.digest !== commit) return null;
  return run && [gate.digest, gate.requestedBy?.run].includes(run) ? gate.round : null;
}

// src/action/post.ts
await cancelIfOpen(process);
