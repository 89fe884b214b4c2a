import { serviceInbox } from "#bus/subjects";
import { InterlockError } from "#core/errors";
import type { Service } from "#runtime/service";

/** Every replica listens here. Its body is an approval's id. */
const SETTLED = `${serviceInbox("approvals")}.settled`;
/** Each waiter costs a few kilobytes, and one organisation must not use up the replica for the others. */
const MAX_WAITERS_PER_ORG = 20_000;

/** The reads that wait on this replica. */
export class Waiters {
  readonly #service: Service;
  readonly #wakers = new Map<string, Set<() => void>>();
  readonly #counts = new Map<string, number>();

  constructor(service: Service) {
    this.#service = service;
    service.nats.subscribe(SETTLED, {
      callback: (error, message) => {
        if (error === null) this.wake(message.string());
      },
    });
    service.stopping.addEventListener("abort", () => {
      for (const id of this.#wakers.keys()) this.wake(id);
    });
  }

  /** Wakes this approval's waiters on every replica at once. If the word is lost, its event wakes them a little later. */
  wakeEverywhere(id: string): void {
    this.#service.nats.publish(SETTLED, id);
  }

  wake(id: string): void {
    for (const wake of this.#wakers.get(id) ?? []) wake();
  }

  /**
   * Reads until `waitUntil` gives a time that has passed, or the service stops. It listens from before each read, so a
   * change that a read just misses is not slept through.
   */
  async watch<Value>(
    org: string,
    id: string,
    read: () => Promise<Value>,
    waitUntil: (value: Value) => number,
  ): Promise<Value> {
    const waiting = this.#counts.get(org) ?? 0;
    if (waiting >= MAX_WAITERS_PER_ORG) {
      throw new InterlockError("overloaded", `${waiting} callers of this organisation are already waiting`);
    }
    let resume = (): void => {};
    const wake = (): void => resume();
    const wakers = this.#wakers.get(id) ?? new Set();
    this.#wakers.set(id, wakers.add(wake));
    this.#counts.set(org, waiting + 1);
    try {
      for (;;) {
        const woken = new Promise<void>((resolve) => (resume = resolve));
        const readAt = Date.now();
        const value = await read();
        const until = waitUntil(value);
        if (until <= readAt || this.#service.stopping.aborted) return value;
        const timer = setTimeout(wake, until - Date.now());
        await woken;
        clearTimeout(timer);
        // Thousands of last reads would hold up the stop. The caller asks again, and another replica answers.
        if (this.#service.stopping.aborted) return value;
      }
    } finally {
      wakers.delete(wake);
      if (wakers.size === 0) this.#wakers.delete(id);
      this.#counts.set(org, (this.#counts.get(org) ?? 1) - 1);
    }
  }
}
