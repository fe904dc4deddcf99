import type { Database } from "../database.ts";

/** Which repository one name stands for. */
export class RepositoryName {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  id(): number | null {
    return this.#db.first<{ id: number }>("SELECT id FROM repository")?.id ?? null;
  }

  remember(id: number): void {
    if (this.id() !== id) this.#db.run("INSERT OR REPLACE INTO repository VALUES (1, ?)", id);
  }

  forget(): void {
    if (this.id() !== null) this.#db.run("DELETE FROM repository");
  }
}
