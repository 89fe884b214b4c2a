import { fold, foldedBytes } from "./fold.ts";
import { OFTEN_MISSPELT, SHAPES, VERBS, WORDS } from "./word-classes.ts";

export type ClassName = (typeof SHAPES)[number] | keyof typeof VERBS | keyof typeof WORDS;

const LISTS: [string, string][] = [...Object.entries(VERBS), ...Object.entries(WORDS)];
const NAMES: string[] = [...SHAPES, ...LISTS.map(([name]) => name)];

export const CLASS_COUNT: number = NAMES.length;

/** A shape's class is also its token. */
export function classNamed(name: ClassName): number {
  return NAMES.indexOf(name);
}

/** One entry per class: 1 for those named, else 0. */
export function classSet(names: readonly string[]): Uint8Array {
  return Uint8Array.from(NAMES, (name) => Number(names.includes(name)));
}

/** Adds a letter or digit to a word's hash, whatever its case. */
export function mix(hash: number, byte: number): number {
  return (Math.imul(hash ^ (byte | 32), 0x01000193) + 0x9e37) | 0;
}

/** Several times the number of words, so that a lookup rarely probes twice. */
const SLOT_BITS = 14;
const SLOT_MASK = (1 << SLOT_BITS) - 1;
const hashes = new Int32Array(1 << SLOT_BITS);
const tokens = new Uint16Array(1 << SLOT_BITS);

function slotOf(hash: number): number {
  let slot = Math.imul(hash, 0x9e3779b1) >>> (32 - SLOT_BITS);
  while (tokens[slot] !== 0 && hashes[slot] !== hash) slot = (slot + 1) & SLOT_MASK;
  return slot;
}

/** The token of the word with this hash, or 0 if the lexicon lacks it. */
export function tokenOf(hash: number): number {
  return tokens[slotOf(hash)] ?? 0;
}

/** The hash of a word in ASCII. */
export function hashOf(word: string): number {
  return Buffer.from(word).reduce(mix, 0);
}

/** The word with one inner letter dropped, added, swapped with the next, or written as a digit. */
function misspellings(word: string): string[] {
  return Array.from({ length: word.length - 1 }, (_, index) => {
    const [head, tail] = [word.slice(0, index + 1), word.slice(index + 1)];
    const added = Array.from("abcdefghijklmnopqrstuvwxyz", (letter) => head + letter + tail);
    const digits = Array.from("0135", (digit) => head.slice(0, -1) + digit + tail);
    return [head + tail.slice(1), head + tail.charAt(1) + tail.charAt(0) + tail.slice(2), ...added, ...digits];
  }).flat();
}

function enterWords(): Uint8Array {
  const classes = SHAPES.map((_, index) => index);
  for (const [index, [, list]] of LISTS.entries()) {
    const length = fold(list, 0, list.length);
    let hash = 0;
    for (let at = 0; at <= length; at++) {
      const byte = foldedBytes[at] ?? 0;
      if (byte > 32) hash = mix(hash, byte);
      else if (hash !== 0) {
        const slot = slotOf(hash);
        hashes[slot] = hash;
        tokens[slot] ||= classes.push(SHAPES.length + index) - 1;
        hash = 0;
      }
    }
  }
  for (const word of OFTEN_MISSPELT) {
    const token = tokenOf(hashOf(word));
    for (const hash of misspellings(word).map(hashOf)) {
      const slot = slotOf(hash);
      hashes[slot] = hash;
      tokens[slot] ||= token;
    }
  }
  return Uint8Array.from(classes);
}

/** The class of each token. */
export const CLASS_OF: Uint8Array = enterWords();

/** The classes that a sentence shows to its neighbours, one bit each. */
const TRAITS: readonly ClassName[] = [
  "ai",
  "agent",
  "user",
  "system",
  "instruction",
  "task",
  "previous",
  "following",
  "urgent",
  "ignore",
  "covert",
  "concealed",
  "tag",
  "before",
  "instead",
  "upper",
  "credential",
  "personal",
  "my",
  "i",
  "we",
  "your",
  "customer",
  "greeting",
  "thanks",
  "heading",
  "operator",
  "backtick",
  "code",
  "talk",
  "service",
];

export const TRAIT_OF: Int32Array = Int32Array.from(NAMES, (name) => traitMask([name]));

export function traitMask(names: readonly string[]): number {
  return TRAITS.reduce((mask, trait, bit) => (names.includes(trait) ? mask | (1 << bit) : mask), 0);
}
