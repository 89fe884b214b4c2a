import { createRequire } from "node:module";
import {
  APOSTROPHE,
  COLON,
  DASH,
  DOT,
  OPEN,
  PLUS,
  SLASH,
  SPACE,
  UNDERSCORE,
  codeAt,
  endOfMatch,
  isAlphanumeric,
  isForeignLetter,
} from "./characters.ts";
import { EMAIL } from "./classes.ts";
import type { Place } from "./cues.ts";
import { type Finding, finding } from "./finding.ts";

// The list is a JSON file, and importing one prints a warning on some of the Node versions that we support.
const DELEGATED = createRequire(import.meta.url)("tlds") as string[];
const PRIVATE = ["example", "test", "invalid", "local", "localhost", "localdomain", "internal", "corp", "lan", "home"];
const TOP_LEVEL_DOMAINS = new Set([...DELEGATED, ...PRIVATE]);

/** RFC 5321's limit for a whole address. */
const LONGEST = 254;
/** `icon@2x.mov`, `widget@2.4.1.zip`. */
const DENSITY_OR_VERSION = /\d(?:\.\d+)?x\.(?!com|org|net)|v?\d+\.\d+\.\d/y;
/** `git@host:team/app.git`, `me@host:/srv`. */
const REMOTE_PATH = /:(?:[/~]|[\w.-]{1,100}(?:\/|\.git\b))/y;
const AFTER_REMOTE_COMMAND = /(?<=\b(?:ssh|sftp|mosh|ssh-copy-id)(?: -\w{1,3}(?: [\w./~=-]{1,80})?){0,4} )/y;
const EMAIL_KEY = /e-?mail/i;

function isWordCharacter(code: number): boolean {
  return isAlphanumeric(code) || isForeignLetter(code);
}

function startOfName(text: string, at: number): number {
  let start = at;
  for (; at - start < LONGEST; start--) {
    const code = codeAt(text, start - 1);
    if (isWordCharacter(code) || code === UNDERSCORE || code === DASH || code === PLUS) continue;
    const before = codeAt(text, start - 2);
    if (code === DOT && before !== DOT) continue;
    // O'Brien and d'Angelo, but not the quote in `to='ana@…'` or `b'ana@…'`.
    if (code !== APOSTROPHE || start === at || !isWordCharacter(before) || isQuoteClosed(text, at)) break;
  }
  while (start < at && !isWordCharacter(text.charCodeAt(start)) && text.charCodeAt(start) !== UNDERSCORE) start++;
  return start;
}

function isQuoteClosed(text: string, at: number): boolean {
  return codeAt(text, endOfHost(text, at)) === APOSTROPHE;
}

function endOfHost(text: string, at: number): number {
  let end = at + 1;
  for (; end - at < LONGEST; end++) {
    const code = codeAt(text, end);
    if (isWordCharacter(code)) continue;
    const next = codeAt(text, end + 1);
    if (end === at + 1 || !(code === DOT || code === DASH)) break;
    if (!isWordCharacter(next) && !(code === DASH && next === DASH)) break;
  }
  return end;
}

/** Where the host ends once what is no top-level domain is dropped, as in "ana@example.org.Thanks"; or -1. */
function endOfDomain(text: string, at: number, hostEnd: number): number {
  for (let index = hostEnd - 1, labelEnd = hostEnd, end = hostEnd; index > at + 1; index--) {
    const code = text.charCodeAt(index);
    if (code === DASH) end = index;
    if (code !== DOT) continue;
    if (end - index === 3 && text.startsWith("xn--", index + 1)) return labelEnd;
    if (end - index > 2 && TOP_LEVEL_DOMAINS.has(text.slice(index + 1, end).toLowerCase())) return end;
    labelEnd = end = index;
  }
  return -1;
}

/** Whether `name@host` is a login on a machine, a file or code. */
function isLookalike(text: string, start: number, at: number, end: number): boolean {
  const before = codeAt(text, start - 1);
  const after = codeAt(text, end);
  if (before === SLASH && start >= 3 && text.startsWith("://", start - 3)) return true;
  if (before === SPACE && endOfMatch(AFTER_REMOTE_COMMAND, text, start) >= 0) return true;
  if (after === COLON && endOfMatch(REMOTE_PATH, text, end) >= 0) return true;
  if (after === OPEN && at - start <= 2) return true;
  return endOfMatch(DENSITY_OR_VERSION, text, at + 1) >= 0;
}

/** Adds the address around the `@` at `at`. */
export function emailAt(text: string, at: number, place: Place, out: Finding[]): void {
  const hostEnd = endOfHost(text, at);
  if (hostEnd - at < 5) return;
  const start = startOfName(text, at);
  if (start === at) return;
  let end = endOfDomain(text, at, hostEnd);
  if (end < 0 && start === 0 && hostEnd === text.length && text.includes(".", at) && EMAIL_KEY.test(place.key)) {
    end = hostEnd;
  }
  if (end >= 0 && !isLookalike(text, start, at, end)) out.push(finding(EMAIL, start, end, text.slice(start, end)));
}
