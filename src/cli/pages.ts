export const PAGE_SIZE = 1000;

/** Every entry of a list that the API gives by `after`. It ends on an empty page, since a short one may not be the last. */
export async function* entriesOf<T>(
  read: (page: { after: number; limit: number }) => Promise<T[]>,
  positionOf: (entry: T) => number,
  start = 0,
): AsyncGenerator<T> {
  for (let after = start; ; ) {
    const page = await read({ after, limit: PAGE_SIZE });
    const last = page.at(-1);
    if (last === undefined || positionOf(last) <= after) return;
    yield* page;
    after = positionOf(last);
  }
}

export async function collect<T>(entries: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const entry of entries) all.push(entry);
  return all;
}
