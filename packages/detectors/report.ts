import { create } from "@bufbuild/protobuf";
import { InterlockError, tooLarge } from "#core/errors";
import { LIMITS } from "#core/limits";
import { parseJson } from "#json/parse";
import { type ScanReport, ScanReportSchema } from "#proto/firewall";
import { type Scan, scanJson, scanText } from "./scan.ts";

export interface ScanInput {
  text?: string | undefined;
  params?: string | undefined;
}

/** Scans what a person asked about. Unlike an action's parameters, it has not been checked yet. */
export function scanInput({ text, params }: ScanInput): Scan {
  const input = text ?? params;
  if (input === undefined || (text !== undefined && params !== undefined)) {
    throw new InterlockError("invalid", "give either text or params");
  }
  const bytes = Buffer.byteLength(input);
  if (bytes > LIMITS.paramsBytes) throw tooLarge(text === undefined ? "params" : "text", bytes, LIMITS.paramsBytes);
  if (text !== undefined) return scanText(text);
  parseJson(input, "params");
  return scanJson(input);
}

/** Says where the first `limit` findings are, and never their values. */
export function reportOf({ findings, injection }: Scan, limit: number): ScanReport {
  const listed = findings
    .slice(0, limit)
    .map(({ class: dataClass, path, start, end }) => ({ class: dataClass, path: path.toWellFormed(), start, end }));
  return create(ScanReportSchema, { findings: listed, injection, total: findings.length });
}
