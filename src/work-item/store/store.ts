import type { Event, Message } from "../../api/events.ts";
import { formatItem } from "../../api/item.ts";
import { Database, type Storage } from "../../database.ts";
import { iso } from "../../time.ts";
import { Doorbells } from "./doorbells.ts";
import { ItemRow } from "./item.ts";
import { Journal } from "./journal.ts";
import { MIGRATIONS } from "./migrations.ts";
import { Outbox } from "./outbox.ts";
import { Records } from "./records.ts";
import { Rounds } from "./rounds.ts";
import { Writes } from "./writes.ts";

type Happening<T = Event> = T extends unknown ? Omit<T, "seq" | "at"> : never;

/** What became of a reply that was read. */
export interface ReadReply {
  hash: string;
  command: string | null;
  counted: boolean;
}

/** Everything that one work item keeps. */
export class Store {
  readonly item: ItemRow;
  readonly rounds: Rounds;
  readonly events: Journal<Event>;
  readonly messages: Journal<Message>;
  readonly doorbells: Doorbells;
  readonly writes: Writes;
  readonly records: Records;
  readonly outbox: Outbox;
  readonly #db: Database;
  readonly #onCommit: () => void;

  constructor(storage: Storage, onCommit: () => void) {
    const db = new Database(storage, MIGRATIONS);
    this.#db = db;
    this.#onCommit = onCommit;
    this.item = new ItemRow(db);
    this.rounds = new Rounds(db);
    this.events = new Journal(db, "events");
    this.messages = new Journal(db, "messages");
    this.doorbells = new Doorbells(db);
    this.writes = new Writes(db);
    this.records = new Records(db);
    this.outbox = new Outbox(db);
  }

  /** `owner/repo#12` */
  get workItem(): string {
    return formatItem(this.item.get());
  }

  transaction<T>(work: () => T): T {
    const result = this.#db.transaction(work);
    this.#onCommit();
    return result;
  }

  /** Returns the event's `seq`. */
  addEvent(event: Happening): number {
    return this.events.add({ at: iso(Date.now()), ...event });
  }

  findReply(commentId: number): ReadReply | undefined {
    return this.#db.documents<ReadReply>("SELECT data FROM replies WHERE comment_id = ?", commentId)[0];
  }

  putReply(commentId: number, reply: ReadReply): void {
    this.#db.run("INSERT OR REPLACE INTO replies VALUES (?, ?)", commentId, JSON.stringify(reply));
  }

  remembers(question: string): boolean {
    return this.#db.first("SELECT 1 FROM lookups WHERE question = ? AND until > ?", question, Date.now()) !== undefined;
  }

  remember(question: string, until: number): void {
    this.#db.run("DELETE FROM lookups WHERE until <= ?", Date.now());
    this.#db.run("INSERT OR REPLACE INTO lookups VALUES (?, ?)", question, until);
  }
}
