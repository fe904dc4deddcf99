// The outbox entry for each effect. Entries with one key are one job, and those in one queue go out in order.
import type { NoRerun } from "../../../api/parking.ts";
import { type CommentRef, idOf, type RoundId, type RunAttempt } from "../../../rules/round.ts";
import type { Note } from "../../../rules/wording.ts";
import { iso } from "../../../time.ts";
import type { Delivery, WaitingRun } from "../../github/delivery.ts";
import type { QueueEntry } from "./item.ts";
import type { NewEntry } from "./outbox.ts";
import type { SlackRecord } from "./records.ts";

/** Writers are verified in a queue of their own, so that a post that GitHub refuses keeps nothing from the inbox. */
export const RECORD_QUEUES = { writers: "writers", records: "records" };
export const EXPLANATIONS_QUEUE = "explanations";
export const DISCOVER_KEY = "discover";

export const commentKey = ({ name, round }: RoundId): string => `comment ${name} ${round}`;
export const teamsKey = ({ name, round }: RoundId): string => `teams ${name} ${round}`;
export const statusKey = (name: string, sha: string): string => `status ${name} ${sha}`;
export const rerunKey = ({ name, round, run, attempt }: RoundId & RunAttempt): string =>
  `rerun ${name} ${round} ${run} ${attempt}`;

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

export const explanationEntry = (note: Note): NewEntry => ({
  service: "github",
  key: `explanation ${crypto.randomUUID()}`,
  queue: EXPLANATIONS_QUEUE,
  job: { type: "explanation", notes: [note] },
});

export const teamsEntry = (id: RoundId, teams: string[]): NewEntry => ({
  service: "github",
  key: teamsKey(id),
  job: { type: "teams", ...idOf(id), teams },
});

export const reminderEntry = (id: RoundId): NewEntry => ({
  service: "github",
  key: `reminder ${id.name} ${id.round}`,
  job: { type: "reminder", ...idOf(id) },
});

/** A gate that its paths exempt has a status, and may never have had a round. */
export type GateOrRound = RoundId | { name: string };

const gateOrRound = (id: GateOrRound): GateOrRound => ("round" in id ? idOf(id) : { name: id.name });

/** The status of a head commit, and of the merge queue's commit if that stands for it. */
export function statuses(id: GateOrRound, sha: string, queue: QueueEntry | null): NewEntry[] {
  const own: NewEntry = {
    service: "github",
    key: statusKey(id.name, sha),
    job: { type: "status", ...gateOrRound(id), sha },
  };
  return queue?.head === sha ? [own, queueStatusEntry(id, queue)] : [own];
}

export const queueStatusEntry = (id: GateOrRound, { commit, head }: Pick<QueueEntry, "commit" | "head">): NewEntry => ({
  service: "github",
  key: statusKey(id.name, commit),
  job: { type: "status", ...gateOrRound(id), sha: head, queueCommit: commit },
});

/** A status that is written only if another pull request has the commit. */
export const ifSharedEntry = (id: GateOrRound, sha: string): NewEntry => ({
  service: "github",
  key: statusKey(id.name, sha),
  job: { type: "status", ...gateOrRound(id), sha, onlyIfShared: true },
});

export const recheckTwinsEntry = ({ name }: GateOrRound, sha: string): NewEntry => ({
  service: "directory",
  key: `recheck-twins ${name}`,
  job: { type: "recheck-twins", name, sha },
});

export const discoverEntry = (delivery: Delivery): NewEntry => ({
  service: "github",
  key: DISCOVER_KEY,
  job: { type: "discover", ...delivery },
});

export const waitingRunEntry = (run: WaitingRun): NewEntry => ({
  service: "github",
  key: `waiting-run ${run.environment ?? ""}`,
  job: { type: "waiting-run", ...run },
});

export const deploymentEntry = (id: RoundId): NewEntry => ({
  service: "github",
  key: `deployment ${id.name} ${id.round}`,
  job: { type: "deployment", ...idOf(id) },
});

export const recordEntry = ({ key, ts, kind }: SlackRecord): NewEntry => ({
  service: "github",
  key: kind === "unverified" ? `writer of ${key}` : key,
  queue: kind === "unverified" ? RECORD_QUEUES.writers : RECORD_QUEUES.records,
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
  onlyTo?: string,
): NewEntry => ({
  service: "slack",
  key: `notice ${crypto.randomUUID()}`,
  queue: channel,
  job: { type: "notice", channel, threadTs, text, onlyTo },
});

export const endingNoticeEntry = (id: RoundId, channel: string, text: string): NewEntry => ({
  service: "slack",
  key: `ended ${id.name} ${id.round} ${channel}`,
  queue: channel,
  job: { type: "notice", ...idOf(id), channel, threadTs: null, text },
});

export const roundNoticeEntry = (id: RoundId, channel: string, about: "opened" | "reminder"): NewEntry => ({
  service: "slack",
  key: `${about} ${id.name} ${id.round} ${channel}`,
  queue: channel,
  job: { type: "round-notice", ...idOf(id), channel, about },
});

export function callbackEntry(round: RoundId, overturnedAt?: string): NewEntry {
  const id = `msg_${crypto.randomUUID()}`;
  const job = { type: "callback", ...idOf(round), id, timestamp: iso(Date.now()), overturnedAt } as const;
  return { service: "callback", key: `callback ${id}`, job };
}

export function rerunEntry(id: RoundId, { run, attempt }: RunAttempt): NewEntry {
  const job = { type: "rerun", ...idOf(id), run, attempt } as const;
  return { service: "github", key: rerunKey(job), job };
}

export function notRerunEntry(id: RoundId, { run, attempt }: RunAttempt, cause: NoRerun): NewEntry {
  const job = { type: "not-rerun", ...idOf(id), run, attempt, cause } as const;
  return { service: "github", key: `not-${rerunKey(job)}`, job };
}

export const ISSUE_STATE: NewEntry = { service: "github", key: "issue-state", job: { type: "issue-state" } };

export const listingEntry = (): NewEntry => ({ service: "directory", key: "listing", job: { type: "listing" } });

export const indexEntry = (id: RoundId): NewEntry => ({
  service: "directory",
  key: `index ${id.name} ${id.round}`,
  job: { type: "index", ...idOf(id) },
});

export const newsEntry = (id: RoundId): NewEntry => ({
  service: "directory",
  key: `news ${id.name} ${id.round}`,
  job: { type: "news", ...idOf(id) },
});

export const reindexEntry = (formerly: string | null): NewEntry => ({
  service: "directory",
  key: `reindex ${formerly}`,
  job: { type: "reindex", formerly },
});
