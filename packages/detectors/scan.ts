import { injectionScore } from "#injection/score";
import { NOWHERE } from "./cues.ts";
import type { Finding, Scan } from "./finding.ts";
import { Reader } from "./reader.ts";

export type { Finding, Scan } from "./finding.ts";
export { findingsIn } from "./reader.ts";

/** Scans the raw JSON text of parameters. Text that is not valid JSON is scanned as plain text. */
export function scanJson(json: string): Scan {
  const reader = new Reader();
  const findings: Finding[] = [];
  reader.readJson(json, findings);
  return { findings, injection: injectionScore(reader.texts) };
}

export function scanText(text: string): Scan {
  const reader = new Reader();
  const findings: Finding[] = [];
  reader.readText(text, NOWHERE, findings);
  return { findings, injection: injectionScore(reader.texts) };
}
