import { endingOf } from "../../gates/round.ts";
import { shownBy } from "../../gates/timeline.ts";
import { channelDirectory, itemKey } from "../../objects.ts";
import { Slack } from "../../slack/client.ts";
import { timeOf } from "../../slack/inbound.ts";
import { announcementId, announcementMessage, noticeMessage } from "../../slack/messages.ts";
import type { UpstreamError } from "../../upstream.ts";
import type { JobOf } from "../store/outbox.ts";
import { gateOf } from "../views.ts";
import type { Effect } from "./effect.ts";
import { announcementEntry } from "./entries.ts";

/** Posts a round's announcement, or brings it up to date. The first one in a channel starts the item's thread there. */
export const announcement: Effect<JobOf<"announcement">> = {
  async send(sending, job) {
    const { store, config, env, entry } = sending;
    const slack = new Slack(config, sending.budget);
    const { channel } = job;
    const item = store.item.get();
    const key = itemKey(item.repositoryId, item.number);
    const round = store.rounds.get(job);
    const gate = gateOf(sending, round);
    const message = announcementMessage(gate, {
      key,
      workItem: store.workItem,
      url: item.url,
      mayAnswer: config.slack.channels[channel]?.publish.includes("gate.feedback") ?? false,
      ending: endingOf(round),
      keywords: config.keywords,
    });
    if (round.announcement.state === "posted") return slack.update(channel, round.announcement.ts, message);

    const threadTs = item.threads[channel];
    // Replies under a first announcement that we never learnt of would be lost, so look for it before starting another.
    const mayExist = !threadTs && round.announcement.state === "unconfirmed";
    const found = mayExist ? await slack.find(channel, announcementId(key, gate), entry.since) : undefined;
    store.rounds.update(job, { announcement: { state: "unconfirmed" } });
    const ts =
      found ??
      (await slack.post(channel, threadTs, message).catch((error: UpstreamError) => {
        if (!error.mayHaveLanded) store.rounds.update(job, { announcement: { state: "unsent" } });
        throw error;
      }));
    if (!threadTs) await channelDirectory(env, channel)((directory) => directory.bind(ts, key));
    store.transaction(() => {
      store.item.update({ threads: { [channel]: ts, ...store.item.get().threads } });
      store.rounds.put({ ...shownBy(store.rounds.get(job), timeOf(ts)), announcement: { state: "posted", ts } });
      // The one that was found may show an older state.
      if (found) store.outbox.enqueue(announcementEntry(job, channel));
    });
  },
};

export const notice: Effect<JobOf<"notice">> = {
  async send({ store, config, budget }, { channel, threadTs, text }) {
    const thread = threadTs ?? store.item.get().threads[channel];
    if (thread) await new Slack(config, budget).post(channel, thread, noticeMessage(text));
  },
};
