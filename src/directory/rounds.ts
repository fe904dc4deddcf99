import type { ListedGate } from "../api/listing.ts";
import type { Database } from "../database.ts";

/** A round as its item reports it, with what it takes to tell who may still answer. */
export interface RoundEntry extends ListedGate {
  repositoryId: number;
  /** `owner/repo` */
  repository: string;
  number: number;
  narrowing: { approvers?: string[]; exclude?: string[]; excludedIds: number[] };
  answeredIds: number[];
}

/** The rounds of all one owner's repositories. */
export class RoundIndex {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  put(entry: RoundEntry): void {
    const { repositoryId, repository, number, name, round, state, openedAt } = entry;
    this.#db.transaction(() => {
      this.#db.run(
        `INSERT INTO listed_repositories VALUES (?, ?)
         ON CONFLICT (id) DO UPDATE SET name = excluded.name WHERE name != excluded.name`,
        repositoryId,
        repository,
      );
      this.#db.run(
        `INSERT INTO listed_rounds (repository_id, number, name, round, state, opened_at, data) VALUES (?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT (repository_id, number, name, round) DO UPDATE SET state = excluded.state, data = excluded.data
         WHERE data != excluded.data`,
        repositoryId,
        number,
        name,
        round,
        state,
        Date.parse(openedAt),
        JSON.stringify(entry),
      );
    });
  }

  removeItem(repositoryId: number, number: number): void {
    this.#db.run("DELETE FROM listed_rounds WHERE repository_id = ? AND number = ?", repositoryId, number);
  }
}
