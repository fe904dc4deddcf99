import type { Database } from "../../database.ts";
import type { Doorbell } from "../../github/delivery.ts";

export type PendingDoorbell = Doorbell & {
  id: number;
  rungAt: number;
  /** A read has looked for it already. */
  tried: boolean;
};

export class Doorbells {
  readonly #db: Database;
  /** Every step of the driver looks at them all, so they are kept until they change. */
  #kept: Readonly<PendingDoorbell>[] | undefined;
  readonly #unwritten = new Set<Readonly<PendingDoorbell>>();

  constructor(db: Database) {
    this.#db = db;
  }

  add(doorbell: Doorbell): void {
    this.addUnwritten(doorbell)();
  }

  /** The doorbell is pending from now on, but is stored only by the function that this returns. */
  addUnwritten(doorbell: Doorbell): () => void {
    const rung = { ...doorbell, rungAt: Date.now() };
    const id = this.all().reduce((last, each) => Math.max(last, each.id), 0) + 1;
    const pending = { ...rung, id, tried: false };
    this.#unwritten.add(pending);
    return () => {
      this.#unwritten.delete(pending);
      this.#db.run("INSERT INTO doorbells VALUES (?, 0, ?)", id, JSON.stringify(rung));
      this.#kept?.push(pending);
    };
  }

  /** Those not yet tried come first. They are sorted here, since SQLite would bill each row twice for it. */
  all(): PendingDoorbell[] {
    this.#kept ??= this.#db
      .all<{ id: number; tried: number; data: string }>("SELECT * FROM doorbells")
      .map(({ id, tried, data }) => ({ ...JSON.parse(data), id, tried: tried === 1 }));
    return [...this.#kept, ...this.#unwritten].sort((a, b) => Number(a.tried) - Number(b.tried) || a.id - b.id);
  }

  about(commentId: number): PendingDoorbell[] {
    return this.all().filter((doorbell) => "commentId" in doorbell && doorbell.commentId === commentId);
  }

  markTried(doorbells: PendingDoorbell[]): void {
    this.#change(
      "UPDATE doorbells SET tried = 1",
      doorbells.filter(({ tried }) => !tried),
    );
  }

  remove(doorbells: PendingDoorbell[]): void {
    this.#change("DELETE FROM doorbells", doorbells);
  }

  /** Call it when a transaction is rolled back. */
  forget(): void {
    this.#kept = undefined;
  }

  #change(statement: string, doorbells: PendingDoorbell[]): void {
    const ids = doorbells.map(({ id }) => id);
    if (!ids.length) return;
    this.forget();
    this.#db.run(`${statement} WHERE id IN (SELECT value FROM json_each(?))`, JSON.stringify(ids));
  }
}
