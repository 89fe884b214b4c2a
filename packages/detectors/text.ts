import { SHORTEST_BASE64, endOfBase64 } from "./base64.ts";
import { AT, COLON, SLASH, codeAt, isAlphanumeric, isDigit, isJoiner, isLetter, matchAt } from "./characters.ts";
import { NOWHERE, type Place } from "./cues.ts";
import { emailAt } from "./emails.ts";
import { type Finding, relocate } from "./finding.ts";
import {
  announcedSecretAt,
  assignedSecretAt,
  secretUnderKey,
  passwordsInProse,
  urlPasswordAt,
} from "./named-secrets.ts";
import { numbersAt } from "./numbers.ts";
import { BLANK_TEXT, blankOut, isCrowded, joinReadings, settle } from "./overlaps.ts";
import { prefixedSecretAt } from "./prefixed-secrets.ts";
import { privateKeysIn } from "./private-keys.ts";
import { isVeil, unveil } from "./unveil.ts";

/** Nothing that we look for is shorter: `a@b.co`. */
export const SHORTEST_VALUE = 6;

/** What the text pass hands up to its caller, who knows of JSON and of the injection score. */
export interface Decodings {
  /** Only one level of base64 is decoded. */
  readonly inBase64: boolean;
  /** Gives the findings in text that was base64. */
  base64(decoded: string, place: Place): Finding[];
  /** What the injection score reads. Text that was mostly escapes is added once decoded. */
  readonly texts: string[];
}

/** The commonest string in tool traffic that is costly to read, and sensitive only by its key. */
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;
const UUID_LENGTH = 36;
/** Each costs a pass, and is needed only where values are run together. */
const MOST_REREADINGS = 3;

// What each ASCII character means to the pass. A token is a run of the first two kinds.
const TOKEN = 0;
const DIGIT = 1;
const PLAIN = 2;
const SIGN = 3;
const VEIL = 4;

const KINDS = Uint8Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (isDigit(code)) return DIGIT;
  if (isAlphanumeric(code) || isJoiner(code) || character === "$") return TOKEN;
  if ("@:=>".includes(character)) return SIGN;
  return "%\\\x7f".includes(character) || (code < 0x20 && !"\t\n\r".includes(character)) ? VEIL : PLAIN;
});

/** Looks at each part of a long token for a credential or base64, and returns how far it has read. */
function readToken(text: string, start: number, end: number, place: Place, to: Decodings, out: Finding[]): number {
  if (start > 0) announcedSecretAt(text, start, out);
  let index = start;
  while (index <= end - SHORTEST_BASE64) {
    let next = prefixedSecretAt(text, index, out);
    if (next < 0 && !to.inBase64 && (next = endOfBase64(text, index)) >= 0) {
      for (const found of to.base64(Buffer.from(text.slice(index, next), "base64").toString(), place)) {
        relocate(found, index, next);
        found.quote = "";
        found.inKey = false;
        out.push(found);
      }
    }
    if (next > index) index = next;
    if (index >= end) return index;
    while (index < end && isAlphanumeric(text.charCodeAt(index))) index++;
    index++;
  }
  return end;
}

