import type { Failing } from "../../../api/listing.ts";
import type { Person } from "../../../rules/eligibility.ts";
import type { ItemHolds } from "../../../rules/holds.ts";
import type { RoundId } from "../../../rules/round.ts";
import type { FoundItem } from "../../github/find.ts";
import { Table } from "./table.ts";

/** A streak of failed calls. */
export interface Failure {
  count: number;
  /** When it began, and what is being tried.  */
  since: number;
  operation: string;
  detail: string;
  /** Since when it has been refused outright; null for a fault that may pass. */
  refusedSince: number | null;
  retryAt: number;
  /** Slack's word for its refusal. */
  error?: string;
  /** A team that GitHub does not show. */
  team?: string;
}

/** What holds up a round. */
export interface Trouble extends RoundId {
  blocked: string | null;
  /** The call that has been failing for longest. */
  failing: Failing | null;
}

/** What GitHub has said about people and teams, by question. */
export type LookupProgress = Record<string, { yes: boolean; at: number }>;

/** By a comment's node id, what it looked like when all of its history had been judged. */
export type Stamps = Record<string, string>;

/** The commit that the merge queue tests for a pull request, and the change that it stands for. */
export interface QueueEntry {
  commit: string;
  head: string;
  base: string;
}

/** An issue that the service opened for a key, and so closes and reopens. */
export interface KeyedIssue {
  /** As the service last left it. It is unknown from the start of a call until its reply. */
  state: "open" | "closed" | "unknown";
  /** When a caller last named it. */
  usedAt: number;
  /** A closing that GitHub dates within these times is the service's own. */
  ownClosing?: { from: number; to: number };
  /** A closing that got no answer in time may land until then, so a reopening waits. */
  mayCloseUntil?: number;
  /** When the service last reopened it, to GitHub's whole second. */
  reopenedAt?: number;
}

export interface Item
  extends Pick<
      FoundItem,
      "repository" | "repositoryId" | "repositoryNodeId" | "installationId" | "number" | "nodeId" | "url" | "author"
    >,
    ItemHolds {
  /** Only an item with no thread has one. It is its name, and `number` is only its address. */
  key?: string;
  /** What GitHub said of the last person to ask for a challenge there. */
  vetted?: { at: number; person: Person; known: LookupProgress };
  /** As GitHub last said. Missing until it has. */
  isPrivate?: boolean;
  /** The repository's other names, the latest first. */
  formerNames?: string[];
  /** The App's login, by which people address the service. Null in token mode, and until the first read. */
  appLogin: string | null;
  /** The repository's name as the owner's index has it.  */
  listedAs: string;
  /** Comments up to this id were there before the item was tracked. */
  trackedAfter: number;
  /** The thread has been read as far as this comment. */
  cursor: string | null;
  cursorId: number;
  /** Reviews are read from `since` on, and those from before `trackedAt` never. */
  reviews: { trackedAt: number; since: number; cursor: string | null };
  /** See sync/read.ts. Missing until the first read. */
  stamps?: Stamps;
  /** When the last read began. */
  triedAt: number;
  /** It left pages unread, or lookups unfinished. */
  hasMore: boolean;
  failure: Failure | null;
  lookupFailure: Failure | null;
  lookupProgress: LookupProgress;
  /** The last read was not shown who edited a comment, or how. */
  hidesEdits?: boolean;
  /** When a read last failed to find a round's post of unknown fate, which may still land. */
  postMissedAt?: number;
  /** Since when GitHub has not found the item. */
  missingSince: number | null;
  /** Replies and ticks that were read but could not be judged yet, and since when. */
  waiting: Record<string, number>;
  waitsOnlyForRecords: boolean;
  /** The gates on which one of those may undo a pass. */
  heldOn?: string[];
  /** A no was still to be judged when the repository left the settings. Its return calls for a read. */
  heldWhileDelisted?: true;
  /** What format 1 did not store is still to be fetched. See upgrade.ts. */
  needsUpgrade?: true;
  /** When the remarks that were left for later are read again. */
  remarksDueAt: number | null;
  /** Runs ahead of the clock while doorbells come fast; see schedule.ts. */
  paceAt: number;
  /** A rate limit forbids calls to GitHub before then. */
  rateLimitedUntil: number;
  /** Since when a rate limit has kept back a call that is due. Another item may have met the limit. */
  heldSince?: number;
  /** Its latest confirmed place in the merge queue. */
  queue: QueueEntry | null;
  /** It seems to be in the merge queue, and GitHub shows that only with this permission. */
  queueNeeds?: string | null;
  /** The gates that once followed the head and no longer do, with that head today, or null while the item is closed. */
  unfollowed: Record<string, string | null>;
  keyed?: KeyedIssue;
  /** As last passed on to the owner's list. */
  troubles?: Trouble[];
  /** When they are next worked out, while that is put off. */
  troublesDueAt?: number;
  /** The Slack thread in each channel. */
  threads: Record<string, string>;
}

export class ItemRow extends Table {
  /** The row's JSON. Nearly every step reads it, several times. */
  #copy: string | undefined;

  /** Undefined while the item is not tracked. */
  find(): Item | undefined {
    this.#copy ??= this.value<string>("SELECT data FROM item");
    return this.#copy === undefined ? undefined : JSON.parse(this.#copy);
  }

  /** For a transaction that is rolled back. */
  dropCopy(): void {
    this.#copy = undefined;
  }

  get(): Item {
    const item = this.find();
    if (!item) throw new Error("The item is not tracked.");
    return item;
  }

  /** An unchanged row is not written, since each write is billed. */
  put(item: Item): void {
    const data = JSON.stringify(item);
    if (data !== this.#copy) this.db.run("INSERT INTO item VALUES (1, ?1) ON CONFLICT DO UPDATE SET data = ?1", data);
    this.#copy = data;
  }

  update(changes: Partial<Item>): void {
    this.put({ ...this.get(), ...changes });
  }
}
