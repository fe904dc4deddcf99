import { State } from "../api/gate.ts";
import type { ListedGate } from "../api/listing.ts";
import type { Database } from "../database.ts";
import type { Repository } from "./names.ts";

/** A round as its item reports it, with what it takes to tell who may still answer. */
export interface RoundEntry extends Omit<ListedGate, "page"> {
  repositoryId: number;
  /** `owner/repo` */
  repository: string;
  number: number;
  narrowing: { approvers?: string[]; exclude?: string[]; excludedIds: number[] };
  answeredIds: number[];
}

/** Rounds are ordered by their opening, and then by when the index first heard of them. */
export type Position = { openedAt: number; seq: number };

interface Filter {
  state: State | undefined;
  until: number;
  /** Null for all of them. */
  repositoryIds: number[] | null;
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
      // An item may not have heard of a rename, so only `rename` changes the name.
      this.#db.run("INSERT OR IGNORE INTO listed_repositories VALUES (?, ?)", repositoryId, repository);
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

  repositories(): Repository[] {
    return this.#db.all("SELECT id, name FROM listed_repositories");
  }

  rename({ id, name }: Repository): void {
    if (this.#db.first("SELECT id FROM listed_repositories WHERE id = ? AND name != ?", id, name))
      this.#db.run("UPDATE listed_repositories SET name = ? WHERE id = ?", name, id);
  }

  /** Each filter has an index that starts with its columns, so no round is read only to be left out. */
  after(from: Position, { state, until, repositoryIds }: Filter, limit: number): (Position & { entry: RoundEntry })[] {
    const among = (column: string) => `${column} IN (SELECT value FROM json_each(?)) AND`;
    const [index, condition, values] = repositoryIds
      ? [
          "listed_by_repository",
          `${among("repository_id")} ${among("state")}`,
          [JSON.stringify(repositoryIds), JSON.stringify(state ? [state] : State.options)],
        ]
      : state
        ? ["listed_by_state", "state = ? AND", [state]]
        : ["listed_by_time", "", []];
    const rows = this.#db.all<Position & { data: string; repositoryName: string }>(
      `SELECT opened_at AS openedAt, seq, data,
         (SELECT name FROM listed_repositories WHERE id = repository_id) AS repositoryName
       FROM listed_rounds WHERE seq IN (
         SELECT seq FROM listed_rounds INDEXED BY ${index}
         WHERE ${condition} (opened_at, seq) > (?, ?) AND opened_at < ? ORDER BY opened_at, seq LIMIT ?
       ) ORDER BY opened_at, seq`,
      ...values,
      from.openedAt,
      from.seq,
      until,
      limit,
    );
    return rows.map(({ data, repositoryName, ...position }) => ({
      ...position,
      entry: { title: null, requestedBy: null, ...JSON.parse(data), repository: repositoryName },
    }));
  }

  removeItem(repositoryId: number, number: number): void {
    this.#db.run("DELETE FROM listed_rounds WHERE repository_id = ? AND number = ?", repositoryId, number);
  }
}
