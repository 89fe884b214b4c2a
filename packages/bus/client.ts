import { create, type DescMessage, type DescMethod, type DescMethodUnary, toBinary } from "@bufbuild/protobuf";
import type { MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { MethodOptions_IdempotencyLevel as Idempotency } from "@bufbuild/protobuf/wkt";
import { headers, type MsgHdrs, type NatsConnection } from "@nats-io/transport-node";
import { routeOf } from "#api/routes";
import { asBuffer } from "#core/packed";
import { type Caller, CallerSchema } from "#proto/common";
import type { Traces } from "#telemetry/tracing";
import { Requester } from "./requester.ts";
import { methodSubject, ownerOf, serviceInbox, type ServiceName } from "./subjects.ts";
import { BATCH_SIZE, CALLER, decodeReply, TRACEPARENT } from "./wire.ts";

const DEFAULT_TIMEOUT_MS = 10_000;
/** A method may work for minutes, but not in silence. By then NATS too has given up on a replica that says nothing. */
const SILENCE_MS = 15_000;

export interface CallOptions {
  /** On whose behalf a public method is called. */
  caller?: Caller;
  traces?: Traces;
  timeoutMs?: number;
  /** See `RequestOptions`. By default, whether the method is declared to have no side effects. */
  repeatable?: boolean;
}

interface Target {
  subject: string;
  owner: string;
  timeoutMs: number;
}

/** Calls the methods of other services. */
export class BusClient {
  readonly #requester: Requester;
  readonly #targets = new Map<DescMethod, Target>();
  #timed: ((method: DescMethod, seconds: number) => void) | undefined;

  constructor(connection: NatsConnection, name: ServiceName) {
    this.#requester = new Requester(connection, serviceInbox(name));
  }

  async call<In extends DescMessage, Out extends DescMessage>(
    method: DescMethodUnary<In, Out>,
    request: MessageInitShape<In>,
    options: CallOptions = {},
  ): Promise<MessageShape<Out>> {
    const { subject, owner, timeoutMs } = this.#target(method);
    const body = toBinary(method.input, create(method.input, request));
    const sentAt = performance.now();
    try {
      const reply = await this.#requester.request(subject, body, {
        timeoutMs: options.timeoutMs ?? timeoutMs,
        silenceMs: routeOf(method) && SILENCE_MS,
        headers: headersFor(options),
        repeatable: options.repeatable ?? method.idempotency === Idempotency.NO_SIDE_EFFECTS,
      });
      return decodeReply(method.output, reply, owner);
    } finally {
      this.#timed?.(method, (performance.now() - sentAt) / 1000);
    }
  }

  /** Tells `listener` how long each call took, answered or not. */
  timeCalls(listener: (method: DescMethod, seconds: number) => void): void {
    this.#timed = listener;
  }

  /** While the connection is down, calls fail at once. */
  setConnected(connected: boolean): void {
    this.#requester.setConnected(connected);
  }

  /** Fails every call that is still waiting, as `unavailable`. */
  giveUp(why: string): void {
    this.#requester.failAll(why);
  }

  #target(method: DescMethod): Target {
    let target = this.#targets.get(method);
    if (target === undefined) {
      target = {
        subject: methodSubject(method),
        owner: `the ${ownerOf(method.parent)} service`,
        timeoutMs: (routeOf(method)?.timeoutSeconds ?? 0) * 1000 || DEFAULT_TIMEOUT_MS,
      };
      this.#targets.set(method, target);
    }
    return target;
  }
}

function headersFor({ caller, traces = [] }: CallOptions): MsgHdrs | undefined {
  if (caller === undefined && traces.length === 0) return undefined;
  const all = headers();
  if (caller !== undefined) all.set(CALLER, asBuffer(toBinary(CallerSchema, caller)).toString("base64"));
  // A batch belongs to the trace of each action in it.
  for (const trace of traces) all.append(TRACEPARENT, trace);
  if (traces.batchSize !== undefined) all.set(BATCH_SIZE, String(traces.batchSize));
  return all;
}
