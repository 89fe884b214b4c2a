import { NEWLINE, OPEN, PLUS, QUOTE, RETURN, SPACE, matchAt } from "./characters.ts";
import { type Cue, cueOfName } from "./cues.ts";

/** A line of short names with one delimiter between them, as in CSV, TSV or a Markdown table. */
const HEADER = /^[^,;|\t]{0,40}([,;|\t])(?:[^,;|\t]{0,40}\1){0,100}[^,;|\t]{0,40}$/;
/** A title, a code fence or a few notes can stand above the header. */
const FIRST_LINES = 8;
const LONGEST_CELL = 32;
const LINE = /([^\r\n]{0,2000})(?:\r\n?|\n)/y;
/** Such a line is data, and its words are not the names of columns. */
const HAS_NUMBER = /\d{4}/;

/** When a text is a table, the cue that each cell has from its column's name. */
export class Columns {
  readonly #text: string;
  readonly #delimiter: number;
  readonly #cues: readonly Cue[];
  #index: number;
  #column = 0;
  #quoted = false;
  #cellIsEmpty = true;

  /** The columns of a text whose header names a card, an SSN or a phone; otherwise undefined. */
  static of(text: string): Columns | undefined {
    if (!text.includes("\n") && !text.includes("\r")) return undefined;
    for (let count = 0, start = 0; count < FIRST_LINES; count++) {
      const line = matchAt(LINE, text, start)?.[1];
      if (line === undefined) break;
      start = LINE.lastIndex;
      const delimiter = HAS_NUMBER.test(line) ? undefined : HEADER.exec(line)?.[1];
      if (delimiter === undefined) continue;
      const cues = line.split(delimiter).map((name) => cueOfName(name) ?? "none");
      const telling = cues.some((cue) => cue === "card" || cue === "ssn" || cue === "phone");
      if (telling) return new Columns(text, start, delimiter.charCodeAt(0), cues);
    }
    return undefined;
  }

  private constructor(text: string, bodyStart: number, delimiter: number, cues: readonly Cue[]) {
    this.#text = text;
    this.#index = bodyStart;
    this.#delimiter = delimiter;
    this.#cues = cues;
  }

  /** The cue for a number that opens its cell. Offsets must not go down from one call to the next. */
  cueAt(offset: number): Cue | undefined {
    if (offset < this.#index) return undefined;
    for (; this.#index < offset; this.#index++) {
      const code = this.#text.charCodeAt(this.#index);
      if (code === QUOTE) this.#quoted = !this.#quoted;
      else if (!this.#quoted && (code === NEWLINE || code === RETURN || code === this.#delimiter)) {
        this.#column = code === this.#delimiter ? this.#column + 1 : 0;
        this.#cellIsEmpty = true;
      } else if (code !== SPACE && code !== PLUS && code !== OPEN) this.#cellIsEmpty = false;
    }
    // A first cell proves nothing unless a second follows: the "header" may have been a sentence with a comma.
    if (!this.#cellIsEmpty || (this.#column === 0 && !this.#hasDelimiterAfter(offset))) return undefined;
    return this.#cues[this.#column];
  }

  #hasDelimiterAfter(offset: number): boolean {
    return this.#text.slice(offset, offset + LONGEST_CELL).includes(String.fromCharCode(this.#delimiter));
  }
}
