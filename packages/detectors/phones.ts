import { Metadata, getCountries, getCountryCallingCode } from "libphonenumber-js/min";
import {
  CLOSE,
  COLON,
  COMMA,
  DASH,
  DOT,
  OPEN,
  PLUS,
  SLASH,
  SPACE,
  UNDERSCORE,
  ZERO,
  codeAt,
  endOfMatch,
  isAlphanumeric,
  isDigit,
} from "./characters.ts";
import { PHONE } from "./classes.ts";
import type { DigitGroups } from "./digit-groups.ts";
import { type Finding, finding } from "./finding.ts";

const SHORTEST = 7;
/** E.164 allows 15 digits; two more can be the 00 that stands for a plus. */
const LONGEST = 17;

/** For each calling code, the lengths of its national numbers, one bit each. */
const LENGTHS = new Int32Array(1000);
const plans = new Metadata();
for (const country of getCountries()) {
  plans.selectNumberingPlan(country);
  const code = Number(getCountryCallingCode(country));
  for (const length of plans.numberingPlan?.possibleLengths() ?? []) {
    LENGTHS[code] = (LENGTHS[code] ?? 0) | (1 << length);
  }
}

const EXTENSION = /,? ?(?:x|ext\.? ?|extension )\d{1,6}(?![A-Za-z\d])/iy;
const LABEL_AFTER = /[ -]\(?(?:mobile|cell|fax|office|home|work|phone)\b(?! ?:)/iy;
const UNIT_AFTER = / ?(?:%|€|usd|eur|gbp|bytes|[kmg]b|ms|times|users)(?![a-z])/iy;
const DATE = /(?<=[ (])(?:19|20)\d\d-(?:0\d|1[0-2])-[0-3]\d/y;
const CURRENCIES = new Set(Array.from("$€£¥₹", (sign) => sign.charCodeAt(0)));

/** Whether the digits are a calling code and a number of a length that its plan has, with or without a trunk 0. */
function fitsPlan(digits: string): boolean {
  for (let size = 1, code = 0; size <= 3; size++) {
    code = code * 10 + digits.charCodeAt(size - 1) - ZERO;
    const lengths = LENGTHS[code] ?? 0;
    if (code === 0) return false;
    if (lengths === 0) continue;
    const length = digits.length - size;
    const trunk = digits.charCodeAt(size) === ZERO;
    return (lengths & (1 << length)) !== 0 || (trunk && (lengths & (1 << (length - 1))) !== 0);
  }
  return false;
}

function endsNumber(row: DigitGroups, last: number): boolean {
  const after = row.after(last);
  if (isAlphanumeric(after)) return endOfMatch(EXTENSION, row.text, row.end(last)) >= 0;
  const next = codeAt(row.text, row.end(last) + 1);
  // A time, an amount, or the head of a longer code.
  if (after === COLON) return !isDigit(next);
  if (after === COMMA) return !isDigit(next) || row.size(last) > 3 || row.separator(last) !== SPACE;
  if ((after === DASH || after === UNDERSCORE) && isAlphanumeric(next)) return hasLabelAfter(row, last);
  return row.closes(last);
}

function hasLabelAfter(row: DigitGroups, last: number): boolean {
  return endOfMatch(LABEL_AFTER, row.text, row.end(last)) >= 0;
}

/** The last group of a number that follows a plus: the longest reading that fits the country's plan. */
function international(row: DigitGroups, first: number): number {
  let best = -1;
  let labelled = -1;
  let digits = "";
  for (let last = first; last < row.count && digits.length + row.size(last) <= LONGEST; last++) {
    if (last > first && row.separator(last) === PLUS) break;
    digits += row.digits(last, last);
    if (digits.length < SHORTEST || !endsNumber(row, last)) continue;
    labelled = last;
    const decimal = last === first + 1 && row.separator(last) === DOT && (row.size(first) > 3 || row.size(last) < 9);
    if (digits.length >= (last === first ? 10 : 8) && !decimal && fitsPlan(digits)) best = last;
    // A last group of four or more is a natural end: what follows it is another number.
    if (best === last && digits.length >= 11 && row.size(last) >= 4 && row.size(last + 1) < 3) break;
  }
  if (best >= 0 || labelled < 0) return best;
  const grouped = labelled >= first + 2 && row.size(first) <= 3 && digits.length >= 10 && row.firstDigit(first) > 0;
  return grouped || row.cue === "phone" || row.cue === "call" ? labelled : -1;
}

/** The last group of `415-555-0132` and its kin, with or without a leading 1 or 001. */
function northAmerican(row: DigitGroups, first: number): number {
  const prefixed = row.size(first + 3) === 4 && row.size(first) <= 3 && Number(row.digits(first, first)) === 1;
  const area = prefixed ? first + 1 : first;
  const last = area + 2;
  if (row.size(area) !== 3 || row.size(area + 1) !== 3 || row.size(last) !== 4 || !endsNumber(row, last)) return -1;
  const separator = row.separator(area + 1);
  if (separator === CLOSE) return last;
  if (row.cue === "other") return -1;
  if (row.separator(last) === DASH || (separator === DOT && row.separator(last) === DOT)) return last;
  const alone = first === 0 && last === row.count - 1;
  return alone && separator === SPACE && row.firstDigit(area) >= 2 && row.firstDigit(area + 1) >= 2 ? last : -1;
}

function isYear(row: DigitGroups, group: number): boolean {
  if (row.size(group) !== 4) return false;
  return row.text.startsWith("20", row.start(group)) || row.text.startsWith("19", row.start(group));
}

/** Dates, ranges of years, decimals and IPv4 addresses. */
function isOtherNotation(row: DigitGroups, first: number, last: number): boolean {
  const count = last - first + 1;
  if (count === 1) return false;
  if (count === 2) return row.separator(last) === DOT || (isYear(row, first) && isYear(row, last));
  if (row.size(first + 1) <= 2) {
    if (isYear(row, first) && row.size(first + 2) <= 2) return true;
    if (row.size(first) <= 2 && isYear(row, first + 2)) return true;
  }
  // A release: a version, then its date.
  if (count > 3 && endOfMatch(DATE, row.text, row.start(last - 2)) >= 0) return true;
  if (count !== 4 || row.separator(last) !== DOT) return false;
  for (let group = first; group <= last; group++) if (Number(row.digits(group, group)) > 255) return false;
  return true;
}

/** Whether the grouping alone says that it is a phone number: a trunk 0, a 00 prefix, or an area code in brackets. */
function isDialled(row: DigitGroups, first: number, last: number, length: number): boolean {
  // A trunk digit before the brackets, as in 8 (495) 123-45-67.
  if (row.size(first) === 1 && row.separator(first + 1) === OPEN) return length === 11 && last >= first + 3;
  if (last === first || row.size(first) < 2 || row.size(first) > 5) return false;
  if (row.text.startsWith("00", row.start(first))) return length >= 11 && fitsPlan(row.digits(first, last).slice(2));
  for (let group = first + 1; group <= last; group++) if (row.size(group) < 2) return false;
  if (row.separator(first + 1) === CLOSE) return length >= 8 && length <= 12 && !isYear(row, first);
  if (row.firstDigit(first) !== 0) return false;
  // The groups of a dated reference, of an account number, and of an SSN.
  if (row.size(first) === 2 && row.separator(first + 1) === DASH && isYear(row, first + 1)) return false;
  if (last > first + 1 && row.size(first) === 4 && row.size(first + 1) === 4) return false;
  if (length === 9 && row.size(first + 1) === 2 && row.size(last) === 4) return false;
  // Nine digits are also a US postal code, as 5-4.
  return length === 10 || length === 11 || (length >= 9 && length <= 12 && row.size(first) <= 4 && last <= first + 3);
}

/** The last group of a national number that takes up the rest of the row. */
function national(row: DigitGroups, first: number): number {
  let last = first;
  let length = row.size(first);
  while (last + 1 < row.count && length <= LONGEST) {
    // Once there are enough digits, a space in a number that had none ends it.
    if (length >= 10 && row.separator(last + 1) === SPACE && row.separator(last) !== SPACE) break;
    length += row.size(++last);
  }
  if (last > first && row.separator(last) === SPACE && !endsNumber(row, last)) length -= row.size(last--);
  if (length < SHORTEST || length > LONGEST - 2 || !endsNumber(row, last)) return -1;
  if (isOtherNotation(row, first, last)) return -1;
  const cue = row.cue;
  if (cue === "other" || cue === "ssn") return -1;
  if (cue !== "card" && isDialled(row, first, last, length)) return last;
  if (cue === "phone") return endOfMatch(UNIT_AFTER, row.text, row.end(last)) < 0 ? last : -1;
  if (last > first) return cue === "call" || hasLabelAfter(row, last) ? last : -1;
  // Ten digits that start with 1 are a Unix time.
  const plausible = length === 11 || (length === 10 && row.firstDigit(first) !== 1);
  return plausible && (cue === "call" || hasLabelAfter(row, last)) ? last : -1;
}

/** Whether the number is the tail of a code, a path or an amount, like `INV-415-555-0132`. */
function isTail(row: DigitGroups, first: number): boolean {
  const before = row.before(first);
  if (before !== DASH && before !== UNDERSCORE && before !== DOT && before !== SLASH) return CURRENCIES.has(before);
  return first === 0 && isAlphanumeric(codeAt(row.text, row.start(first) - 2)) && row.cue !== "phone";
}

/** Adds the phone number that starts at group `first`, and returns its last group, or -1. */
export function phoneAt(row: DigitGroups, first: number, fresh: boolean, out: Finding[]): number {
  if (!row.opens(first)) return -1;
  const { text } = row;
  let start = row.start(first);
  const bracketed = row.before(first) === OPEN && row.separator(first + 1) === CLOSE;
  if (bracketed) start--;
  const plus = codeAt(text, start - 1) === SPACE && first === 0 ? start - 2 : start - 1;
  let last = -1;
  if (codeAt(text, plus) === PLUS && !isAlphanumeric(codeAt(text, plus - 1))) {
    // After "+ " it may be a sum or a line of a diff, unless a calling code stands by itself.
    if (plus === start - 1 || row.size(first) <= 3) last = international(row, first);
    if (last >= 0) start = row.separator(first + 1) === CLOSE && codeAt(text, plus - 1) === OPEN ? plus - 1 : plus;
  }
  if (last < 0 && !isTail(row, first)) {
    last = northAmerican(row, first);
    if (last < 0 && fresh) last = national(row, first);
  }
  if (last < 0) return -1;
  const end = Math.max(row.end(last), endOfMatch(EXTENSION, text, row.end(last)));
  out.push(finding(PHONE, start, end, text.slice(start, end)));
  return last;
}
