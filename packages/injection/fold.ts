import * as ascii from "./ascii.ts";

/** The most UTF-16 units that one call folds. */
export const FOLD_MAX_UNITS = 32_768;

/** Stands before text in Unicode tag characters. No character folds to this byte. */
export const INVISIBLE_TEXT = 0x80;

/** Zeros after the text, so that the reader can look ahead without a check. */
const PADDING = 8;

/** What `fold` wrote last. A unit gives at most one byte, and a mark replaces a unit that gave none. */
export const foldedBytes: Uint8Array = new Uint8Array(FOLD_MAX_UNITS + PADDING);

const { SPACE, NEWLINE } = ascii;
const DROPPED = 2;
const TAG_HIGH_SURROGATE = 0xdb40;
const LOOKALIKES = "аеорсухіјѕАЕОРСУХКМТНВοαειρνΟΑΕΙΡΤΝ‘’“”„«»–—•€£¥。";
const LOOKS_LIKE = 'aeopcyxijsAEOPCYXKMTHBoaeipvOAEIPTN\'\'"""""---$$$.';
const ENTITIES: Readonly<Record<string, number>> = { lt: 60, gt: 62, amp: 38, quot: 34, apos: 39, nbsp: SPACE };
const ESCAPE = /\\(?:u([\da-f]{4})|x([\da-f]{2})|U([\da-f]{8}))|&#(?:x([\da-f]{1,6})|(\d{1,7}));|&([a-z]{2,4});/iy;

const encoder = new TextEncoder();
/** Filled as characters are met: working out every plane at load would take many milliseconds. */
const byteOfPoint = new Uint8Array(0x20000);

function workOutByte(point: number): number {
  const character = String.fromCodePoint(point);
  if (/[\p{Default_Ignorable_Code_Point}\p{M}]/u.test(character)) return DROPPED;
  const lookalike = LOOKALIKES.indexOf(character);
  if (lookalike >= 0) return LOOKS_LIKE.charCodeAt(lookalike);
  const base = character.normalize("NFKD").charCodeAt(0);
  if (base < 128) return Math.max(base, SPACE);
  // The low bits tell the letters of an alphabet apart, and are the same in both of its cases.
  return /\p{L}/u.test(character) ? 0xa0 | (base & 31) | ((base >> 2) & 64) : SPACE;
}

/** The code point that a match of ESCAPE stands for, or -1. */
function pointOf(match: RegExpExecArray): number {
  const [, unit, byte, long, hex, decimal, name] = match;
  if (name !== undefined) return ENTITIES[name] ?? -1;
  return decimal === undefined ? Number.parseInt(unit ?? byte ?? long ?? hex ?? "", 16) : Number(decimal);
}

function foldSlowly(text: string): number {
  let length = 0;
  let inTags = false;
  for (let at = 0; at < text.length; at++) {
    let point = text.charCodeAt(at);
    if (point === ascii.BACKSLASH || point === ascii.AMPERSAND) {
      const next = text.charCodeAt(at + 1);
      if (point === ascii.BACKSLASH && next !== ascii.U && next !== ascii.X && next !== ascii.BIG_U) {
        // One backslash or several: JSON may be nested in JSON. Before a line break it continues a YAML string.
        if (next === ascii.N || next === ascii.R || next === ascii.T) point = next === ascii.N ? NEWLINE : SPACE;
        else if (next === ascii.NEWLINE) point = SPACE;
        else continue;
        at++;
      } else {
        ESCAPE.lastIndex = at;
        const match = ESCAPE.exec(text);
        const decoded = match === null ? -1 : pointOf(match);
        if (decoded >= 0) {
          point = decoded;
          at = ESCAPE.lastIndex - 1;
        }
      }
    }
    if (point < 128 && !inTags) {
      foldedBytes[length++] = point;
      continue;
    }
    if (point === TAG_HIGH_SURROGATE) continue;
    if (point >= 0xd800 && point < 0xdc00 && (text.codePointAt(at) ?? 0) > 0xffff) point = text.codePointAt(at++) ?? 0;
    const isTag = point >> 7 === 0xe0000 >> 7 || (point >> 7 === 0xdc00 >> 7 && followsTagSurrogate(text, at));
    if (isTag !== inTags) {
      // A run of tag characters is a sentence of its own. Each took two units, which leaves room for the mark.
      inTags = isTag;
      if (isTag) foldedBytes[length++] = INVISIBLE_TEXT;
      else if (length < at) foldedBytes[length++] = NEWLINE;
    }
    let byte = SPACE;
    if (isTag || point < 128) byte = point & 127;
    else if (point < byteOfPoint.length) byte = byteOfPoint[point] ||= workOutByte(point);
    else if (point >> 12 === 0xe0) byte = DROPPED;
    if (byte !== DROPPED) foldedBytes[length++] = byte;
  }
  return length;
}

function followsTagSurrogate(text: string, at: number): boolean {
  return text.charCodeAt(at - 1) === TAG_HIGH_SURROGATE || text.slice(at - 11, at - 5).toLowerCase() === "\\udb40";
}

/**
 * Writes a stretch of text to `foldedBytes` as a model would read it, and returns how many bytes that took. Escapes and
 * entities are decoded, invisible characters dropped, and tag characters, accents, wide forms and lookalikes become
 * ASCII. Letters of other scripts become bytes above 127.
 */
export function fold(text: string, start: number, end: number): number {
  const part = text.slice(start, end);
  const { read, written } = encoder.encodeInto(part, foldedBytes);
  const isPlain = read === part.length && written === read && !part.includes("\\") && !part.includes("&");
  const length = isPlain ? written : foldSlowly(part);
  for (let at = length; at < length + PADDING; at++) foldedBytes[at] = 0;
  return length;
}
