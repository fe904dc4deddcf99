import type { Account } from "../../../rules/eligibility.ts";
import type { Database } from "../../database.ts";
import type { Grant, SlackMessage } from "../../slack/inbound.ts";

/** A Slack message on its way through the ledger. Its words and its author are taken from here, never from GitHub. */
export interface SlackRecord extends SlackMessage {
  key: string;
  account: Account;
  /** `unverified` until GitHub has said whether its member is authorized, and can read the repository. */
  kind: Grant | "unverified";
  isAnswer: boolean;
  commentId: number | null;
  /** Its record was posted, and has been deleted since. */
  deleted?: true;
  /** Its writer has been told that GitHub refuses it. */
  delayed?: true;
}

export const recordKey = ({ channel, ts }: SlackMessage): string => `record ${channel} ${ts}`;

export class Records {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  has(key: string): boolean {
    return this.#db.first("SELECT 1 FROM records WHERE key = ?", key) !== undefined;
  }

  /** Undefined once it is closed. */
  find(key: string): SlackRecord | undefined {
    return this.#db.documents<SlackRecord>("SELECT data FROM records WHERE key = ? AND data IS NOT NULL", key)[0];
  }

  pending(): SlackRecord[] {
    return this.#db.documents<SlackRecord>(
      "SELECT data FROM records INDEXED BY pending_records WHERE data IS NOT NULL",
    );
  }

  put(record: SlackRecord): void {
    this.#db.run("INSERT OR REPLACE INTO records VALUES (?, ?)", record.key, JSON.stringify(record));
  }

  /** Only the key stays, so that a retry from Slack is known. */
  close(key: string): void {
    this.#db.run("INSERT OR REPLACE INTO records VALUES (?, NULL)", key);
  }
}
