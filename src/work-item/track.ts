import type { SlackThread } from "../api/item.ts";
import type { FoundItem } from "../github/find.ts";
import type { Context } from "./context.ts";
import { listingEntry } from "./effects/entries.ts";

/** Starts to track the item, or brings what is known of it up to date. */
export function track({ store }: Context, found: FoundItem): void {
  const { repository, repositoryId, repositoryNodeId, installationId, number, nodeId, url, author, cursor, cursorId } =
    found;
  const names = { repository, repositoryId, repositoryNodeId, installationId, number, nodeId, url, author };
  const known = store.item.find();
  if (known) {
    // GitHub has just answered, so a refused read need not wait for its hourly probe.
    const failure = known.failure?.refused ? { ...known.failure, retryAt: Date.now() } : known.failure;
    store.item.update({ ...names, failure });
    return;
  }
  store.item.put({
    ...names,
    trackedAfter: cursorId,
    cursor,
    cursorId,
    triedAt: Date.now(),
    hasMore: false,
    failure: null,
    lookupFailure: null,
    missingSince: null,
    waiting: {},
    paceAt: 0,
    rateLimitedUntil: 0,
    threads: {},
  });
  store.outbox.enqueue(listingEntry());
}

/** Announcements and notices for that channel go there from now on. */
export function useThread({ store }: Context, { channel, threadTs }: SlackThread): void {
  store.item.update({ threads: { ...store.item.get().threads, [channel]: threadTs } });
}
