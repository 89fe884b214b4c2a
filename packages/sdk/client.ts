import { create, type DescMessage, type DescMethodUnary } from "@bufbuild/protobuf";
import type { MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { fromPlain, toPlain } from "#api/plain";
import { publicMethods } from "#api/routes";
import { InterlockError } from "#core/errors";
import { DecisionService } from "#proto/decision";
import type { ActionInput, Approval, Decision, Methods } from "#proto/plain";
import { Caller, type CallOptions, type RetryOptions } from "./caller.ts";
import { guardFetch, type GuardFetchOptions } from "./fetch/guard-fetch.ts";
import { guard, type Guarded, type GuardOptions } from "./guard.ts";
import type { NatsTransport } from "./nats-transport.ts";
import { pendingApprovals, type PendingOptions } from "./pending-approvals.ts";
import type { Transport } from "./transport.ts";

/** Every public method, by its protobuf name in camelCase. A request with no required field can be left out. */
export type Api = {
  [Name in keyof Methods]: object extends Methods[Name]["input"]
    ? (request?: Methods[Name]["input"], options?: CallOptions) => Promise<Methods[Name]["output"]>
    : (request: Methods[Name]["input"], options?: CallOptions) => Promise<Methods[Name]["output"]>;
};

/** A client of one organisation. `connect` makes it. */
export class Interlock {
  readonly api: Api;
  /** The NATS connection and the organisation, when `connect` was given them. */
  readonly nats: NatsTransport | undefined;
  readonly #http: Transport | undefined;
  readonly #caller: Caller;
  readonly #closing = new AbortController();
  /** Aborted by `close`, which ends whatever would otherwise wait out an outage. */
  readonly closing: AbortSignal = this.#closing.signal;

  constructor(nats: NatsTransport | undefined, http: Transport | undefined, defaults: RetryOptions) {
    const usual = http ?? nats;
    if (usual === undefined) throw new InterlockError("invalid", "connect: give url, or nats and org");
    this.nats = nats;
    this.#http = http;
    this.#caller = new Caller((method) => (nats?.serves(method) ? nats : usual), defaults);
    const methods = publicMethods().map(({ method }) => [
      method.localName,
      (request: object = {}, options?: CallOptions) => this.#callPlain(method as DescMethodUnary, request, options),
    ]);
    this.api = Object.fromEntries(methods) as Api;
  }

  /** Decides one action. Any verdict is an answer; an error means that there is none, and the action must not run. */
  decide(action: ActionInput, options?: CallOptions): Promise<Decision> {
    return this.#callPlain(DecisionService.method.decide, action, options) as Promise<Decision>;
  }

  /** Wraps a function, so that it runs only as Interlock decides. See `guard` in guard.ts. */
  guard<Params extends object | void, Rest extends unknown[], Result>(
    options: GuardOptions<NoInfer<Params>, NoInfer<Rest>>,
    run: (params: Params, ...rest: Rest) => Result,
  ): Guarded<Params, Rest, Result> {
    return guard(this, options, run);
  }

  /** A `fetch` that sends each request only as Interlock decides. */
  guardFetch(options?: GuardFetchOptions): typeof fetch {
    return guardFetch(this, options);
  }

  /** The approvals that are pending for this key, and then each one that opens, is answered or is escalated. */
  pendingApprovals(options?: PendingOptions): AsyncGenerator<Approval, void> {
    return pendingApprovals(this, options);
  }

  /** Calls a method with protobuf messages, in which JSON fields are text and keep their exact spelling. */
  call<In extends DescMessage, Out extends DescMessage>(
    method: DescMethodUnary<In, Out>,
    request: MessageInitShape<In>,
    options: CallOptions = {},
  ): Promise<MessageShape<Out>> {
    // A copy, so that the id given to an action never stays on the caller's object.
    return this.#caller.call(method, { ...create(method.input, request) }, options);
  }

  /** Ends the connections. Calls that are still waiting fail with `unavailable`. */
  async close(): Promise<void> {
    this.#caller.close();
    this.#closing.abort(new InterlockError("unavailable", "this Interlock client is closed"));
    await Promise.all([this.nats?.close(), this.#http?.close()]);
  }

  async #callPlain(method: DescMethodUnary, request: object, options: CallOptions = {}): Promise<unknown> {
    return toPlain(method.output, await this.#caller.call(method, fromPlain(method.input, request), options));
  }
}
