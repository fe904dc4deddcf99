import type { Database } from "../../database.ts";

/** What GitHub has said about people and teams, for a short while. */
export class LookupCache {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  has(question: string): boolean {
    return this.#db.first("SELECT 1 FROM lookups WHERE question = ? AND until > ?", question, Date.now()) !== undefined;
  }

  add(question: string, until: number): void {
    this.#db.run("DELETE FROM lookups WHERE until <= ?", Date.now());
    this.#db.run("INSERT OR REPLACE INTO lookups VALUES (?, ?)", question, until);
  }
}
