import { log } from "../../log.ts";
import { repositoryDirectory } from "../../objects.ts";
import { Slack } from "../../slack/client.ts";
import { DAY } from "../../time.ts";
import type { Budget } from "../../upstream.ts";
import { type Context, githubOf } from "../context.ts";
import { asUpstream, noteFailure } from "../failures.ts";
import { tellThread } from "../refusals.ts";
import type { Owed } from "../store/outbox.ts";
import { sendCallback } from "./callback.ts";
import { sendComment, sendDuplicate, sendExplanation, sendRecord, sendStatus } from "./github.ts";
import { sendAnnouncement, sendNotice } from "./slack.ts";

/** Makes one attempt at a job, and notes how it went. */
export async function send(context: Context, owed: Owed, budget: Budget): Promise<void> {
  const { store } = context;
  const { key, service, job, version } = owed;
  try {
    await perform(context, owed, budget);
    store.outbox.settle(key, version);
  } catch (thrown) {
    const error = asUpstream(service, thrown);
    store.transaction(() => {
      store.outbox.update(key, { failure: noteFailure(store, job.type, error, owed.failure) });
      if (Date.now() - owed.since >= lifetimeOf(context, owed)) abandon(context, owed);
      else if (error.cause.refused && owed.failure?.refused) tellOfDelay(context, owed);
    });
  }
}

function perform(context: Context, owed: Owed, budget: Budget): Promise<void> {
  const { job } = owed;
  const sending = { ...context, owed, github: githubOf(context, budget) };
  switch (job.type) {
    case "comment":
      return sendComment(sending, job);
    case "explanation":
      return sendExplanation(sending, job);
    case "duplicate":
      return sendDuplicate(sending, job);
    case "status":
      return sendStatus(sending, job);
    case "record":
      return sendRecord(sending, job);
    case "announcement":
      return sendAnnouncement(context, new Slack(context.config, budget), owed, job);
    case "notice":
      return sendNotice(context, new Slack(context.config, budget), job);
    case "callback":
      return sendCallback(context.config, budget, job);
    case "listing":
      return sendListing(context);
  }
}

function sendListing({ store, env }: Context): Promise<void> {
  const { repositoryId, number } = store.item.get();
  const waiting = store.rounds.open().map(({ name }) => name);
  return repositoryDirectory(env, repositoryId)((directory) => directory.list(number, waiting));
}

/** How long a job is retried. Nothing that an open round needs is ever given up. */
function lifetimeOf({ store }: Context, { job }: Owed): number {
  if (job.type === "listing" || ("round" in job && store.rounds.get(job).state === "open")) return Infinity;
  return job.type === "callback" ? DAY : 7 * DAY;
}

/** A refusal that lasts leaves a Slack message unjudged for an hour at least, so its writer should know. */
function tellOfDelay(context: Context, { key }: Owed): void {
  const record = context.store.records.find(key);
  if (!record || record.delayed) return;
  context.store.records.put({ ...record, delayed: true });
  const text = `GitHub refuses to record a message by ${record.account.github}. It is kept, and has no effect until then.`;
  tellThread(context, record, text);
}

function abandon(context: Context, { key, service, job }: Owed): void {
  const { store } = context;
  store.outbox.remove(key);
  log("upstream.abandoned", { workItem: store.workItem, service, operation: job.type });
  store.addEvent({ type: "upstream.abandoned", service, operation: job.type });
  const record = store.records.find(key);
  if (!record) return;
  store.records.close(key);
  tellThread(
    context,
    record,
    `A message by ${record.account.github} was given up: for a week GitHub would not take it.`,
  );
}
