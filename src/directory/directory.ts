import { DurableObject } from "cloudflare:workers";
import type { Items } from "../api/item.ts";
import { Database } from "../database.ts";
import type { Env } from "../env.ts";

const MIGRATIONS = [
  `CREATE TABLE repository (one INTEGER PRIMARY KEY CHECK (one = 1), id INTEGER NOT NULL);
   CREATE TABLE items (number INTEGER PRIMARY KEY, waiting TEXT NOT NULL);
   CREATE INDEX waiting_items ON items (number) WHERE waiting != '[]';
   CREATE TABLE threads (ts TEXT PRIMARY KEY, item TEXT NOT NULL) WITHOUT ROWID;`,
];

/**
 * Lookups that a namespace cannot do. Each object serves one of three purposes, by its name (see objects.ts):
 * a repository name's id, a repository's tracked items, or a Slack channel's bound threads.
 */
export class Directory extends DurableObject<Env> {
  readonly #db = new Database(this.ctx.storage, MIGRATIONS);

  repositoryId(): number | null {
    return this.#db.first<{ id: number }>("SELECT id FROM repository")?.id ?? null;
  }

  setRepositoryId(id: number): void {
    if (this.repositoryId() !== id) this.#db.run("INSERT OR REPLACE INTO repository VALUES (1, ?)", id);
  }

  list(number: number, waiting: string[]): void {
    this.#db.run("INSERT OR REPLACE INTO items VALUES (?, ?)", number, JSON.stringify(waiting));
  }

  items({ waiting, after, limit }: { waiting: boolean; after: number; limit: number }): Items {
    const rows = this.#db.all<{ number: number; waiting: string }>(
      `SELECT * FROM items WHERE number > ? ${waiting ? "AND waiting != '[]'" : ""} ORDER BY number LIMIT ?`,
      after,
      limit,
    );
    return { items: rows.map((row) => ({ number: row.number, waiting: JSON.parse(row.waiting) })) };
  }

  itemOf(threadTs: string): string | null {
    return this.#db.first<{ item: string }>("SELECT item FROM threads WHERE ts = ?", threadTs)?.item ?? null;
  }

  /** False if another item has the thread. */
  bind(threadTs: string, item: string): boolean {
    this.#db.run("INSERT OR IGNORE INTO threads VALUES (?, ?)", threadTs, item);
    return this.itemOf(threadTs) === item;
  }
}
