import { isOpen } from "../../gates/round.ts";
import { log } from "../../log.ts";
import { DAY } from "../../time.ts";
import type { Budget } from "../../upstream.ts";
import { type Context, githubOf } from "../context.ts";
import { asUpstream, noteFailure } from "../failures.ts";
import type { Job, JobOf, OutboxEntry } from "../store/outbox.ts";
import { callback } from "./callback.ts";
import { comment, duplicate } from "./comment.ts";
import type { Effect } from "./effect.ts";
import { explanation } from "./explanation.ts";
import { listing } from "./listing.ts";
import { record } from "./record.ts";
import { announcement, notice } from "./slack.ts";
import { status } from "./status.ts";

const EFFECTS: { [Type in Job["type"]]: Effect<JobOf<Type>> } = {
  comment,
  duplicate,
  explanation,
  status,
  record,
  announcement,
  notice,
  callback,
  listing,
};

/** Makes one attempt at an outbox entry, and notes how it went. */
export async function send(context: Context, entry: OutboxEntry, budget: Budget): Promise<void> {
  const { store } = context;
  const { key, service, job, version } = entry;
  const effect: Effect<Job> = EFFECTS[job.type];
  try {
    await effect.send({ ...context, entry, budget, github: githubOf(context, budget) }, job);
    store.outbox.complete(key, version);
  } catch (thrown) {
    const error = asUpstream(service, thrown);
    store.transaction(() => {
      const failure = noteFailure(store, job.type, error, entry.failure);
      store.outbox.update(key, { failure, dueAt: failure.retryAt });
      // Nothing that an open round needs is ever given up.
      const lifetime = effect.lifetime ?? ("round" in job && isOpen(store.rounds.get(job)) ? Infinity : 7 * DAY);
      if (Date.now() - entry.since >= lifetime) {
        store.outbox.remove(entry);
        log("upstream.abandoned", { workItem: store.workItem, service, operation: job.type });
        store.events.add({ type: "upstream.abandoned", service, operation: job.type });
        effect.onAbandoned?.(context, job);
      } else if (failure.refused && entry.failure?.refused) effect.onBlocked?.(context, job);
    });
  }
}
