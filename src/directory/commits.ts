import type { Database } from "../database.ts";

export type CommitState = "pending" | "success" | "failure";
export type ReportedStatus = { number: number; state: CommitState };

/** What each pull request with one head commit says of it. They share that commit's status. */
export class CommitStatuses {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Null withdraws the pull request. Returns what all of them now say for this gate. */
  report(gate: string, number: number, state: CommitState | null): ReportedStatus[] {
    if (state) this.#db.run("INSERT OR REPLACE INTO commit_statuses VALUES (?, ?, ?)", gate, number, state);
    else this.#db.run("DELETE FROM commit_statuses WHERE gate = ? AND number = ?", gate, number);
    return this.#db.all("SELECT number, state FROM commit_statuses WHERE gate = ? ORDER BY number", gate);
  }
}
