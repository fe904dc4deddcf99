import { log } from "../../log.ts";
import { isOpen } from "../../rules/round.ts";
import { SECOND } from "../../time.ts";
import { GitHub } from "../github/client.ts";
import type { Budget } from "../upstream.ts";
import { announcement, notice, roundNotice } from "./effects/announcement.ts";
import { callback } from "./effects/callback.ts";
import { comment, duplicate, explanation, notRerun, reminder } from "./effects/comment.ts";
import { deployment } from "./effects/deployment.ts";
import { issueState } from "./effects/issue-state.ts";
import { index, listing, news, reindex } from "./effects/listing.ts";
import { record } from "./effects/record.ts";
import { rerun } from "./effects/rerun.ts";
import type { Sender } from "./effects/sender.ts";
import { hold, recheckTwins, status } from "./effects/status.ts";
import { waitingRun } from "./effects/waiting-run.ts";
import { GIVE_UP_AFTER } from "./schedule.ts";
import { type Context, githubOf } from "./state/context.ts";
import { asUpstream, noteFailure, noteMove } from "./state/failures.ts";
import { teams } from "./state/lookups.ts";
import type { Job } from "./store/entries.ts";
import type { OutboxEntry } from "./store/outbox.ts";
import { discover } from "./sync/follow.ts";

const EFFECTS: { [Type in Job["type"]]: Sender<Type> } = {
  comment,
  duplicate,
  explanation,
  reminder,
  teams,
  status,
  hold,
  "recheck-twins": recheckTwins,
  discover,
  "waiting-run": waitingRun,
  deployment,
  "issue-state": issueState,
  record,
  announcement,
  notice,
  "round-notice": roundNotice,
  callback,
  rerun,
  "not-rerun": notRerun,
  listing,
  index,
  news,
  reindex,
};

const senderOf = <Type extends Job["type"]>(type: Type): Sender<Type> => EFFECTS[type];

/** Longer than GitHub refuses a new token. */
const BLOCKED_AFTER = 10 * SECOND;

/** Makes one attempt at an outbox entry, and notes how it went. */
export async function send(context: Context, entry: OutboxEntry, budget: Budget): Promise<void> {
  const { store } = context;
  const { key, service, job, version } = entry;
  const effect = senderOf(job.type);
  const github =
    "repository" in job ? new GitHub(context.config, job.repository, { budget }) : githubOf(context, budget);
  try {
    await effect.send({ ...context, entry, budget, github }, job);
    store.outbox.complete(key, version);
  } catch (thrown) {
    const error = asUpstream(service, thrown);
    store.transaction(() => {
      const failure = noteFailure(store, job.type, error, entry.failure);
      noteMove(store, github, error);
      store.outbox.update(key, { failure, dueAt: failure.retryAt });
      // Nothing that an open round needs is ever given up.
      const lifetime = effect.lifetime ?? ("round" in job && isOpen(store.rounds.get(job)) ? Infinity : GIVE_UP_AFTER);
      if (Date.now() - entry.since >= lifetime) {
        store.outbox.remove(entry);
        log("upstream.abandoned", { workItem: store.trackedAs, service, operation: job.type });
        store.events.add({ type: "upstream.abandoned", service, operation: job.type });
        effect.onAbandoned?.(context, job);
      } else if (Date.now() - (failure.refusedSince ?? Infinity) >= BLOCKED_AFTER) effect.onBlocked?.(context, job);
    });
  }
}
