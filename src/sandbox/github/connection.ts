import { failure } from "./graphql.ts";

export interface PageArguments {
  first?: number | null;
  last?: number | null;
  after?: string | null;
  before?: string | null;
}

export interface Listing<Item> {
  name: string;
  /** In the order of their keys. */
  items: readonly Item[];
  /** How many of them, from the start, a read can see. */
  count: number;
  key(item: Item, index: number): number;
  view(item: Item): object;
}

const LARGEST_PAGE = 100;

/** How many leading items pass, given that none passes after one has failed. */
export function countLeading<Item>(items: readonly Item[], passes: (item: Item, index: number) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle] as Item, middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** One page. A cursor holds a key and not a position, so it outlives the item that it came from. */
export function connection<Item>({ name, items, count, key, view }: Listing<Item>, page: PageArguments): object {
  const size = page.first ?? page.last;
  if (size == null) {
    throw failure("MISSING_PAGINATION_BOUNDARIES", `You must provide a \`first\` or \`last\` value for \`${name}\`.`);
  }
  if (size < 0 || size > LARGEST_PAGE) {
    throw failure("EXCESSIVE_PAGINATION", `Requesting ${size} records on \`${name}\` exceeds the limit of 100.`);
  }
  const upTo = (limit: number): number =>
    Math.min(
      count,
      countLeading(items, (item, i) => key(item, i) <= limit),
    );
  let start = page.after == null ? 0 : upTo(keyIn(page.after));
  let end = page.before == null ? count : upTo(keyIn(page.before) - 1);
  if (page.first != null) end = Math.min(end, start + size);
  else start = Math.max(start, end - size);

  const edges = items.slice(start, end).map((item, i) => ({
    cursor: btoa(`cursor:${key(item, start + i)}`),
    node: view(item),
  }));
  return {
    edges,
    nodes: edges.map(({ node }) => node),
    totalCount: count,
    pageInfo: {
      hasPreviousPage: start > 0,
      hasNextPage: end < count,
      startCursor: edges[0]?.cursor,
      endCursor: edges.at(-1)?.cursor,
    },
  };
}

function keyIn(cursor: string): number {
  const [, key] = /^cursor:(\d+)$/.exec(Buffer.from(cursor, "base64").toString()) ?? [];
  if (!key) throw failure("INVALID_CURSOR_ARGUMENTS", `\`${cursor}\` does not appear to be a valid cursor.`);
  return Number(key);
}
