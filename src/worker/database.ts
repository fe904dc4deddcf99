type Row = Record<string, SqlStorageValue>;
/** SQL, or code where rows need more than SQL can say. */
export type Migration = string | ((sql: SqlStorage) => void);
export type Storage = Pick<DurableObjectStorage, "sql" | "transactionSync">;

/**
 * An object's SQLite database. It comes into being with the first write, so that reading an unknown name stores nothing.
 * Migration n is `migrations[n - 1]`: add to the list, and never change an entry.
 */
export class Database {
  readonly #storage: Storage;
  readonly #migrations: Migration[];
  #exists: boolean;
  /** Opening it brought older storage up to date, which can leave work to do. */
  readonly wasMigrated: boolean;

  constructor(storage: Storage, migrations: Migration[]) {
    this.#storage = storage;
    this.#migrations = migrations;
    // It is the first table, so the limit spares reading the whole schema each time that the object wakes.
    const found = storage.sql.exec("SELECT 1 FROM sqlite_master WHERE name = 'migrations' LIMIT 1");
    this.#exists = found.toArray().length > 0;
    this.wasMigrated = this.#exists && this.#migrate();
  }

  all<T extends Row>(query: string, ...values: SqlStorageValue[]): T[] {
    return this.#exists ? this.#storage.sql.exec<T>(query, ...values).toArray() : [];
  }

  first<T extends Row>(query: string, ...values: SqlStorageValue[]): T | undefined {
    return this.all<T>(query, ...values)[0];
  }

  /** The JSON in the `data` column of each row. */
  documents<T>(query: string, ...values: SqlStorageValue[]): T[] {
    return this.all<{ data: string }>(query, ...values).map(({ data }) => JSON.parse(data));
  }

  /** The same, one at a time, for rows that may not all be needed. */
  *each<T>(query: string, ...values: SqlStorageValue[]): Generator<T> {
    if (!this.#exists) return;
    for (const { data } of this.#storage.sql.exec<{ data: string }>(query, ...values)) yield JSON.parse(data);
  }

  run(query: string, ...values: SqlStorageValue[]): void {
    if (!this.#exists) this.#migrate();
    this.#storage.sql.exec(query, ...values);
  }

  transaction<T>(work: () => T): T {
    if (!this.#exists) this.#migrate();
    return this.#storage.transactionSync(work);
  }

  /** False if there was nothing to do. */
  #migrate(): boolean {
    const { sql } = this.#storage;
    const hasChanged = this.#storage.transactionSync(() => {
      sql.exec("CREATE TABLE IF NOT EXISTS migrations (number INTEGER PRIMARY KEY)");
      const { applied } = sql.exec<{ applied: number }>("SELECT count(*) AS applied FROM migrations").one();
      if (applied > this.#migrations.length)
        throw new Error("This storage was written by a later release of tickmark.");
      for (const [at, migration] of this.#migrations.slice(applied).entries()) {
        if (typeof migration === "string") sql.exec(migration);
        else migration(sql);
        sql.exec("INSERT INTO migrations VALUES (?)", applied + at + 1);
      }
      return applied < this.#migrations.length;
    });
    this.#exists = true;
    return hasChanged;
  }
}

export const listIn = <T>(kv: SyncKvStorage, key: string): T[] => kv.get<T[]>(key) ?? [];

export function addToList<T>(kv: SyncKvStorage, key: string, entry: T): void {
  const known = listIn<T>(kv, key);
  if (!known.includes(entry)) kv.put(key, [...known, entry]);
}

/** In characters of JSON. A call between objects holds 32 MiB, and a Worker has 128 MB for all its requests. */
const PAGE_SIZE = 4_000_000;

export interface Fitted<T> {
  entries: T[];
  more?: true;
}

/** As many rows as fit in a page, and at least one. */
export function fitting<Row, T>(rows: Iterable<Row>, view: (row: Row) => T, limit = Infinity): Fitted<T> {
  const entries: T[] = [];
  let size = 0;
  for (const row of rows) {
    const entry = view(row);
    size += JSON.stringify(entry).length;
    if (entries.length === limit || (entries.length && size > PAGE_SIZE)) return { entries, more: true };
    entries.push(entry);
  }
  return { entries };
}
