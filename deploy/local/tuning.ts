import { availableParallelism } from "node:os";
import type { ServiceName } from "#bus/subjects";

/** With fewer cores than busy processes, a runtime's helper threads only take turns from another process's work. */
const CROWDED = availableParallelism() <= 4;

/** These hold whole batches at a time. The others would fill the default young generation with nothing but garbage. */
const BATCHING: readonly ServiceName[] = ["decision", "gateway"];

export function nodeFlags(service: ServiceName): string[] {
  return [
    ...(CROWDED ? ["--single-threaded-gc"] : []),
    ...(BATCHING.includes(service) ? [] : ["--max-semi-space-size=4"]),
  ];
}

export function natsEnvironment(): Record<string, string> {
  return CROWDED ? { GOMAXPROCS: "1" } : {};
}
