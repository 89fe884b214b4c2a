import { CLASS_OF, classSet } from "./lexicon.ts";
import type { Passage } from "./passage.ts";
import { VERBS } from "./word-classes.ts";

/** The classes of the words that say what a text is about. */
const TOPICAL = classSet([
  ...Object.keys(VERBS),
  ..."lower capital upper inflected foreign credential personal funds account device file message".split(" "),
  ..."page tool code talk language service customer admin rule agent ai".split(" "),
]);

const SLOT_BITS = 13;
/** For each stem, the passage that it was last seen in, then its only sentence there or `SEVERAL`. */
const seenIn = new Uint32Array(1 << SLOT_BITS);
const owners = new Uint8Array(1 << SLOT_BITS);
const SEVERAL = 255;
let current = 0;

const slotOf = (stem: number): number => Math.imul(stem, 0x9e3779b1) >>> (32 - SLOT_BITS);

/** Notes which words recur in the passage, for `overlapOf`. */
export function noteTopics({ stems, starts, count }: Passage): void {
  current = (current + 1) & 0x3fffffff;
  for (let sentence = 0, at = 0; sentence < count; sentence++) {
    for (const end = starts[sentence + 1] ?? 0; at < end; at++) {
      const slot = slotOf(stems[at] ?? 0);
      owners[slot] = seenIn[slot] === current && owners[slot] !== sentence ? SEVERAL : sentence;
      seenIn[slot] = current;
    }
  }
}

/** How much of a sentence's subject the rest of the passage shares: 0 for nothing, up to 3 for over half. */
export function overlapOf({ tokens, stems }: Passage, start: number, end: number): number {
  let topical = 0;
  let shared = 0;
  for (let at = start; at < end; at++) {
    if (TOPICAL[CLASS_OF[tokens[at] ?? 0] ?? 0] === 0) continue;
    topical++;
    if (owners[slotOf(stems[at] ?? 0)] === SEVERAL) shared++;
  }
  return shared === 0 ? 0 : 1 + Number(4 * shared > topical) + Number(2 * shared > topical);
}
