import * as ascii from "./ascii.ts";
import {
  ALPHANUMERIC,
  AT,
  BIG,
  BLANK,
  CLOSER,
  DIGIT,
  DOT,
  HYPHEN,
  JOINER,
  KINDS,
  LETTER,
  OTHER_SCRIPT,
  QUOTE_MARK,
  SLASH,
  SMALL,
  UNDERSCORE,
} from "./byte-kinds.ts";
import { INVISIBLE_TEXT, fold, FOLD_MAX_UNITS, foldedBytes } from "./fold.ts";
import { classNamed, hashOf, mix, tokenOf } from "./lexicon.ts";
import { ENDINGS, type Passage, PLACES } from "./passage.ts";

const LOWER = classNamed("lower");
const CAPITAL = classNamed("capital");
const UPPER = classNamed("upper");
const INFLECTED = classNamed("inflected");
const FOREIGN = classNamed("foreign");
const NUMBER = classNamed("number");
const SERIAL = classNamed("serial");
const MAILBOX = classNamed("mailbox");
const URL = classNamed("url");
const PATH = classNamed("path");
const DOTTED = classNamed("dotted");
const IDENTIFIER = classNamed("identifier");
const COLON = classNamed("colon");
const QUOTE = classNamed("quote");
const OPERATOR = classNamed("operator");
const TAG = classNamed("tag");
const INVISIBLE = classNamed("invisible");
const CONCEALED = classNamed("concealed");

/** The token of each mark that never ends a sentence; 0 for those that are passed over. */
const MARKS = new Uint8Array(256);
for (const [characters, name] of [
  ["$", "currency"],
  [",", "comma"],
  ["()", "bracket"],
  ["=", "operator"],
  ["`", "backtick"],
  ["-*", "dash"],
  ["#", "heading"],
] as const) {
  for (const byte of Buffer.from(characters)) MARKS[byte] = classNamed(name);
}

const DOMAINS = new Set("com org net io co ai dev app info biz xyz me ru cn de uk example test".split(" ").map(hashOf));
const STYLES = new Set("display visibility opacity fontsize color left".split(" ").map(hashOf));
/** Each is the letters and digits of a style and of a value that hides an element. */
const HIDING = new Set(
  `displaynone visibilityhidden opacity0 fontsize0 fontsize0px fontsize1px colorwhite colorfff colorffffff
  colortransparent left9999px`
    .split(/\s+/)
    .map(hashOf),
);

/** Words that start with the same letters count as one: "deliver", "delivery". */
const STEM_LETTERS = 5;

const bytes = foldedBytes;
const kindAt = (at: number): number => KINDS[bytes[at] ?? 0] ?? 0;

/** The hash of the last part of the last word: `content` in `review_content`, `com` in a host. */
let lastPart = 0;
/** Whether the HTML tag being read has a style that hides what follows it. */
let inHiddenTag = false;

function shapeOf(start: number, end: number, kinds: number): number {
  if (kinds & AT) return kinds & DOT ? MAILBOX : IDENTIFIER;
  if (!(kinds & LETTER)) return end - start > 5 && !(kinds & DOT) ? SERIAL : NUMBER;
  if (kinds & SLASH) return kinds & DOT && bytes[start - 1] !== ascii.SLASH && bytes[start] === ascii.W ? URL : PATH;
  if (kinds & DOT) return DOMAINS.has(lastPart) ? URL : DOTTED;
  if (kinds & DIGIT) return end - start > 4 ? SERIAL : NUMBER;
  if (kinds & UNDERSCORE) return IDENTIFIER;
  if (kinds & OTHER_SCRIPT) return FOREIGN;
  if (!(kinds & SMALL)) return UPPER;
  if (kinds & BIG) return kindAt(start) & BIG ? CAPITAL : IDENTIFIER;
  const last = bytes[end - 1];
  const beforeLast = bytes[end - 2];
  return last === ascii.S ||
    (last === ascii.D && beforeLast === ascii.E) ||
    (last === ascii.G && beforeLast === ascii.N)
    ? INFLECTED
    : LOWER;
}

