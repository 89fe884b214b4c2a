import { InterlockError } from "#core/errors";
import { keyId } from "#core/keys";
import type { RetryOptions } from "./caller.ts";
import { Interlock } from "./client.ts";
import type { NatsSettings } from "./nats-transport.ts";
import { findSettings, type HttpSettings } from "./settings.ts";

type Found = { [Name in keyof (HttpSettings & NatsSettings)]?: never };

export type ConnectOptions = RetryOptions & (HttpSettings | NatsSettings | (HttpSettings & NatsSettings) | Found);

/**
 * Connects over NATS, HTTP or both; with both, HTTP serves the methods that have no subject. With neither, it uses
 * INTERLOCK_URL and INTERLOCK_KEY, or else the Interlock that `interlock up` started. Each client is loaded only if used.
 */
export async function connect(options: ConnectOptions = {}): Promise<Interlock> {
  // `{ key: process.env.UNSET }` is a mistake, and must not fall back to the local admin key.
  const named = ["url", "nats", "org", "key"].some((name) => name in options);
  const { url, nats, org = "", key: given }: Partial<HttpSettings & NatsSettings> = named ? options : findSettings();
  const key = given?.trim() ?? "";
  if (keyId(key) === undefined) throw new InterlockError("unauthenticated", "key: that is not an Interlock key");

  const http = url === undefined ? undefined : new (await import("./http-transport.ts")).HttpTransport(url, key);
  const bus =
    nats === undefined ? undefined : await (await import("./nats-transport.ts")).NatsTransport.open({ nats, org, key });
  return new Interlock(bus, http, { timeoutMs: options.timeoutMs, retries: options.retries });
}
