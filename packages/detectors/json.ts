import { BACKSLASH, COLON, COMMA, DASH, DOT, PLUS, QUOTE, SPACE, codeAt, isDigit } from "./characters.ts";
import { NOWHERE, type Place } from "./cues.ts";
import type { Finding } from "./finding.ts";
import { maskForReply } from "./mask.ts";
import { SHORTEST_VALUE } from "./text.ts";

/** Adds to `out` the findings in one decoded key, string or number, in order and with spans within it. */
export type Visit = (text: string, place: Place, role: "key" | "string" | "number") => void;

/** Deeper than any parameters that are accepted. Past it, the text is not read as JSON. */
const DEEPEST = 256;
/** A path is cut here, so that one huge key cannot be repeated in every finding under it. */
const LONGEST_PATH = 512;

const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;

/** An open object or array. As a place, it names the member that is being read. */
interface Level extends Place {
  parent: Level | undefined;
  depth: number;
  /** The position in an array; -1 in an object. */
  index: number;
  /** The member's key as its path shows it. */
  shownKey: string;
  /** In `{"name": "DB_PASSWORD", "value": …}`, the name that the value goes by. */
  alias: string;
  /** The path of the object or array itself, once a finding has needed it. */
  path: string | undefined;
}

function levelIn(parent: Level | undefined, index: number): Level {
  const inArray = index >= 0;
  return {
    key: inArray ? (parent?.key ?? "") : "",
    parentKey: (inArray ? parent?.parentKey : parent?.key) ?? "",
    parent,
    depth: (parent?.depth ?? 0) + 1,
    index,
    shownKey: "",
    alias: "",
    path: undefined,
  };
}

function pathOf(level: Level): string {
  if (level.parent === undefined) return "";
  const above = (level.path ??= pathOf(level.parent));
  if (above.length > LONGEST_PATH) return above;
  if (level.index >= 0) return `${above}/${level.index}`;
  const room = LONGEST_PATH - above.length;
  const key = level.shownKey.length > room ? `${level.shownKey.slice(0, room)}…` : level.shownKey;
  return `${above}/${key.includes("~") || key.includes("/") ? key.replaceAll("~", "~0").replaceAll("/", "~1") : key}`;
}

/** The closing quote of a string that has a backslash at `backslash`, or -1. */
function endOfEscaped(json: string, backslash: number): number {
  for (let quote = json.indexOf('"', backslash); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let before = quote - 1;
    while (json.charCodeAt(before) === BACKSLASH) before--;
    if ((quote - before) % 2 === 1) return quote;
  }
  return -1;
}

function decode(literal: string): string | undefined {
  try {
    return JSON.parse(literal) as string;
  } catch {
    return undefined;
  }
}

/** Turns offsets in a decoded string into offsets in the JSON, quickly when each is near the one before. */
class Offsets {
  readonly #literal: string;
  #decoded = 0;
  #raw = 0;
  #backslash: number;

  constructor(literal: string) {
    this.#literal = literal;
    this.#backslash = literal.indexOf("\\");
  }

  /** Offsets must not go down from one call to the next. */
  of(offset: number): number {
    while (this.#backslash >= 0 && this.#backslash - this.#raw < offset - this.#decoded) {
      this.#decoded += this.#backslash - this.#raw + 1;
      this.#raw = this.#backslash + (this.#literal.charCodeAt(this.#backslash + 1) === 0x75 ? 6 : 2);
      this.#backslash = this.#literal.indexOf("\\", this.#raw);
    }
    return this.#raw + offset - this.#decoded;
  }
}

/** Gives the findings of the string between `start` and `end` their spans in the JSON. */
function lift(json: string, start: number, end: number, findings: readonly Finding[]): void {
  const literal = json.slice(start, end);
  const froms = new Offsets(literal);
  const tos = new Offsets(literal);
  let furthest = 0;
  let previous: Finding | undefined;
  for (const found of findings) {
    found.from = start + froms.of(found.start);
    if (found.start === previous?.start && found.end === previous.end) found.to = previous.to;
    // One that lies inside another is measured from its own start.
    else if (found.end < furthest) found.to = found.from + innerLength(json, found.from, found.end - found.start);
    else found.to = start + tos.of((furthest = found.end));
    previous = found;
    if (found.quote !== "") found.quote = JSON.stringify(found.quote).slice(1, -1);
  }
}

