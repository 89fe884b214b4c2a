import type { DescMessage, DescMethod, DescMethodUnary, Message, MessageShape } from "@bufbuild/protobuf";
import { context, isSpanContextValid, trace } from "@opentelemetry/api";
import pRetry from "p-retry";
import { routeOf } from "#api/routes";
import { validate } from "#api/validate";
import { InterlockError } from "#core/errors";
import { type Action, DecisionService } from "#proto/decision";
import { newId } from "#core/id";
import type { Transport } from "./transport.ts";

const DEFAULT_TIMEOUT_MS = 10_000;
/** A replica that dies with an action in hand never answers, so one try must leave time for another. */
const TRY_MS = 3000;
const BACKOFF = { minTimeout: 20, maxTimeout: 500, randomize: true } as const;
const TRACEPARENT = /^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$/;

export interface RetryOptions {
  /** The deadline of a call with all its retries. 10 seconds by default, and more for a method that waits. */
  timeoutMs?: number | undefined;
  /** By default, as many as fit before the deadline. */
  retries?: number | undefined;
}

export interface CallOptions extends RetryOptions {
  /** The W3C trace context. By default, that of the active OpenTelemetry span. */
  traceparent?: string | undefined;
  /** Stops the wait, which then throws the signal's reason. What was already sent may still take effect. */
  signal?: AbortSignal | undefined;
}

/** Makes calls: gives each action its id, passes the trace on, and tries again where that cannot do a thing twice. */
export class Caller {
  readonly #transportFor: (method: DescMethod) => Transport;
  readonly #defaults: RetryOptions;
  #closed = false;

  constructor(transportFor: (method: DescMethod) => Transport, defaults: RetryOptions) {
    this.#transportFor = transportFor;
    this.#defaults = defaults;
  }

  call<In extends DescMessage, Out extends DescMessage>(
    method: DescMethodUnary<In, Out>,
    request: MessageShape<In>,
    options: CallOptions,
  ): Promise<MessageShape<Out>> {
    const answer = this.#call(method, request, options) as Promise<MessageShape<Out>>;
    return options.signal === undefined ? answer : untilAborted(answer, options.signal);
  }

  close(): void {
    this.#closed = true;
  }

  async #call(method: DescMethod, request: Message, options: CallOptions): Promise<Message> {
    const { signal } = options;
    signal?.throwIfAborted();
    if (this.#closed) throw new InterlockError("unavailable", "this Interlock client is closed");
    validate(method.input, request);
    const decides = method === DecisionService.method.decide;
    if (decides) (request as Action).actionId ??= newId();

    const route = routeOf(method);
    const usual = options.timeoutMs ?? this.#defaults.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const allowedMs = options.timeoutMs ?? Math.max(usual, (route?.timeoutSeconds ?? 0) * 1000);
    const retries = options.retries ?? this.#defaults.retries ?? Infinity;
    const deadline = Date.now() + allowedMs;
    const transport = this.#transportFor(method);
    const traceparent = traceparentOf(options);
    let tries = 0;
    const send = (leftMs: number): Promise<Message> => {
      // From the third try on there is twice the time, in case the action is only slow.
      const timeoutMs = decides && tries++ < retries ? Math.min(leftMs, tries > 2 ? 2 * TRY_MS : TRY_MS) : leftMs;
      return transport.send(method, request, { timeoutMs, traceparent, signal });
    };

    try {
      return await send(allowedMs);
    } catch (first) {
      const repeatable = decides || (route?.http.startsWith("GET ") ?? false);
      let last = first;
      // p-retry costs more than a whole decision, so it starts from the first failure.
      const again = (attempt: number): Promise<Message> =>
        attempt === 1 || this.#closed || Date.now() >= deadline ? Promise.reject(last) : send(deadline - Date.now());
      return pRetry(again, {
        ...BACKOFF,
        retries,
        signal,
        // A method that may work for minutes does not wait that long for a server that is down.
        maxRetryTime: Math.max(0, Math.min(deadline - Date.now(), usual)),
        onFailedAttempt: ({ error }) => void (last = error),
        shouldRetry: ({ error }) => !this.#closed && mayRetry(error, repeatable),
      });
    }
  }
}

/** After `unavailable` a change may or may not have been made, unless its connection was never accepted. */
function mayRetry(error: unknown, repeatable: boolean): boolean {
  if (!(error instanceof InterlockError) || !error.retryable) return false;
  const neverSent = (error.cause as NodeJS.ErrnoException | undefined)?.code === "ECONNREFUSED";
  return repeatable || neverSent || error.code === "overloaded";
}

/** As W3C Trace Context asks, a broken `traceparent` is dropped and fails nothing. */
function traceparentOf({ traceparent }: CallOptions): string | undefined {
  if (traceparent !== undefined) return TRACEPARENT.test(traceparent) ? traceparent : undefined;
  const active = trace.getSpanContext(context.active());
  if (active === undefined || !isSpanContextValid(active)) return undefined;
  return `00-${active.traceId}-${active.spanId}-0${active.traceFlags & 1}`;
}

function untilAborted<Value>(answer: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort);
    void answer.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
