import { holdsAccount } from "../../gates/eligibility.ts";
import { roundsOf } from "../../gates/kinds/kind.ts";
import { type Reading, readReply } from "../../gates/reply.ts";
import { commentsOf, type Reply } from "../../github/thread.ts";
import { timeOf } from "../../slack/inbound.ts";
import type { Context } from "../context.ts";
import { refuse } from "../refusals.ts";
import { linesOf } from "../slack-intake.ts";
import type { SlackRecord } from "../store/records.ts";
import { replyKey } from "./replies.ts";
import { type Activity, activityOf, type Read, type Source } from "./source.ts";

/** Slack messages whose records are on the ledger. The words and the person come from our own row, never from GitHub. */
export const slackRecords: Source = async (read) => {
  const { store, thread } = read;
  const activities: Activity[] = [];
  for (const comment of commentsOf(thread)) {
    const purpose = store.writes.purposeOf(comment.id);
    const record = purpose?.type === "record" && store.records.find(purpose.record);
    // A record that was posted twice is judged once.
    if (record && !activities.some(({ origin }) => origin.slack?.ts === record.ts))
      activities.push(await activityIn(read, comment, record));
  }
  return activities;
};

async function activityIn(read: Read, comment: Reply, record: SlackRecord): Promise<Activity> {
  const { store, config, lookups } = read;
  const { account, press, text } = record;
  const found = await lookups.user(account.github);
  const person = found === "failed" ? null : found;
  const impostor = person && !holdsAccount(person, account);
  const authorization =
    found === "failed" ? "lookup-failed" : impostor ? "unauthorized-actor" : await lookups.authorization(person);

  const [at, actedAt] = [comment.createdAt, timeOf(record.ts)];
  const written = { at: actedAt, commentId: null };
  const reading: Reading = press
    ? { command: null, attempts: [{ round: store.rounds.get(press), outcome: press.outcome }], outranked: [] }
    : readReply(linesOf(record), written, store.rounds.around(actedAt), config.keywords);
  const intact = comment.editedAt === null && !comment.isMinimized;
  if (!intact) reading.attempts = [{ rounds: reading.attempts.flatMap(roundsOf), refused: "edited" }];
  const origin = { actor: person?.login ?? account.github, via: "slack", slack: record } as const;
  const typed = press ? null : written;
  return {
    key: replyKey(comment),
    commentId: comment.id,
    at,
    isTick: false,
    ...activityOf(read, {
      origin,
      person,
      authorization,
      text,
      reading,
      forInbox: intact,
      at,
      actedAt,
      typed,
      comment: comment.url,
    }),
    markJudged: () => store.records.close(record.key),
  };
}

/** Call it after a read of the whole thread. A record that was posted and is not there has been deleted. */
export function refuseMissingRecords({ store }: Context): void {
  for (const record of store.records.pending()) {
    const { commentId, press, account } = record;
    if (commentId === null || store.doorbells.about(commentId).length) continue;
    refuse(store, press ? [press] : [], { actor: account.github, via: "slack", slack: record }, "edited");
    store.records.close(record.key);
  }
}
