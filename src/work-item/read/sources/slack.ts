import type { Unseen } from "../../../gates/holds.ts";
import { roundsOf } from "../../../gates/kinds/kind.ts";
import { commentsOf, type Reply } from "../../../github/thread.ts";
import { timeOf } from "../../../slack/inbound.ts";
import { pressedWords, readRecord, writtenInSlack } from "../../reading.ts";
import { refuse } from "../../refusals.ts";
import type { SlackRecord } from "../../store/records.ts";
import type { Tables } from "../../store/store.ts";
import { replyKey } from "./replies.ts";
import { type Activity, activityOf, gatesOf, type Read, type Source } from "./source.ts";

/** Slack messages whose records are on the ledger. The words and the person come from our own row, never from GitHub. */
export const slackRecords: Source = async (read) => {
  const { store, thread } = read;
  const activities: Activity[] = [];
  for (const comment of commentsOf(thread)) {
    const purpose = store.writes.purposeOf(comment.id);
    const record = purpose?.type === "record" && store.records.find(purpose.record);
    // A record that was posted twice is judged once.
    if (record && !isAmong(record, activities)) activities.push(await activityIn(read, comment, record));
  }
  return activities;
};

const isAmong = ({ channel, ts }: SlackRecord, activities: Activity[]): boolean =>
  activities.some(({ origin: { slack } }) => slack?.channel === channel && slack.ts === ts);

async function activityIn(read: Read, comment: Reply, record: SlackRecord): Promise<Activity> {
  const { store, lookups } = read;
  const { account, press, text } = record;
  const found = await lookups.user(account);
  const person = found === "failed" ? null : found;
  const reading = readRecord(read, record);
  const intact = comment.editedAt === null && !comment.isMinimized;
  const refusal = { rounds: reading.attempts.flatMap(roundsOf), named: false, refused: "edited" } as const;
  const activity = activityOf(read, {
    origin: { actor: person?.login ?? account.github, via: "slack", slack: record },
    person,
    authorization: found === "failed" ? "lookup-failed" : await lookups.authorization(person),
    text: text || (press ? pressedWords(read, press) : ""),
    reading: intact ? reading : { ...reading, attempts: [refusal] },
    forInbox: intact,
    at: comment.createdAt,
    actedAt: timeOf(record.ts),
    written: press ? null : writtenInSlack(record),
    comment: comment.url,
    evidence: { type: "comment", id: comment.id, nodeId: comment.nodeId },
  });
  return {
    ...activity,
    key: replyKey(comment),
    commentId: comment.id,
    markJudged: () => store.records.close(record.key),
  };
}

/** Answers that Slack has given us and that this read does not show. Later answers to their gates wait for them. */
export function unrecordedAnswers(read: Read, activities: Activity[]): ReturnType<Unseen["records"]> {
  return read.store.records
    .pending()
    .filter((record) => record.kind !== "work-item.reply" && !isAmong(record, activities))
    .map((record) => ({ at: timeOf(record.ts), gates: gatesOf(readRecord(read, record)) }));
}

/** Call it after a read of the whole thread. A record that was posted and is not there has been deleted. */
export function refuseMissingRecords(
  store: Tables<"item" | "records" | "doorbells" | "rounds" | "events" | "outbox" | "workItem">,
): void {
  for (const record of store.records.pending()) {
    const { commentId, press, account } = record;
    if (commentId === null || store.doorbells.about(commentId).length) continue;
    refuse(store, press ? [press] : [], { actor: account.github, via: "slack", slack: record }, "edited");
    store.records.close(record.key);
  }
}
