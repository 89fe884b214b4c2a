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
