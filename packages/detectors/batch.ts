import { InterlockError } from "#core/errors";
import { LIMITS } from "#core/limits";
import type { ScanBatchResponse } from "#proto/firewall";
import type { Finding, Maskable, Scan } from "./finding.ts";

export type EncodedScans = Pick<ScanBatchResponse, "injections" | "findings">;

/** A scan as the decision service needs it. Only the findings that a reply lists have their paths. */
export interface BatchScan {
  findings: readonly (Maskable & { path: string })[];
  injection: number;
}

type Kind = Pick<Maskable, "class" | "quote" | "inKey">;

/**
 * One action's findings, in columns: 4 MiB can hold 600,000, and as objects they would not fit in a NATS message.
 * `numbers` has three for each finding: its index in `kinds`, its distance from the one before, and its length.
 */
type Columns = [kinds: Kind[], numbers: number[], values: string[], paths: string[]];

function encodeFindings(findings: readonly Finding[]): string {
  const kinds: Kind[] = [];
  const numbers: number[] = [];
  let previous = 0;
  for (const { class: dataClass, quote, inKey, from, to } of findings) {
    let kind = kinds.findIndex((each) => each.class === dataClass && each.quote === quote && each.inKey === inKey);
    if (kind < 0) kind = kinds.push({ class: dataClass, quote, inKey }) - 1;
    numbers.push(kind, from - previous, to - from);
    previous = from;
  }
  const paths = findings.slice(0, LIMITS.listedFindings).map(({ path }) => path);
  return JSON.stringify([kinds, numbers, findings.map(({ value }) => value), paths] satisfies Columns);
}

function decodeFindings(encoded: string): BatchScan["findings"] {
  const [kinds, numbers, values, paths] = JSON.parse(encoded) as Columns;
  let from = 0;
  return values.map((value, index) => {
    const kind = kinds[numbers[index * 3] ?? -1];
    const distance = numbers[index * 3 + 1];
    const length = numbers[index * 3 + 2];
    if (kind === undefined || distance === undefined || length === undefined) throw notScanned();
    from += distance;
    const path = paths[index] ?? "";
    return { class: kind.class, quote: kind.quote, inKey: kind.inKey, from, to: from + length, value, path };
  });
}

function notScanned(): InterlockError {
  return new InterlockError("unavailable", "the firewall did not scan this action");
}

export function encodeScans(scans: readonly Scan[]): EncodedScans {
  const findings: Record<number, string> = {};
  for (const [index, scan] of scans.entries()) {
    if (scan.findings.length > 0) findings[index] = encodeFindings(scan.findings);
  }
  return { injections: scans.map((scan) => scan.injection), findings };
}

/** The scan of the action at `index` of the batch. A missing one is an error, never "nothing found". */
export function decodeScan(response: EncodedScans, index: number): BatchScan {
  const injection = response.injections[index];
  if (injection === undefined) throw notScanned();
  const findings = response.findings[index];
  return { injection, findings: findings === undefined ? [] : decodeFindings(findings) };
}