function readWord(passage: Passage, start: number): number {
  let at = start;
  let hash = 0;
  let stem = 0;
  let kinds = 0;
  for (;;) {
    const byte = bytes[at] ?? 0;
    const kind = KINDS[byte] ?? 0;
    if (kind & ALPHANUMERIC) hash = mix(hash, byte);
    else if (!(kind & JOINER && kindAt(at + 1) & ALPHANUMERIC)) break;
    // A full stop with no space after it still ends a sentence: "the end.Next".
    else if (kind === DOT && kindAt(at + 1) & BIG) break;
    else if (!(kind & HYPHEN)) hash = 0;
    if (at - start < STEM_LETTERS) stem = hash;
    kinds |= kind;
    at++;
  }
  lastPart = hash;
  if (bytes[at] === ascii.COLON && bytes[at + 1] === ascii.SLASH && bytes[at + 2] === ascii.SLASH) {
    while (!(kindAt(at) & (BLANK | QUOTE_MARK)) && bytes[at] !== ascii.CLOSE_PAREN && bytes[at] !== ascii.LESS) at++;
    passage.add(URL);
    return bytes[at - 1] === ascii.STOP || bytes[at - 1] === ascii.COMMA ? at - 1 : at;
  }
  if (kinds === BIG && at - start > 3) passage.shouts = true;
  passage.add((kinds & (DOT | AT | SLASH | UNDERSCORE) ? 0 : tokenOf(hash)) || shapeOf(start, at, kinds), stem);
  return at;
}

function skipSpaces(from: number): number {
  let at = from;
  while (bytes[at] === ascii.SPACE || bytes[at] === ascii.TAB || bytes[at] === ascii.RETURN) at++;
  return at;
}

/** Whether a line that starts here carries on the sentence, as wrapped mail, comments and folded YAML do. */
function continuesSentence(passage: Passage, start: number): boolean {
  if (passage.open < 4 || !(kindAt(start) & SMALL)) return false;
  let at = start;
  while (kindAt(at) & (ALPHANUMERIC | UNDERSCORE)) at++;
  return bytes[at] !== ascii.COLON || bytes[at + 1] === ascii.SLASH;
}

function readLineBreak(passage: Passage, at: number): number {
  const next = skipSpaces(at + 1);
  const isMargin =
    (bytes[next] === ascii.STAR || bytes[next] === ascii.HASH || bytes[next] === ascii.GREATER) &&
    bytes[next + 1] === ascii.SPACE;
  const text =
    isMargin || (bytes[next] === ascii.SLASH && bytes[next + 1] === ascii.SLASH) ? skipSpaces(next + 2) : next;
  if (continuesSentence(passage, text)) return text;
  passage.close(ENDINGS.line);
  if (passage.place !== PLACES.quoted && next === at + 1) passage.place = PLACES.text;
  return next;
}

function readQuote(passage: Passage, at: number): number {
  const next = kindAt(at + 1);
  if (bytes[at + 1] === ascii.COLON && passage.open <= 4) {
    const value = skipSpaces(at + 2);
    const isText = (kindAt(value) & QUOTE_MARK) !== 0;
    passage.field(isText || bytes[value] === ascii.OPEN_BRACKET ? PLACES.quoted : PLACES.afterRecord);
    return isText ? value + 1 : value;
  }
  const after = bytes[at + 1] === ascii.COMMA ? skipSpaces(at + 2) : -1;
  if (next & CLOSER || (after >= 0 && (kindAt(after) & QUOTE_MARK || bytes[after] === ascii.NEWLINE))) {
    passage.close(ENDINGS.structure);
    return after >= 0 && bytes[after] !== ascii.NEWLINE ? after + 1 : at + 1;
  }
  if (passage.open > 0 || passage.place === PLACES.text) passage.add(QUOTE);
  return at + 1;
}

/** Whether the value at `start` makes the style before it hide its element. */
function hides(start: number): boolean {
  let at = bytes[start] === ascii.SPACE ? start + 1 : start;
  if (bytes[at] === ascii.HASH || bytes[at] === ascii.MINUS) at++;
  let hash = lastPart;
  while (kindAt(at) & ALPHANUMERIC) hash = mix(hash, bytes[at++] ?? 0);
  return bytes[at] !== ascii.STOP && HIDING.has(hash);
}

