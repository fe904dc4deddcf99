import type { SlackThread } from "../../../api/item.ts";
import { canonical } from "../../../rules/eligibility.ts";
import { wholeSecond } from "../../../time.ts";
import type { FoundItem } from "../../github/find.ts";
import { listingEntry, reindexEntry } from "../store/entries.ts";
import type { Store } from "../store/store.ts";

/** With every name that the directory has for its repository. */
export type NamedItem = FoundItem & { knownAs: string[]; isKeyed?: boolean; key?: string };

/** The names other than the present one, from what the item has stored and what the directory knows. */
export function formerNamesOf({ item }: Store, present: string, knownAs: string[]): string[] {
  const { listedAs, formerNames = [] } = item.find() ?? {};
  const names = new Set([...knownAs, ...(listedAs ? [listedAs] : []), ...formerNames].map(canonical));
  return [...names].filter((name) => name !== canonical(present));
}

/** Takes in names that the item may have missed. */
export function noteNames(store: Store, knownAs: string[]): void {
  const formerNames = formerNamesOf(store, store.item.get().repository, knownAs);
  if (formerNames.length) store.item.update({ formerNames });
}

/** Starts to track the item, or brings what is known of it up to date. */
export function track(store: Store, found: NamedItem): void {
  const { repository, repositoryId, repositoryNodeId, installationId, number, nodeId, url, author, cursor, cursorId } =
    found;
  const { isPrivate } = found;
  const names = { repository, repositoryId, repositoryNodeId, installationId, number, nodeId, url, author, isPrivate };
  const known = store.item.find();
  if (known) {
    // GitHub has just answered, so a refused read need not wait for its hourly probe.
    const failure =
      known.failure && known.failure.refusedSince !== null ? { ...known.failure, retryAt: Date.now() } : known.failure;
    store.item.update({ ...names, failure });
    listUnder(store, repository);
    noteNames(store, found.knownAs);
    return;
  }
  store.item.put({
    ...names,
    key: found.key,
    appLogin: null,
    listedAs: repository,
    trackedAfter: cursorId,
    cursor,
    cursorId,
    reviews: { trackedAt: wholeSecond(Date.now()), since: wholeSecond(Date.now()), cursor: null },
    triedAt: Date.now(),
    hasMore: false,
    failure: null,
    lookupFailure: null,
    lookupProgress: {},
    missingSince: null,
    waiting: {},
    waitsOnlyForRecords: false,
    remarksDueAt: null,
    paceAt: 0,
    rateLimitedUntil: 0,
    queue: null,
    unfollowed: {},
    threads: {},
  });
  noteNames(store, found.knownAs);
  store.outbox.enqueue(listingEntry());
}

/** Has the owner's index show the item's rounds under its repository's name, if that is new, and keeps the old one. */
export function listUnder(store: Store, repository: string): void {
  const { item, outbox } = store;
  const { listedAs } = item.get();
  if (listedAs === repository) return;
  outbox.enqueue(reindexEntry(listedAs));
  item.update({ listedAs: repository, formerNames: formerNamesOf(store, repository, []) });
}

/** Announcements and notices for that channel go there from now on. */
export function useThread({ item }: Store, { channel, threadTs }: SlackThread): void {
  item.update({ threads: { ...item.get().threads, [channel]: threadTs } });
}
