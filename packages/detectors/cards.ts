import creditCardType from "credit-card-type";
import { DASH, DOT, SLASH, SPACE, ZERO, isAlphanumeric, isDigit } from "./characters.ts";
import { CARD } from "./classes.ts";
import type { DigitGroups } from "./digit-groups.ts";
import { type Finding, finding } from "./finding.ts";

const SHORTEST = 12;
const LONGEST = 19;

/** For each first four digits, the lengths that some issuer gives out, one bit each. */
const LENGTHS = new Int32Array(10_000);

function addIssuer(patterns: readonly (string | number | number[])[], lengths: readonly number[]): void {
  const bits = lengths.reduce((all, length) => all | (1 << length), 0);
  for (const pattern of patterns) {
    const [low, high = low] = [pattern].flat();
    const last = Number(String(high).padEnd(4, "9").slice(0, 4));
    for (let prefix = Number(String(low).padEnd(4, "0").slice(0, 4)); prefix <= last; prefix++) {
      LENGTHS[prefix] = (LENGTHS[prefix] ?? 0) | bits;
    }
  }
}

for (const type of Object.values(creditCardType.types)) {
  const { patterns, lengths } = creditCardType.getTypeInfo(type);
  addIssuer(patterns, lengths);
}
// Not in the library: older Visa, JCB and Maestro numbers, UATP and RuPay.
addIssuer([4], [13]);
addIssuer(["0604"], [12, 13, 14, 15, 16, 17, 18, 19]);
addIssuer([1], [15]);
addIssuer([2131], [15]);
addIssuer([35, 81, 82], [16]);

/** Visa, Mastercard, Discover, JCB, UnionPay and American Express at their usual lengths: a card under any label. */
const COMMONEST = /^(?:(?:4\d|5[1-5]|2[2-7]|35|6[25]|60(?=11)|64(?=[4-9]))\d{14}|3[47]\d{13})$/;
/** Maestro, Diners Club and older JCB at their usual lengths: a card unless labelled as something else. */
const COMMON = /^(?:(?:50|6[0-7])\d{14}|3[0689]\d{12}|(?:2131|1800)\d{11})$/;
const DOUBLED = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];

function passesLuhn(text: string, start: number, end: number): boolean {
  let sum = 0;
  let doubles = false;
  for (let index = end - 1; index >= start; index--) {
    const code = text.charCodeAt(index);
    if (!isDigit(code)) continue;
    sum += doubles ? (DOUBLED[code - ZERO] ?? 0) : code - ZERO;
    doubles = !doubles;
  }
  return sum % 10 === 0;
}

function hasIssuer(text: string, start: number, length: number): boolean {
  let prefix = 0;
  for (let index = start, read = 0; read < 4; index++) {
    const code = text.charCodeAt(index);
    if (!isDigit(code)) continue;
    prefix = prefix * 10 + code - ZERO;
    read++;
  }
  return ((LENGTHS[prefix] ?? 0) & (1 << length)) !== 0;
}

/** Whether the groups are sized as on a card: in fours with a shorter or longer last, or 4-6-5 and 4-6-4. */
function isPrinted(row: DigitGroups, first: number, last: number): boolean {
  if (last === first + 2 && row.size(first) === 4 && row.size(first + 1) === 6) return row.size(last) >= 4;
  for (let group = first; group < last; group++) if (row.size(group) !== 4) return false;
  return last >= first + 2 && row.size(last) <= 7;
}

/** Whether the groups stand apart from what is around them, and so are not part of a hash, decimal or longer code. */
function standsApart(row: DigitGroups, first: number, last: number): boolean {
  const before = row.separator(first);
  const after = row.separator(last + 1);
  if (isAlphanumeric(row.before(first)) || isAlphanumeric(row.after(last))) return row.cue === "card";
  if (first < last) {
    const own = row.separator(last);
    return own === SPACE || (before !== own && after !== own) || row.cue === "card";
  }
  if (before === DOT) return false;
  return after !== DOT || row.cue === "card";
}

function isCard(row: DigitGroups, first: number, last: number, digits: string): boolean {
  if (first < last && !isPrinted(row, first, last)) {
    return (
      row.cue === "card" || (first === 0 && last === row.count - 1 && isEvenlySplit(row) && COMMONEST.test(digits))
    );
  }
  if (COMMONEST.test(digits) || row.cue === "card") return true;
  if (row.cue === "other") return false;
  if (COMMON.test(digits)) return true;
  // Rarer issuers and lengths cover too many ordinary numbers to count without some other sign.
  if (first < last) return digits.length >= 15 && first === 0 && last === row.count - 1;
  return row.isWhole(first, last) && row.place.key === "" && digits.length >= 13;
}

/** Two eights, or one digit at a time. */
function isEvenlySplit(row: DigitGroups): boolean {
  return row.count === row.total || (row.count === 2 && row.size(0) === 8 && row.separator(1) !== DOT);
}

/** In a long table of four-digit numbers, one window in ten passes Luhn. */
function isInTable(row: DigitGroups, first: number): boolean {
  return row.count > 7 && row.size(first) === 4 && row.size(first - 1) === 4 && row.separator(first) !== SLASH;
}

/** Adds the card that starts at group `first`, and returns its last group, or -1. `fresh`: nothing unread precedes. */
export function cardAt(row: DigitGroups, first: number, fresh: boolean, out: Finding[]): number {
  if (!fresh && (row.size(first) < 4 || isInTable(row, first))) return -1;
  const start = row.start(first);
  const separator = row.separator(first + 1);
  let found: Finding | undefined;
  let best = -1;
  for (let last = first, length = 0; last < row.count; last++) {
    length += row.size(last);
    if (length > LONGEST || (last > first && !continues(row.separator(last), separator))) break;
    if (length < SHORTEST || !hasIssuer(row.text, start, length) || !passesLuhn(row.text, start, row.end(last)))
      continue;
    if (!standsApart(row, first, last)) continue;
    const digits = row.digits(first, last);
    if (!isCard(row, first, last, digits)) continue;
    found = finding(CARD, start, row.end(last), digits);
    best = last;
    // What follows a whole card is its expiry or code, even when the longer number happens to pass Luhn too.
    if (length >= 16 || (length === 15 && isPrinted(row, first, last))) break;
  }
  if (found !== undefined) out.push(found);
  return best;
}

/** People mix spaces and dashes; any other separator is the same throughout. */
function continues(separator: number, first: number): boolean {
  return separator === first || ((separator === SPACE || separator === DASH) && (first === SPACE || first === DASH));
}
