import type { MessageInitShape } from "@bufbuild/protobuf";
import { InterlockError } from "#core/errors";
import type { Caller } from "#proto/common";
import type { JsonActionsSchema, JsonAnswers } from "#proto/decision";

const MIB = 1024 * 1024;

export const BOUNDS = {
  batchCount: 256,
  /** A larger body travels alone. */
  batchBytes: MIB,
  /** What one organisation may have waiting for an answer in one gateway. */
  orgBytes: 32 * MIB,
  /** What a waiting request holds besides its body, so that tiny bodies are bounded too. */
  overheadBytes: 2048,
} as const;

export type Answer = (status: number, json: string) => void;
type Send = (actions: MessageInitShape<typeof JsonActionsSchema>) => Promise<JsonAnswers>;

export interface Waiter {
  answer: Answer;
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
  readonly #heldBytes = new Map<string, number>();
  #scheduled = false;

  constructor(send: Send) {
    this.#send = send;
  }

  /** Throws `overloaded` when the organisation has too much waiting. */
  add(caller: Caller, body: Uint8Array, traceparent: string | undefined, waiter: Waiter): void {
    const { org } = caller;
    const bytes = body.length + BOUNDS.overheadBytes;
    const held = (this.#heldBytes.get(org) ?? 0) + bytes;
    if (held > BOUNDS.orgBytes) {
      throw new InterlockError("overloaded", `the organisation has over ${BOUNDS.orgBytes} bytes of actions waiting`);
    }
    this.#heldBytes.set(org, held);

    const batch = this.#batchWithRoom(org, bytes);
    const known = batch.callers.indexOf(caller);
    batch.callerIndexes.push(known === -1 ? batch.callers.push(caller) - 1 : known);
    if (traceparent !== undefined) batch.traceparents[batch.bodies.length] = traceparent;
    batch.bodies.push(body);
    batch.waiters.push(waiter);
    batch.bytes += bytes;
  }

  #batchWithRoom(org: string, bytes: number): Batch {
    const open = this.#open.get(org);
    if (open !== undefined) {
      if (open.bodies.length < BOUNDS.batchCount && open.bytes + bytes <= BOUNDS.batchBytes) return open;
      void this.#dispatch(org, open);
    }
    const batch: Batch = { bodies: [], callers: [], callerIndexes: [], traceparents: {}, waiters: [], bytes: 0 };
    this.#open.set(org, batch);
    if (!this.#scheduled) setImmediate(() => this.#endTurn());
    this.#scheduled = true;
    return batch;
  }

  #endTurn(): void {
    this.#scheduled = false;
    for (const [org, batch] of this.#open) void this.#dispatch(org, batch);
    this.#open.clear();
  }

  async #dispatch(org: string, { waiters, bytes, ...actions }: Batch): Promise<void> {
    let answers: JsonAnswers;
    try {
      answers = await this.#send(actions);
    } catch (error) {
      for (const waiter of waiters) waiter.fail(error);
      return;
    } finally {
      const held = (this.#heldBytes.get(org) ?? 0) - bytes;
      if (held > 0) this.#heldBytes.set(org, held);
      else this.#heldBytes.delete(org);
    }
    waiters.forEach((waiter, index) => {
      const status = answers.statuses[index];
      const json = answers.bodies[index];
      if (status !== undefined && json !== undefined) waiter.answer(status, json);
      else waiter.fail(new Error("the decision service left an action unanswered"));
    });
  }
}
