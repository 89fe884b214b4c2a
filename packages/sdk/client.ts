import { create, type DescMessage, type DescMethodUnary } from "@bufbuild/protobuf";
import type { MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { fromPlain, toPlain } from "#api/plain";
import { publicMethods } from "#api/routes";
import { InterlockError } from "#core/errors";
import { DecisionService } from "#proto/decision";
import type { ActionInput, Decision, Methods } from "#proto/plain";
import { Caller, type CallOptions, type RetryOptions } from "./caller.ts";
import type { NatsTransport } from "./nats-transport.ts";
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
    await Promise.all([this.nats?.close(), this.#http?.close()]);
  }

  async #callPlain(method: DescMethodUnary, request: object, options: CallOptions = {}): Promise<unknown> {
    return toPlain(method.output, await this.#caller.call(method, fromPlain(method.input, request), options));
  }
}
