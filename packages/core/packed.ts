/**
 * Lists of texts travel between services as one string, because a protobuf field per item costs more than the work
 * done on it. The separator is the ASCII record separator, which no valid JSON text and no name can contain.
 */
export const SEPARATOR = "\x1e";

export function pack(items: readonly (string | number)[]): string {
  return items.join(SEPARATOR);
}

export function packBytes(items: readonly (string | number)[]): Buffer {
  return Buffer.from(pack(items));
}

/** An empty list and a list of one empty text pack alike; both unpack as the empty list. */
export function unpack(packed: string): string[] {
  return packed === "" ? [] : packed.split(SEPARATOR);
}

/** A view of the same memory, not a copy. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
