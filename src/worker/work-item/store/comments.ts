// What is remembered of the thread: our own comments, other people's comments and reviews, and their writers.
import { hashOf, wordingOf } from "../../../rules/history.ts";
import type { RoundId } from "../../../rules/round.ts";
import { nonceIn } from "../../github/comments.ts";
import { Table } from "./table.ts";

/** What a comment of ours is: a round's, a Slack message's record, or a note that nothing depends on. */
export type Purpose = ({ type: "round" } & RoundId) | { type: "record"; record: string } | { type: "note" };

export interface SentBody {
  hash: string;
  wording: string;
  nonce: string | null;
  /** The key of the outbox entry that wrote it. */
  subject: string;
  purpose: Purpose;
  /** Null until a post is known to have arrived. */
  commentId: number | null;
}

/** Every body that the service has sent to GitHub, noted before it was sent. By these it knows its own. */
export class Writes extends Table {
  add(body: string, about: Pick<SentBody, "subject" | "purpose" | "commentId">): SentBody {
    const write = { hash: hashOf(body), wording: wordingOf(body), nonce: nonceIn(body), ...about };
    const { hash, wording, subject, commentId, nonce, purpose } = write;
    const values = [hash, wording, subject, commentId, nonce, JSON.stringify(purpose)];
    this.db.run("INSERT INTO writes VALUES (?, ?, ?, ?, ?, ?)", ...values);
    return write;
  }

  place(hash: string, commentId: number): void {
    this.db.run("UPDATE writes SET comment_id = ? WHERE hash = ?", commentId, hash);
  }

  remove(hash: string): void {
    this.db.run("DELETE FROM writes WHERE hash = ?", hash);
  }

  find(hash: string): SentBody | undefined {
    return this.#select("WHERE hash = ?", hash)[0];
  }

  /** Posts that may have arrived, though no reply said so. */
  unplaced(): SentBody[] {
    return this.#select("WHERE comment_id IS NULL");
  }

  /** Undefined for a comment that is not ours. */
  purposeOf(commentId: number): Purpose | undefined {
    return this.#select("WHERE comment_id = ? LIMIT 1", commentId)[0]?.purpose;
  }

  wordings(subject: string): Set<string> {
    return new Set(this.#select("WHERE subject = ?", subject).map(({ wording }) => wording));
  }

  #select(clauses: string, ...values: SqlStorageValue[]): SentBody[] {
    const query = `SELECT hash, wording, nonce, subject, purpose, comment_id AS commentId FROM writes ${clauses}`;
    const rows = this.db.all<Omit<SentBody, "purpose"> & { purpose: string }>(query, ...values);
    return rows.map((row) => ({ ...row, purpose: JSON.parse(row.purpose) }));
  }
}

/** The replies and reviews that have been read, so that each is read once. */
export class Replies extends Table {
  /** Of its body when it was read. */
  hashOf(commentId: number): string | undefined {
    return this.db.documents<{ hash: string }>("SELECT data FROM replies WHERE comment_id = ?", commentId)[0]?.hash;
  }

  hasReview(id: number): boolean {
    return this.exists("SELECT 1 FROM reviews WHERE id = ?", id);
  }

  addReview(id: number): void {
    this.db.run("INSERT OR IGNORE INTO reviews VALUES (?)", id);
  }

  put(commentId: number, hash: string): void {
    this.db.run("INSERT OR REPLACE INTO replies VALUES (?, ?)", commentId, JSON.stringify({ hash }));
  }
}

export type Remark = { commentId: number; nodeId: string; since: number };

/**
 * Comments that answer nothing and whose authors have not been looked up yet. The cursor moves on without them, so
 * that a crowd of strangers cannot keep an answer waiting, and they are read again by id.
 */
export class Remarks extends Table {
  oldest(limit: number): Remark[] {
    return this.db.all<Remark>(
      "SELECT comment_id AS commentId, node_id AS nodeId, since FROM remarks ORDER BY comment_id LIMIT ?",
      limit,
    );
  }

  count(): number {
    return this.value<number>("SELECT count(*) FROM remarks") ?? 0;
  }

  since(commentId: number): number | undefined {
    return this.value<number>("SELECT since FROM remarks WHERE comment_id = ?", commentId);
  }

  add(commentId: number, nodeId: string): void {
    this.db.run("INSERT OR IGNORE INTO remarks VALUES (?, ?, ?)", commentId, nodeId, Date.now());
  }

  remove(commentId: number): void {
    this.db.run("DELETE FROM remarks WHERE comment_id = ?", commentId);
  }

  clear(): void {
    this.db.run("DELETE FROM remarks");
  }
}

/** Recent "no"s about people, and teams that were seen to exist. They spare lookups for remarks, never for answers. */
export class LookupCache extends Table {
  has(question: string): boolean {
    return this.exists("SELECT 1 FROM lookups WHERE question = ? AND until > ?", question, Date.now());
  }

  remove(question: string): void {
    this.db.run("DELETE FROM lookups WHERE question = ?", question);
  }

  add(question: string, until: number): void {
    this.db.run("DELETE FROM lookups WHERE until <= ?", Date.now());
    this.db.run("INSERT OR REPLACE INTO lookups VALUES (?, ?)", question, until);
  }
}
