import { isDigit, isLower, isUpper } from "./characters.ts";

/** Enough of a value to judge it by. */
const SAMPLE = 128;

/**
 * Whether a value looks generated. Names change between lower case, capitals and digits about once a word; hex and
 * base64 do so at every second or third character. Names also have more vowels.
 */
export function looksRandom(value: string): boolean {
  const length = Math.min(value.length, SAMPLE);
  let changes = 0;
  let letters = 0;
  let vowels = 0;
  let seen = 0;
  for (let index = 0, previous = 0; index < length; index++) {
    const code = value.charCodeAt(index);
    if (isDigit(code)) {
      if (isLower(previous) || isUpper(previous)) changes++;
    } else if (isLower(code) || isUpper(code)) {
      if (isDigit(previous) || (isUpper(code) && isLower(previous))) changes++;
      letters++;
      vowels += (VOWELS >> (code & 31)) & 1;
    }
    seen |= 1 << (code & 31);
    previous = code;
  }
  if (bitsIn(seen) < 4) return false;
  return changes >= length * 0.25 || (letters >= length * 0.6 && vowels < letters * (changes >= 3 ? 0.3 : 0.24));
}

const VOWELS = Array.from("aeiou").reduce((bits, vowel) => bits | (1 << (vowel.charCodeAt(0) & 31)), 0);

function bitsIn(bits: number): number {
  let count = 0;
  for (let rest = bits; rest !== 0; rest &= rest - 1) count++;
  return count;
}

const REFERENCE =
  /^(?:\$[{(]|\$[A-Z_][A-Z\d_]*$|\$[A-Za-z_:]+$|[#%]?\{\{|[#%]?[{<[][\w .|:/'"-]*(?:[}>\]]|$)|%\(|%\w+%$|%[sdv]$|(?:env|op|vault|arn):)/;
const STAND_IN =
  /x{6}|\*{3}|•{3}|\.{3}|…|\[REDACTED:|^(?:your|insert|replace|enter)[_ -]|[_-]here$|placeholder|redacted/i;

/** Whether a value only stands in for a secret: `${API_KEY}`, `<your-token>`, `xxxxxxxx`, a mask. */
export function isPlaceholder(value: string): boolean {
  return REFERENCE.test(value) || STAND_IN.test(value);
}
