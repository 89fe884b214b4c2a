/** A needle is indexed by this much of its start, which keeps the combined patterns small. */
const NEEDLE_LENGTH = 24;

/** V8 stops optimising a much larger pattern. */
const NEEDLES_PER_PATTERN = 500;

/** Past this many finds in one text, it is cheaper to evaluate the rules than to go on looking. */
const MAX_FINDS = 64;

/** Values filed under texts, found by the start of another text or anywhere in it. */
export class TextKeys<V> {
  readonly #values = new Map<string, V>();
  /** How many keys have each length. */
  readonly #lengths = new Map<number, number>();
  readonly #maxLength: number;
  #patterns: RegExp[] | undefined;

  constructor(use: "prefix" | "contains") {
    this.#maxLength = use === "contains" ? NEEDLE_LENGTH : Infinity;
  }

  get(text: string): V | undefined {
    return this.#values.get(text.slice(0, this.#maxLength));
  }

  set(text: string, value: V): void {
    const key = text.slice(0, this.#maxLength);
    if (!this.#values.has(key)) this.#count(key.length, 1);
    this.#values.set(key, value);
  }

  delete(text: string): void {
    const key = text.slice(0, this.#maxLength);
    if (this.#values.delete(key)) this.#count(key.length, -1);
  }

  #count(length: number, change: number): void {
    const count = (this.#lengths.get(length) ?? 0) + change;
    if (count === 0) this.#lengths.delete(length);
    else this.#lengths.set(length, count);
    this.#patterns = undefined;
  }

  /** Adds to `found` the value of each key that the text has at `start`. */
  findAt(text: string, start: number, found: V[]): void {
    for (const length of this.#lengths.keys()) {
      const value = start + length <= text.length ? this.#values.get(text.slice(start, start + length)) : undefined;
      if (value !== undefined) found.push(value);
    }
  }

  /** Adds to `found` the value of each key that is anywhere in the text. False if it gave up. */
  findAnywhere(text: string, found: V[]): boolean {
    let finds = 0;
    this.#patterns ??= this.#combine();
    for (const pattern of this.#patterns) {
      pattern.lastIndex = 0;
      for (let match = pattern.exec(text); match !== null; match = pattern.exec(text)) {
        if (++finds > MAX_FINDS) return false;
        this.findAt(text, match.index, found);
        pattern.lastIndex = match.index + 1;
      }
    }
    return true;
  }

  /** Alternatives of plain text, which cannot backtrack further than one key. */
  #combine(): RegExp[] {
    const keys = [...this.#values.keys()].sort().map((key) => key.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    return Array.from(
      { length: Math.ceil(keys.length / NEEDLES_PER_PATTERN) },
      (_, at) => new RegExp(keys.slice(at * NEEDLES_PER_PATTERN, (at + 1) * NEEDLES_PER_PATTERN).join("|"), "g"),
    );
  }
}
