import type { Page } from "#api/page";

/** Well under what one NATS message carries, even in characters of three bytes. */
const PAGE_CHARACTERS = 3 * 1024 * 1024;

/** Ends a page early, after at least one item, where it would grow too large to send. */
export function withinSize<Item>({ data, hasMore }: Page<Item>): Page<Item> {
  let size = 0;
  const over = data.findIndex((item) => (size += JSON.stringify(item).length) > PAGE_CHARACTERS);
  const kept = over === -1 ? data : data.slice(0, Math.max(1, over));
  return { data: kept, hasMore: hasMore || kept.length < data.length };
}
