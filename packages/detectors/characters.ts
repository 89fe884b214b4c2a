// Tests of UTF-16 code units. Each is false for the -1 that `codeAt` gives outside the text.

export const SPACE = 0x20;
export const QUOTE = 0x22;
export const PERCENT = 0x25;
export const APOSTROPHE = 0x27;
export const OPEN = 0x28;
export const CLOSE = 0x29;
export const PLUS = 0x2b;
export const COMMA = 0x2c;
export const DASH = 0x2d;
export const DOT = 0x2e;
export const SLASH = 0x2f;
export const ZERO = 0x30;
export const COLON = 0x3a;
export const EQUALS = 0x3d;
export const AT = 0x40;
export const BACKSLASH = 0x5c;
export const UNDERSCORE = 0x5f;
export const NEWLINE = 0x0a;
export const RETURN = 0x0d;
/** Stands for a value that has been found, when a text is read again as it will be once masked. */
export const BLANK = 0x1c;
/** Set in the code of an ASCII letter, this bit makes it lower case. */
export const LOWER_CASE = 0x20;

/** V8 drops a function's optimised code when `charCodeAt` reads outside the text, so edges are read with this. */
export function codeAt(text: string, index: number): number {
  return index >= 0 && index < text.length ? text.charCodeAt(index) : -1;
}

export function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

export function isUpper(code: number): boolean {
  return code >= 0x41 && code <= 0x5a;
}

export function isLower(code: number): boolean {
  return code >= 0x61 && code <= 0x7a;
}

export function isLetter(code: number): boolean {
  return isLower(code | LOWER_CASE);
}

export function isAlphanumeric(code: number): boolean {
  return isLetter(code) || isDigit(code);
}

/** Accented Latin, Greek and Cyrillic: scripts that put spaces between words, so that a word's edge can be seen. */
export function isForeignLetter(code: number): boolean {
  return code >= 0xc0 && code <= 0x52f && code !== 0xd7 && code !== 0xf7;
}

/** The characters that join the parts of a token, a path or a host name. */
export function isJoiner(code: number): boolean {
  return code === DASH || code === UNDERSCORE || code === DOT || code === SLASH || code === PLUS;
}

/** Runs a sticky pattern at one position. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** Where a sticky pattern's match at one position ends, or -1. Allocates nothing. */
export function endOfMatch(pattern: RegExp, text: string, index: number): number {
  pattern.lastIndex = index;
  return pattern.test(text) ? pattern.lastIndex : -1;
}
