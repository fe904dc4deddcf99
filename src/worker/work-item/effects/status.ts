// The commit status of a gate that follows the head, and its copy on the merge queue's commit.
import { coversRepository } from "../../../common/config/config.ts";
import { hasPaths } from "../../../rules/policy.ts";
import { commentOf, type Round } from "../../../rules/round.ts";
import { type CommitState, type CommitStatus, sharedStatus, statusOf } from "../../../rules/status.ts";
import { postStatus } from "../../github/writes.ts";
import { commitDirectory, itemKey, workItem } from "../../objects.ts";
import { UpstreamError } from "../../upstream.ts";
import type { Context } from "../state/context.ts";
import { headOf, twinsEntry } from "../state/statuses.ts";
import { type JobOf, statusEntry, statusKey } from "../store/entries.ts";
import { overwriting } from "./posting.ts";
import type { Sender } from "./sender.ts";

export const status: Sender<"status"> = {
  async send(sending, job) {
    const { store, config, github, entry } = sending;
    const { repositoryId, number, url } = store.item.get();
    const round = roundAbout(sending, job);
    const own = ownStatus(sending, round, job);

    if (own.state === "success") await awaitTwins(sending, job);
    // Twins look for this pull request at its old head and then at its new one, so it arrives before it leaves.
    else if (hasPaths(config.policies, store.item.get())) await reportHold(sending, job.name, job.sha);
    const all = await reportStatus(sending, job);
    const twins = all.filter((each) => each.number !== number);
    // If the round changed during that call, the entry is sent again, and this older state must not be shown.
    if (store.outbox.find(entry.key)?.version !== entry.version || (job.onlyIfShared && !twins.length)) return;
    // A twin that is in the merge queue does not hear of this, and its commit there must keep up with the head.
    for (const { queueCommit } of job.queueCommit ? [] : twins)
      if (queueCommit) store.outbox.enqueue(statusEntry(job, { sha: job.sha, queueCommit }));
    const shown = sharedStatus(own, number, all);
    const fields = {
      sha: job.queueCommit ?? job.sha,
      context: `tickmark/${job.name}`,
      target_url: (round && commentOf(round)?.url) ?? url,
    };
    await overwriting(sending, () => postStatus(github, repositoryId, { ...fields, ...shown }));
    // A twin that changed during the write may have written first, and would now be hidden by this.
    if (sharedStatus(own, number, await reportStatus(sending, job)).state !== shown.state)
      store.outbox.enqueue({ ...entry, job: store.outbox.find(entry.key)?.job ?? job });
  },
};

/** Whether this pull request would say success, were the status sent now. */
export const isPass = (context: Context, job: JobOf<"status">): boolean =>
  ownStatus(context, roundAbout(context, job), job).state === "success";

/** A force-push can bring a commit back, and then the current round speaks for it. No round speaks for one that is exempt. */
function roundAbout({ store }: Context, job: JobOf<"status">): Round | undefined {
  const current = store.rounds.current(job.name);
  if (store.standings.get(job.name).exemption?.head === job.sha) return undefined;
  if (current?.question.followHead && current.question.digest === job.sha) return current;
  return "round" in job ? store.rounds.get(job) : undefined;
}

function ownStatus(
  { store, config }: Context,
  round: Round | undefined,
  { name, sha, queueCommit }: JobOf<"status">,
): CommitStatus {
  const item = store.item.get();
  const { queue } = item;
  const standing = store.standings.get(name);
  const view = round?.opening.item ?? standing.exemption;
  const isQueuedForOtherBase = !!queue && queue.commit === queueCommit && queue.base !== (view?.base ?? queue.base);
  const hasOtherBase = isQueuedForOtherBase || (!!view && store.doorbells.announceOtherBase(view));
  const holds = { ...item, hasOtherBase, isConfigured: coversRepository(config, item.repository) };
  return statusOf(round, standing, sha, holds, Date.now());
}

/** What this pull request now says to the others that have the commit; null if it has left it. */
function stateForTwins(context: Context, job: JobOf<"status">): CommitState | null {
  const round = roundAbout(context, job);
  if (headOf(context.store, job.name, round) !== job.sha) return null;
  // Twins share the head, so what holds back only the queue's commit is nothing to them.
  return ownStatus(context, round, { ...job, queueCommit: undefined }).state;
}

/** Records that with the commit, and returns what all of its pull requests say. */
function reportStatus(context: Context, job: JobOf<"status">) {
  const { store, env } = context;
  const { name, sha } = job;
  const state = stateForTwins(context, job);
  const { repositoryId, number, queue } = store.item.get();
  const view = store.standings.get(name).exemption ?? store.rounds.current(name)?.opening.item;
  // A twin must not turn green a queue's commit that was made for another base.
  const isQueued = queue?.head === sha && queue.base === (view?.base ?? queue.base);
  const says = state && { state, queueCommit: isQueued ? queue.commit : null };
  return commitDirectory(env, repositoryId, sha)((directory) => directory.reportStatus(name, number, says));
}

/**
 * An exemption comes at once, so it could show before its twins have a say: those that a delivery has announced, and
 * those that shared the last head, since one push moves every pull request from a branch.
 */
async function awaitTwins({ store, env }: Context, { name, sha }: JobOf<"status">): Promise<void> {
  const { repositoryId, number } = store.item.get();
  const { exemption } = store.standings.get(name);
  if (!exemption) return;
  const { previousHead, at } = exemption;
  const former = previousHead
    ? await commitDirectory(env, repositoryId, previousHead)((directory) => directory.statuses(name))
    : [];
  const announced = await commitDirectory(env, repositoryId, sha)((directory) => directory.unreported(name));
  for (const twin of new Set([...former.map((each) => each.number), ...announced]))
    if (
      twin !== number &&
      (await workItem(env, itemKey(repositoryId, twin))((item) => item.mayHoldBack(name, sha, at)))
    )
      throw new UpstreamError("github", `The status waits for #${twin}, which may have the same commit.`);
}

/** Records the gate's hold on its head without waiting for the status to be sent, so that no twin turns it green. */
export async function reportHold(context: Context, name: string, unlessAt?: string): Promise<void> {
  const { store } = context;
  const head = headOf(store, name, store.rounds.current(name));
  const owed = head && head !== unlessAt && owedHold(context, name, head);
  if (!owed) return;
  const said = stateForTwins(context, owed);
  await reportStatus(context, owed);
  // This may have landed on top of a later report.
  if (stateForTwins(context, owed) !== said)
    store.transaction(() => store.outbox.enqueue(twinsEntry(store, owed, head)));
}

export const hold: Sender<"hold"> = { send: (sending, { name }) => reportHold(sending, name) };

/** The status that is still to be sent for a commit, unless it is a success. */
export function owedHold(context: Context, name: string, sha: string): JobOf<"status"> | undefined {
  const job = context.store.outbox.find(statusKey(name, sha))?.job;
  return job?.type === "status" && !isPass(context, job) ? job : undefined;
}

/** A twin's closing may have gone unheard, and then nothing else would end its hold on the commit. */
export const recheckTwins: Sender<"recheck-twins"> = {
  async send({ store, env }, { name, sha }) {
    const { repositoryId, number } = store.item.get();
    const all = await commitDirectory(env, repositoryId, sha)((directory) => directory.statuses(name));
    for (const twin of all.filter((each) => each.number !== number && each.state !== "success"))
      await workItem(env, itemKey(repositoryId, twin.number))((item) => item.recheck());
  },
};
