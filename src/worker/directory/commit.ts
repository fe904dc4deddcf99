import type { CommitState } from "../../rules/status.ts";
import { addToList, type Database, listIn } from "../database.ts";

/** What a pull request says of its head. `queueCommit` is the commit that stands for it in the merge queue. */
export type Report = { state: CommitState; queueCommit: string | null };
export type ReportedStatus = Report & { number: number };

/** What each pull request with this head says of it, since they share its status. */
export class Commit {
  readonly #db: Database;
  readonly #kv: SyncKvStorage;

  constructor(db: Database, kv: SyncKvStorage) {
    this.#db = db;
    this.#kv = kv;
  }

  /** Null withdraws the pull request. Returns what all of them now say for this gate. */
  report(gate: string, number: number, says: Report | null): ReportedStatus[] {
    const put = "INSERT OR REPLACE INTO commit_statuses VALUES (?, ?, ?, ?)";
    if (says) this.#db.run(put, gate, number, says.state, says.queueCommit);
    else this.#db.run("DELETE FROM commit_statuses WHERE gate = ? AND number = ?", gate, number);
    return this.statuses(gate);
  }

  statuses(gate: string): ReportedStatus[] {
    const query =
      "SELECT number, state, queue_commit AS queueCommit FROM commit_statuses WHERE gate = ? ORDER BY number";
    return this.#db.all(query, gate);
  }

  /** A delivery has shown the pull request at this commit, before any read lets it report. */
  noteArrival(number: number): void {
    addToList(this.#kv, "arrivals", number);
  }

  /** The pull requests that have come to the commit, and say nothing of it for this gate. */
  unreported(gate: string): number[] {
    const reported = this.statuses(gate).map(({ number }) => number);
    return listIn<number>(this.#kv, "arrivals").filter((number) => !reported.includes(number));
  }
}
