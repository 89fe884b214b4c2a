import { InterlockError } from "#core/errors";

/** What one organisation may have in one gateway, being received or waiting for an answer. */
export const BACKLOG_BYTES = 32 * 1024 * 1024;
/** What a request holds besides its body, so that tiny bodies are bounded too. */
const OVERHEAD_BYTES = 2048;

/** Counts the bodies that each organisation has in hand, so that none can take the memory that the others need. */
export class Backlog {
  readonly #bytes = new Map<string, number>();

  /** Throws `overloaded` if the body does not fit. Returns what gives its room back. */
  reserve(org: string, bodyBytes: number): () => void {
    const size = bodyBytes + OVERHEAD_BYTES;
    const held = (this.#bytes.get(org) ?? 0) + size;
    if (held > BACKLOG_BYTES) {
      throw new InterlockError("overloaded", `the organisation has over ${BACKLOG_BYTES} bytes of requests waiting`);
    }
    this.#bytes.set(org, held);
    return () => {
      const left = (this.#bytes.get(org) ?? 0) - size;
      if (left > 0) this.#bytes.set(org, left);
      else this.#bytes.delete(org);
    };
  }
}
