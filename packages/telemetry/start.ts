import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "./log.ts";
import { telemetrySettings } from "./settings.ts";

/** A collector that is down must not hold up a restart. */
const FLUSH_MS = 1500;

/** Starts what the `OTEL_*` variables ask for; if that is nothing, no SDK is loaded. Returns what flushes and stops it. */
export async function startTelemetry(service: string, log: Log): Promise<() => Promise<unknown>> {
  const settings = telemetrySettings(process.env);
  for (const warning of settings.warnings) log.warn(warning);
  if (!(settings.traces ?? settings.metrics ?? settings.prometheus)) return () => Promise.resolve();
  const providers = await (await import("./providers.ts")).startProviders(service, settings, log);
  return () => Promise.race([Promise.allSettled(providers.map((provider) => provider.shutdown())), sleep(FLUSH_MS)]);
}
