import type { Event } from "../api/events.ts";
import type { Page, Tickmark } from "./client.ts";
import { TickmarkError } from "./connection.ts";

export const PAGE_SIZE = 1000;

/** Items are listed by their number, and everything else by `seq`. */
type Listed = { seq: number } | { number: number };

/** Each page of a list that the API gives by `after`. A short page is the last, unless it says `more`. */
export async function* pagesOf<List extends string, Body extends Record<List, Listed[]> & { more?: boolean }>(
  list: List,
  read: (page: Page) => Promise<Body>,
  { after = 0, limit = PAGE_SIZE }: Page = {},
): AsyncGenerator<Body> {
  for (;;) {
    const body = await read({ after, limit });
    yield body;
    if (body[list].length < limit && !body.more) return;
    const last = body[list].at(-1) ?? { seq: after };
    const next = "seq" in last ? last.seq : last.number;
    if (!(next > after)) throw new TickmarkError("bad-response", "The service has more to list, but does not go on.");
    after = next;
  }
}

/** All of a list whose pages name the next one. */
export async function pagesByCursor<Body extends { next: string | null }>(
  read: (after?: string) => Promise<Body>,
  after?: string,
): Promise<Body[]> {
  const page = await read(after);
  return page.next ? [page, ...(await pagesByCursor(read, page.next))] : [page];
}

export async function collect<T>(entries: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const entry of entries) all.push(entry);
  return all;
}

export async function allEvents(client: Tickmark, item: string): Promise<Event[]> {
  const pages = await collect(pagesOf("events", (page) => client.events(item, page)));
  return pages.flatMap(({ events }) => events);
}
