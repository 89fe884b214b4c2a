import { CARD, IBAN, isProtected } from "./classes.ts";
import type { Maskable } from "./finding.ts";

const OPENING = "[REDACTED:";

/** `[REDACTED:class]`, then `:1234` where the last four are kept and `#2` where a key needs telling apart. */
export const MASK_PATTERN = String.raw`\[REDACTED:(?:pii|secret)\.[a-z_]{1,32}(?::[A-Z0-9]{4})?(?:#\d{1,8})?\]`;
const MASK = new RegExp(MASK_PATTERN);
const EVERY_MASK = new RegExp(MASK_PATTERN, "g");

export function containsMask(text: string): boolean {
  return text.includes(OPENING) && MASK.test(text);
}

/** Masks the findings of the wanted classes. `findings` are those of `text`, in the order that the scan gave. */
export function maskForReply(
  text: string,
  findings: readonly Maskable[],
  wanted: (dataClass: string) => boolean,
): string {
  return splice(text, findings, wanted, (found) => found.class);
}

/** Masks the protected classes. Cards and IBANs keep their last four characters. */
export function maskForStorage(text: string, findings: readonly Maskable[]): string {
  return splice(text, findings, isProtected, (found) =>
    found.class === CARD || found.class === IBAN ? `${found.class}:${found.value.slice(-4)}` : found.class,
  );
}

/** A mask holds nothing that JSON escapes, so it can stand in a string at any depth. */
function splice(
  text: string,
  findings: readonly Maskable[],
  wanted: (dataClass: string) => boolean,
  labelOf: (found: Maskable) => string,
): string {
  let masked = "";
  let copied = 0;
  let keyMask: ((label: string) => string) | undefined;
  for (const found of findings) {
    if (!wanted(found.class)) continue;
    // One that overlaps the last only widens its mask.
    if (found.from >= copied) {
      const label = labelOf(found);
      const mask = found.inKey ? (keyMask ??= uniqueMasks(text))(label) : `${OPENING}${label}]`;
      masked += text.slice(copied, found.from) + found.quote + mask + found.quote;
    }
    copied = Math.max(copied, found.to);
  }
  return masked + text.slice(copied);
}

/** Gives masks that differ from each other and from any that the text already holds. */
function uniqueMasks(text: string): (label: string) => string {
  const present = new Set(text.match(EVERY_MASK));
  const counts = new Map<string, number>();
  return (label) => {
    for (let count = (counts.get(label) ?? 0) + 1; ; count++) {
      const mask = `${OPENING}${label}${count === 1 ? "" : `#${count}`}]`;
      if (present.has(mask)) continue;
      counts.set(label, count);
      return mask;
    }
  };
}
