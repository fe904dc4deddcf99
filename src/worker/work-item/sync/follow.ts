// Keeps up with a pull request: its head, its base, its place in the merge queue, and its twins.
import { apply } from "../../../rules/apply.ts";
import { hasPaths } from "../../../rules/policy.ts";
import type { ItemNews } from "../../../rules/pull-request.ts";
import { decisionOf, type Round, reopensOnPush } from "../../../rules/round.ts";
import { NotInstalled } from "../../github/client.ts";
import { LAG_LIMIT, lagsBehind } from "../../github/delivery.ts";
import { findItem } from "../../github/find.ts";
import type { Thread } from "../../github/thread.ts";
import { learnName, presentName } from "../../repository-names.ts";
import { UpstreamError } from "../../upstream.ts";
import type { Sender } from "../effects/sender.ts";
import { dispatch, stateOf } from "../state/commit.ts";
import type { Context } from "../state/context.ts";
import { moveUnfollowed } from "../state/statuses.ts";
import { track } from "../state/track.ts";
import type { PendingDoorbell } from "../store/doorbells.ts";
import { recheckTwinsEntry, statusEntry } from "../store/entries.ts";

/** Applies a closing, a push, a new base or a reopening. */
export function followPullRequest(context: Context, news: ItemNews): void {
  dispatch(context, { type: "item", ...news });
  moveUnfollowed(context.store, news.item);
}

/** Whether following the pull request to this state would look at its files. It changes nothing. */
export const needsFiles = (context: Context, news: ItemNews): boolean =>
  hasPaths(context.config.policies, context.store.item.get()) &&
  apply(stateOf(context), { type: "item", ...news }).needsFiles;

/** Gives the merge queue's commit the status of each gate that its head has one for. Call it once the read's acts are judged. */
export function followQueue({ store }: Context, thread: Thread, doorbells: PendingDoorbell[]): void {
  const { queueCommit: commit, head, base, closedAt } = thread;
  const item = store.item.get();
  const isAnnounced = doorbells.some(({ kind }) => kind === "queued");
  // An App that may not see merge queues at all is refused whether or not there is one.
  const seemsQueued = closedAt === null && (isAnnounced || item.queueNeeds || thread.queueNeeds === "Contents: read");
  store.item.update({ queueNeeds: seemsQueued ? thread.queueNeeds : null });
  const isNews = commit !== item.queue?.commit || doorbells.some((each) => "commit" in each && each.commit === commit);
  if (!commit || !head || !base || !isNews) return;
  store.item.update({ queue: { commit, head, base } });
  const unfollowed = Object.keys(item.unfollowed).flatMap((name) => store.rounds.current(name) ?? []);
  for (const gate of [...store.rounds.live().filter(reopensOnPush), ...unfollowed, ...store.standings.exempt()])
    store.outbox.enqueue(statusEntry(gate, { sha: head, queueCommit: commit }));
}

/** `known` are the rounds as they were before the read. A read that a twin asked for asks none back. */
export function recheckTwins({ store }: Context, known: Round[], doorbells: PendingDoorbell[]): void {
  if (doorbells.some(({ kind }) => kind === "twin")) return;
  for (const round of known) {
    const { digest } = round.question;
    if (digest && decisionOf(round)?.passed && !round.itemClosed)
      store.outbox.enqueue(recheckTwinsEntry(round, digest));
  }
  for (const gate of store.standings.exempt()) store.outbox.enqueue(recheckTwinsEntry(gate, gate.exemption.head));
}

/** Starts to track a pull request that no caller has asked about, because a policy puts a gate on it. */
export const discover: Sender<"discover"> = {
  async send(sending, { repositoryId, number, doorbell }) {
    const { store, github, entry, env } = sending;
    let found = await findItem(github, number).catch((error: unknown) => {
      if (!(error instanceof NotInstalled)) throw error;
    });
    // Its repository may have been renamed since the delivery, and another may have taken the old name.
    if (found?.repositoryId !== repositoryId) {
      github.repository = (await presentName(env, repositoryId)) ?? github.repository;
      found = await findItem(github, number);
    }
    if (!("repository" in found) || found.repositoryId !== repositoryId) {
      if (Date.now() - entry.since < LAG_LIMIT)
        throw new UpstreamError("github", "GitHub does not show the pull request yet.");
      return store.deliveries.forget([doorbell]);
    }
    const knownAs = await learnName(env, { id: repositoryId, name: found.repository });
    store.transaction(() => {
      track(store, { ...found, knownAs });
      const { head, base, updatedAt: at } = found;
      const news = { known: [], item: found, announced: [] };
      // Only a read looks at the files.
      if (head && base && needsFiles(sending, news)) store.doorbells.add({ kind: "pushed", head, base, at });
      else followPullRequest(sending, news);
      if (lagsBehind(found, doorbell)) store.doorbells.add(doorbell);
    });
  },
  onAbandoned: ({ store }, { doorbell }) => store.deliveries.forget([doorbell]),
};
