import type { Database } from "../../database.ts";

type Unnumbered<T> = T extends unknown ? Omit<T, "seq"> : never;

export interface Page {
  after: number;
  limit: number;
}

/** A list that only grows, read by `seq`: the event log, and the inbox. */
export class Journal<T extends { seq: number }> {
  readonly #db: Database;
  readonly #table: string;

  constructor(db: Database, table: "events" | "messages") {
    this.#db = db;
    this.#table = table;
  }

  /** Returns the entry's `seq`. */
  add(entry: Unnumbered<T>): number {
    const query = `INSERT INTO ${this.#table} (data) VALUES (?) RETURNING seq`;
    return this.#db.first<{ seq: number }>(query, JSON.stringify(entry))?.seq ?? 0;
  }

  read({ after, limit }: Page): T[] {
    const query = `SELECT json_set(data, '$.seq', seq) AS data FROM ${this.#table} WHERE seq > ? ORDER BY seq LIMIT ?`;
    return this.#db.documents<T>(query, after, limit);
  }
}