/** The one pass over a text, which calls a detector only where its value could be. Returns whether it met a veil. */
function read(text: string, place: Place, to: Decodings, out: Finding[]): boolean {
  const first = out.length;
  const { length } = text;
  let veiled = false;
  let token = 0;
  // How far each detector has read, so that none reads anything twice.
  let numbersEnd = 0;
  let tokensEnd = 0;
  let assignmentEnd = 0;
  let loginEnd = 0;
  for (let index = 0; index < length; index++) {
    const code = text.charCodeAt(index);
    const kind = code < 128 ? (KINDS[code] ?? PLAIN) : VEIL;
    if (kind === TOKEN) continue;
    if (kind === DIGIT) {
      if (index < numbersEnd) continue;
      const start = index;
      let next = -1;
      while (index + 1 < length && isDigit((next = text.charCodeAt(index + 1)))) index++;
      numbersEnd = numbersAt(text, start, index + 1, place, out);
      // The rest of a word that mixes digits and letters, such as a hash, holds no number.
      if (isLetter(next)) while (index + 1 < length && isAlphanumeric(text.charCodeAt(index + 1))) index++;
      continue;
    }
    if (index - token >= SHORTEST_BASE64 && index > tokensEnd) {
      tokensEnd = readToken(text, Math.max(token, tokensEnd), index, place, to, out);
    }
    token = index + 1;
    if (kind === PLAIN) continue;
    if (kind === VEIL) veiled ||= isVeil(text, index, code);
    else if (code === AT) {
      if (index >= loginEnd) emailAt(text, index, place, out);
    } else if (code === COLON && codeAt(text, index + 1) === SLASH && codeAt(text, index + 2) === SLASH) {
      loginEnd = assignmentEnd = urlPasswordAt(text, index, out);
    } else if (index >= assignmentEnd) assignmentEnd = assignedSecretAt(text, index, out);
  }
  if (length - token >= SHORTEST_BASE64) readToken(text, Math.max(token, tokensEnd), length, place, to, out);
  if (length > SHORTEST_BASE64) passwordsInProse(text, out);
  if (length > 60) privateKeysIn(text, out);
  if (place !== NOWHERE) secretUnderKey(text, place.key, out);
  if (out.length > first + 1) settle(out, first);
  return veiled;
}

/** Adds the findings in plain text, in order. */
export function findInText(text: string, place: Place, to: Decodings, out: Finding[]): void {
  if (text.length === UUID_LENGTH && UUID.test(text)) return secretUnderKey(text, place.key, out);
  const first = out.length;
  readBothWays(text, place, to, out);
  if (out.length === first) return;
  const { length: scored } = to.texts;
  // Masking a value can free its neighbour, as in a card run together with a key. Masked text must scan clean.
  for (let round = 0; round < MOST_REREADINGS && isCrowded(text, out, first); round++) {
    const freed: Finding[] = [];
    const blanked = blankOut(text, out.slice(first));
    readBothWays(blanked, place, to, freed);
    const count = out.length;
    for (const found of freed) if (!blanked.slice(found.from, found.to).includes(BLANK_TEXT)) out.push(found);
    if (out.length === count) break;
    settle(out, first);
  }
  if (to.texts.length > scored) to.texts.length = scored;
  for (let index = first; index < out.length; index++) quoteIfNumber(text, out[index]);
}

const MEMBER_NUMBER = /(?<=(\\{0,7}"): ?)\d{7,19}(?= ?[,}\r\n])/y;

/** In JSON that sits within a command or a log line, a masked number takes the same quotes as its key. */
function quoteIfNumber(text: string, found: Finding | undefined): void {
  if (found === undefined || !isDigit(text.charCodeAt(found.from)) || found.to - found.from !== found.value.length)
    return;
  const quote = matchAt(MEMBER_NUMBER, text, found.from)?.[1];
  if (quote !== undefined && MEMBER_NUMBER.lastIndex === found.to) found.quote = quote;
}

/** Either reading, as written or decoded, can hide a value: `%4111…` in a LIKE pattern is no escape. */
function readBothWays(text: string, place: Place, to: Decodings, out: Finding[]): void {
  const first = out.length;
  if (!read(text, place, to, out)) return;
  const { text: plain, starts, widths } = unveil(text);
  if (plain.length < text.length * 0.9) to.texts.push(plain);
  const decoded: Finding[] = [];
  read(plain, place, to, decoded);
  if (decoded.length === 0) return;
  for (const found of decoded) {
    relocate(found, starts[found.from] ?? 0, (starts[found.to - 1] ?? 0) + (widths[found.to - 1] ?? 0));
  }
  joinReadings(out.splice(first), decoded, out);
}
