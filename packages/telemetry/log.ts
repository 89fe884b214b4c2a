import { type Logger, pino } from "pino";
import { InterlockError } from "#core/errors";

export type Log = Logger;

/** JSON lines on standard output. INTERLOCK_LOG_LEVEL sets the level. */
export function createLog(service: string): Log {
  return pino({
    level: process.env["INTERLOCK_LOG_LEVEL"] ?? "info",
    base: { service, pid: process.pid },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: { err: describeError },
  });
}

/** Leaves out an error's other properties: a database error, for one, carries the row that failed. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  return {
    type: error.name,
    code: (error as { code?: unknown }).code,
    message: error.message,
    stack: error instanceof InterlockError ? undefined : error.stack,
    cause: error.cause === undefined ? undefined : describeError(error.cause),
  };
}
