// A Slack message's record on the ledger. Once it is there, a sync judges it like a typed reply.
import { recordComment } from "../../github/comments.ts";
import type { Posted } from "../../github/writes.ts";
import { asMarkdown } from "../../slack/text.ts";
import type { JobOf } from "../store/outbox.ts";
import type { Tables } from "../store/store.ts";
import type { Write } from "../store/writes.ts";
import type { Effect } from "./effect.ts";
import { noticeEntry } from "./entries.ts";
import { post } from "./posting.ts";

export const record: Effect<JobOf<"record">> = {
  async send(sending, job) {
    const { store, config } = sending;
    const message = store.records.find(job.record);
    if (!message) return;
    const body = recordComment(
      { ...message, login: message.account.github },
      asMarkdown(message.text),
      config.keywords,
    );
    await post(sending, body, job, (posted, write) => attachRecord(store, job.record, posted, write));
  },

  onBlocked({ store }, job) {
    const message = store.records.find(job.record);
    if (!message || message.delayed) return;
    store.records.put({ ...message, delayed: true });
    const text = `GitHub refuses to record a message by ${message.account.github}. It is kept, and has no effect until then.`;
    store.outbox.enqueue(noticeEntry(message, text));
  },

  onAbandoned({ store }, job) {
    const message = store.records.find(job.record);
    if (!message) return;
    store.records.close(message.key);
    const text = `A message by ${message.account.github} was given up: for a week GitHub would not take it.`;
    store.outbox.enqueue(noticeEntry(message, text));
  },
};

/** Rings for the record itself, so that judging it does not depend on its delivery. */
export function attachRecord(
  { records, doorbells }: Tables<"records" | "doorbells">,
  key: string,
  posted: Posted,
  { hash }: Write,
): void {
  const message = records.find(key);
  if (message?.kind === "work-item.reply") records.close(key);
  else if (message) {
    records.put({ ...message, commentId: posted.id });
    doorbells.add({ kind: "written", commentId: posted.id, nodeId: posted.nodeId, hash, at: posted.createdAt });
  }
}
