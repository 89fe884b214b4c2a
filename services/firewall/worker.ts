import { toFailure } from "#api/failure";
import { InterlockError } from "#core/errors";
import type { ScanInput } from "#detectors/report";
import { JOBS, type JobName, type Result } from "./jobs.ts";

/** A refusal travels as data, because an error loses its class between threads. */
export type Outcome = { result: Result<JobName> } | { failure: ReturnType<typeof toFailure> };

export default function work({ name, input }: { name: JobName; input: ScanInput }): Outcome {
  try {
    return { result: JOBS[name](input) };
  } catch (error) {
    if (error instanceof InterlockError) return { failure: toFailure(error) };
    throw error;
  }
}