function innerLength(json: string, from: number, decodedLength: number): number {
  return new Offsets(json.slice(from, from + decodedLength * 6)).of(decodedLength);
}

function isNumberCharacter(code: number): boolean {
  return isDigit(code) || code === DOT || code === DASH || code === PLUS || code === 0x65 || code === 0x45;
}

/** Whether the text could be a JSON object, array or string, by its first character. */
export function startsAsJson(text: string): boolean {
  let index = 0;
  while (index < text.length && text.charCodeAt(index) <= SPACE) index++;
  const code = codeAt(text, index);
  return code === OPEN_OBJECT || code === OPEN_ARRAY || code === QUOTE;
}

/**
 * Adds the findings in JSON or JSON Lines, reading the raw text so that spans are exact and repeated keys are all
 * seen. Returns false, with `out` part filled, on meeting something that is not JSON. It does not validate.
 */
export function findInJson(json: string, outer: Place, visit: Visit, out: Finding[]): boolean {
  let level = levelIn(undefined, 0);
  level.key = outer.key;
  level.parentKey = outer.parentKey;
  let expectsKey = false;
  let backslash = json.indexOf("\\");
  for (let index = 0; index < json.length; index++) {
    const code = json.charCodeAt(index);
    const first = out.length;
    if (code === QUOTE) {
      const start = index + 1;
      index = json.indexOf('"', start);
      const escaped = backslash >= 0 && backslash < index;
      if (escaped) index = endOfEscaped(json, backslash);
      if (index < 0) return false;
      const text = escaped ? decode(json.slice(start - 1, index + 1)) : json.slice(start, index);
      if (text === undefined) return false;
      if (escaped) backslash = json.indexOf("\\", index);
      if (expectsKey) {
        level.key = text === "value" || text === "Value" ? level.alias || level.parentKey : text;
        level.shownKey = text;
        if (text.length >= SHORTEST_VALUE) visit(text, NOWHERE, "key");
      } else {
        visit(text, level, "string");
        if (isNameKey(level.shownKey)) level.alias = text;
      }
      if (out.length > first) {
        const findings = out.slice(first);
        if (expectsKey) level.shownKey = maskForReply(text, findings, () => true);
        const path = pathOf(level);
        for (const found of findings) {
          found.path = path;
          found.inKey ||= expectsKey;
        }
        lift(json, start, index, findings);
      }
      expectsKey = false;
    } else if (code === COMMA) {
      if (level.parent === undefined) return false;
      if (level.index >= 0) level.index++;
      else expectsKey = true;
    } else if (code <= SPACE || (code === COLON && level.index < 0)) continue;
    else if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
      if (level.depth > DEEPEST) return false;
      expectsKey = code === OPEN_OBJECT;
      level = levelIn(level, expectsKey ? -1 : 0);
    } else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) {
      if (level.parent === undefined) return false;
      level = level.parent;
      expectsKey = false;
    } else if (isDigit(code) || code === DASH) {
      const start = index;
      while (isDigit(codeAt(json, index + 1))) index++;
      const wholeDigits = index + 1 - start;
      if (codeAt(json, index + 1) === DASH) return false;
      while (isNumberCharacter(codeAt(json, index + 1))) index++;
      if (!endsValue(json, index + 1) || (level.parent === undefined && start > 0)) return false;
      if (wholeDigits >= SHORTEST_VALUE) visit(json.slice(start, index + 1), level, "number");
      if (out.length === first) continue;
      for (const found of out.slice(first)) {
        found.path = pathOf(level);
        found.from = start;
        found.to = index + 1;
        found.quote = '"';
      }
    } else {
      const length = json.startsWith("false", index) ? 5 : 4;
      if (length === 4 && !json.startsWith("true", index) && !json.startsWith("null", index)) return false;
      index += length - 1;
    }
  }
  return level.parent === undefined;
}

/** In `[4111 1111 1111 1111]` the groups are not four numbers, and the text is not JSON. */
function endsValue(json: string, from: number): boolean {
  let index = from;
  while (index < json.length && json.charCodeAt(index) <= SPACE) index++;
  const code = codeAt(json, index);
  return code < 0 || code === COMMA || code === CLOSE_OBJECT || code === CLOSE_ARRAY;
}

function isNameKey(key: string): boolean {
  return key === "name" || key === "key" || key === "Name" || key === "Key" || key === "type" || key === "label";
}
