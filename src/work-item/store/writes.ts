import type { Database } from "../../database.ts";
import { hashOf, wordingOf } from "../../gates/history.ts";

export type Write = {
  hash: string;
  wording: string;
  /** The key of the outbox job that wrote it. */
  subject: string;
  /** Null until a post is known to have arrived. */
  commentId: number | null;
};

const COLUMNS = "hash, wording, subject, comment_id AS commentId";

/** Every body that the service has sent to GitHub, noted before it was sent. By these it knows its own. */
export class Writes {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Returns the body's hash. */
  add(subject: string, body: string, commentId: number | null): string {
    const hash = hashOf(body);
    this.#db.run("INSERT INTO writes VALUES (?, ?, ?, ?)", hash, wordingOf(body), subject, commentId);
    return hash;
  }

  place(hash: string, commentId: number): void {
    this.#db.run("UPDATE writes SET comment_id = ? WHERE hash = ?", commentId, hash);
  }

  remove(hash: string): void {
    this.#db.run("DELETE FROM writes WHERE hash = ?", hash);
  }

  find(hash: string): Write | undefined {
    return this.#db.first<Write>(`SELECT ${COLUMNS} FROM writes WHERE hash = ?`, hash);
  }

  /** Posts that may have arrived, though no reply said so. */
  unplaced(): Write[] {
    return this.#db.all<Write>(`SELECT ${COLUMNS} FROM writes WHERE comment_id IS NULL`);
  }

  /** Undefined for a comment that is not ours. */
  subjectOf(commentId: number): string | undefined {
    return this.#db.first<Write>("SELECT subject FROM writes WHERE comment_id = ? LIMIT 1", commentId)?.subject;
  }

  wordings(subject: string): Set<string> {
    return new Set(
      this.#db.all<Write>("SELECT wording FROM writes WHERE subject = ?", subject).map(({ wording }) => wording),
    );
  }
}
