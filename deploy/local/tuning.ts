import { availableParallelism } from "node:os";
import type { ServiceName } from "#bus/subjects";

/** With fewer cores than busy processes, a runtime's helper threads only take turns from another process's work. */
const CROWDED = availableParallelism() <= 4;

/** V8 would guess that a batch's objects live long, as they outlive a collection, and then keep their garbage alive. */
const HOLDS_BATCHES = ["--no-allocation-site-pretenuring", "--min-semi-space-size=16"];
/** Large buffers count against a small heap's limit, which without room to grow means a full collection every 100 ms. */
const PASSES_BUFFERS = ["--heap-growing-percent=300"];
/** These would fill the default young generation with nothing but garbage. */
const OTHERS = ["--max-semi-space-size=4"];

const FLAGS: Partial<Record<ServiceName, string[]>> = {
  decision: [...HOLDS_BATCHES, ...PASSES_BUFFERS],
  gateway: [...HOLDS_BATCHES, ...PASSES_BUFFERS],
  journal: [...PASSES_BUFFERS, "--max-semi-space-size=2"],
};

export function nodeFlags(service: ServiceName): string[] {
  return [...(CROWDED ? ["--single-threaded-gc"] : []), ...(FLAGS[service] ?? OTHERS)];
}

export function natsEnvironment(): Record<string, string> {
  return CROWDED ? { GOMAXPROCS: "1" } : {};
}
