import type { ServiceName } from "#bus/subjects";

/** Makes this process one service. The service ends the process when it stops. */
export async function serve(name: ServiceName): Promise<void> {
  await import(`#services/${name}/main`);
}
