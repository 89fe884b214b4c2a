import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Caller } from "#proto/common";
import type { JsonActionsSchema, JsonAnswers } from "#proto/decision";

export const BATCH_COUNT = 256;
/** A larger body travels alone. */
export const BATCH_BYTES = 1024 * 1024;

type Send = (actions: MessageInitShape<typeof JsonActionsSchema>) => Promise<JsonAnswers>;

export interface Waiter {
  answer: (status: number, json: string) => void;
  fail: (error: unknown) => void;
}

interface Batch {
  bodies: Uint8Array[];
  callers: Caller[];
  callerIndexes: number[];
  traceparents: Record<number, string>;
  waiters: Waiter[];
  bytes: number;
}

/** Gathers the actions of one turn of the event loop into one request for each organisation. It reads no body. */
export class DecisionBatches {
  readonly #send: Send;
  readonly #open = new Map<string, Batch>();
  #scheduled = false;

  constructor(send: Send) {
    this.#send = send;
  }

  add(caller: Caller, body: Uint8Array, traceparent: string | undefined, waiter: Waiter): void {
    const batch = this.#batchWithRoom(caller.org, body.length);
    const known = batch.callers.indexOf(caller);
    batch.callerIndexes.push(known === -1 ? batch.callers.push(caller) - 1 : known);
    if (traceparent !== undefined) batch.traceparents[batch.bodies.length] = traceparent;
    batch.bodies.push(body);
    batch.waiters.push(waiter);
    batch.bytes += body.length;
  }

  #batchWithRoom(org: string, bytes: number): Batch {
    const open = this.#open.get(org);
    if (open !== undefined) {
      if (open.bodies.length < BATCH_COUNT && open.bytes + bytes <= BATCH_BYTES) return open;
      void this.#dispatch(open);
    }
    const batch: Batch = { bodies: [], callers: [], callerIndexes: [], traceparents: {}, waiters: [], bytes: 0 };
    this.#open.set(org, batch);
    if (!this.#scheduled) setImmediate(() => this.#endTurn());
    this.#scheduled = true;
    return batch;
  }

  #endTurn(): void {
    this.#scheduled = false;
    for (const batch of this.#open.values()) void this.#dispatch(batch);
    this.#open.clear();
  }

  async #dispatch({ waiters, bodies, callers, callerIndexes, traceparents }: Batch): Promise<void> {
    let answers: JsonAnswers;
    try {
      answers = await this.#send({ bodies, callers, callerIndexes, traceparents });
    } catch (error) {
      for (const waiter of waiters) waiter.fail(error);
      return;
    }
    waiters.forEach((waiter, index) => {
      const status = answers.statuses[index];
      const json = answers.bodies[index];
      if (status !== undefined && json !== undefined) waiter.answer(status, json);
      else waiter.fail(new Error("the decision service left an action unanswered"));
    });
  }
}
