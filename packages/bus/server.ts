import { create, type DescMessage, type DescMethod, type DescMethodUnary, fromBinary } from "@bufbuild/protobuf";
import type { MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { Empty, headers, type Msg, type NatsConnection, type Subscription } from "@nats-io/transport-node";
import { authorize, routeOf } from "#api/routes";
import { validate } from "#api/validate";
import { InterlockError, toInterlockError } from "#core/errors";
import { bearerKey } from "#core/keys";
import { type Caller, CallerSchema } from "#proto/common";
import type { Log } from "#telemetry/log";
import { startMessageSpans, traceFieldsOf, type Traces } from "#telemetry/tracing";
import type { Authenticator } from "./authenticator.ts";
import { isInboxOf, methodSubject, orgOfPublicSubject, publicSubject } from "./subjects.ts";
import {
  BATCH_SIZE,
  CALLER,
  decodeRequest,
  encode,
  type Encoding,
  encodingOf,
  header,
  respondWithError,
  TRACEPARENT,
  WORKING,
} from "./wire.ts";

export interface Context {
  /** Pass these on to whatever the handler calls or records. */
  traces: Traces;
}

export interface PublicContext extends Context {
  /** Already checked against the route's roles. */
  caller: Caller;
}

export type Handler<In extends DescMessage, Out extends DescMessage, C extends Context> = (
  request: MessageShape<In>,
  context: C,
) => MessageInitShape<Out> | Promise<MessageInitShape<Out>>;

/** Replicas of a service share each subject's requests. */
const QUEUE = "interlock";
const WORKING_MS = 2000;
const PUBLIC_PREFIX = "interlock.v1.";

/** Serves one service's methods. */
export class BusServer {
  readonly #connection: NatsConnection;
  readonly #authenticator: Authenticator;
  readonly #log: Log;
  readonly #subscriptions: Subscription[] = [];
  readonly #running = new Set<Promise<void>>();

  constructor(connection: NatsConnection, authenticator: Authenticator, log: Log) {
    this.#connection = connection;
    this.#authenticator = authenticator;
    this.#log = log;
  }

  get subjects(): string[] {
    return this.#subscriptions.map((subscription) => subscription.getSubject());
  }

  /** A method that only other services call. Its input is trusted. */
  internal<In extends DescMessage, Out extends DescMessage>(
    method: DescMethodUnary<In, Out>,
    handler: Handler<In, Out, Context>,
  ): void {
    this.listen(methodSubject(method), (message) => {
      this.#answer(method, message, "protobuf", (traces) =>
        handler(fromBinary(method.input, message.data), { traces }),
      );
    });
  }

  /** A method with a route, for the gateway and, if the route names a subject, for clients. Role and input are checked. */
  public<In extends DescMessage, Out extends DescMessage>(
    method: DescMethodUnary<In, Out>,
    handler: Handler<In, Out, PublicContext>,
  ): void {
    const route = routeOf(method);
    if (route === undefined) throw new Error(`${method.toString()} has no route`);
    const checked: Handler<In, Out, PublicContext> = (request, context) => {
      authorize(context.caller, route);
      validate(method.input, request);
      return handler(request, context);
    };

    this.listen(methodSubject(method), (message) => {
      this.#answer(method, message, "protobuf", (traces) => {
        const caller = fromBinary(CallerSchema, Buffer.from(message.headers?.get(CALLER) ?? "", "base64"));
        return this.#saysItWorks(message, checked(fromBinary(method.input, message.data), { caller, traces }));
      });
    });

    if (route.subject === "") return;
    this.listenToClients(route.subject, (org, message) => {
      const encoding = encodingOf(message);
      this.#answer(method, message, encoding, async (traces) => {
        const caller = route.keyless ? platformOf(org) : await this.#callerOf(org, message);
        return checked(decodeRequest(method.input, message.data, encoding), { caller, traces });
      });
    });
  }

  /** Requests on `interlock.v1.ORG.rest`. One whose reply subject is not an inbox of that organisation is dropped. */
  listenToClients(rest: string, receive: (org: string, message: Msg) => void): void {
    this.listen(publicSubject("*", rest), (message) => {
      const org = orgOfPublicSubject(message.subject);
      if (isInboxOf(org, message.reply)) receive(org, message);
    });
  }

  listen(subject: string, receive: (message: Msg) => void): void {
    const callback = (error: Error | null, message: Msg): void => {
      try {
        if (error !== null) throw error;
        receive(message);
      } catch (cause) {
        // Thrown from here, it would stop the connection's reader.
        this.#log.error({ err: cause, subject }, "could not take a message");
      }
    };
    this.#subscriptions.push(this.#connection.subscribe(subject, { queue: QUEUE, callback }));
  }

  /** Takes no more requests, and finishes those already taken. */
  async drain(): Promise<void> {
    await Promise.allSettled(this.#subscriptions.map((subscription) => subscription.drain()));
    await Promise.allSettled(this.#running);
  }

  /** Lets the service that asked tell long work from a replica that has died with its request in hand. */
  async #saysItWorks(request: Msg, work: unknown): Promise<unknown> {
    const timer = setInterval(() => {
      const mark = headers();
      mark.set(WORKING, "true");
      if (!this.#connection.isDraining() && !this.#connection.isClosed()) request.respond(Empty, { headers: mark });
    }, WORKING_MS);
    try {
      return await work;
    } finally {
      clearInterval(timer);
    }
  }

  async #callerOf(org: string, message: Msg): Promise<Caller> {
    const given = header(message, "Authorization");
    const caller = await this.#authenticator.authenticate(bearerKey(given) ?? given);
    if (caller.org !== org) throw new InterlockError("forbidden", "the key belongs to another organisation");
    return caller;
  }

  #answer(method: DescMethod, message: Msg, encoding: Encoding, work: (traces: Traces) => unknown): void {
    const fromClient = message.subject.startsWith(PUBLIC_PREFIX);
    const spans = startMessageSpans(message.subject, parentsOf(message), fromClient);
    const run = async (): Promise<void> => {
      try {
        const response = (await work(spans.traces)) as MessageInitShape<DescMessage>;
        message.respond(encode(method.output, create(method.output, response), encoding));
        spans.end();
      } catch (thrown) {
        const error = toInterlockError(thrown);
        if (error.code === "internal") {
          this.#log.error({ ...traceFieldsOf(spans.traces), err: thrown, method: method.name }, "a request failed");
        }
        spans.end(error.code);
        respondWithError(message, error, encoding);
      }
    };
    const running: Promise<void> = run()
      .catch((error: unknown) => this.#log.warn({ err: error, method: method.name }, "could not reply"))
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
  }
}

function parentsOf(message: Msg): Traces {
  const all = message.headers;
  if (all?.has(TRACEPARENT)) {
    return Object.assign(all.values(TRACEPARENT), { batchSize: Number(all.get(BATCH_SIZE)) || undefined });
  }
  const parent = header(message, TRACEPARENT);
  return parent === undefined ? [] : [parent];
}

const PLATFORM = create(CallerSchema, { role: "platform" });

/** The caller on a keyless subject, where NATS has checked the role and the organisation but cannot say whose key it was. */
export function platformOf(org: string): Caller {
  return { ...PLATFORM, org };
}
