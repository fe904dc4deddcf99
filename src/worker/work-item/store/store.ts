import { formatItem } from "../../../api/item.ts";
import { Database, type Storage } from "../../database.ts";
import { LookupCache, Remarks, Replies, Writes } from "./comments.ts";
import { Deliveries, Doorbells } from "./doorbells.ts";
import { ItemRow } from "./item.ts";
import { Events, Messages } from "./logs.ts";
import { MIGRATIONS } from "./migrations/index.ts";
import { Outbox } from "./outbox.ts";
import { Attachments, Rounds, Standings } from "./rounds.ts";
import { Records, SignedAnswers, WaitingNoes } from "./unjudged.ts";

export type Store = ReturnType<typeof openStore>;

/** Everything that one work item keeps, a table to a field. */
export function openStore(storage: Storage, onCommit: () => void) {
  const db = new Database(storage, MIGRATIONS);
  const news = new Set<string>();
  const item = new ItemRow(db);
  const doorbells = new Doorbells(db);
  return {
    item,
    doorbells,
    rounds: new Rounds(db, news),
    standings: new Standings(db),
    attachments: new Attachments(db),
    events: new Events(db),
    messages: new Messages(db, news),
    replies: new Replies(db),
    remarks: new Remarks(db),
    deliveries: new Deliveries(db),
    lookupCache: new LookupCache(db),
    writes: new Writes(db),
    records: new Records(db),
    signedAnswers: new SignedAnswers(db),
    waitingNoes: new WaitingNoes(db),
    outbox: new Outbox(db),
    /** The topics of what has changed since waiters were last woken. */
    news,
    wasMigrated: db.wasMigrated,

    /** `owner/repo#12` */
    get workItem(): string {
      return formatItem(item.get());
    },

    /** The same, or null while the item is not tracked. */
    get trackedAs(): string | null {
      const tracked = item.find();
      return tracked ? formatItem(tracked) : null;
    },

    transaction<T>(work: () => T): T {
      try {
        const result = db.transaction(work);
        onCommit();
        return result;
      } catch (error) {
        item.dropCopy();
        doorbells.dropCopy();
        throw error;
      }
    },
  };
}
