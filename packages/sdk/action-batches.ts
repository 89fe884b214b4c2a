import { fromFailure } from "#api/failure";
import { InterlockError } from "#core/errors";
import type { Action, Decision, Outcomes } from "#proto/decision";
import type { Attempt } from "./transport.ts";

/** Small enough that several batches are on their way at once, which keeps every stage behind them busy. */
const BATCH_ACTIONS = 32;
/** Larger parameters travel alone, so that nobody waits for their scan. */
const BATCHED_PARAMS_LENGTH = 8192;

export interface Senders {
  one(action: Action, attempt: Attempt): Promise<Decision>;
  many(actions: Action[], traceparents: Record<number, string>, timeoutMs: number): Promise<Outcomes>;
}

interface Waiter {
  action: Action;
  attempt: Attempt;
  resolve: (decision: Decision) => void;
  reject: (error: unknown) => void;
}

/** Sends the actions of one turn of the event loop together, since a message costs more than the action in it. */
export class ActionBatches {
  readonly #send: Senders;
  #waiting: Waiter[] = [];

  constructor(send: Senders) {
    this.#send = send;
  }

  decide(action: Action, attempt: Attempt): Promise<Decision> {
    const [first] = this.#waiting;
    const fits = (action.params?.length ?? 0) <= BATCHED_PARAMS_LENGTH;
    if (!fits || (first !== undefined && first.attempt.timeoutMs !== attempt.timeoutMs))
      return this.#send.one(action, attempt);
    if (first === undefined) setImmediate(() => this.#flush());
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ action, attempt, resolve, reject }) >= BATCH_ACTIONS) this.#flush();
    });
  }

  #flush(): void {
    const waiters = this.#waiting;
    this.#waiting = [];
    const [first, second] = waiters;
    if (first === undefined) return;
    if (second === undefined) this.#send.one(first.action, first.attempt).then(first.resolve, first.reject);
    else
      this.#sendMany(waiters, first.attempt.timeoutMs).catch((error: unknown) =>
        waiters.forEach(({ reject }) => reject(error)),
      );
  }

  async #sendMany(waiters: Waiter[], timeoutMs: number): Promise<void> {
    const traceparents: Record<number, string> = {};
    waiters.forEach(({ attempt }, index) => {
      if (attempt.traceparent !== undefined) traceparents[index] = attempt.traceparent;
    });
    const { outcomes } = await this.#send.many(
      waiters.map(({ action }) => action),
      traceparents,
      timeoutMs,
    );
    waiters.forEach(({ resolve, reject }, index) => {
      const { decision, failure } = outcomes[index] ?? {};
      if (decision !== undefined) resolve(decision);
      else reject(failure ? fromFailure(failure) : new InterlockError("unavailable", "the action was left unanswered"));
    });
  }
}
