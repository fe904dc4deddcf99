import type { Doorbell } from "../../github/delivery.ts";
import { Table } from "./table.ts";

export type PendingDoorbell = Doorbell & {
  id: number;
  rungAt: number;
  /** A read has looked for it already. */
  tried: boolean;
};

/** Every step looks at these, and a burst leaves hundreds. So the table is read once, and each write also goes to a copy. */
export class Doorbells extends Table {
  #copy: Map<number, PendingDoorbell> | undefined;

  add(doorbell: Doorbell): void {
    const data = { ...doorbell, rungAt: Date.now() };
    this.db.run("INSERT INTO doorbells (tried, data) VALUES (0, ?)", JSON.stringify(data));
    if (this.#copy) this.#load(this.#copy, "ORDER BY id DESC LIMIT 1");
  }

  /** Those not yet tried come first. */
  all(): PendingDoorbell[] {
    this.#copy ??= this.#load(new Map());
    return [...this.#copy.values()].sort((a, b) => Number(a.tried) - Number(b.tried) || a.id - b.id);
  }

  /** Call it when writes have been rolled back. */
  dropCopy(): void {
    this.#copy = undefined;
  }

  about(commentId: number): PendingDoorbell[] {
    return this.all().filter((doorbell) => "commentId" in doorbell && doorbell.commentId === commentId);
  }

  /** Whether a delivery has announced another base, no earlier than this view of the pull request. */
  announceOtherBase({ base, updatedAt }: { base: string | null; updatedAt: number }): boolean {
    return this.all().some((each) => each.kind === "retargeted" && each.base !== base && each.at >= updatedAt);
  }

  markTried(doorbells: PendingDoorbell[]): void {
    for (const { id } of doorbells.filter(({ tried }) => !tried)) {
      this.db.run("UPDATE doorbells SET tried = 1 WHERE id = ?", id);
      if (this.#copy) this.#load(this.#copy, "WHERE id = ?", id);
    }
  }

  remove(doorbells: PendingDoorbell[]): void {
    for (const { id } of doorbells) {
      this.db.run("DELETE FROM doorbells WHERE id = ?", id);
      this.#copy?.delete(id);
    }
  }

  #load(copy: Map<number, PendingDoorbell>, clauses = "", ...values: number[]): Map<number, PendingDoorbell> {
    const query = `SELECT * FROM doorbells ${clauses}`;
    for (const { id, tried, data } of this.db.all<{ id: number; tried: number; data: string }>(query, ...values))
      copy.set(id, { ...JSON.parse(data), id, tried: tried === 1 });
    return copy;
  }
}

/** Enough for any burst of repeats, and bounded, since any stranger's comment adds one. */
const KEPT = 1000;

/** The latest deliveries that are pending or judged. One that arrives again costs no call. */
export class Deliveries extends Table {
  has(id: string): boolean {
    return this.exists("SELECT 1 FROM deliveries WHERE id = ?", id);
  }

  add(id: string): void {
    this.db.run("INSERT OR IGNORE INTO deliveries (id) VALUES (?)", id);
    this.db.run("DELETE FROM deliveries WHERE seq <= (SELECT max(seq) FROM deliveries) - ?", KEPT);
  }

  /** For work that was given up, so that a redelivery starts it again. */
  forget(abandoned: { deliveryId?: string }[]): void {
    for (const { deliveryId } of abandoned)
      if (deliveryId) this.db.run("DELETE FROM deliveries WHERE id = ?", deliveryId);
  }
}
