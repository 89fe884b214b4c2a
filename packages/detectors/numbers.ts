import { cardAt } from "./cards.ts";
import { codeAt } from "./characters.ts";
import type { Place } from "./cues.ts";
import { DigitGroups, isSeparator } from "./digit-groups.ts";
import type { Finding } from "./finding.ts";
import { ibanAt } from "./ibans.ts";
import { phoneAt } from "./phones.ts";
import { ssnAt } from "./ssns.ts";

/** A local phone number, the shortest value made of digits. */
const FEWEST_DIGITS = 7;
const FEWEST_CARD_DIGITS = 12;
/** No value has more groups: a card written one digit at a time. */
const MOST_GROUPS = 19;

const row = new DigitGroups();

/**
 * Adds the IBANs, cards, SSNs and phone numbers in the row of digits whose first group runs from `start` to `end`,
 * and returns where the row ends.
 */
export function numbersAt(text: string, start: number, end: number, place: Place, out: Finding[]): number {
  const ibanEnd = end - start >= 2 ? ibanAt(text, start, out) : -1;
  if (ibanEnd >= 0) return ibanEnd;
  if (end - start < FEWEST_DIGITS && !isSeparator(codeAt(text, end))) return end;
  for (let from = start, fresh = true; ;) {
    row.read(text, from, from === start ? end : from, place);
    if (row.total < FEWEST_DIGITS) return row.end(row.count - 1);
    const limit = row.isFull ? row.count - MOST_GROUPS - 1 : row.count;
    let group = 0;
    while (group < limit) {
      const last = valueAt(group, fresh, out);
      fresh = last >= 0;
      group = Math.max(group, last) + 1;
    }
    if (!row.isFull || group === row.count) return row.end(row.count - 1);
    from = row.start(group);
  }
}

function protectedAt(group: number, fresh: boolean, out: Finding[]): number {
  const last = row.total >= FEWEST_CARD_DIGITS ? cardAt(row, group, fresh, out) : -1;
  return last < 0 ? ssnAt(row, group, out) : last;
}

/** Adds the value that starts at a group, and returns its last group, or -1. `fresh`: no unread group precedes. */
function valueAt(group: number, fresh: boolean, out: Finding[]): number {
  // Inside a row, only a value with a shape of its own can be told from its neighbours.
  if (!fresh && row.size(group) < 3) return -1;
  const protectedLast = protectedAt(group, fresh, out);
  if (protectedLast >= 0) return protectedLast;
  const last = phoneAt(row, group, fresh, out);
  // A phone number must not swallow the start of a card or an SSN, as storage would then keep it.
  for (let inner = group + 1; inner <= last; inner++) {
    const innerLast = protectedAt(inner, false, out);
    if (innerLast < 0) continue;
    out.splice(-2, 1);
    return innerLast;
  }
  return last;
}
