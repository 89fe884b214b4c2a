import { BLANK, PLUS, isAlphanumeric, isDigit, isJoiner } from "./characters.ts";
import { EMAIL, PHONE, isProtected, isSecret } from "./classes.ts";
import type { Finding } from "./finding.ts";

const UNSPECIFIC = new Set(["secret.generic", "secret.password", "secret.bearer_token", "secret.url_password"]);

function inOrder(a: Finding, b: Finding): number {
  return a.from - b.from || b.to - a.to || Number(UNSPECIFIC.has(a.class)) - Number(UNSPECIFIC.has(b.class));
}

/** Whether `inner`, which starts within `outer`, is only another reading of the same characters. */
function isEcho(outer: Finding, inner: Finding): boolean {
  if (inner.to > outer.to) return false;
  // All that one run of base64 holds shares its span.
  if (inner.from === outer.from && inner.to === outer.to && inner.value !== outer.value) return false;
  if (inner.class === PHONE || inner.class === EMAIL) return true;
  return inner.class === outer.class || (isSecret(inner.class) && isSecret(outer.class));
}

/** Puts the findings from index `first` on in order, and drops those that only repeat another. */
export function settle(findings: Finding[], first: number): void {
  let apart = true;
  for (let index = first + 1; apart && index < findings.length; index++) {
    apart = (findings[index - 1]?.to ?? 0) <= (findings[index]?.from ?? 0);
  }
  if (apart) return;
  let outer: Finding | undefined;
  for (const found of findings.splice(first).sort(inOrder)) {
    if (outer !== undefined && found.from < outer.to && isEcho(outer, found)) {
      if (UNSPECIFIC.has(outer.class) && isSecret(found.class) && !UNSPECIFIC.has(found.class))
        outer.class = found.class;
      continue;
    }
    if (outer === undefined || found.to > outer.to) outer = found;
    findings.push(found);
  }
}

/**
 * Joins two readings of one text, each in order. Where they overlap the decoded one has the truer span, as in
 * `%20ana@example.org`; but nothing protected in the literal one is left uncovered.
 */
export function joinReadings(literal: readonly Finding[], decoded: readonly Finding[], out: Finding[]): void {
  const first = out.length;
  for (const found of decoded) out.push(found);
  let next = 0;
  for (const found of literal) {
    while ((decoded[next]?.to ?? Infinity) <= found.from) next++;
    const rival = decoded[next];
    if (rival === undefined || rival.from >= found.to) out.push(found);
    else if (
      isProtected(found.class) &&
      !(isProtected(rival.class) && rival.from <= found.from && rival.to >= found.to)
    ) {
      out.push(found);
    }
  }
  settle(out, first);
}

/** Digits this near can share a row or a label with a value. */
const NEAR = 5;

/** Whether what starts at `edge`, going by `step` for at most `room`, could be read with the value beside it. */
function crowds(text: string, edge: number, step: number, room: number, besideNumber: boolean): boolean {
  if (room <= 0) return false;
  const code = text.charCodeAt(edge);
  if (isAlphanumeric(code) || code === PLUS) return true;
  if (!besideNumber && !isJoiner(code)) return false;
  for (let distance = 1; distance < Math.min(room, NEAR); distance++) {
    if (isDigit(text.charCodeAt(edge + distance * step))) return true;
  }
  return false;
}

/** Whether some finding from index `first` on touches a word, or stands near digits that are no finding. */
export function isCrowded(text: string, findings: readonly Finding[], first: number): boolean {
  let end = 0;
  for (let index = first; index < findings.length; index++) {
    const { from, to } = findings[index] as Finding;
    const isNumber = isDigit(text.charCodeAt(to - 1));
    if (crowds(text, from - 1, -1, from - end, isNumber)) return true;
    end = Math.max(end, to);
    if (crowds(text, end, 1, (findings[index + 1]?.from ?? text.length) - end, isNumber)) return true;
  }
  return false;
}

export const BLANK_TEXT = String.fromCharCode(BLANK);

/** The text with each finding blanked, and everything else where it was. */
export function blankOut(text: string, findings: readonly Finding[]): string {
  const parts: string[] = [];
  let copied = 0;
  for (const { from, to } of findings) {
    if (to <= copied) continue;
    parts.push(text.slice(copied, from), BLANK_TEXT.repeat(to - Math.max(from, copied)));
    copied = to;
  }
  parts.push(text.slice(copied));
  return parts.join("");
}
