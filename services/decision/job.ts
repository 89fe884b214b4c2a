import { InterlockError } from "#core/errors";
import type { Request } from "#engine/request";
import type { Evidence } from "#engine/situation";
import type { DecisionRecord } from "#journal/record";
import type { Decision, Explanation } from "#proto/decision";
import { isSampled, type Traces } from "#telemetry/tracing";

/** Past this an action is not worth deciding: its caller has given up or sent it again. */
export const PATIENCE_MS = 5000;

export type Result = Decision | Explanation | InterlockError;

/** One action, from its arrival to its reply. */
export interface Job {
  /** The size of its body. */
  bytes: number;
  arrivedAt: number;
  traces: Traces;
  /** Explain it instead of deciding it. */
  explains: boolean;
  /** Decodes and checks the body. It is put off until the action's turn, so that a refusal for overload costs nothing. */
  admit: () => Request;
  finish: (result: Result) => void;
}

/** A job that has been admitted and scanned. */
export interface ReadyJob {
  job: Job;
  request: Request;
  evidence: Evidence;
  /** The decisions that its action id already has, oldest first. */
  earlier: { sequence: bigint; record: DecisionRecord }[] | undefined;
}

export function waitedTooLong(): InterlockError {
  return new InterlockError("unavailable", `the action was not decided within ${PATIENCE_MS / 1000} s`);
}

/** The traces that a request made for these jobs belongs to. */
export function sampledTraces(jobs: readonly { job: Job }[]): Traces {
  const traces: string[] = [];
  for (const { job } of jobs) for (const trace of job.traces) if (isSampled(trace)) traces.push(trace);
  return traces.length === 0 ? traces : Object.assign(traces, { batchSize: jobs.length });
}
