import { setTimeout as sleep } from "node:timers/promises";
import type { BusClient } from "#bus/client";
import { Lane } from "./lane.ts";

/** Each organisation's lane, made when first needed. */
export class Lanes {
  readonly #bus: BusClient;
  readonly #lanes = new Map<string, Lane>();
  readonly #used = new Set<string>();

  constructor(bus: BusClient) {
    this.#bus = bus;
  }

  of(org: string): Lane {
    this.#used.add(org);
    let lane = this.#lanes.get(org);
    if (lane === undefined) this.#lanes.set(org, (lane = new Lane(this.#bus, org)));
    return lane;
  }

  /** Frees the rules and cached state of every organisation that has been silent since the last call. */
  dropUnused(): void {
    for (const [org, lane] of this.#lanes) if (!this.#used.has(org) && lane.idle) this.#lanes.delete(org);
    this.#used.clear();
  }

  /** Resolves once every action in hand is answered. */
  async drain(): Promise<void> {
    while ([...this.#lanes.values()].some((lane) => !lane.idle)) await sleep(5);
  }
}
