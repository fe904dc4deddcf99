// Each type of job, and its outbox entry. The senders are in effects/, and import the code that enqueues these.
import type { NoRerun } from "../../../api/parking.ts";
import { type CommentRef, idOf, type RoundId, type RunAttempt } from "../../../rules/round.ts";
import type { Note } from "../../../rules/wording.ts";
import { iso } from "../../../time.ts";
import type { Delivery, WaitingRun } from "../../github/delivery.ts";
import type { Service } from "../../upstream.ts";
import type { QueueEntry } from "./item.ts";
import type { SlackRecord } from "./unjudged.ts";

/** A deployment's answer that GitHub may have acted on, though no reply said so. */
interface UnconfirmedAnswer {
  /** When the run had last changed before the first such answer was sent. */
  runUpdatedAt?: number;
  mayLandUntil: number;
}

/** Something to send. Most jobs only point at state, and are rendered from it when they are sent. */
export type Job =
  | ({ type: "comment" } & RoundId)
  | { type: "explanation"; notes: Note[] }
  | ({ type: "reminder" } & RoundId)
  | ({ type: "teams"; teams: string[] } & RoundId)
  | ({ type: "duplicate"; commentId: number; nodeId: string } & RoundId)
  | ({ type: "status"; sha: string; queueCommit?: string; onlyIfShared?: boolean } & (RoundId | { name: string }))
  | { type: "hold"; name: string }
  | { type: "recheck-twins"; name: string; sha: string }
  | ({ type: "discover" } & Delivery)
  | ({ type: "waiting-run" } & WaitingRun)
  | ({ type: "deployment"; unconfirmed?: UnconfirmedAnswer } & RoundId)
  | { type: "record"; record: string }
  | ({ type: "announcement"; channel: string } & RoundId)
  | Notice
  | (Notice & RoundId)
  | ({ type: "round-notice"; channel: string; about: "opened" | "reminder" } & RoundId)
  | ({ type: "callback"; id: string; timestamp: string; overturnedAt?: string } & RoundId)
  | ({ type: "rerun" } & RoundId & RunAttempt & RerunProgress)
  | ({ type: "not-rerun"; cause: NoRerun } & RoundId & RunAttempt)
  | { type: "issue-state" }
  | { type: "listing" }
  | ({ type: "index" } & RoundId)
  | ({ type: "news" } & RoundId)
  | { type: "reindex"; formerly: string | null };

type Notice = { type: "notice"; channel: string; threadTs: string | null; text: string; onlyTo?: string };

interface RerunProgress {
  /** When it had the thread read, to be sure that the pass still holds. */
  readAt?: number;
  /** When GitHub was asked for the re-run. From then on the run is only watched. */
  askedAt?: number;
  /** Since when another gate has had the claim on the re-run. */
  yieldedAt?: number;
  /** When GitHub first refused it. The entry's own streak ends whenever the job waits for a read. */
  refusedAt?: number;
}

export type JobOf<Type extends Job["type"]> = Extract<Job, { type: Type }>;

export interface NewEntry<J extends Job = Job> {
  /** Jobs with one key are one job. */
  key: string;
  service: Service;
  /** Jobs in one queue go out in order, by `position` or else as they came. Any other job can overtake. */
  queue?: string;
  position?: number;
  job: J;
}

/** Writers are verified in a queue of their own, so that a post that GitHub refuses keeps nothing from the inbox. */
export const RECORD_QUEUES = { writers: "writers", records: "records" };
export const EXPLANATIONS_QUEUE = "explanations";
export const DISCOVER_KEY = "discover";

export const commentKey = (id: RoundId): string => commentEntry(id).key;
export const teamsKey = ({ name, round }: RoundId): string => `teams ${name} ${round}`;
export const statusKey = (name: string, sha: string): string => `status ${name} ${sha}`;
export const rerunKey = ({ name, round, run, attempt }: RoundId & RunAttempt): string =>
  `rerun ${name} ${round} ${run} ${attempt}`;

/** For a job that only points at its round. */
const roundEntry =
  (service: Service, type: "comment" | "reminder" | "deployment" | "index" | "news") =>
  (id: RoundId): NewEntry => ({ service, key: `${type} ${id.name} ${id.round}`, job: { type, ...idOf(id) } });

export const commentEntry = roundEntry("github", "comment");
export const reminderEntry = roundEntry("github", "reminder");
export const deploymentEntry = roundEntry("github", "deployment");
export const indexEntry = roundEntry("directory", "index");
export const newsEntry = roundEntry("directory", "news");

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

/** A gate that its paths exempt has a status, and may never have had a round. */
export type GateOrRound = RoundId | { name: string };

type StatusOf = Pick<JobOf<"status">, "sha" | "queueCommit" | "onlyIfShared">;

export const statusEntry = (id: GateOrRound, of: StatusOf): NewEntry => ({
  service: "github",
  key: statusKey(id.name, of.queueCommit ?? of.sha),
  job: { type: "status", ...("round" in id ? idOf(id) : { name: id.name }), ...of },
});

/**
 * The status of a head commit, and of the merge queue's commit if that stands for it. A rate limit or a backoff can hold
 * these up, so a job of its own tells the twins, which must not turn the commit green meanwhile.
 */
export function statuses(id: GateOrRound, sha: string, queue: QueueEntry | null): NewEntry[] {
  const hold: NewEntry = { service: "directory", key: `hold ${id.name}`, job: { type: "hold", name: id.name } };
  const queued = queue?.head === sha ? [statusEntry(id, { sha, queueCommit: queue.commit })] : [];
  return [statusEntry(id, { sha }), ...queued, hold];
}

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

export const reindexEntry = (formerly: string | null): NewEntry => ({
  service: "directory",
  key: `reindex ${formerly}`,
  job: { type: "reindex", formerly },
});
