import { setFlagsFromString } from "node:v8";
import type { ServiceName } from "#bus/subjects";
import { heapFlags } from "./heap.ts";

/** Makes this process one service. The service ends the process when it stops. */
export async function serve(name: ServiceName): Promise<void> {
  for (const flag of heapFlags(name)) setFlagsFromString(flag);
  await import(`#services/${name}/main`);
}
