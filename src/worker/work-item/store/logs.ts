// The two logs that only grow, events and the inbox, and the topics on which a caller can wait for news.
import { hash } from "node:crypto";
import type { Event, Message, NewEvent } from "../../../api/events.ts";
import type { RoundId } from "../../../rules/round.ts";
import type { NewMessage } from "../../../rules/state.ts";
import { iso } from "../../../time.ts";
import { type Database, type Fitted, fitting } from "../../database.ts";
import { Table } from "./table.ts";

/** A waiting socket is tagged with its topic, so that a change wakes only those that it concerns. */
export type Watch = { round: RoundId } | { inboxAfter: number };

export const INBOX_TOPIC = "inbox";

/** Every wait for a round has this too, since it goes on while the pass is contested. */
export const CONTESTED_TOPIC = "contested";
export const roundTopic = ({ name, round }: RoundId): string => `round ${name} ${round}`;

export interface Page {
  after: number;
  limit: number;
}

/** The audit log. It only grows. */
export class Events extends Table {
  add(event: NewEvent): void {
    this.db.run("INSERT INTO events (data) VALUES (?)", JSON.stringify({ at: iso(Date.now()), ...event }));
  }

  lastSeq(): number {
    return this.value<number>("SELECT max(seq) FROM events") ?? 0;
  }

  read({ after, limit }: Page): Event[] {
    const query = "SELECT json_set(data, '$.seq', seq) AS data FROM events WHERE seq > ? ORDER BY seq LIMIT ?";
    return this.db.documents<Event>(query, after, limit);
  }
}

/** Who wrote something. `login` is in lower case, and `id` is null if the account is not known. */
export type Writer = { login: string; id: number | null };

/** The inbox. It is the one place where people's words are kept: an answer points at its message. */
export class Messages extends Table {
  readonly #news: Set<string>;

  constructor(db: Database, news: Set<string>) {
    super(db);
    this.#news = news;
  }

  add(message: NewMessage): void {
    this.#news.add(INBOX_TOPIC);
    this.db.run("INSERT INTO messages (data) VALUES (?)", JSON.stringify(message));
  }

  lastSeq(): number {
    return this.value<number>("SELECT max(seq) FROM messages") ?? 0;
  }

  read({ after, limit }: Page): Fitted<Message> {
    const query = `SELECT json_remove(json_set(data, '$.seq', seq), '$.actorId') AS data
      FROM messages WHERE seq > ? ORDER BY seq LIMIT ?`;
    const rows = this.db.each<Message & NewMessage>(query, after, limit);
    return fitting(rows, ({ call, ...message }) => (call ? { ...message, text: null } : message));
  }

  textOf(seq: number | null): string | null {
    if (seq === null) return null;
    return this.db.documents<NewMessage>("SELECT data FROM messages WHERE seq = ?", seq)[0]?.text ?? null;
  }

  /** The same before and after erasing, so that a receipt is too. */
  hashOf(seq: number | null): string | null {
    const text = this.textOf(seq);
    if (text !== null) return hash("sha256", text);
    return this.value<string>("SELECT erased_sha256 FROM messages WHERE seq = ?", seq) ?? null;
  }

  writers(): (Writer & { seq: number })[] {
    return this.db.all("SELECT seq, lower(data ->> 'actor') AS login, data ->> 'actorId' AS id FROM messages");
  }

  eraseAbout(call: string): void {
    const query = "SELECT seq FROM messages WHERE data ->> 'call' = ?";
    for (const { seq } of this.db.all<{ seq: number }>(query, call)) this.erase(seq);
  }

  /** False if its words were gone already. */
  erase(seq: number): boolean {
    if (this.textOf(seq) === null) return false;
    const update = "UPDATE messages SET data = json_set(data, '$.text', NULL), erased_sha256 = ? WHERE seq = ?";
    this.db.run(update, this.hashOf(seq), seq);
    return true;
  }
}
