import { BACKSLASH, DASH, LOWER_CASE, PERCENT, SPACE, ZERO, codeAt, isAlphanumeric, isDigit } from "./characters.ts";

const INVISIBLE = 0xffff;

/** The ASCII character that each code unit stands for, INVISIBLE, or 0 when it is only itself. */
const FOLDED = new Uint16Array(0x10000);
for (const [first, last] of [
  [0xad, 0xad],
  [0x34f, 0x34f],
  [0x61c, 0x61c],
  [0x115f, 0x1160],
  [0x17b4, 0x17b5],
  [0x180b, 0x180f],
  [0x200b, 0x200f],
  [0x202a, 0x202e],
  [0x2060, 0x206f],
  [0x3164, 0x3164],
  [0xfe00, 0xfe0f],
  [0xfeff, 0xfeff],
  [0xffa0, 0xffa0],
  [0xfff9, 0xfffb],
  // Control characters but for white space. NUL is also what UTF-16 looks like when it is read as UTF-8.
  [0x00, 0x08],
  [0x0e, 0x1a],
  [0x7f, 0x9f],
] as const) {
  FOLDED.fill(INVISIBLE, first, last + 1);
}
FOLDED.fill(SPACE, 0x2000, 0x200b).fill(DASH, 0x2010, 0x2014);
for (const space of [0xa0, 0x202f, 0x205f, 0x3000]) FOLDED[space] = SPACE;
FOLDED[0x2212] = DASH;
for (let code = 0xff01; code <= 0xff5e; code++) FOLDED[code] = code - 0xfee0;
// Arabic, Persian, Devanagari, Bengali and Thai digits.
for (const zero of [0x660, 0x6f0, 0x966, 0x9e6, 0xe50]) {
  for (let digit = 0; digit < 10; digit++) FOLDED[zero + digit] = ZERO + digit;
}

/** The first halves of the tag characters and further variation selectors, and of the mathematical digits. */
const TAGS = 0xdb40;
const MATHEMATICAL = 0xd835;
const FIRST_MATHEMATICAL_DIGIT = 0xdfce;

const ESCAPES = new Uint8Array(128);
for (const [letter, meaning] of Object.entries({ n: "\n", r: "\r", t: "\t", '"': '"', "/": "/", "\\": "\\" })) {
  ESCAPES[letter.charCodeAt(0)] = meaning.charCodeAt(0);
}

/** The value of `count` hex digits, or a negative number. */
function hexAt(text: string, index: number, count: number): number {
  let value = 0;
  for (let offset = 0; offset < count; offset++) {
    const code = codeAt(text, index + offset);
    const letter = code | LOWER_CASE;
    if (isDigit(code)) value = value * 16 + code - ZERO;
    else if (letter >= 0x61 && letter <= 0x66) value = value * 16 + letter - 87;
    else return -1;
  }
  return value;
}

/** The character that the escape at `index` stands for, and above its 16 bits the escape's length. 0 for none. */
function escapeAt(text: string, index: number, code: number): number {
  if (code === BACKSLASH) {
    const letter = codeAt(text, index + 1);
    const unit = letter === 0x75 ? hexAt(text, index + 2, 4) : -1;
    if (unit >= 0) return (6 << 16) | unit;
    const meaning = letter >= 0 && letter < 128 ? (ESCAPES[letter] ?? 0) : 0;
    return meaning === 0 ? 0 : (2 << 16) | meaning;
  }
  const lead = hexAt(text, index + 1, 2);
  if (lead < 0x80) return lead < 0 ? 0 : (3 << 16) | lead;
  if (lead < 0xc2 || lead >= 0xf0) return 0;
  const length = lead < 0xe0 ? 6 : 9;
  let unit = lead & (lead < 0xe0 ? 0x1f : 0x0f);
  for (let offset = 3; offset < length; offset += 3) {
    const byte = codeAt(text, index + offset) === PERCENT ? hexAt(text, index + offset + 1, 2) : -1;
    if (byte >> 6 !== 2) return 0;
    unit = (unit << 6) | (byte & 0x3f);
  }
  return (length << 16) | unit;
}

/** Whether the character at `index` may hide a value, so that the text is worth a second reading. */
export function isVeil(text: string, index: number, code: number): boolean {
  if (code === PERCENT || code === BACKSLASH) return escapeAt(text, index, code) !== 0;
  const folded = FOLDED[code] ?? 0;
  if (folded === 0) return code === TAGS || code === MATHEMATICAL;
  if (isAlphanumeric(folded)) return true;
  // Prose is full of dashes, odd spaces, wide commas and emoji joiners. They matter only where they touch a value.
  const before = codeAt(text, index - 1);
  const after = codeAt(text, index + 1);
  if (folded === SPACE || folded === DASH) return isDigit(before) || isDigit(after);
  return (before > SPACE && before < 128) || (after > SPACE && after < 128);
}

export interface Unveiled {
  text: string;
  /** Where each character starts in the original, and how many units it takes there. */
  starts: Int32Array;
  widths: Uint8Array;
}

/** The text with one level of URL and backslash escapes decoded, invisibles dropped and wide forms made ASCII. */
export function unveil(text: string): Unveiled {
  // One allocation, which for short texts comes from Node's pool. Its slices start at multiples of eight.
  const { buffer, byteOffset } = Buffer.allocUnsafe(text.length * 7);
  const starts = new Int32Array(buffer, byteOffset, text.length);
  const units = new Uint16Array(buffer, byteOffset + text.length * 4, text.length);
  const widths = new Uint8Array(buffer, byteOffset + text.length * 6, text.length);
  let length = 0;
  for (let index = 0, width = 1; index < text.length; index += width) {
    let code = text.charCodeAt(index);
    width = 1;
    if (code === PERCENT || code === BACKSLASH) {
      const escape = escapeAt(text, index, code);
      if (escape !== 0) {
        code = escape & 0xffff;
        width = escape >> 16;
      }
    } else if (code === TAGS || code === MATHEMATICAL) {
      const second = codeAt(text, index + 1);
      if (second >= (code === TAGS ? 0xdc00 : FIRST_MATHEMATICAL_DIGIT) && second <= 0xdfff) {
        code = code === TAGS ? 0 : ZERO + ((second - FIRST_MATHEMATICAL_DIGIT) % 10);
        width = 2;
      }
    }
    const folded = FOLDED[code] ?? 0;
    if (folded === INVISIBLE) continue;
    starts[length] = index;
    widths[length] = width;
    units[length++] = folded === 0 ? code : folded;
  }
  return { text: Buffer.from(buffer, units.byteOffset, length * 2).toString("utf16le"), starts, widths };
}
