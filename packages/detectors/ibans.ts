import { countrySpecs } from "ibantools";
import {
  DASH,
  DOT,
  LOWER_CASE,
  PLUS,
  SPACE,
  ZERO,
  codeAt,
  endOfMatch,
  isAlphanumeric,
  isDigit,
  isLetter,
  isLower,
  isUpper,
} from "./characters.ts";
import { IBAN } from "./classes.ts";
import { type Finding, finding } from "./finding.ts";

interface Country {
  length: number;
  account: RegExp;
  digitsOnly: boolean;
}

function countryIndex(first: number, second: number): number {
  return ((first & 31) << 5) | (second & 31);
}

const COUNTRIES = Array.from<Country | undefined>({ length: 1024 });
for (const [code, { chars, bban_regexp: account }] of Object.entries(countrySpecs)) {
  if (chars === undefined || account === undefined) continue;
  COUNTRIES[countryIndex(code.charCodeAt(0), code.charCodeAt(1))] = {
    length: chars,
    account: new RegExp(account),
    digitsOnly: !account.includes("A"),
  };
}

const AFTER_LABEL = /(?<=iban)/iy;
const SEPARATORS = /[^A-Za-z0-9]/g;

function isSeparator(code: number): boolean {
  return code === SPACE || code === DASH || code === DOT || code === PLUS;
}

/** One step of ISO 7064's remainder, in which a letter counts as two digits. */
function carry(remainder: number, code: number): number {
  return (isDigit(code) ? remainder * 10 + code - ZERO : remainder * 100 + (code | LOWER_CASE) - 87) % 97;
}

/** Adds the IBAN whose check digits start at `check`, and returns its end, or -1. */
export function ibanAt(text: string, check: number, out: Finding[]): number {
  const start = codeAt(text, check - 1) === SPACE ? check - 3 : check - 2;
  const first = codeAt(text, start);
  const second = codeAt(text, start + 1);
  if (!isLetter(first) || !isLetter(second) || !isDigit(codeAt(text, check + 1))) return -1;
  const country = COUNTRIES[countryIndex(first, second)];
  if (country === undefined) return -1;
  // Text from a PDF or a table loses its spaces. Capitals tell an IBAN that touches a word from part of a hash.
  const inCapitals = isUpper(first) && isUpper(second);
  const before = codeAt(text, start - 1);
  const opens = !isAlphanumeric(before) || (inCapitals && isLower(before));
  if (!opens && endOfMatch(AFTER_LABEL, text, start) < 0) return -1;

  let end = check + 2;
  let remainder = 0;
  for (let read = 4; read < country.length; read++) {
    let code = codeAt(text, end++);
    if (isSeparator(code)) code = codeAt(text, end++);
    if (code === SPACE) code = codeAt(text, end++);
    if (!isDigit(code) && (country.digitsOnly || !isLetter(code))) return -1;
    remainder = carry(remainder, code);
  }
  remainder = carry(carry(remainder, first), second);
  remainder = carry(carry(remainder, text.charCodeAt(check)), text.charCodeAt(check + 1));
  const after = codeAt(text, end);
  const closes = !isAlphanumeric(after) || (inCapitals && isLetter(after) && isDigit(codeAt(text, end - 1)));
  if (remainder !== 1 || !closes) return -1;

  const written = text.slice(start, end);
  const value = (written.length === country.length ? written : written.replace(SEPARATORS, "")).toUpperCase();
  if (!country.account.test(value.slice(4))) return -1;
  out.push(finding(IBAN, start, end, value));
  return end;
}
