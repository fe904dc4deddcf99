import { channelDirectory, itemKey } from "../../objects.ts";
import type { Slack } from "../../slack/client.ts";
import { timeOf } from "../../slack/inbound.ts";
import { announcement, announcementId, notice } from "../../slack/messages.ts";
import type { UpstreamError } from "../../upstream.ts";
import type { Context } from "../context.ts";
import { markShown } from "../gates.ts";
import type { JobOf, Owed } from "../store/outbox.ts";
import { endingOf, gateOf } from "../views.ts";

/** Posts a round's announcement, or brings it up to date. The first one in a channel starts the item's thread there. */
export async function sendAnnouncement(
  context: Context,
  slack: Slack,
  owed: Owed,
  job: JobOf<"announcement">,
): Promise<void> {
  const { store, config, env } = context;
  const { channel } = job;
  const item = store.item.get();
  const key = itemKey(item.repositoryId, item.number);
  const round = store.rounds.get(job);
  const gate = gateOf(context, round);
  const message = announcement(gate, {
    key,
    workItem: store.workItem,
    url: item.url,
    mayAnswer: config.slack.channels[channel]?.publish.includes("gate.feedback") ?? false,
    ending: endingOf(round),
    executeKeyword: config.keywords.execute,
  });
  if (round.announcementTs) return slack.update(channel, round.announcementTs, message);

  const threadTs = item.threads[channel];
  // Replies under a first announcement that we never learnt of would be lost, so look for it before starting another.
  const lost =
    !threadTs && owed.doubtUntil ? await slack.find(channel, announcementId(key, gate), owed.since) : undefined;
  store.outbox.update(owed.key, { doubtUntil: Date.now() });
  const ts =
    lost ??
    (await slack.post(channel, threadTs, message).catch((error: UpstreamError) => {
      if (!error.mayHaveLanded) store.outbox.update(owed.key, { doubtUntil: null });
      throw error;
    }));
  if (!threadTs) await channelDirectory(env, channel)((directory) => directory.bind(ts, key));
  store.transaction(() => {
    store.item.update({ threads: { [channel]: ts, ...store.item.get().threads } });
    store.rounds.update(job, { announcementTs: ts });
    markShown(context, job, timeOf(ts));
    // It may show an older state.
    if (lost) store.outbox.owe(job);
  });
}

export async function sendNotice(
  { store }: Context,
  slack: Slack,
  { channel, threadTs, text }: JobOf<"notice">,
): Promise<void> {
  const thread = threadTs ?? store.item.get().threads[channel];
  if (thread) await slack.post(channel, thread, notice(text));
}
