import type { Doorbell } from "../github/delivery.ts";
import { followsHead } from "./store/rounds.ts";
import type { Store } from "./store/store.ts";

/** Whether a doorbell is worth a read. The echo of our own write is not, nor a change that no gate depends on. */
export function isWorthReading(store: Store, { kind, commentId, hash }: Doorbell): boolean {
  switch (kind) {
    case "written":
      return store.writes.find(hash)?.commentId !== commentId;
    case "deleted":
      return (
        store.writes.subjectOf(commentId) !== undefined ||
        store.doorbells.all().some((other) => other.commentId === commentId)
      );
    case "pushed":
      return store.rounds.live().some(followsHead);
    case "closed":
    case "gone":
      return store.rounds.open().length > 0;
    case "look":
      return true;
  }
}
