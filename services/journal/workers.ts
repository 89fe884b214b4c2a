import { Piscina } from "piscina";
import { InterlockError } from "#core/errors";
import type { Service } from "#runtime/service";
import type { Done, Jobs, Manner } from "./worker.ts";

type Arguments<Name extends keyof Jobs> = Parameters<Jobs[Name]> extends [unknown, ...infer Rest] ? Rest : never;

const IDLE_MS = 30_000;
const MOST_WAITING = 256;
/** Jobs at once on a thread. Each spends about half its time waiting for PostgreSQL. */
const AT_ONCE = 4;

/** One thread, started when it is first needed, that runs the jobs of worker.ts on connections of its own. */
export class Worker {
  readonly #pool: Piscina;
  readonly #waiting = new Set<(error: InterlockError) => void>();

  constructor(service: Service, manner: Manner) {
    this.#pool = new Piscina({
      filename: new URL("worker.js", import.meta.url).href,
      workerData: manner,
      minThreads: 0,
      maxThreads: 1,
      concurrentTasksPerWorker: AT_ONCE,
      idleTimeout: IDLE_MS,
      // Otherwise an idle thread sleeps without serving its connections.
      atomics: "disabled",
    });
    this.#pool.on("error", (error) => {
      service.log.error({ err: error }, "a worker thread failed");
      // Jobs that wait for a thread which cannot start would otherwise wait for ever.
      for (const fail of this.#waiting) fail(new InterlockError("unavailable", "the journal's worker thread failed"));
    });
    service.onStop(() => this.#pool.destroy());
  }

  async run<Name extends keyof Jobs>(name: Name, ...args: Arguments<Name>): Promise<Awaited<ReturnType<Jobs[Name]>>> {
    if (this.#pool.queueSize >= MOST_WAITING) throw new InterlockError("overloaded", "too many queries are waiting");
    const done = await new Promise<Done>((resolve, reject) => {
      this.#waiting.add(reject);
      void this.#pool
        .run({ name, args })
        .then(resolve, reject)
        .finally(() => this.#waiting.delete(reject));
    });
    if ("unavailable" in done) throw new InterlockError("unavailable", done.unavailable);
    return done.result as Awaited<ReturnType<Jobs[Name]>>;
  }
}
