// The commit status of a gate that follows the head, and its copy on the merge queue's commit.
import { coversRepository } from "../../config/config.ts";
import { commentOf, type Round } from "../../gates/round.ts";
import { type CommitState, type CommitStatus, sharedStatus, statusOf } from "../../gates/status.ts";
import { LAG_LIMIT } from "../../github/delivery.ts";
import { findQueueEntry } from "../../github/find.ts";
import { postStatus } from "../../github/writes.ts";
import { commitDirectory } from "../../objects.ts";
import { DAY } from "../../time.ts";
import { UpstreamError } from "../../upstream.ts";
import { overwriting } from "../effects/posting.ts";
import type { Sender } from "../effects/sender.ts";
import type { Context } from "../state/context.ts";
import { commitOf } from "../state/statuses.ts";
import { queueStatusEntry } from "../store/entries.ts";
import type { JobOf } from "../store/outbox.ts";

export const status: Sender<JobOf<"status">> = {
  async send(sending, job) {
    const { store, github, entry } = sending;
    const { repositoryId, number, url } = store.item.get();
    const round = roundAbout(sending, job);
    const own = ownStatus(sending, round, job);
    const report = () => reportStatus(sending, job, commitOf(round, store.item.get()) === job.sha ? own.state : null);

    const all = await report();
    const twins = all.filter((each) => each.number !== number);
    // If the round changed during that call, the entry is sent again, and this older state must not be shown.
    if (store.outbox.find(entry.key)?.version !== entry.version || (job.onlyIfShared && !twins.length)) return;
    // A twin that is in the merge queue does not hear of this, and its commit there must keep up with the head.
    for (const { queueCommit: commit } of job.queueCommit ? [] : twins)
      if (commit) store.outbox.enqueue(queueStatusEntry(job, { commit, head: job.sha }));
    const shown = sharedStatus(own, number, all);
    const fields = {
      sha: job.queueCommit ?? job.sha,
      context: `tickmark/${job.name}`,
      target_url: commentOf(round)?.url ?? url,
    };
    await overwriting(sending, () => postStatus(github, repositoryId, { ...fields, ...shown }));
    // A twin that changed during the write may have written first, and would now be hidden by this.
    if (sharedStatus(own, number, await report()).state !== shown.state)
      store.outbox.enqueue({ ...entry, job: store.outbox.find(entry.key)?.job ?? job });
  },
};

/** A force-push can bring a commit back, and then the current round speaks for it. */
function roundAbout({ store }: Context, job: JobOf<"status">): Round {
  const current = store.rounds.current(job.name);
  return current?.question.followHead && current.question.digest === job.sha ? current : store.rounds.get(job);
}

function ownStatus({ store, config }: Context, round: Round, { sha, queueCommit }: JobOf<"status">): CommitStatus {
  const { repository, queue, contested } = store.item.get();
  const own = statusOf(round, store.standings.get(round.name), sha, Date.now());
  if (own.state !== "success") return own;
  if (contested?.includes(round.name)) return { state: "pending", description: "An answer waits to be judged" };
  if (!coversRepository(config, repository))
    return { state: "pending", description: "The repository is no longer configured" };
  const isForOtherBase =
    queue && queue.commit === queueCommit && queue.base !== (round.opening.item.base ?? queue.base);
  return isForOtherBase ? { state: "pending", description: "The base branch has changed" } : own;
}

/** Says what this pull request makes of the commit, or with null that it has left it. Returns what all of them say. */
function reportStatus({ store, env }: Context, { name, sha }: JobOf<"status">, state: CommitState | null) {
  const { repositoryId, number, queue } = store.item.get();
  const says = state && { state, queueCommit: queue?.head === sha ? queue.commit : null };
  return commitDirectory(env, repositoryId, sha)((directory) => directory.reportStatus(name, number, says));
}

/** A `merge_group` delivery is no evidence, so the queue's commit gets a status only once GitHub shows the entry. */
export const queue: Sender<JobOf<"queue">> = {
  // By then the queue has given up on the entry.
  lifetime: DAY,
  async send({ store, github, entry }, job) {
    const { commit } = job;
    const found = await findQueueEntry(github, store.item.get().nodeId);
    if (found?.commit !== commit) {
      if (Date.now() - entry.since < LAG_LIMIT)
        throw new UpstreamError("github", "GitHub does not show the merge queue's entry yet.");
      return store.deliveries.forget([job]);
    }
    store.transaction(() => {
      store.item.update({ queue: found });
      // The status follows a read, which finds a push or an objection whose delivery was lost.
      store.doorbells.add({ kind: "queued", commit, at: 0 });
    });
  },
  onAbandoned: ({ store }, job) => store.deliveries.forget([job]),
};
