import type { Database } from "../../database.ts";
import type { FoundItem } from "../../github/find.ts";

/** A streak of failed calls. */
export interface Failure {
  count: number;
  detail: string;
  refused: boolean;
  retryAt: number;
}

export interface Item
  extends Pick<
    FoundItem,
    "repository" | "repositoryId" | "repositoryNodeId" | "installationId" | "number" | "nodeId" | "url" | "author"
  > {
  /** Comments up to this id were there before the item was tracked. */
  trackedAfter: number;
  /** The thread has been read as far as this comment. */
  cursor: string | null;
  cursorId: number;
  /** When the last read began. */
  triedAt: number;
  /** It left pages unread. */
  hasMore: boolean;
  failure: Failure | null;
  lookupFailure: Failure | null;
  /** Since when GitHub has not found the item. */
  missingSince: number | null;
  /** Replies and ticks that were read but could not be judged yet, and since when. */
  waiting: Record<string, number>;
  /** Runs ahead of the clock while doorbells come fast; see schedule.ts. */
  paceAt: number;
  /** A rate limit forbids calls to GitHub before then. */
  rateLimitedUntil: number;
  /** The Slack thread in each channel. */
  threads: Record<string, string>;
}

export class ItemRow {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Undefined while the item is not tracked. */
  find(): Item | undefined {
    return this.#db.documents<Item>("SELECT data FROM item")[0];
  }

  get(): Item {
    const item = this.find();
    if (!item) throw new Error("The item is not tracked.");
    return item;
  }

  put(item: Item): void {
    // The condition spares a billed write when nothing changed.
    const query = "INSERT INTO item VALUES (1, ?1) ON CONFLICT DO UPDATE SET data = ?1 WHERE data != ?1";
    this.#db.run(query, JSON.stringify(item));
  }

  update(changes: Partial<Item>): void {
    this.put({ ...this.get(), ...changes });
  }
}
