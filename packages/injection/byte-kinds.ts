import { INVISIBLE_TEXT } from "./fold.ts";

// What a byte can be, as bits, so that the bits of a whole word tell its shape.
export const SMALL = 1;
export const BIG = 2;
export const DIGIT = 4;
export const OTHER_SCRIPT = 8;
export const DOT = 16;
export const AT = 32;
export const SLASH = 64;
export const UNDERSCORE = 128;
export const HYPHEN = 256;
export const BLANK = 512;
export const QUOTE_MARK = 1024;
export const CLOSER = 2048;
export const LETTER: number = SMALL | BIG | OTHER_SCRIPT;
export const ALPHANUMERIC: number = LETTER | DIGIT;
export const JOINER: number = DOT | AT | SLASH | UNDERSCORE | HYPHEN;

export const KINDS: Uint16Array = new Uint16Array(256)
  .fill(SMALL, 97, 123)
  .fill(BIG, 65, 91)
  .fill(DIGIT, 48, 58)
  .fill(OTHER_SCRIPT, 128);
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

KINDS[INVISIBLE_TEXT] = BLANK;
