import { isAccount, mentionsOf } from "../../../rules/eligibility.ts";
import { hasChecklist } from "../../../rules/kinds.ts";
import { isOpen, type Round, shownBy } from "../../../rules/round.ts";
import { channelDirectory, itemKey } from "../../objects.ts";
import { Slack } from "../../slack/client.ts";
import { timeOf } from "../../slack/inbound.ts";
import {
  announcementId,
  announcementMessage,
  noticeMessage,
  openedMessage,
  type Place,
  reminderMessage,
} from "../../slack/messages.ts";
import type { UpstreamError } from "../../upstream.ts";
import type { Context } from "../state/context.ts";
import { useThread } from "../state/track.ts";
import { audienceOf, pageFor, peopleOf } from "../state/views.ts";
import { announcementEntry, commentKey } from "../store/entries.ts";
import type { Sender } from "./sender.ts";

/** Posts a round's announcement, or brings it up to date. One that lands at the top of a channel starts the item's thread there. */
export const announcement: Sender<"announcement"> = {
  async send(sending, job) {
    const { store, config, env, entry } = sending;
    const slack = new Slack(config, sending.budget);
    const { channel } = job;
    const item = store.item.get();
    const round = store.rounds.get(job);
    const posted = round.posting.announcement;
    // A signature takes the checklist's ticks, so that goes first, unless GitHub will not have it. Its sender calls again.
    const awaitsChecklist = isOpen(round) && hasChecklist(round.question) && !round.posting.firstPost;
    if (posted.state === "unsent" && awaitsChecklist && !store.outbox.find(commentKey(round))?.failure) return;
    const place = placeOf(sending, round);
    const { key } = place;
    const people = peopleOf(sending, round);
    const threadTs = item.threads[channel];
    const startedThread = posted.state === "posted" && posted.ts === threadTs;
    const message = announcementMessage(round, {
      ...place,
      isBroadcast: threadTs !== undefined && !startedThread,
      mayAnswer: config.slack.channels[channel]?.publish.includes("gate.feedback") ?? false,
      ...people,
      attached: store.attachments.of(round),
      mentions: membersAmong(sending, people.mentions),
    });
    if (posted.state === "posted") return slack.update(channel, posted.ts, message);

    // Replies under an announcement that we never learnt of would be lost, so look for it before starting another.
    const mayExist = posted.state === "unconfirmed";
    const found = mayExist ? await slack.find(channel, announcementId(key, round), entry.since) : undefined;
    store.rounds.updatePosting(job, { announcement: { state: "unconfirmed" } });
    const { ts, isReply } =
      found ??
      (await slack.post(channel, threadTs, message, "broadcast").catch((error: UpstreamError) => {
        if (!error.mayHaveLanded) store.rounds.updatePosting(job, { announcement: { state: "unsent" } });
        throw error;
      }));
    if (!isReply) await channelDirectory(env, channel)((directory) => directory.bind(ts, key));
    store.transaction(() => {
      // A caller may have bound another thread meanwhile.
      if (!isReply && store.item.get().threads[channel] === threadTs) useThread(store, { channel, threadTs: ts });
      store.rounds.updatePosting(job, {
        shownAt: shownBy(store.rounds.get(job), timeOf(ts)),
        announcement: { state: "posted", ts },
      });
      // The one that was found may show an older state, and one that was meant as a reply speaks of its thread.
      if (found || (threadTs && !isReply)) store.outbox.enqueue(announcementEntry(job, channel));
    });
  },
};

export const notice: Sender<"notice"> = {
  async send({ store, config, budget }, { channel, threadTs, text, onlyTo }) {
    const thread = threadTs ?? store.item.get().threads[channel];
    const slack = new Slack(config, budget);
    // Slack shows a private message in a thread only once that has replies, so it goes in the channel.
    if (onlyTo) await slack.postPrivately(channel, onlyTo, noticeMessage(text));
    else if (thread) await slack.post(channel, thread, noticeMessage(text));
  },
};

/** A word in the item's thread about a round: that it has opened, or that it is still waiting. */
export const roundNotice: Sender<"round-notice"> = {
  async send(sending, { channel, about, ...id }) {
    const { store, config, budget } = sending;
    const round = store.rounds.get(id);
    const thread = store.item.get().threads[channel];
    if (!thread || (about === "reminder" && !isOpen(round))) return;
    const place = placeOf(sending, round);
    const message =
      about === "opened"
        ? openedMessage(round, place)
        : reminderMessage(round, place, membersAmong(sending, mentionsOf(round, audienceOf(sending))));
    await new Slack(config, budget).post(channel, thread, message);
  },
};

function placeOf(context: Context, round: Round): Place {
  const { store } = context;
  const { repositoryId, number, url } = store.item.get();
  return { key: itemKey(repositoryId, number), workItem: store.workItem, url, page: pageFor(context, round) };
}

function membersAmong({ config }: Context, logins: string[]): string[] {
  const { authorizedUsers, slack } = config;
  const listed = authorizedUsers
    .filter(isAccount)
    .flatMap(({ github, slack: id }) => (id && logins.includes(github) ? [id] : []));
  const named = Object.keys(slack.members).filter((id) => logins.includes(slack.members[id] ?? ""));
  return [...new Set([...listed, ...named])];
}
