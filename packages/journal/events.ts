import { asBuffer, SEPARATOR } from "#core/packed";
import type { Events } from "#proto/journal";

const SEPARATOR_BYTES = Buffer.from(SEPARATOR);
const SEPARATOR_BYTE = SEPARATOR.charCodeAt(0);

export interface PackedRecord {
  /** Its sequence less the stretch's `after`. */
  offset: number;
  topics: number;
  bytes: Buffer;
}

/** The records of a stretch that have one of the topics, unparsed. */
export function recordsWith(events: Pick<Events, "offsets" | "topics" | "records">, wanted: number): PackedRecord[] {
  const found: PackedRecord[] = [];
  if (!events.topics.some((topics) => topics & wanted)) return found;
  const records = asBuffer(events.records);
  let start = 0;
  events.offsets.forEach((offset, index) => {
    const separator = records.indexOf(SEPARATOR_BYTE, start);
    const end = separator === -1 ? records.length : separator;
    const topics = events.topics[index] ?? 0;
    if (topics & wanted) found.push({ offset, topics, bytes: records.subarray(start, end) });
    start = end + 1;
  });
  return found;
}

export function joinPacked(parts: readonly Uint8Array[]): Buffer {
  return Buffer.concat(parts.flatMap((part, index) => (index === 0 ? [part] : [SEPARATOR_BYTES, part])));
}

/** The same stretch with only the records that have any topic: most decisions have none, and concern no service. */
export function notableOf(events: Events): Events {
  const notable = recordsWith(events, ~0);
  return {
    ...events,
    offsets: notable.map(({ offset }) => offset),
    topics: notable.map(({ topics }) => topics),
    records: joinPacked(notable.map(({ bytes }) => bytes)),
  };
}
