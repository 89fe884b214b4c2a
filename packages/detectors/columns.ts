import { NEWLINE, OPEN, PLUS, QUOTE, SPACE } from "./characters.ts";
import { type Cue, cueOfName } from "./cues.ts";

/** A first line of short names with one delimiter between them, as in CSV, TSV or a Markdown table. */
const HEADER = /^\ufeff?[^\n,;|\t]{0,40}([,;|\t])(?:[^\n,;|\t]{0,40}\1){0,100}[^\n,;|\t]{0,40}\n/;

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
    const [header, delimiter] = (text.includes("\n") ? HEADER.exec(text) : null) ?? [];
    if (header === undefined || delimiter === undefined) return undefined;
    const cues = header.split(delimiter).map((name) => cueOfName(name) ?? "none");
    const telling = cues.some((cue) => cue === "card" || cue === "ssn" || cue === "phone");
    return telling ? new Columns(text, header.length, delimiter.charCodeAt(0), cues) : undefined;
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
      else if (!this.#quoted && (code === NEWLINE || code === this.#delimiter)) {
        this.#column = code === NEWLINE ? 0 : this.#column + 1;
        this.#cellIsEmpty = true;
      } else if (code !== SPACE && code !== PLUS && code !== OPEN) this.#cellIsEmpty = false;
    }
    return this.#cellIsEmpty ? this.#cues[this.#column] : undefined;
  }
}
