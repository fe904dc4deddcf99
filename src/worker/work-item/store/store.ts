import { formatItem } from "../../../api/item.ts";
import { Database, type Storage } from "../../database.ts";
import { Deliveries, Doorbells } from "./doorbells.ts";
import { ItemRow } from "./item.ts";
import { Events, Messages } from "./logs.ts";
import { MIGRATIONS } from "./migrations/index.ts";
import { Outbox } from "./outbox.ts";
import { Records } from "./records.ts";
import { LookupCache, Remarks, Replies } from "./replies.ts";
import { Attachments, Rounds, Standings } from "./rounds.ts";
import { SignedAnswers } from "./signed-answers.ts";
import { Writes } from "./writes.ts";

/** Everything that one work item keeps, a table to a field. A function names the tables that it needs with `Tables`. */
export class Store {
  readonly item: ItemRow;
  readonly rounds: Rounds;
  readonly standings: Standings;
  readonly attachments: Attachments;
  readonly events: Events;
  readonly messages: Messages;
  readonly replies: Replies;
  readonly remarks: Remarks;
  readonly deliveries: Deliveries;
  readonly doorbells: Doorbells;
  readonly lookupCache: LookupCache;
  readonly writes: Writes;
  readonly records: Records;
  readonly signedAnswers: SignedAnswers;
  readonly outbox: Outbox;
  /** The topics of what has changed since waiters were last woken. */
  readonly news = new Set<string>();
  readonly #db: Database;
  readonly #onCommit: () => void;

  constructor(storage: Storage, onCommit: () => void) {
    const db = new Database(storage, MIGRATIONS);
    this.#db = db;
    this.#onCommit = onCommit;
    this.item = new ItemRow(db);
    this.rounds = new Rounds(db, this.news);
    this.standings = new Standings(db);
    this.attachments = new Attachments(db);
    this.events = new Events(db);
    this.messages = new Messages(db, this.news);
    this.remarks = new Remarks(db);
    this.replies = new Replies(db);
    this.deliveries = new Deliveries(db);
    this.doorbells = new Doorbells(db);
    this.lookupCache = new LookupCache(db);
    this.writes = new Writes(db);
    this.records = new Records(db);
    this.signedAnswers = new SignedAnswers(db);
    this.outbox = new Outbox(db);
  }

  get wasMigrated(): boolean {
    return this.#db.wasMigrated;
  }

  /** `owner/repo#12` */
  get workItem(): string {
    return formatItem(this.item.get());
  }

  transaction<T>(work: () => T): T {
    try {
      const result = this.#db.transaction(work);
      this.#onCommit();
      return result;
    } catch (error) {
      this.doorbells.dropCopy();
      throw error;
    }
  }
}

export type Tables<Name extends keyof Store> = Pick<Store, Name>;
