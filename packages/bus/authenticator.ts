import { LRUCache } from "lru-cache";
import { InterlockError } from "#core/errors";
import { keyId } from "#core/keys";
import { AccessService } from "#proto/access";
import type { Caller } from "#proto/common";
import type { BusClient } from "./client.ts";

/** A revoked key stops working within a second, so the registry's word is trusted for less than that. */
const TRUST_MS = 750;
const MAX_KEYS = 10_000;

/** Turns keys into callers. */
export class Authenticator {
  readonly #callers: LRUCache<string, Caller>;

  constructor(bus: BusClient) {
    this.#callers = new LRUCache({
      max: MAX_KEYS,
      ttl: TRUST_MS,
      ignoreFetchAbort: true,
      fetchMethod: (key) => bus.call(AccessService.method.authenticate, { key }),
    });
  }

  /** Synchronous for a key that was seen just now. */
  authenticate(key: string | undefined): Caller | Promise<Caller> {
    if (key === undefined) throw new InterlockError("unauthenticated", "send the header Authorization: Bearer KEY");
    const known = this.#callers.get(key);
    if (known !== undefined) return known;
    if (keyId(key) === undefined) throw new InterlockError("unauthenticated", "that is not an Interlock key");
    return this.#callers.forceFetch(key);
  }

  /** Forgets every key, so that a revocation made through this process counts at once. */
  forget(): void {
    this.#callers.clear();
  }
}
