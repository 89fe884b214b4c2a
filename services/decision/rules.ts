import { setImmediate as nextTurn } from "node:timers/promises";
import type { BusClient } from "#bus/client";
import type { PolicyDefinition } from "#engine/policy";
import { compilePolicy, type Policy, Rulebook } from "#engine/rulebook";
import { SnapshotService } from "#proto/snapshot";

/** Compiling gives way this often, so that one organisation's rules do not hold up another's decisions. */
const SLICE_MS = 10;

/** This replica's copy of one organisation's rules, kept up by deltas. */
export class RulesCopy {
  rulebook: Rulebook = new Rulebook();
  /** Names the change that the copy ends with. */
  token = "";
  readonly #bus: BusClient;
  readonly #org: string;
  #running: Promise<void> = Promise.resolve();
  #next: Promise<void> | undefined;

  constructor(bus: BusClient, org: string) {
    this.#bus = bus;
    this.#org = org;
  }

  /** Resolves once the copy has every change that was saved before this call. */
  refresh(): Promise<void> {
    const start = (): Promise<void> => {
      this.#next = undefined;
      return (this.#running = this.#fetch());
    };
    return (this.#next ??= this.#running.then(start, start));
  }

  async #fetch(): Promise<void> {
    let place = { revision: this.rulebook.revision, token: this.token };
    let reset = false;
    const changed = new Map<string, Policy | undefined>();
    for (let more = true; more;) {
      const changes = await this.#bus.call(SnapshotService.method.getChanges, { org: this.#org, ...place });
      if (changes.reset) changed.clear();
      reset ||= changes.reset;
      for (const id of changes.removedIds) changed.set(id, undefined);
      let sliceEnd = performance.now() + SLICE_MS;
      for (const text of changes.saved) {
        const policy = compilePolicy(JSON.parse(text) as PolicyDefinition);
        changed.set(policy.id, policy);
        if (performance.now() < sliceEnd) continue;
        await nextTurn();
        sliceEnd = performance.now() + SLICE_MS;
      }
      place = { revision: changes.revision, token: changes.token };
      more = changes.hasMore;
    }

    // In one turn, so that no decision sees half of a change.
    if (reset) this.rulebook = new Rulebook();
    for (const [id, policy] of changed) {
      if (policy === undefined) this.rulebook.delete(id);
      else this.rulebook.set(policy);
    }
    this.rulebook.revision = place.revision;
    this.token = place.token;
  }
}
