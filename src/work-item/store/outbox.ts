import type { Database } from "../../database.ts";
import type { Refusal } from "../../gates/explanations.ts";
import type { Service } from "../../upstream.ts";
import type { Failure } from "./item.ts";
import type { RoundId } from "./rounds.ts";

/** Something owed to the outside. Most jobs only point at state, and are rendered from it when they are sent. */
export type Job =
  | ({ type: "comment" } & RoundId)
  | ({ type: "explanation"; refusal: Refusal; seq: number } & RoundId)
  | ({ type: "duplicate"; commentId: number; nodeId: string } & RoundId)
  | ({ type: "status"; sha: string } & RoundId)
  | { type: "record"; record: string; ts: string }
  | ({ type: "announcement"; channel: string } & RoundId)
  | { type: "notice"; id: string; channel: string; threadTs: string | null; text: string }
  | { type: "callback"; id: string; body: string }
  | { type: "listing" };

export type JobOf<Type extends Job["type"]> = Extract<Job, { type: Type }>;

export interface Owed<J extends Job = Job> {
  key: string;
  service: Service;
  job: J;
  since: number;
  /** Goes up each time that the job is owed again, so that sending an older state does not settle it. */
  version: number;
  failure: Failure | null;
  /** An attempt may have landed unseen. None follows until a look from this time on has not found it. */
  doubtUntil: number | null;
}

/** Jobs with one key are one job. Those in one queue go out in order; any other can overtake. */
function addressOf(job: Job): { service: Service; key: string; queue?: string } {
  switch (job.type) {
    case "comment":
      return { service: "github", key: commentKey(job) };
    case "explanation":
      return { service: "github", key: `explanation ${job.seq}` };
    case "duplicate":
      return { service: "github", key: `duplicate ${job.commentId}` };
    case "status":
      return { service: "github", key: `status ${job.name} ${job.sha}` };
    case "record":
      return { service: "github", key: job.record, queue: "records" };
    case "announcement":
      return { service: "slack", key: `announcement ${job.name} ${job.round}`, queue: job.channel };
    case "notice":
      return { service: "slack", key: `notice ${job.id}`, queue: job.channel };
    case "callback":
      return { service: "callback", key: `callback ${job.id}` };
    case "listing":
      return { service: "directory", key: "listing" };
  }
}

export const commentKey = ({ name, round }: RoundId): string => `comment ${name} ${round}`;

/** The round whose comment a write's subject names, if it names one. */
export function roundOf(subject: string | undefined): RoundId | undefined {
  const [type, name, round] = subject?.split(" ") ?? [];
  return type === "comment" && name ? { name, round: Number(round) } : undefined;
}

export class Outbox {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  owe(job: Job): void {
    const { service, key, queue = key } = addressOf(job);
    const owed = this.find(key);
    if (owed) {
      this.update(key, { job, version: owed.version + 1 });
      return;
    }
    const data: Owed = { key, service, job, since: Date.now(), version: 0, failure: null, doubtUntil: null };
    const position = job.type === "record" ? Number(job.ts) : null;
    const last = "SELECT coalesce(max(position), 0) + 1 FROM outbox WHERE queue != 'records'";
    this.#db.run(
      `INSERT INTO outbox VALUES (?, ?, coalesce(?, (${last})), ?)`,
      key,
      queue,
      position,
      JSON.stringify(data),
    );
  }

  find(key: string): Owed | undefined {
    return this.#db.documents<Owed>("SELECT data FROM outbox WHERE key = ?", key)[0];
  }

  /** The first job of each queue, oldest first. */
  heads(): Owed[] {
    return this.#db.documents<Owed>("SELECT data, min(position) AS first FROM outbox GROUP BY queue ORDER BY first");
  }

  update(key: string, changes: Partial<Owed>): void {
    const owed = this.find(key);
    if (owed) this.#db.run("UPDATE outbox SET data = ? WHERE key = ?", JSON.stringify({ ...owed, ...changes }), key);
  }

  /** The job was done as it stood at `version`. */
  settle(key: string, version: number): void {
    if (this.find(key)?.version === version) this.remove(key);
    else this.update(key, { failure: null, doubtUntil: null });
  }

  remove(key: string): void {
    this.#db.run("DELETE FROM outbox WHERE key = ?", key);
  }
}
