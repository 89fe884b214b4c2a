import { Piscina } from "piscina";
import { fromFailure } from "#api/failure";
import { InterlockError } from "#core/errors";
import type { ScanInput } from "#detectors/report";
import { JOBS, type JobName, type Result } from "./jobs.ts";
import type { Outcome } from "./worker.ts";

/** About two milliseconds of scanning. Anything longer would be felt by the small actions behind it. */
const LONGEST_INLINE = 96 * 1024;
/** More than this could not be scanned before its callers stop waiting. */
const MOST_WAITING = 96 * 1024 * 1024;
const IDLE_MS = 60_000;

/** Runs small scans at once, and large ones on worker threads. */
export class Scanner {
  readonly #pool: Piscina;
  #waiting = 0;

  /** The second thread starts when needed, so that a page does not wait for someone else's 4 MiB. */
  constructor(onError: (error: unknown) => void, worker: URL = new URL("worker.js", import.meta.url)) {
    this.#pool = new Piscina({ filename: worker.href, minThreads: 1, maxThreads: 2, idleTimeout: IDLE_MS });
    this.#pool.on("error", onError);
  }

  run<Name extends JobName>(name: Name, { text, params }: ScanInput): Result<Name> | Promise<Result<Name>> {
    const length = (text?.length ?? 0) + (params?.length ?? 0);
    const input = { text, params };
    return length <= LONGEST_INLINE ? (JOBS[name](input) as Result<Name>) : this.#onWorker(name, input, length);
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  async #onWorker<Name extends JobName>(name: Name, input: ScanInput, length: number): Promise<Result<Name>> {
    if (this.#waiting + length > MOST_WAITING) {
      throw new InterlockError("overloaded", "the firewall has too many large inputs waiting");
    }
    this.#waiting += length;
    try {
      const outcome = (await this.#pool.run({ name, input })) as Outcome;
      if ("failure" in outcome) throw fromFailure(outcome.failure);
      return outcome.result as Result<Name>;
    } finally {
      this.#waiting -= length;
    }
  }
}
