import { EQUALS, NEWLINE, RETURN, codeAt, isJoiner } from "./characters.ts";

/** An SSN takes 15 characters. Fewer hold nothing that we look for, and would let ordinary words through. */
export const SHORTEST_BASE64 = 15;
/** MIME wraps at 76 characters and PEM at 64. */
const SHORTEST_WRAPPED_LINE = 60;
/** Noise seldom decodes as text for longer than this. */
const NOISE = 8;

/** The value of each character, in both the standard and the URL alphabet; -1 for the rest. */
const SEXTETS = new Int8Array(128).fill(-1);
for (const last of ["+/", "-_"]) {
  const alphabet = `ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789${last}`;
  for (let value = 0; value < 64; value++) SEXTETS[alphabet.charCodeAt(value)] = value;
}

function sextetAt(text: string, index: number): number {
  const code = codeAt(text, index);
  return code >= 0 && code < 128 ? (SEXTETS[code] ?? -1) : -1;
}

/** How far from `start`, up to `limit`, the characters decode to UTF-8 without control characters. */
function endOfText(text: string, start: number, limit: number): number {
  let bits = 0;
  let held = 0;
  let continuations = 0;
  let index = start;
  for (; index < limit; index++) {
    const sextet = sextetAt(text, index);
    if (sextet < 0) break;
    bits = (bits << 6) | sextet;
    held += 6;
    if (held < 8) continue;
    held -= 8;
    const byte = (bits >> held) & 0xff;
    if (continuations > 0) {
      if (byte >> 6 !== 2) break;
      continuations--;
    } else if (byte >= 0xc2 && byte <= 0xf4) continuations = byte >= 0xf0 ? 3 : byte >= 0xe0 ? 2 : 1;
    else if (byte > 0x7e || (byte < 0x20 && byte !== 0x09 && byte !== NEWLINE && byte !== RETURN)) break;
  }
  return index;
}

const LINE = /[\w+/-]*/y;

function endOfLine(text: string, start: number): number {
  LINE.lastIndex = start;
  LINE.test(text);
  return LINE.lastIndex;
}

/** The end of the base64 at `start`, over wrapped lines and with its padding, if it begins as text. Otherwise -1. */
export function endOfBase64(text: string, start: number): number {
  // Only the head is checked: text with a stray byte further on is still worth a scan.
  const textEnd = endOfText(text, start, start + 256);
  if (textEnd - start < SHORTEST_BASE64) return -1;
  if (textEnd < start + 256 && sextetAt(text, textEnd) >= 0) {
    // It stopped being text just after a joiner, as in a URL's path: that is where it ended.
    for (let index = textEnd; index > textEnd - NOISE; index--) if (isJoiner(text.charCodeAt(index))) return index;
  }
  let end = endOfLine(text, textEnd);
  const width = end - start;
  for (let length = width; length === width && width >= SHORTEST_WRAPPED_LINE && width % 4 === 0;) {
    const newline = codeAt(text, end) === RETURN ? end + 1 : end;
    if (codeAt(text, newline) !== NEWLINE) break;
    const lineEnd = endOfLine(text, newline + 1);
    length = lineEnd - newline - 1;
    // A short last line is padded or whole; anything else is the next line of prose.
    if (length === 0 || length > width || (length % 4 !== 0 && codeAt(text, lineEnd) !== EQUALS)) break;
    if (length < width && endOfText(text, newline + 1, lineEnd) < lineEnd) break;
    end = lineEnd;
  }
  for (let padding = 0; padding < 2 && codeAt(text, end) === EQUALS; padding++) end++;
  return end;
}
