import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { InterlockError } from "#core/errors";
import type { ReportSchema, RuleCountsSchema, TimelineSchema, VerdictCountsSchema } from "#proto/audit";
import { type Verification, VerificationSchema } from "#proto/audit";
import { type Counts, RULE_COUNTS, type Tally } from "./tally.ts";
import type { Outcome } from "./verifier.ts";

/** As many as an organisation can have rules, and few enough for one message. */
const MAX_ROWS = 50_000;
const MAX_STEPS = 2000;
const USUAL_STEPS = 120;
const ROUND_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200];
const DAY = 86_400;

export function reportOf({ agents, rules, owasp }: Tally): MessageInitShape<typeof ReportSchema> {
  const all = [...agents.rows.values()].reduce((sums, row) => row.map((count, at) => count + (sums[at] ?? 0)), []);
  return {
    verdicts: verdictCounts(undefined, all),
    rules: largest(rules).map(([key, row]) => ruleCounts(key, row)),
    agents: largest(agents).map(([name, row]) => verdictCounts(name, row)),
    owasp: largest(owasp).map(([name, row]) => verdictCounts(name, row)),
    truncated: [agents, rules, owasp].some(({ rows }) => rows.size > MAX_ROWS),
  };
}

/** In seconds. `from` and `to` are multiples of `step`. */
export interface Steps {
  from: number;
  to: number;
  step: number;
}

export function stepsOver(sinceMs: number, untilMs: number, asked: number | undefined): Steps {
  if (untilMs <= sinceMs) throw new InterlockError("invalid", "since: must be before until");
  const least = (untilMs - sinceMs) / 1000 / USUAL_STEPS;
  const step = asked ?? ROUND_STEPS.find((round) => round >= least) ?? Math.ceil(least / DAY) * DAY;
  const from = Math.floor(sinceMs / 1000 / step) * step;
  const to = Math.ceil(untilMs / 1000 / step) * step;
  if ((to - from) / step > MAX_STEPS) {
    throw new InterlockError("invalid", `step: gives ${(to - from) / step} steps, over the limit of ${MAX_STEPS}`);
  }
  return { from, to, step };
}

/** `counts` is by the second at which each step starts. */
export function timelineOf(counts: Counts<number>, { from, to, step }: Steps): MessageInitShape<typeof TimelineSchema> {
  const starts = Array.from({ length: (to - from) / step }, (_, index) => from + index * step);
  return {
    step,
    steps: starts.map((at) => verdictCounts(new Date(at * 1000).toISOString(), counts.rows.get(at) ?? [])),
  };
}

export function verificationOf(outcome: Outcome): Verification {
  const { ok, done, fault } = outcome;
  return create(VerificationSchema, {
    ok,
    done,
    through: BigInt(outcome.through),
    head: BigInt(outcome.head),
    signedThrough: BigInt(outcome.signedThrough),
    checkpointsReach: BigInt(outcome.checkpointsReach),
    fault: fault && { sequence: BigInt(fault.sequence), problem: fault.problem },
  });
}

function largest({ rows }: Counts): [string, number[]][] {
  return [...rows].sort(([a, rowA], [b, rowB]) => sum(rowB) - sum(rowA) || (a < b ? -1 : 1)).slice(0, MAX_ROWS);
}

function sum(row: readonly number[]): number {
  return row.reduce((total, count) => total + count, 0);
}

function verdictCounts(name: string | undefined, row: readonly number[]): MessageInitShape<typeof VerdictCountsSchema> {
  const [allow, redact, requireApproval, escalate, block, quarantine] = row.map(BigInt);
  return { name, total: BigInt(sum(row)), allow, redact, requireApproval, escalate, block, quarantine };
}

function ruleCounts(key: string, row: readonly number[]): MessageInitShape<typeof RuleCountsSchema> {
  const slash = key.indexOf("/");
  const counts = Object.fromEntries(RULE_COUNTS.map((name, column) => [name, BigInt(row[column] ?? 0)]));
  return { ruleId: key.slice(slash + 1), policyId: slash < 0 ? undefined : key.slice(0, slash), ...counts };
}
