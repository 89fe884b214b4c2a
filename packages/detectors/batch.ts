import type { MessageInitShape } from "@bufbuild/protobuf";
import { InterlockError } from "#core/errors";
import type { ScanBatchResponse, ScanBatchResponseSchema } from "#proto/firewall";
import type { Maskable, Scan } from "./finding.ts";

/** A scan as the decision service needs it. Only the findings that a reply lists need their paths. */
export interface BatchScan {
  findings: readonly (Maskable & { path: string })[];
  injection: number;
}

export function encodeScans(scans: readonly Scan[]): MessageInitShape<typeof ScanBatchResponseSchema> {
  const findings: Record<number, string> = {};
  for (const [index, scan] of scans.entries())
    if (scan.findings.length > 0) findings[index] = JSON.stringify(scan.findings);
  return { injections: scans.map((scan) => scan.injection), findings };
}

/** The scan of the action at `index` of the batch. A missing one is an error, never "nothing found". */
export function decodeScan(response: ScanBatchResponse, index: number): BatchScan {
  const injection = response.injections[index];
  if (injection === undefined) throw new InterlockError("unavailable", "the firewall did not scan this action");
  const findings = response.findings[index];
  return { injection, findings: findings === undefined ? [] : (JSON.parse(findings) as BatchScan["findings"]) };
}
