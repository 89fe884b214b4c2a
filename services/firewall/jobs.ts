import { LIMITS } from "#core/limits";
import { unpack } from "#core/packed";
import { type EncodedScans, encodeScans } from "#detectors/batch";
import { type ScanInput, reportOf, scanInput } from "#detectors/report";
import { scanJson } from "#detectors/scan";
import type { ScanReport } from "#proto/firewall";

/** The firewall's work, the same on either thread. Each job gives plain data, already cut to what the reply needs. */
export const JOBS = {
  batch: ({ params = "" }: ScanInput): EncodedScans => encodeScans(unpack(params).map(scanJson)),
  report: (input: ScanInput): ScanReport => reportOf(scanInput(input), LIMITS.listedFindings),
};

export type JobName = keyof typeof JOBS;
export type Result<Name extends JobName> = ReturnType<(typeof JOBS)[Name]>;
