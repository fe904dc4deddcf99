import type { Database } from "../../database.ts";

/** The queries on one table. */
export abstract class Table {
  protected readonly db: Database;

  constructor(db: Database) {
    this.db = db;
  }

  /** The one column of the first row. Undefined if there is no row, or it is null. */
  protected value<T extends SqlStorageValue>(query: string, ...values: SqlStorageValue[]): T | undefined {
    return Object.values(this.db.first<Record<string, T>>(query, ...values) ?? {})[0] ?? undefined;
  }

  protected exists(query: string, ...values: SqlStorageValue[]): boolean {
    return this.db.first(query, ...values) !== undefined;
  }
}
