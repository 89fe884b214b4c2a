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

/** With its other fields, a page of this much JSON still fits a NATS message. */
const PAGE_BYTES = 2 * 1024 * 1024;

/** Ends a page early if its items are large. */
export function withinBytes<Item>({ data, hasMore }: Page<Item>): Page<Item> {
  let bytes = 0;
  const over = data.findIndex(
    (item, index) => (bytes += Buffer.byteLength(JSON.stringify(item))) > PAGE_BYTES && index > 0,
  );
  return over === -1 ? { data, hasMore } : { data: data.slice(0, over), hasMore: true };
}
