import { endOfMatch } from "./characters.ts";
import { type Finding, finding } from "./finding.ts";
import { looksRandom } from "./randomness.ts";
import { SECRET_FORMATS } from "./secret-formats.ts";

interface Candidate {
  dataClass: string;
  prefix: string;
  body: RegExp;
  ambiguous: boolean;
}

function slot(text: string, index: number): number {
  return ((text.charCodeAt(index) & 127) << 7) | (text.charCodeAt(index + 1) & 127);
}

/** The formats by their first two characters, so that most tokens are dismissed with one look-up. */
const CANDIDATES = Array.from<Candidate[] | undefined>({ length: 1 << 14 });
for (const { kind, prefixes, body, ambiguous } of SECRET_FORMATS) {
  const bounded = new RegExp(`(?:${body.source})(?![A-Za-z0-9])`, "y");
  for (const prefix of prefixes) {
    (CANDIDATES[slot(prefix, 0)] ??= []).push({ dataClass: `secret.${kind}`, prefix, body: bounded, ambiguous });
  }
}

const BLANKED = /x{12}|X{12}|0{24}/;

/**
 * Adds the credential whose prefix starts at `start`, which is at least two characters from the end.
 * Returns the end of what had a credential's shape, even a blanked-out one, or -1.
 */
export function prefixedSecretAt(text: string, start: number, out: Finding[]): number {
  const candidates = CANDIDATES[slot(text, start)];
  if (candidates === undefined) return -1;
  for (const { dataClass, prefix, body, ambiguous } of candidates) {
    if (!text.startsWith(prefix, start)) continue;
    const end = endOfMatch(body, text, start + prefix.length);
    if (end < 0) continue;
    const value = text.slice(start, end);
    if (!BLANKED.test(value) && (!ambiguous || looksRandom(value.slice(prefix.length)))) {
      out.push(finding(dataClass, start, end, value));
    }
    return end;
  }
  return -1;
}
