import { commentOf, decisionOf, idOf, type Round } from "../../../rules/round.ts";
import { type DeploymentVerdict, LONGEST_WAIT, verdictOn } from "../../../rules/waiting-runs.ts";
import { answerDeployment, type RunRef, readRun, waitingEnvironments } from "../../github/runs.ts";
import { runInbox } from "../../objects.ts";
import { hasTimedOut, LATE_WRITE, UpstreamError } from "../../upstream.ts";
import { deploymentEntry, type JobOf } from "../store/entries.ts";
import { sync } from "../sync/sync.ts";
import { allowsGates, isAnythingUnread, nextLook, READ_LASTS, type Sender, type Sending } from "./sender.ts";

type Job = JobOf<"deployment">;
type Answer = Parameters<typeof answerDeployment>[2];

/** GitHub's call names neither a job nor an attempt, so it is made only while the run still waits as it was asked about. */
export const deployment: Sender<"deployment"> = {
  lifetime: LONGEST_WAIT,
  async send(sending, job) {
    const { store, github, entry } = sending;
    const round = store.rounds.get(job);
    const { requestedBy } = round;
    if (!requestedBy.deployment || !requestedBy.run) return;
    const passed = decisionOf(round)?.passed;
    // A no can undo the pass, and its delivery may have been lost.
    if (passed && (entry.failure || Date.now() - store.item.get().triedAt > READ_LASTS)) {
      const failure = await sync(sending, sending.budget);
      if (failure && verdictNow(sending, job)?.state !== "rejected") throw failure;
    }
    const lookAgain = () => store.outbox.setResendAt(entry.key, [nextLook(sending)]);
    if (!verdictNow(sending, job)) return lookAgain();
    const { environment, attempt } = requestedBy.deployment;
    const run = { repositoryId: store.item.get().repositoryId, id: requestedBy.run };
    const { run_attempt, updated_at } = await readRun(github, run);
    if (run_attempt < attempt) throw new UpstreamError("github", "GitHub does not show the run's attempt yet.");

    // Nothing is awaited between these checks and the call.
    const later = store.rounds.all(job.name).slice(job.round);
    // The answer is left to a later round about the same environment, unless it is a no.
    if (passed !== false && later.some((each) => each.requestedBy.deployment?.environment === environment)) return;
    const verdict = verdictNow(sending, job);
    if (!verdict) return lookAgain();
    const address = commentOf(store.rounds.get(job))?.url ?? store.item.get().url;
    const answer = { environment, state: verdict.state, comment: `${verdict.why}. ${address}` };
    // The next attempt's delivery may have been lost, or have met a read that still showed this one.
    if (run_attempt > attempt && !later.length) await recheckWaitingRun(sending, run, environment);
    const state = run_attempt === attempt && (await deliver(sending, job, { ...run, updatedAt: updated_at }, answer));
    store.events.add({ type: "deployment.answered", ...idOf(job), environment, state: state || "not-waiting" });
  },
};

/** False if no job waits. An approval of unknown fate is repeated only to a run that has not changed since. */
async function deliver(
  sending: Sending,
  job: Job,
  { updatedAt, ...run }: RunRef & { updatedAt?: number },
  answer: Answer,
): Promise<Answer["state"] | "unconfirmed" | false> {
  const { store, github, entry } = sending;
  // The first may have released its job, and a second would release the next.
  if (answer.state === "approved" && job.unconfirmed && job.unconfirmed.runUpdatedAt !== updatedAt)
    return (await recheckWaitingRun(sending, run, answer.environment)) && "unconfirmed";

  const sentAt = Date.now();
  const runUpdatedAt = job.unconfirmed?.runUpdatedAt ?? updatedAt;
  const noteDoubt = (mayLandUntil: number) =>
    store.outbox.update(entry.key, { job: { ...job, unconfirmed: { runUpdatedAt, mayLandUntil } } });
  // Stored first, so that a crash during the call leaves the doubt too.
  noteDoubt(sentAt + LATE_WRITE);
  try {
    return (await answerDeployment(github, run, answer)) && answer.state;
  } catch (error) {
    if (error instanceof UpstreamError && !error.mayHaveLanded) store.outbox.update(entry.key, { job });
    else if (!hasTimedOut(sentAt)) noteDoubt(0);
    throw error;
  }
}

/** False if no job waits on that environment. */
async function recheckWaitingRun({ env, store, github }: Sending, run: RunRef, environment: string): Promise<boolean> {
  if (!(await waitingEnvironments(github, run)).includes(environment)) return false;
  const { repository, repositoryId } = store.item.get();
  const waiting = { repository, repositoryId, run: run.id, environment, deliveryId: crypto.randomUUID() };
  await runInbox(env, waiting)((inbox) => inbox.receiveWaitingRun(waiting));
  return true;
}

/** Null while something that may undo a pass is unjudged or may be unread, and while an earlier answer may still land. */
function verdictNow({ store, config }: Sending, job: Job): DeploymentVerdict | null {
  const item = store.item.get();
  const verdict = verdictOn(store.rounds.get(job), store.standings.get(job.name), item, Date.now());
  if (verdict?.state !== "approved") return verdict;
  if (!allowsGates(config, item)) return { state: "rejected", why: "The settings no longer allow gates here" };
  const owesNo = (round: Round) => decisionOf(round)?.passed === false && store.outbox.find(deploymentEntry(round).key);
  if (store.rounds.all(job.name).some(owesNo)) return null;
  return isAnythingUnread(store, item) || Date.now() < (job.unconfirmed?.mayLandUntil ?? 0) ? null : verdict;
}
