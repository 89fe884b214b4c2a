/** Records are indexed and counted in runs of this many. What is left over is few enough to scan in milliseconds. */
export const SEGMENT = 8192;
/** A segment's terms are spread over this many rows, so that a look-up reads a kilobyte or two. */
const BUCKETS = 32;
/** From this size on, a bit for each record is no larger than two bytes for each match. */
const BITMAP_BYTES = SEGMENT / 8;

/** The filters that are indexed here, each with the letter that starts its terms. */
export const FIELDS = {
  type: "y",
  actor: "c",
  agent: "a",
  tool: "t",
  verdict: "v",
  ruleId: "r",
  sessionId: "s",
} as const;
export type Field = keyof typeof FIELDS;

/** Parts the values of a field that has several. */
export const LIST_SEPARATOR = "\x1f";

export function bucketOf(term: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < term.length; index++) hash = Math.imul(hash ^ term.charCodeAt(index), 0x01000193);
  return (hash >>> 16) % BUCKETS;
}

/** For each bucket, a JSON object that gives each term's offsets in the segment. An empty value is no value. */
export function postingsOf(columns: Record<Field, readonly string[]>): string[] {
  const buckets = Array.from({ length: BUCKETS }, (): string[] => []);
  for (const field of Object.keys(FIELDS) as Field[]) {
    for (const [value, offsets] of offsetsByValue(columns[field], field === "ruleId")) {
      const term = FIELDS[field] + value;
      buckets[bucketOf(term)]?.push(`${JSON.stringify(term)}:"${encode(offsets)}"`);
    }
  }
  return buckets.map((members) => `{${members.join()}}`);
}

/** The offsets, rising, that all of these lists have. */
export function intersect(lists: readonly string[]): number[] {
  const [shortest = "", ...others] = lists.toSorted((a, b) => a.length - b.length);
  const bitmaps = others.map((list) => Buffer.from(list, "base64")).map((bytes) => asBitmap(bytes));
  return decode(Buffer.from(shortest, "base64")).filter((offset) => bitmaps.every((bitmap) => has(bitmap, offset)));
}

function offsetsByValue(column: readonly string[], isList: boolean): Map<string, number[]> {
  const found = new Map<string, number[]>();
  let lastValue = "";
  let offsets: number[] = [];
  const add = (value: string, offset: number): void => {
    if (value !== lastValue) {
      const known = found.get((lastValue = value));
      if (known === undefined) found.set(value, (offsets = []));
      else offsets = known;
    }
    if (!isList || offsets.at(-1) !== offset) offsets.push(offset);
  };
  column.forEach((cell, offset) => {
    if (isList && cell.includes(LIST_SEPARATOR)) for (const value of cell.split(LIST_SEPARATOR)) add(value, offset);
    else if (cell !== "") add(cell, offset);
  });
  return found;
}

const scratch = Buffer.alloc(BITMAP_BYTES);

function encode(offsets: readonly number[]): string {
  if (offsets.length * 2 >= BITMAP_BYTES) return toBitmap(offsets).toString("base64");
  offsets.forEach((offset, index) => scratch.writeUInt16LE(offset, index * 2));
  return scratch.toString("base64", 0, offsets.length * 2);
}

function decode(bytes: Buffer): number[] {
  const offsets: number[] = [];
  if (bytes.length < BITMAP_BYTES)
    for (let at = 0; at + 1 < bytes.length; at += 2) offsets.push(bytes.readUInt16LE(at));
  else for (let offset = 0; offset < SEGMENT; offset++) if (has(bytes, offset)) offsets.push(offset);
  return offsets;
}

function asBitmap(bytes: Buffer): Buffer {
  return bytes.length < BITMAP_BYTES ? toBitmap(decode(bytes)) : bytes;
}

function toBitmap(offsets: readonly number[]): Buffer {
  const bitmap = Buffer.allocUnsafe(BITMAP_BYTES).fill(0);
  for (const offset of offsets) bitmap[offset >> 3] = (bitmap[offset >> 3] ?? 0) | (1 << (offset & 7));
  return bitmap;
}

function has(bitmap: Buffer, offset: number): boolean {
  return ((bitmap[offset >> 3] ?? 0) & (1 << (offset & 7))) !== 0;
}