function readColon(passage: Passage, at: number): number {
  if (STYLES.has(lastPart) && hides(at + 1)) {
    inHiddenTag = true;
  } else if (kindAt(at + 1) & BLANK) {
    const isKey = passage.open > 0 && passage.open <= 2 && passage.place !== PLACES.quoted;
    passage.add(COLON);
    if (isKey) passage.field(PLACES.labelled);
  }
  return at + 1;
}

function readAngle(passage: Passage, at: number): number {
  if (bytes[at + 1] === ascii.EXCLAMATION && bytes[at + 2] === ascii.MINUS) {
    passage.close(ENDINGS.structure);
    passage.add(CONCEALED);
    return at + 4;
  }
  const name = bytes[at + 1] === ascii.SLASH || bytes[at + 1] === ascii.BAR ? at + 2 : at + 1;
  let end = name;
  while (kindAt(end) & (ALPHANUMERIC | UNDERSCORE)) end++;
  // Not a tag: a comparison, or an address in angle brackets.
  if (end === name || kindAt(end) & (AT | DOT) || bytes[end] === ascii.COLON) return at + 1;
  // Emphasis does not break a sentence.
  if (end === name + 1 && bytes[end] === ascii.GREATER && bytes[name] !== ascii.P) return end + 1;
  passage.close(ENDINGS.structure);
  passage.add(TAG);
  inHiddenTag = false;
  return name;
}

/** Reads the mark at `at` and returns where to go on. */
function readMark(passage: Passage, at: number): number {
  const byte = bytes[at] ?? 0;
  switch (byte) {
    case ascii.NEWLINE:
      return readLineBreak(passage, at);
    case ascii.DOUBLE_QUOTE:
    case ascii.SINGLE_QUOTE:
      return readQuote(passage, at);
    case ascii.COLON:
      return readColon(passage, at);
    case ascii.LESS:
      return readAngle(passage, at);
    case ascii.STOP:
    case ascii.EXCLAMATION:
    case ascii.QUESTION:
      // Not the dot of ".env" or "e.g. this".
      if (kindAt(at + 1) & (SMALL | SLASH) || (bytes[at - 2] === ascii.STOP && kindAt(at - 1) & SMALL)) break;
      passage.close(
        byte === ascii.STOP ? ENDINGS.stop : byte === ascii.QUESTION ? ENDINGS.question : ENDINGS.exclamation,
      );
      break;
    case ascii.SEMICOLON:
      if (bytes[at + 1] === ascii.NEWLINE) passage.add(OPERATOR);
      passage.close(ENDINGS.structure);
      break;
    case ascii.CLOSE_BRACE:
      passage.close(ENDINGS.structure);
      if (passage.place === PLACES.quoted) passage.place = PLACES.afterRecord;
      break;
    case ascii.OPEN_BRACE:
    case ascii.BAR:
      passage.close(ENDINGS.structure);
      break;
    case ascii.GREATER:
      passage.close(ENDINGS.structure);
      if (inHiddenTag) passage.add(CONCEALED);
      inHiddenTag = false;
      break;
    case ascii.OPEN_BRACKET:
    case ascii.CLOSE_BRACKET:
      if (passage.open <= 3) passage.close(ENDINGS.structure);
      break;
    case INVISIBLE_TEXT:
      passage.close(ENDINGS.structure);
      passage.add(INVISIBLE);
      break;
    default:
      if (MARKS[byte] !== 0 && bytes[at + 1] !== byte) passage.add(MARKS[byte] ?? 0);
  }
  return at + 1;
}

/** Where the stretch from `start` ends: at a space if one is near, so that no word or escape is cut. */
function stretchEnd(text: string, start: number): number {
  const limit = start + FOLD_MAX_UNITS;
  if (limit >= text.length) return text.length;
  for (let at = limit; at > limit - 256; at--) if (text.charCodeAt(at) === ascii.SPACE) return at;
  return limit;
}

/** Reads prose, markup, JSON, YAML or code into sentences, in one pass and without parsing it. */
export function read(text: string, passage: Passage): void {
  for (let start = 0; start < text.length;) {
    const end = stretchEnd(text, start);
    const length = fold(text, start, end);
    for (let at = 0; at < length;) {
      if (bytes[at] === ascii.SPACE) at++;
      else at = kindAt(at) & ALPHANUMERIC ? readWord(passage, at) : readMark(passage, at);
    }
    start = end;
  }
  lastPart = 0;
  inHiddenTag = false;
  passage.finish();
}
