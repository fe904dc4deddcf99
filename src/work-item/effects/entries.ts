// The outbox entry for each effect. Entries with one key are one job, and those in one queue go out in order.
import type { Refusal } from "../../gates/explanations.ts";
import { type CommentRef, idOf, type RoundId } from "../../gates/round.ts";
import { iso } from "../../time.ts";
import type { NewEntry } from "../store/outbox.ts";
import type { SlackRecord } from "../store/records.ts";

export const RECORDS_QUEUE = "records";

export const commentKey = ({ name, round }: RoundId): string => `comment ${name} ${round}`;
export const statusKey = (name: string, sha: string): string => `status ${name} ${sha}`;

export const commentEntry = (id: RoundId): NewEntry => ({
  service: "github",
  key: commentKey(id),
  job: { type: "comment", ...idOf(id) },
});

export const duplicateEntry = (id: RoundId, { id: commentId, nodeId }: CommentRef): NewEntry => ({
  service: "github",
  key: `duplicate ${commentId}`,
  job: { type: "duplicate", ...idOf(id), commentId, nodeId },
});

export const explanationEntry = (id: RoundId, refusal: Refusal, seq: number): NewEntry => ({
  service: "github",
  key: `explanation ${seq}`,
  job: { type: "explanation", ...idOf(id), refusal },
});

export const statusEntry = (id: RoundId, sha: string): NewEntry => ({
  service: "github",
  key: statusKey(id.name, sha),
  job: { type: "status", ...idOf(id), sha },
});

export const recordEntry = ({ key, ts }: SlackRecord): NewEntry => ({
  service: "github",
  key,
  queue: RECORDS_QUEUE,
  position: Number(ts),
  job: { type: "record", record: key },
});

export const announcementEntry = (id: RoundId, channel: string): NewEntry => ({
  service: "slack",
  key: `announcement ${id.name} ${id.round}`,
  queue: channel,
  job: { type: "announcement", ...idOf(id), channel },
});

/** A null `threadTs` is the item's thread in that channel, which may not have been started yet. */
export const noticeEntry = (
  { channel, threadTs }: { channel: string; threadTs: string | null },
  text: string,
): NewEntry => ({
  service: "slack",
  key: `notice ${crypto.randomUUID()}`,
  queue: channel,
  job: { type: "notice", channel, threadTs, text },
});

export function callbackEntry(round: RoundId): NewEntry {
  const id = `msg_${crypto.randomUUID()}`;
  return {
    service: "callback",
    key: `callback ${id}`,
    job: { type: "callback", ...idOf(round), id, timestamp: iso(Date.now()) },
  };
}

export const listingEntry = (): NewEntry => ({ service: "directory", key: "listing", job: { type: "listing" } });
