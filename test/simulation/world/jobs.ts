// Workflow runs, and what their jobs ask of the service. A step that finds nothing to act on does nothing.

import { walter } from "../../support/cast.ts";
import { Actions } from "../../support/watched.ts";

export const AUDIENCE = "tickmark";
/** Making its key is slow, so all histories share it. */
export const issuer = new Actions({ now: () => Date.now() });

export function jobsOn(item, world) {
  const { runs, repository, clock } = world;

  /** On the gate's last round that was posted. A run that has ended has no job left, so another takes its place. */
  async function call(method, { run: slot, gate }) {
    const post = item.truth.posts.findLast((each) => each.role === "gate" && each.gate === (gate ?? each.gate));
    if (!post) return;
    if (!runs[slot] || hasEnded(world, runs[slot])) runs[slot] = noted(world, repository.runs.start());
    const run = runs[slot];
    const job = issuer.job({ repository, actor: walter, runId: run.id, runAttempt: run.attempt });
    const request = { method, at: clock.now, run, attempt: run.attempt, gate: post.gate, round: post.round };
    item.truth.parkings.push(request);
    const path = `/gates/${post.gate}/parking?round=${post.round}&step=ask`;
    const { status, body } = await item.api(method, path, undefined, job.token(AUDIENCE));
    Object.assign(request, { isParked: body.parked, answeredAt: clock.now });
    item.note(`${method} ${path}, run ${run.id}, attempt ${request.attempt}: ${status} ${body.parked ?? body.code}`);
  }

  return {
    park: (step) => call("PUT", step),
    unpark: (step) => call("DELETE", step),
    endRun: ({ run, conclusion }) => endRun(world, runs[run], conclusion),
    rerunByHand({ run: slot }) {
      if (!runs[slot] || !hasEnded(world, runs[slot])) return;
      runs[slot].rerun();
      noted(world, runs[slot], { byHand: true });
    },
  };
}

export function endRun(world, run, conclusion = "failure") {
  if (!run || hasEnded(world, run)) return;
  run.finish(conclusion);
  noted(world, run, { conclusion });
}

/** Records the re-run that a call which has just been served started, if GitHub accepted it. */
export function noteRerun(world, call) {
  const { runChanges } = world.truth;
  const run = world.repository.runs.find(call.runId);
  if (run.attempt > runChanges.findLast((change) => change.run === run).attempt) noted(world, run, { call });
}

const hasEnded = ({ truth }, run) => !!truth.runChanges.findLast((change) => change.run === run).conclusion;

function noted({ truth, clock, repository }, run, fields) {
  truth.runChanges.push({ run, attempt: run.attempt, at: clock.now, visibleAt: repository.visibleAt(), ...fields });
  return run;
}
