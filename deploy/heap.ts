import type { ServiceName } from "#bus/subjects";

/** V8 would guess that a batch's objects live long, as they outlive a collection, and then keep their garbage alive. */
const HOLDS_BATCHES = "--no-allocation-site-pretenuring";
/** Large buffers count against a small heap's limit, which without room to grow means a full collection every 100 ms. */
const PASSES_BUFFERS = "--heap-growing-percent=300";

const FLAGS: Partial<Record<ServiceName, string[]>> = {
  decision: [HOLDS_BATCHES, PASSES_BUFFERS],
  gateway: [HOLDS_BATCHES, PASSES_BUFFERS],
  journal: [PASSES_BUFFERS],
};

/** What V8 should know of a service wherever it runs. These can still be set once the process has started. */
export function heapFlags(service: ServiceName): string[] {
  return FLAGS[service] ?? [];
}
