import { destination, type Logger, pino } from "pino";
import { InterlockError } from "#core/errors";
import { storedText } from "#journal/stored";

/** PostgreSQL's class of errors about a value, whose messages quote it. */
const DATA_EXCEPTION = /^22[0-9A-Z]{3}$/;

export type Log = Logger;

/** JSON lines on standard output. INTERLOCK_LOG_LEVEL sets the level. */
export function createLog(service: string): Log {
  return pino(
    {
      level: process.env["INTERLOCK_LOG_LEVEL"] ?? "info",
      base: { service, pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: describeError },
    },
    // Buffered, it would try for ever at exit to flush into a pipe whose reader has died.
    destination({ sync: true }),
  );
}

/** A gate that opens once in each period, for a line that an outage would otherwise repeat without end. */
export function atMostEvery(ms: number): () => boolean {
  let next = 0;
  return () => {
    if (Date.now() < next) return false;
    next = Date.now() + ms;
    return true;
  };
}

/** Leaves out an error's other properties: a database error, for one, carries the row that failed. */
export function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const { code } = error as { code?: unknown };
  const quotesInput = error instanceof SyntaxError || (typeof code === "string" && DATA_EXCEPTION.test(code));
  return {
    type: error.name,
    code,
    message: quotesInput ? undefined : storedText(error.message),
    stack: error instanceof InterlockError ? undefined : framesOf(error),
    cause: error.cause === undefined ? undefined : describeError(error.cause),
  };
}

/** A stack begins with the message. */
function framesOf({ stack = "", message }: Error): string | undefined {
  return stack
    .replace(message, "")
    .match(/^ +at .*/gm)
    ?.join("\n");
}
