import { TickmarkError } from "./connection.ts";

export const PAGE_SIZE = 1000;

export type Page = { after?: number; limit?: number };

/** A list that the API gives by `after`. */
export interface Listing<Body, Entry> {
  read(page: Required<Page>): Promise<Body>;
  entries(body: Body): Entry[];
  /** Undefined where an older service numbers nothing, and so gives the whole list at once. */
  position(entry: NoInfer<Entry>): number | undefined;
}

/** Each page in turn. A short page is the last, unless it says `more`. */
export async function* pagesOf<Body extends object, Entry>(
  { read, entries, position }: Listing<Body, Entry>,
  { after = 0, limit = PAGE_SIZE }: Page = {},
): AsyncGenerator<Body> {
  for (;;) {
    const body = await read({ after, limit });
    yield body;
    const page = entries(body);
    if (page.length < limit && !("more" in body && body.more)) return;
    const last = page.at(-1);
    const next = last === undefined ? after : position(last);
    if (next === undefined) return;
    if (next <= after) throw new TickmarkError("bad-response", "The service has more to list, but does not go on.");
    after = next;
  }
}

export async function* entriesOf<Body extends object, Entry>(
  listing: Listing<Body, Entry>,
  page?: Page,
): AsyncGenerator<Entry> {
  for await (const body of pagesOf(listing, page)) yield* listing.entries(body);
}

/** For lists whose pages name the next one. */
export async function* pagesByCursor<Body extends { next: string | null }>(
  read: (after: string | undefined) => Promise<Body>,
): AsyncGenerator<Body> {
  for (let after: string | undefined; ; ) {
    const body = await read(after);
    yield body;
    if (!body.next) return;
    after = body.next;
  }
}

export async function collect<T>(entries: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const entry of entries) all.push(entry);
  return all;
}

export const seqOf = ({ seq }: { seq?: number }): number | undefined => seq;
