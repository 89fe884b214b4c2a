import { setTimeout as sleep } from "node:timers/promises";
import type { NatsConnection } from "@nats-io/transport-node";
import { Authenticator } from "#bus/authenticator";
import { BusClient } from "#bus/client";
import { answerDiscovery } from "#bus/discovery";
import { BusServer } from "#bus/server";
import { serviceInbox, type ServiceName } from "#bus/subjects";
import { createLog, type Log } from "#telemetry/log";
import { startTelemetry } from "#telemetry/start";
import { connectToNats } from "./nats.ts";
import { requiredSetting } from "./settings.ts";

/** Past this, a stop no longer waits for work in hand. Whatever was not answered is safe to retry. */
const DRAIN_MS = 8000;

/** What every service is given. */
export interface Service {
  name: ServiceName;
  log: Log;
  nats: NatsConnection;
  bus: BusClient;
  serve: BusServer;
  authenticator: Authenticator;
  /** Aborted when the service begins to stop. Long waits should end then. */
  stopping: AbortSignal;
  /** Whether NATS is connected right now. */
  connected(): boolean;
  /** Runs `task` now and again `ms` after each run ends, until the service stops. Failures are logged. */
  every(ms: number, what: string, task: () => Promise<void>): void;
  /** Runs once requests in hand are answered, last registered first. */
  onStop(close: () => unknown): void;
}

export interface Started {
  port?: number;
}

/** Runs one service as this process: connects, starts it, reports that it is ready, and drains it on a signal. */
export async function runService(
  name: ServiceName,
  start: (service: Service) => Promise<Started | void> | Started | void,
): Promise<never> {
  const log = createLog(name);
  const stop = new AbortController();
  const stopped = new Promise<void>((resolve) => stop.signal.addEventListener("abort", () => resolve()));
  for (const event of ["SIGTERM", "SIGINT", "disconnect"]) process.on(event, () => stop.abort());
  // The launcher may have died while this process was still loading, when nothing was listening for it.
  if (process.send !== undefined && !process.connected) process.exit(0);
  void stopped.then(() => setTimeout(() => process.exit(0), DRAIN_MS));

  try {
    const stopTelemetry = await startTelemetry(name, log);
    const nats = await connectToNats(log, {
      name,
      user: process.env["NATS_USER"] ?? name,
      pass: requiredSetting("NATS_PASSWORD"),
      inboxPrefix: serviceInbox(name),
    });
    const closers: (() => unknown)[] = [stopTelemetry, () => nats.drain()];
    const service = createService(name, nats, log, stop.signal, closers);

    const started = await start(service);
    answerDiscovery(nats, name, service.serve.subjects);
    await nats.flush();
    log.info(started ?? {}, "ready");
    if (process.connected) process.send?.({ ready: true, ...started });

    const lost = await Promise.race([stopped, nats.closed()]);
    if (lost instanceof Error) throw lost;
    await service.serve.drain();
    for (const close of closers.toReversed()) {
      await (async () => close())().catch((error: unknown) => log.warn({ err: error }, "could not stop cleanly"));
    }
    process.exit(0);
  } catch (error) {
    log.fatal({ err: error }, "cannot run");
    process.exit(1);
  }
}

function createService(
  name: ServiceName,
  nats: NatsConnection,
  log: Log,
  stopping: AbortSignal,
  closers: (() => unknown)[],
): Service {
  const bus = new BusClient(nats, name);
  const authenticator = new Authenticator(bus);
  let connected = true;
  void (async () => {
    for await (const status of nats.status()) {
      if (status.type === "error") log.error({ err: status.error }, "NATS reported an error");
      if (status.type !== "disconnect" && status.type !== "reconnect") continue;
      connected = status.type === "reconnect";
      log.warn(connected ? "NATS is back" : "NATS is gone");
      bus.setConnected(connected);
    }
  })();

  return {
    name,
    log,
    nats,
    bus,
    serve: new BusServer(nats, authenticator, log),
    authenticator,
    stopping,
    connected: () => connected,
    every: (ms, what, task) => {
      const repeating = repeat(ms, what, task, stopping, log);
      closers.push(() => repeating);
    },
    onStop: (close) => closers.push(close),
  };
}

async function repeat(
  ms: number,
  what: string,
  task: () => Promise<void>,
  stopping: AbortSignal,
  log: Log,
): Promise<void> {
  let failing = false;
  while (!stopping.aborted) {
    try {
      await task();
      if (failing) log.info(`can ${what} again`);
      failing = false;
    } catch (error) {
      // Once for each outage, not for each try.
      if (!failing && !stopping.aborted) log.warn({ err: error }, `cannot ${what}`);
      failing = true;
    }
    await sleep(ms, undefined, { signal: stopping }).catch(() => {});
  }
}
