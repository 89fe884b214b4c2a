import { setTimeout as sleep } from "node:timers/promises";
import { InterlockError } from "#core/errors";
import type { Interlock } from "./client.ts";

/** Each call has already retried by itself, unless the client was told not to. */
const PAUSE_MS = 250;

/** Repeats a read through an outage. It gives up at `giveUpAt`, on the signal, and when the client is closed. */
export async function throughOutages<Value>(
  interlock: Interlock,
  read: () => Promise<Value>,
  giveUpAt: number,
  signal: AbortSignal | undefined,
): Promise<Value> {
  for (;;) {
    try {
      return await read();
    } catch (error) {
      const passing = error instanceof InterlockError && error.retryable;
      if (!passing || signal?.aborted || interlock.closing.aborted || Date.now() >= giveUpAt) throw error;
    }
    await sleep(PAUSE_MS);
  }
}
