import { create, type DescMethod, type Message } from "@bufbuild/protobuf";
import { AuthorizationError, connect, headers, type MsgHdrs, type NatsConnection } from "@nats-io/transport-node";
import { PermissionViolationError } from "@nats-io/transport-node";
import { publicMethods } from "#api/routes";
import { writeBinary } from "#api/write-binary";
import { Requester } from "#bus/requester";
import { clientInbox, DECIDE_BATCH, ownerOf, publicSubject } from "#bus/subjects";
import { decodeReply, TRACEPARENT } from "#bus/wire";
import { InterlockError, tooLarge } from "#core/errors";
import { keyId } from "#core/keys";
import { LIMITS } from "#core/limits";
import {
  type Action,
  ActionsSchema,
  type Decision,
  DecisionService,
  type Outcomes,
  OutcomesSchema,
} from "#proto/decision";
import { ActionBatches } from "./action-batches.ts";
import type { Attempt, Transport } from "./transport.ts";

const { decide } = DecisionService.method;

export interface NatsSettings {
  /** One server or several, such as `nats://127.0.0.1:4222`. */
  nats: string | readonly string[];
  org: string;
  key: string;
}

/** Calls the methods that have a subject. */
export class NatsTransport implements Transport {
  readonly connection: NatsConnection;
  readonly org: string;
  readonly #authorization: string;
  readonly #requester: Requester;
  readonly #batches = new ActionBatches({
    one: (action, attempt) => this.#sendAlone(decide, action, attempt) as Promise<Decision>,
    many: (actions, traceparents, timeoutMs) => this.#sendBatch(actions, traceparents, timeoutMs),
  });
  readonly #targets = new Map<DescMethod, { subject: string; keyless: boolean; owner: string }>();

  static async open({ nats, org, key }: NatsSettings): Promise<NatsTransport> {
    if (!/^[a-z0-9_-]+$/.test(org ?? "")) throw new InterlockError("invalid", "org: must be the organisation's name");
    const inbox = clientInbox(org, keyId(key) ?? "");
    const connection = await connect({
      servers: typeof nats === "string" ? nats.split(",") : [...nats],
      token: key,
      inboxPrefix: inbox,
      name: "interlock-sdk",
      timeout: 5000,
      maxReconnectAttempts: -1,
      reconnectTimeWait: 250,
      // NATS also refuses a good key while the registry restarts, which must not end the client for ever.
      ignoreAuthErrorAbort: true,
      pingInterval: 2000,
      noAsyncTraces: true,
    }).catch((cause: unknown) => {
      if (!(cause instanceof AuthorizationError))
        throw new InterlockError("unavailable", "cannot reach NATS", { cause });
      const why =
        "it is unknown or revoked, it is an agent's key (which is for HTTP only), or the registry is not running";
      throw new InterlockError("unauthenticated", `NATS refused the key: ${why}`);
    });

    // A key may listen only inside its own organisation, so a wrong `org` shows now and not as a silent timeout.
    const probe = connection.subscribe(`${inbox}.probe`, { callback: () => {} });
    await connection.flush().catch(() => {});
    if (probe.isClosed()) {
      await connection.close();
      throw new InterlockError("forbidden", "org: the key belongs to another organisation");
    }
    probe.unsubscribe();
    return new NatsTransport(connection, org, key, inbox);
  }

  private constructor(connection: NatsConnection, org: string, key: string, inbox: string) {
    this.connection = connection;
    this.org = org;
    this.#authorization = `Bearer ${key}`;
    this.#requester = new Requester(connection, inbox);
    for (const { method, route } of publicMethods().filter(({ route }) => route.subject !== "")) {
      const owner = `the ${ownerOf(method.parent)} service`;
      this.#targets.set(method, { subject: publicSubject(org, route.subject), keyless: route.keyless, owner });
    }
    void this.#watch();
  }

  send(method: DescMethod, request: Message, attempt: Attempt): Promise<Message> {
    return method === decide
      ? this.#batches.decide(request as Action, attempt)
      : this.#sendAlone(method, request, attempt);
  }

  async #sendBatch(actions: Action[], traceparents: Record<number, string>, timeoutMs: number): Promise<Outcomes> {
    const body = writeBinary(ActionsSchema, create(ActionsSchema, { actions, traceparents }));
    const reply = await this.#requester.request(publicSubject(this.org, DECIDE_BATCH), body, { timeoutMs });
    return decodeReply(OutcomesSchema, reply, "the decision service");
  }

  async #sendAlone(method: DescMethod, request: Message, { timeoutMs, traceparent }: Attempt): Promise<Message> {
    const target = this.#targets.get(method);
    if (target === undefined) {
      throw new InterlockError("invalid", `${method.localName} is served over HTTP only: give connect a url`);
    }
    const body = writeBinary(method.input, request);
    if (body.length > LIMITS.requestBytes) throw tooLarge("the body", body.length, LIMITS.requestBytes);
    let all: MsgHdrs | undefined;
    if (!target.keyless) (all ??= headers()).set("Authorization", this.#authorization);
    if (traceparent !== undefined) (all ??= headers()).set(TRACEPARENT, traceparent);
    const reply = await this.#requester.request(target.subject, body, { timeoutMs, headers: all });
    return decodeReply(method.output, reply, target.owner);
  }

  serves(method: DescMethod): boolean {
    return this.#targets.has(method);
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  async #watch(): Promise<void> {
    for await (const status of this.connection.status()) {
      if (status.type === "disconnect" || status.type === "reconnect") {
        this.#requester.setConnected(status.type === "reconnect");
      } else if (status.type === "error" && status.error instanceof PermissionViolationError) {
        const { subject } = status.error;
        this.#requester.failAll(`the key's role may not use ${subject}`, "forbidden", subject);
      }
    }
  }
}
