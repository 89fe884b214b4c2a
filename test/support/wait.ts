import pRetry from "p-retry";

/** Tries `attempt` until it neither throws nor gives false or undefined, and returns what it gave. */
export function until<Value>(
  attempt: () => Value | false | undefined | Promise<Value | false | undefined>,
  timeoutMs: number = 30_000,
): Promise<Value> {
  return pRetry(
    async () => {
      // Wrapped because p-retry gives up at once on a TypeError, which reading a field that is not there yet throws.
      const value = await (async () => attempt())().catch((cause: unknown) => {
        throw new Error(`still failing: ${String(cause)}`, { cause });
      });
      if (value === false || value === undefined) throw new Error(`still not so: ${attempt.toString()}`);
      return value;
    },
    { retries: Infinity, minTimeout: 10, maxTimeout: 100, maxRetryTime: timeoutMs },
  );
}
