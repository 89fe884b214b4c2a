import {
  CLOSE,
  DASH,
  DOT,
  OPEN,
  PLUS,
  SLASH,
  SPACE,
  ZERO,
  codeAt,
  endOfMatch,
  isAlphanumeric,
  isDigit,
} from "./characters.ts";
import { Columns } from "./columns.ts";
import { type Cue, NOWHERE, type Place, cueFor } from "./cues.ts";

/** A longer row of groups is read in overlapping parts, so that memory stays constant. */
const CAPACITY = 256;
/** A spreadsheet's way to write a whole number. */
const ZERO_FRACTION = /\.0{1,2}(?![\d.])/y;

/** A row of digit groups with separators between them, such as `(415) 555-0132`. One is reused for every row. */
export class DigitGroups {
  text: string = "";
  place: Place = NOWHERE;
  count: number = 0;
  /** The digits in all groups. */
  total: number = 0;
  readonly #starts = new Int32Array(CAPACITY);
  readonly #ends = new Int32Array(CAPACITY);
  readonly #separators = new Uint8Array(CAPACITY);
  #cue: Cue | undefined;
  /** Of the current text; null until a cue is first asked for. */
  #columns: Columns | undefined | null = null;

  /** Reads the row that starts with the digit at `start`. Up to `known`, it is known to be digits. */
  read(text: string, start: number, known: number, place: Place): void {
    const previousStart = this.start(0);
    let count = 0;
    let total = 0;
    let separator = 0;
    for (let first = start, index = known; count < CAPACITY; first = index) {
      let next = codeAt(text, index);
      while (isDigit(next)) next = codeAt(text, ++index);
      this.#starts[count] = first;
      this.#ends[count] = index;
      this.#separators[count++] = separator;
      total += index - first;
      separator = next;
      if (!isSeparator(separator)) break;
      if (separator === DOT && count === 1 && total >= 7 && endOfMatch(ZERO_FRACTION, text, index) >= 0) break;
      const width = separatorWidth(text, index, separator);
      if (width === 0) break;
      if (width > 1 || separator === OPEN) separator = wideSeparator(text, index, width);
      index += width;
    }
    if (start <= previousStart || text !== this.text) this.#columns = null;
    this.text = text;
    this.place = place;
    this.count = count;
    this.total = total;
    this.#cue = undefined;
  }

  get isFull(): boolean {
    return this.count === CAPACITY;
  }

  start(group: number): number {
    return this.#starts[group] ?? 0;
  }

  end(group: number): number {
    return this.#ends[group] ?? 0;
  }

  /** The digits in a group; 0 outside the row. */
  size(group: number): number {
    return group >= 0 && group < this.count ? this.end(group) - this.start(group) : 0;
  }

  /** What stands between a group and the one before it; 0 at either end of the row. */
  separator(group: number): number {
    return group < this.count ? (this.#separators[group] ?? 0) : 0;
  }

  firstDigit(group: number): number {
    return this.text.charCodeAt(this.start(group)) - ZERO;
  }

  before(group: number): number {
    return codeAt(this.text, this.start(group) - 1);
  }

  after(group: number): number {
    return codeAt(this.text, this.end(group));
  }

  /** Whether a value can start at this group: it is not the tail of a word, a decimal or a longer code. */
  opens(group: number): boolean {
    const separator = this.separator(group);
    return separator === 0 ? !isAlphanumeric(this.before(group)) : isGap(separator);
  }

  /** Whether a value can end with this group. */
  closes(group: number): boolean {
    const separator = this.separator(group + 1);
    return separator === 0 ? !isAlphanumeric(this.after(group)) : isGap(separator);
  }

  digits(first: number, last: number): string {
    let digits = "";
    for (let group = first; group <= last; group++) digits += this.text.slice(this.start(group), this.end(group));
    return digits;
  }

  /** Whether the groups are all of the text. */
  isWhole(first: number, last: number): boolean {
    return this.start(first) === 0 && this.end(last) === this.text.length;
  }

  /** What the words before the row say. Read at most once a row, and only when a detector asks. */
  get cue(): Cue {
    if (this.#columns === null) this.#columns = Columns.of(this.text);
    return (this.#cue ??= this.#columns?.cueAt(this.start(0)) ?? cueFor(this.text, this.start(0), this.place));
  }
}

/** A plus is the space of a URL's query. */
function isGap(separator: number): boolean {
  return separator === SPACE || separator === SLASH || separator === PLUS || separator === OPEN;
}

export function isSeparator(code: number): boolean {
  return code === SPACE || (code >= OPEN && code <= SLASH && code !== 0x2a && code !== 0x2c);
}

/** The length of the separator at `index`, or 0 when no group follows: one character, `) `, ` (`, two spaces, ` - `. */
function separatorWidth(text: string, index: number, first: number): number {
  const second = codeAt(text, index + 1);
  if (isDigit(second)) return 1;
  const third = codeAt(text, index + 2);
  if (first === CLOSE) return (second === SPACE || second === DASH || second === DOT) && isDigit(third) ? 2 : 0;
  if (second === OPEN || (first === SPACE && second === SPACE)) return isDigit(third) ? 2 : 0;
  const spaced = first === SPACE && second === DASH && third === SPACE;
  return spaced && isDigit(codeAt(text, index + 3)) ? 3 : 0;
}

/** Brackets keep their meaning; any other wide separator counts as a space. */
function wideSeparator(text: string, index: number, width: number): number {
  if (text.charCodeAt(index) === CLOSE) return CLOSE;
  return text.charCodeAt(index + width - 1) === OPEN ? OPEN : SPACE;
}
