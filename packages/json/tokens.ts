const BACKSLASH = 0x5c;

export const QUOTE = 0x22;
export const COLON = 0x3a;
export const COMMA = 0x2c;

export function opens(code: number): boolean {
  return code === 0x7b || code === 0x5b;
}

export function closes(code: number): boolean {
  return code === 0x7d || code === 0x5d;
}

/** The index of the quote that ends the string opened at `start`, or the text's length. */
export function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}
