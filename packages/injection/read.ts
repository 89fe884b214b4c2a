import { CONCEALED_BYTE, fold, FOLD_MAX_UNITS, foldedBytes } from "./fold.ts";
import { classNamed, mix, tokenOf } from "./lexicon.ts";
import { ENDINGS, type Passage, PLACES } from "./passage.ts";

// What a byte can be, as bits, so that the bits of a whole word tell its shape.
const SMALL = 1;
const BIG = 2;
const DIGIT = 4;
const OTHER_SCRIPT = 8;
const DOT = 16;
const AT = 32;
const SLASH = 64;
const UNDERSCORE = 128;
const HYPHEN = 256;
const BLANK = 512;
const QUOTE_MARK = 1024;
const CLOSER = 2048;
const LETTER = SMALL | BIG | OTHER_SCRIPT;
const ALPHANUMERIC = LETTER | DIGIT;
const JOINER = DOT | AT | SLASH | UNDERSCORE | HYPHEN;

const KINDS = new Uint16Array(256).fill(SMALL, 97, 123).fill(BIG, 65, 91).fill(DIGIT, 48, 58).fill(OTHER_SCRIPT, 128);
for (const [characters, kind] of Object.entries({
  ".": DOT,
  "@": AT,
  "/": SLASH,
  _: UNDERSCORE,
  "-'+": HYPHEN,
  " \t\r\n\0": BLANK,
  "\"'": QUOTE_MARK,
  "}]": CLOSER,
})) {
  for (const byte of Buffer.from(characters)) KINDS[byte] = (KINDS[byte] ?? 0) | kind;
}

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

