import { constants, setPriority } from "node:os";
import { workerData } from "piscina";
import { InterlockError } from "#core/errors";
import { Database } from "#db/database";
import { requiredSetting } from "#runtime/settings";
import { countReport, countTimeline } from "./counts.ts";
import { readLines } from "./export.ts";
import { indexSegment } from "./segments.ts";
import { verifyStep } from "./verify.ts";

/** Everything that works record by record, and so would hold up commits if it ran on their thread. */
const JOBS = { indexSegment, countReport, countTimeline, verifyStep, readLines };
export type Jobs = typeof JOBS;

export interface Manner {
  /** Nobody waits for its jobs, so it takes only the processor time that others leave. */
  yields: boolean;
}

export type Done = { result: unknown } | { unavailable: string };

/** A read, the one after it, and a look ahead. */
const CONNECTIONS = 3;
const database = new Database(requiredSetting("DATABASE_URL"), "journal", CONNECTIONS);

// Only on Linux is a priority the thread's own. Elsewhere this would slow commits too.
if ((workerData as Manner).yields && process.platform === "linux") setPriority(constants.priority.PRIORITY_LOW);

export default async function run({ name, args }: { name: keyof Jobs; args: unknown[] }): Promise<Done> {
  try {
    return { result: await (JOBS[name] as (...all: unknown[]) => Promise<unknown>)(database, ...args) };
  } catch (error) {
    // An error loses its class on the way to another thread.
    if (error instanceof InterlockError && error.code === "unavailable") return { unavailable: error.message };
    throw error;
  }
}
