import { DASH, DOT, SPACE, codeAt, isAlphanumeric } from "./characters.ts";
import { SSN } from "./classes.ts";
import type { DigitGroups } from "./digit-groups.ts";
import { type Finding, finding } from "./finding.ts";

/** No area is 000 or 666, no group 00 and no serial 0000. */
const POSSIBLE = /^(?!000|666)\d{3}(?!00)\d\d(?!0000)/;

function isSsn(row: DigitGroups, first: number, last: number): boolean {
  const separator = row.separator(last);
  const usual = last === first + 2 && row.size(first) === 3 && row.size(last) === 4;
  if (!usual || row.separator(first + 1) !== separator) return row.cue === "ssn";
  // Areas from 900 are taxpayer numbers, which stand in for an SSN on forms.
  if (row.firstDigit(first) === 9) return row.cue === "ssn";
  if (separator === DASH) {
    const inCode = row.after(last) === DASH && isAlphanumeric(codeAt(row.text, row.end(last) + 1));
    return !inCode || row.cue === "ssn";
  }
  if (separator !== SPACE && separator !== DOT) return false;
  return row.cue === "ssn" || (row.count === 3 && row.cue === "none");
}

/** Adds the US Social Security number that starts at group `first`, and returns its last group, or -1. */
export function ssnAt(row: DigitGroups, first: number, out: Finding[]): number {
  let last = first;
  let length = row.size(first);
  if (length !== 3 && length !== 5 && length !== 9) return -1;
  // It breaks only after the third digit and the fifth.
  while ((length === 3 || length === 5) && last + 1 < row.count) length += row.size(++last);
  if (length !== 9 || !row.closes(last)) return -1;
  if (!row.opens(first) && !(first === 0 && row.cue === "ssn")) return -1;
  if (!isSsn(row, first, last)) return -1;
  const digits = row.digits(first, last);
  if (!POSSIBLE.test(digits)) return -1;
  out.push(finding(SSN, row.start(first), row.end(last), digits));
  return last;
}
