// Re-runs a parked run once its round has passed and the run has ended.
import type { NoRerun } from "../../../api/parking.ts";
import { idOf } from "../../../rules/round.ts";
import { attemptOf, faultOfRerun, hasAttempt } from "../../../rules/waiting-runs.ts";
import { HOUR, MINUTE, SECOND } from "../../../time.ts";
import { RERUN_LIMITS, type Run, type RunRef, readRun, rerunFailedJobs } from "../../github/runs.ts";
import { repositoryDirectory } from "../../objects.ts";
import { UpstreamError } from "../../upstream.ts";
import type { Context } from "../state/context.ts";
import { gateOf } from "../state/views.ts";
import { type JobOf, notRerunEntry, rerunKey } from "../store/entries.ts";
import { allowsGates, isAnythingUnread, nextLook, READ_LASTS, type Sender, type Sending } from "./sender.ts";

type Job = JobOf<"rerun">;

type Outcome = "rerun" | NoRerun;
/** The outcome, or when to look again. */
type Progress = Outcome | number;

/** How long a run is watched for a re-run of unknown fate. */
const WATCH_FOR = 10 * MINUTE;
/** How long GitHub may refuse before that is taken as final. */
const REFUSED_FOR = HOUR;
/** The thread shows a pass, and nothing else would show that its run stays where it was. */
const TOLD: NoRerun[] = ["lapsed", "run-not-failed", "too-old", "refused", "unconfirmed"];

export const rerun: Sender<"rerun"> = {
  lifetime: RERUN_LIMITS.age,
  async send(sending, job) {
    const { store, entry } = sending;
    if (!hasAttempt(store.rounds.get(job).parked ?? [], job)) return store.outbox.remove(entry);
    const progress = await (job.askedAt ? confirm(sending, job, job.askedAt) : start(sending, job));
    if (typeof progress === "number") store.outbox.setResendAt(entry.key, [progress]);
    else store.transaction(() => finish(sending, job, progress));
  },
  onBlocked(context, job) {
    const refusedSince = context.store.outbox.find(rerunKey(job))?.failure?.refusedSince ?? Infinity;
    if (Date.now() - refusedSince >= REFUSED_FOR) finish(context, job, job.askedAt ? "unconfirmed" : "refused");
  },
  onAbandoned: (context, job) => finish(context, job, job.askedAt ? "unconfirmed" : "too-old"),
};

async function start(sending: Sending, job: Job): Promise<Progress> {
  const { store, github } = sending;
  const before = obstacleTo(sending, job);
  if (before) return before;
  const run = await readRun(github, runOf(sending, job));
  const fault = faultOfRun(run, job);
  if (fault === "rerun-since" && job.yieldedAt) return "rerun";
  if (fault) return fault === "running" ? nextLook(sending) : fault;

  // A no can undo the pass, and its delivery may have been lost.
  if (Date.now() - (job.readAt ?? 0) > READ_LASTS) {
    store.item.update({ hasMore: true });
    note(sending, { ...job, readAt: Date.now() });
    return Date.now() + SECOND;
  }

  const meanwhile = obstacleTo(sending, job);
  if (meanwhile) return meanwhile;
  if (await claimOf(sending, job).take()) return request(sending, { ...job, yieldedAt: undefined });
  const { yieldedAt = Date.now() } = job;
  note(sending, { ...job, yieldedAt });
  return watch(sending, yieldedAt);
}

/**
 * The call is repeated only if GitHub is known not to have acted on it. A 5xx does not show that, and neither does any
 * read, which may lag. Where nothing was started the claim is given back, since another gate's pass may outlast this one.
 */
async function request(sending: Sending, job: Job): Promise<Progress> {
  // Nothing is awaited between this check and the call.
  const obstacle = obstacleTo(sending, job);
  if (obstacle) {
    await claimOf(sending, job).release();
    return obstacle;
  }
  // Stored first, so that a crash during the call leaves the re-run unconfirmed, and it is not asked for again.
  note(sending, { ...job, askedAt: Date.now() });
  try {
    await rerunFailedJobs(sending.github, runOf(sending, job));
    return "rerun";
  } catch (error) {
    if (!(error instanceof UpstreamError) || error.mayHaveLanded) throw error;
    const { refused } = error.cause;
    note(sending, { ...job, refusedAt: refused ? (job.refusedAt ?? Date.now()) : undefined });
    await claimOf(sending, job).release();
    if (!(refused && job.refusedAt)) throw error;
    return Date.now() - job.refusedAt >= REFUSED_FOR ? "refused" : nextLook(sending);
  }
}

/** A later attempt shows that the run was re-run. The same attempt shows nothing, since the read may lag. */
async function confirm(sending: Sending, job: Job, askedAt: number): Promise<Progress> {
  const { run_attempt } = await readRun(sending.github, runOf(sending, job));
  return run_attempt > job.attempt ? "rerun" : watch(sending, askedAt);
}

const watch = (sending: Sending, since: number): Progress =>
  Date.now() - since >= WATCH_FOR ? "unconfirmed" : nextLook(sending);

/** What stands in the way on our side: for good, or until something that may undo the pass has been judged. */
function obstacleTo(sending: Sending, job: Job): Progress | null {
  const { store, config, entry } = sending;
  const [round, item] = [store.rounds.get(job), store.item.get()];
  const fault = faultOfRerun(round, store.standings.get(job.name), item, Date.now());
  if (fault) return fault === "contested" ? nextLook(sending) : fault;
  if (gateOf(sending, round).decision?.text === null) return "erased";
  if (!allowsGates(config, item)) return "disabled";
  if (Date.now() - entry.since >= RERUN_LIMITS.age) return "too-old";
  return isAnythingUnread(store, item) ? nextLook(sending) : null;
}

function faultOfRun({ status, conclusion, run_attempt, created_at }: Run, job: Job): NoRerun | "running" | null {
  if (run_attempt > job.attempt) return "rerun-since";
  if (created_at && Date.now() - created_at >= RERUN_LIMITS.age) return "too-old";
  // A read that lags can still show the end of the attempt before.
  if (run_attempt < job.attempt || status !== "completed") return "running";
  if (conclusion === "failure" || conclusion === "timed_out") return null;
  return conclusion === "cancelled" ? "run-cancelled" : "run-not-failed";
}

/** One attempt can be parked on several gates and items. The first of them to get here makes the call for all. */
function claimOf(context: Context, job: Job): { take(): Promise<boolean>; release(): Promise<void> } {
  const { repositoryId, number } = context.store.item.get();
  const [attempt, claimant] = [attemptOf(job), `${number} ${job.name} ${job.round}`];
  const inDirectory = repositoryDirectory(context.env, repositoryId);
  return {
    take: () => inDirectory((directory) => directory.claimRerun(attempt, claimant)),
    release: () => inDirectory((directory) => directory.releaseRerun(attempt, claimant)),
  };
}

function finish({ store }: Context, job: Job, outcome: Outcome): void {
  const about = { ...idOf(job), ...attemptOf(job) };
  store.events.add(
    outcome === "rerun" ? { type: "run.rerun", ...about } : { type: "run.not_rerun", ...about, cause: outcome },
  );
  if (outcome !== "rerun" && TOLD.includes(outcome)) store.outbox.enqueue(notRerunEntry(job, job, outcome));
  const entry = store.outbox.find(rerunKey(job));
  if (entry) store.outbox.remove(entry);
}

const note = ({ store, entry }: Sending, job: Job): void => store.outbox.update(entry.key, { job });

const runOf = ({ store }: Context, { run }: Job): RunRef => ({ repositoryId: store.item.get().repositoryId, id: run });
