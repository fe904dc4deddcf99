import type { Service } from "../../upstream.ts";
import type { Job, JobOf, NewEntry } from "./entries.ts";
import type { Failure } from "./item.ts";
import { Table } from "./table.ts";

export interface OutboxEntry<J extends Job = Job> extends NewEntry<J> {
  since: number;
  /** Goes up each time that the job is enqueued again, so that sending an older state does not complete it. */
  version: number;
  dueAt: number;
  failure: Failure | null;
  /** A post may have landed unseen. It is not sent again until a read from this time on has not found it. */
  unconfirmedUntil: number | null;
  /** The job is done again at these times: a write may yet land on top of a later one, or a run is being watched. */
  resendAt: number[];
}

const ENTRY = "SELECT json_set(data, '$.dueAt', due) AS data FROM outbox";

/** Statuses are filed apart from GitHub's other jobs, so that looking for one kind never reads the other. */
const shelfOf = ({ service, job }: NewEntry): string => (job.type === "status" ? "status" : service);
const OF_SERVICE = "service IN (?1, iif(?1 = 'github', 'status', NULL))";

/** What is still to be sent. `state` is `ready`, `queued` behind another job, or `unconfirmed`. */
export class Outbox extends Table {
  enqueue({ position, ...entry }: NewEntry): void {
    const { key, queue = null, job } = entry;
    const known = this.find(key);
    if (known) {
      this.#put({ ...known, job, version: known.version + 1, dueAt: known.failure ? known.dueAt : 0 });
      return;
    }
    const data = { ...entry, since: Date.now(), version: 0, failure: null, unconfirmedUntil: null, resendAt: [] };
    const values = [key, shelfOf(entry), queue, position ?? this.#lastPosition(entry) + 1, JSON.stringify(data)];
    this.db.run("INSERT INTO outbox VALUES (?, ?, ?, ?, 'ready', 0, ?)", ...values);
    if (queue) this.#promoteFirst(queue);
  }

  find(key: string): OutboxEntry | undefined {
    return this.#select("WHERE key = ?", key)[0];
  }

  /** The commit statuses that are owed, those due first at the front. */
  statuses(): Iterable<OutboxEntry<JobOf<"status">>> {
    return this.db.each(`${ENTRY} WHERE state = 'ready' AND service = 'status' ORDER BY due, position`);
  }

  /** One for each gate that has any. Each push can leave another, so they are not all read. */
  *failingStatuses(): Generator<OutboxEntry<JobOf<"status">>> {
    const query = `${ENTRY} WHERE key > ? AND key < 'status~' AND data ->> '$.failure' IS NOT NULL ORDER BY key LIMIT 1`;
    const after = (key: string) => this.db.documents<OutboxEntry<JobOf<"status">>>(query, key)[0];
    for (let entry = after("status "); entry; entry = after(`status ${entry.job.name} ~`)) yield entry;
  }

  /** The job that is due first for a service, but for statuses, which have a lane of their own. */
  next(service: Service): OutboxEntry | undefined {
    return this.#select("WHERE state = 'ready' AND service = ? ORDER BY due, position LIMIT 1", service)[0];
  }

  firstIn(queue: string): OutboxEntry | undefined {
    return this.#select("WHERE queue = ? ORDER BY position LIMIT 1", queue)[0];
  }

  lastIn(queue: string): OutboxEntry | undefined {
    return this.#select("WHERE queue = ? ORDER BY position DESC LIMIT 1", queue)[0];
  }

  unconfirmed(limit = -1): OutboxEntry[] {
    return this.#select("WHERE state = 'unconfirmed' LIMIT ?", limit);
  }

  hasMoreThan(count: number): boolean {
    return this.exists("SELECT 1 FROM outbox LIMIT 1 OFFSET ?", count);
  }

  /** The jobs that are due at once, since no attempt at them has failed. */
  untried(service: Service): OutboxEntry[] {
    return this.#select(`WHERE state = 'ready' AND ${OF_SERVICE} AND due = 0`, service);
  }

  /** The other jobs whose last attempt failed, and with each the jobs that wait behind it. */
  failing(service: Service): { failure: Failure; jobs: OutboxEntry[] }[] {
    const retried = this.#select("WHERE state = 'ready' AND service = ? AND due > 0", service);
    return [...retried, ...this.unconfirmed().filter((entry) => entry.service === service)].flatMap((entry) => {
      const { failure, queue } = entry;
      return failure ? { failure, jobs: queue ? this.#select("WHERE queue = ?", queue) : [entry] } : [];
    });
  }

  update(key: string, changes: Partial<OutboxEntry>): void {
    const entry = this.find(key);
    if (entry) this.#put({ ...entry, ...changes });
  }

  /** Apart from `update`, since it touches no index, and so writes one row. */
  setResendAt(key: string, times: number[]): void {
    const query = "UPDATE outbox SET data = json_set(data, '$.resendAt', json(?)) WHERE key = ?";
    this.db.run(query, JSON.stringify(times), key);
  }

  /** The job was done as it stood at `version`. */
  complete(key: string, version: number): void {
    const entry = this.find(key);
    if (!entry) return;
    const resendAt = entry.resendAt.filter((at) => at > Date.now());
    const dueAt = entry.version === version ? resendAt[0] : 0;
    if (dueAt === undefined) this.remove(entry);
    else this.#put({ ...entry, dueAt, resendAt, failure: null, unconfirmedUntil: null });
  }

  remove({ key, queue }: OutboxEntry): void {
    this.db.run("DELETE FROM outbox WHERE key = ?", key);
    if (queue) this.#promoteFirst(queue);
  }

  /** Ends every backoff of a service. */
  retryNow(service: Service): void {
    this.db.run(`UPDATE outbox SET due = ?2 WHERE state = 'ready' AND ${OF_SERVICE} AND due > ?2`, service, Date.now());
  }

  #put({ dueAt, ...entry }: OutboxEntry): void {
    const state = entry.unconfirmedUntil === null ? "ready" : "unconfirmed";
    const values = [state, dueAt, JSON.stringify(entry), entry.key];
    this.db.run("UPDATE outbox SET state = ?, due = ?, data = ? WHERE key = ?", ...values);
    if (entry.queue) this.#promoteFirst(entry.queue);
  }

  /** Only a queue's first job is ready. */
  #promoteFirst(queue: string): void {
    const first = "(SELECT key FROM outbox WHERE queue = ?1 ORDER BY position LIMIT 1)";
    this.db.run(`UPDATE outbox SET state = 'ready' WHERE key = ${first} AND state = 'queued'`, queue);
    this.db.run(`UPDATE outbox SET state = 'queued' WHERE queue = ?1 AND state = 'ready' AND key != ${first}`, queue);
  }

  #lastPosition(entry: NewEntry): number {
    const { queue } = entry;
    const among = queue ? "queue = ?" : "state = 'ready' AND service = ? AND due = 0";
    const query = `SELECT max(position) FROM outbox WHERE ${among}`;
    return this.value<number>(query, queue ?? shelfOf(entry)) ?? 0;
  }

  #select(clauses: string, ...values: SqlStorageValue[]): OutboxEntry[] {
    return this.db.documents<OutboxEntry>(`${ENTRY} ${clauses}`, ...values);
  }
}
