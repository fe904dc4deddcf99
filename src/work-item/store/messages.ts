import type { Message } from "../../api/events.ts";
import type { Database } from "../../database.ts";
import type { Page } from "./events.ts";

export type NewMessage = Omit<Message, "seq">;

/** The inbox. It is the one place where people's words are kept: an answer points at its message. */
export class Messages {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Returns the message's `seq`. */
  add(message: NewMessage): number {
    const query = "INSERT INTO messages (data) VALUES (?) RETURNING seq";
    return this.#db.first<{ seq: number }>(query, JSON.stringify(message))?.seq ?? 0;
  }

  read({ after, limit }: Page): Message[] {
    const query = "SELECT json_set(data, '$.seq', seq) AS data FROM messages WHERE seq > ? ORDER BY seq LIMIT ?";
    return this.#db.documents<Message>(query, after, limit);
  }

  textOf(seq: number | null): string | null {
    if (seq === null) return null;
    return this.#db.documents<NewMessage>("SELECT data FROM messages WHERE seq = ?", seq)[0]?.text ?? null;
  }
}
