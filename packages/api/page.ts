const DEFAULT_LIMIT = 100;

export interface Page<Item> {
  data: Item[];
  hasMore: boolean;
}

/** One page of a list. `fetch` is asked for one item more than the limit, which tells whether more follow. */
export async function page<Item>(
  limit: number | undefined,
  fetch: (count: number) => Promise<Item[]>,
): Promise<Page<Item>> {
  const size = limit ?? DEFAULT_LIMIT;
  const items = await fetch(size + 1);
  return { data: items.slice(0, size), hasMore: items.length > size };
}
