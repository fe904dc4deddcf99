import type { Migration } from "../../../database.ts";
import { toFormat2 } from "./format-2.ts";
import { toFormat3 } from "./format-3.ts";
import { toFormat4 } from "./format-4.ts";

/** Columns hold what is searched by; `data` holds the rest as JSON. Add to the list, and never change an entry. */
export const MIGRATIONS: Migration[] = [
  `CREATE TABLE item (one INTEGER PRIMARY KEY CHECK (one = 1), data TEXT NOT NULL);

   CREATE TABLE rounds (
     name TEXT NOT NULL, round INTEGER NOT NULL, live INTEGER NOT NULL, ended_at INTEGER, data TEXT NOT NULL,
     PRIMARY KEY (name, round)
   ) WITHOUT ROWID;
   CREATE INDEX live_rounds ON rounds (live) WHERE live = 1;
   CREATE INDEX ended_rounds ON rounds (ended_at) WHERE ended_at IS NOT NULL;

   CREATE TABLE events (seq INTEGER PRIMARY KEY, data TEXT NOT NULL);
   CREATE TABLE messages (seq INTEGER PRIMARY KEY, data TEXT NOT NULL);
   CREATE TABLE replies (comment_id INTEGER PRIMARY KEY, data TEXT NOT NULL);
   CREATE TABLE doorbells (id INTEGER PRIMARY KEY, tried INTEGER NOT NULL, data TEXT NOT NULL);
   CREATE TABLE lookups (question TEXT PRIMARY KEY, until INTEGER NOT NULL) WITHOUT ROWID;

   CREATE TABLE writes (hash TEXT PRIMARY KEY, wording TEXT NOT NULL, subject TEXT NOT NULL, comment_id INTEGER) WITHOUT ROWID;
   CREATE INDEX writes_by_subject ON writes (subject);
   CREATE INDEX writes_by_comment ON writes (comment_id);

   CREATE TABLE records (key TEXT PRIMARY KEY, data TEXT) WITHOUT ROWID;
   CREATE INDEX pending_records ON records (key) WHERE data IS NOT NULL;

   CREATE TABLE outbox (key TEXT PRIMARY KEY, queue TEXT NOT NULL, position REAL NOT NULL, data TEXT NOT NULL) WITHOUT ROWID;`,
  toFormat2,
  toFormat3,
  toFormat4,
  "CREATE TABLE waiting_noes (key TEXT PRIMARY KEY, data TEXT NOT NULL) WITHOUT ROWID",
];
