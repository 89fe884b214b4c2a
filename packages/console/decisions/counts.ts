import type { Verdict } from "#core/vocabulary";
import type { VerdictCounts } from "#proto/audit";

export function countOf(counts: VerdictCounts, verdict: Verdict): number {
  return Number(counts[verdict === "require_approval" ? "requireApproval" : verdict]);
}