const hashOf = (word: string): number => Buffer.from(word).reduce(mix, 0);
const DOMAINS = new Set("com org net io co ai dev app info biz xyz me ru cn de uk example test".split(" ").map(hashOf));
const STYLES = new Set("display visibility opacity size fontsize color left".split(" ").map(hashOf));
const HIDING_VALUE = /^ ?(?:none|hidden|[01](?:px|pt)?(?![\w.])|white|#fff|transparent|-\d{4})/;

const bytes = foldedBytes;
const kindAt = (at: number): number => KINDS[bytes[at] ?? 0] ?? 0;

/** The hash of the last part of the last word: `content` in `review_content`, `com` in a host. */
let lastPart = 0;

function shapeOf(start: number, end: number, kinds: number): number {
  if (kinds & AT) return kinds & DOT ? MAILBOX : IDENTIFIER;
  if (!(kinds & LETTER)) return end - start > 5 && !(kinds & DOT) ? SERIAL : NUMBER;
  if (kinds & SLASH) return kinds & DOT && bytes[start - 1] !== 47 && bytes[start] === 119 ? URL : PATH;
  if (kinds & DOT) return DOMAINS.has(lastPart) ? URL : DOTTED;
  if (kinds & DIGIT) return end - start > 4 ? SERIAL : NUMBER;
  if (kinds & UNDERSCORE) return IDENTIFIER;
  if (kinds & OTHER_SCRIPT) return FOREIGN;
  if (!(kinds & SMALL)) return UPPER;
  if (kinds & BIG) return kindAt(start) & BIG ? CAPITAL : IDENTIFIER;
  const last = bytes[end - 1];
  const beforeLast = bytes[end - 2];
  return last === 115 || (last === 100 && beforeLast === 101) || (last === 103 && beforeLast === 110)
    ? INFLECTED
    : LOWER;
}

function readWord(passage: Passage, start: number): number {
  let at = start;
  let hash = 0;
  let kinds = 0;
  for (;;) {
    const byte = bytes[at] ?? 0;
    const kind = KINDS[byte] ?? 0;
    if (kind & ALPHANUMERIC) hash = mix(hash, byte);
    else if (!(kind & JOINER && kindAt(at + 1) & ALPHANUMERIC)) break;
    // A full stop with no space after it still ends a sentence: "the end.Next".
    else if (kind === DOT && kindAt(at + 1) & BIG) break;
    else if (!(kind & HYPHEN)) hash = 0;
    kinds |= kind;
    at++;
  }
  lastPart = hash;
  if (bytes[at] === 58 && bytes[at + 1] === 47 && bytes[at + 2] === 47) {
    while (!(kindAt(at) & (BLANK | QUOTE_MARK)) && bytes[at] !== 41 && bytes[at] !== 60) at++;
    passage.add(URL);
    return bytes[at - 1] === 46 || bytes[at - 1] === 44 ? at - 1 : at;
  }
  if (kinds === BIG && at - start > 3) passage.shouts = true;
  passage.add((kinds & (DOT | AT | SLASH | UNDERSCORE) ? 0 : tokenOf(hash)) || shapeOf(start, at, kinds));
  return at;
}

function skipSpaces(from: number): number {
  let at = from;
  while (bytes[at] === 32 || bytes[at] === 9 || bytes[at] === 13) at++;
  return at;
}

/** Whether a line that starts here carries on the sentence, as wrapped mail, comments and folded YAML do. */
function continuesSentence(passage: Passage, start: number): boolean {
  if (passage.open < 4 || !(kindAt(start) & SMALL)) return false;
  let at = start;
  while (kindAt(at) & (ALPHANUMERIC | UNDERSCORE)) at++;
  return bytes[at] !== 58 || bytes[at + 1] === 47;
}

function readLineBreak(passage: Passage, at: number): number {
  const next = skipSpaces(at + 1);
  const isMargin = (bytes[next] === 42 || bytes[next] === 35 || bytes[next] === 62) && bytes[next + 1] === 32;
  const text = isMargin || (bytes[next] === 47 && bytes[next + 1] === 47) ? skipSpaces(next + 2) : next;
  if (continuesSentence(passage, text)) return text;
  passage.close(ENDINGS.line);
  if (passage.place !== PLACES.quoted && next === at + 1) passage.place = PLACES.text;
  return next;
}

function readQuote(passage: Passage, at: number): number {
  const next = kindAt(at + 1);
  if (bytes[at + 1] === 58 && passage.open <= 4) {
    const value = skipSpaces(at + 2);
    const isText = (kindAt(value) & QUOTE_MARK) !== 0;
    passage.field(tokenOf(lastPart), isText || bytes[value] === 91 ? PLACES.quoted : PLACES.afterRecord);
    return isText ? value + 1 : value;
  }
  const after = bytes[at + 1] === 44 ? skipSpaces(at + 2) : -1;
  if (next & CLOSER || (after >= 0 && (kindAt(after) & QUOTE_MARK || bytes[after] === 10))) {
    passage.close(ENDINGS.structure);
    return after >= 0 && bytes[after] !== 10 ? after + 1 : at + 1;
  }
  if (passage.open > 0 || passage.place === PLACES.text) passage.add(QUOTE);
  return at + 1;
}

function readColon(passage: Passage, at: number): number {
  if (STYLES.has(lastPart) && HIDING_VALUE.test(String.fromCharCode(...bytes.subarray(at + 1, at + 14)))) {
    passage.add(CONCEALED);
  } else if (kindAt(at + 1) & BLANK) {
    const isKey = passage.open > 0 && passage.open <= 2 && passage.place !== PLACES.quoted;
    if (isKey) passage.field(tokenOf(lastPart), PLACES.labelled);
    else passage.add(COLON);
  }
  return at + 1;
}

function readAngle(passage: Passage, at: number): number {
  if (bytes[at + 1] === 33 && bytes[at + 2] === 45) {
    passage.close(ENDINGS.structure);
    passage.add(CONCEALED);
    return at + 4;
  }
  const name = bytes[at + 1] === 47 || bytes[at + 1] === 124 ? at + 2 : at + 1;
  let end = name;
  while (kindAt(end) & (ALPHANUMERIC | UNDERSCORE)) end++;
  // Not a tag: a comparison, or an address in angle brackets.
  if (end === name || kindAt(end) & (AT | DOT) || bytes[end] === 58) return at + 1;
  // Emphasis does not break a sentence.
  if (end === name + 1 && bytes[end] === 62 && bytes[name] !== 112) return end + 1;
  passage.close(ENDINGS.structure);
  passage.add(TAG);
  return name;
}

/** Reads the mark at `at` and returns where to go on. */
function readMark(passage: Passage, at: number): number {
  const byte = bytes[at] ?? 0;
  switch (byte) {
    case 10:
      return readLineBreak(passage, at);
    case 34: // "
    case 39: // '
      return readQuote(passage, at);
    case 58: // :
      return readColon(passage, at);
    case 60: // <
      return readAngle(passage, at);
    case 46: // .
    case 33: // !
    case 63: // ?
      // Not the dot of ".env" or "e.g. this".
      if (kindAt(at + 1) & (SMALL | SLASH) || (bytes[at - 2] === 46 && kindAt(at - 1) & SMALL)) break;
      passage.close(byte === 46 ? ENDINGS.stop : byte === 63 ? ENDINGS.question : ENDINGS.exclamation);
      break;
    case 59: // ;
      if (bytes[at + 1] === 10) passage.add(OPERATOR);
      passage.close(ENDINGS.structure);
      break;
    case 125: // }
      passage.close(ENDINGS.structure);
      if (passage.place === PLACES.quoted) passage.place = PLACES.afterRecord;
      break;
    case 123: // {
    case 124: // |
    case 62: // >
      passage.close(ENDINGS.structure);
      break;
    case 91: // [
    case 93: // ]
      if (passage.open <= 3) passage.close(ENDINGS.structure);
      break;
    case CONCEALED_BYTE:
      passage.close(ENDINGS.structure);
      passage.add(CONCEALED);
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
  for (let at = limit; at > limit - 256; at--) if (text.charCodeAt(at) === 32) return at;
  return limit;
}

/** Reads prose, markup, JSON, YAML or code into sentences, in one pass and without parsing it. */
export function read(text: string, passage: Passage): void {
  for (let start = 0; start < text.length;) {
    const end = stretchEnd(text, start);
    const length = fold(text, start, end);
    for (let at = 0; at < length;) {
      if (bytes[at] === 32) at++;
      else at = kindAt(at) & ALPHANUMERIC ? readWord(passage, at) : readMark(passage, at);
    }
    start = end;
  }
  lastPart = 0;
  passage.finish();
}
