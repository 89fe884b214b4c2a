import { availableParallelism } from "node:os";
import type { ServiceName } from "#bus/subjects";
import { heapFlags } from "../heap.ts";

/** With fewer cores than busy processes, a runtime's helper threads only take turns from another process's work. */
const CROWDED = availableParallelism() <= 4;

/** Two services hold whole batches at a time. The others would fill a large young generation with nothing but garbage. */
const YOUNG_GENERATION: Partial<Record<ServiceName, string>> = {
  decision: "--min-semi-space-size=16",
  gateway: "--min-semi-space-size=16",
  journal: "--max-semi-space-size=2",
};

/** For services that share one machine. */
export function nodeFlags(service: ServiceName): string[] {
  const young = YOUNG_GENERATION[service] ?? "--max-semi-space-size=4";
  return [...heapFlags(service), young, ...(CROWDED ? ["--single-threaded-gc"] : [])];
}

export function natsEnvironment(): Record<string, string> {
  return CROWDED ? { GOMAXPROCS: "1" } : {};
}
