import { createInbox, type Msg, type MsgHdrs, type NatsConnection } from "@nats-io/transport-node";
import { InterlockError } from "#core/errors";
import { WORKING } from "./wire.ts";

/** Deadlines are checked this often by one timer, since a timer for each request would cost more than the request. */
const TICK_MS = 50;

/** Far longer than a healthy service takes. A large body adds to it. */
const RESEND_MS = 250;
const RESEND_BYTES_PER_MS = 2048;
const LOST = "the NATS connection was lost";

export interface RequestOptions {
  timeoutMs: number;
  /** Gives up sooner, once neither the reply nor a `WORKING` message has come for this long. */
  silenceMs?: number | undefined;
  headers?: MsgHdrs | undefined;
  /**
   * It does no harm to handle it twice. NATS gives a request to one replica, and says nothing if that one is frozen or
   * dies with it in hand, so such a request is sent again while it goes unanswered. The first reply counts.
   */
  repeatable?: boolean | undefined;
}

interface Waiting {
  resolve: (reply: Msg) => void;
  reject: (error: InterlockError) => void;
  subject: string;
  deadline: number;
  silenceMs: number;
  heardAt: number;
  send: () => void;
  resendAt: number;
  resendMs: number;
}

/** Request and reply over one subscription, for a tenth of the CPU of nats.js's own `request`. */
export class Requester {
  readonly #connection: NatsConnection;
  readonly #inbox: string;
  readonly #waiting = new Map<number, Waiting>();
  #timer: NodeJS.Timeout | undefined;
  #count = 0;
  #connected = true;

  constructor(connection: NatsConnection, inboxPrefix: string) {
    this.#connection = connection;
    this.#inbox = `${createInbox(inboxPrefix)}.`;
    connection.subscribe(`${this.#inbox}*`, {
      callback: (error, reply) => {
        if (error !== null) return;
        const id = Number(reply.subject.slice(this.#inbox.length));
        if (!reply.headers?.has(WORKING)) return this.#take(id)?.resolve(reply);
        const waiting = this.#waiting.get(id);
        if (waiting !== undefined) waiting.heardAt = Date.now();
      },
    });
    void connection.closed().then(() => this.failAll("the NATS connection is closed"));
  }

  request(subject: string, body: Uint8Array, options: RequestOptions): Promise<Msg> {
    const { timeoutMs, silenceMs = Infinity, headers, repeatable } = options;
    return new Promise((resolve, reject) => {
      if (!this.#connected) throw new InterlockError("unavailable", LOST);
      const id = ++this.#count;
      const send = (): void => this.#connection.publish(subject, body, { reply: this.#inbox + id, headers });
      try {
        send();
      } catch (cause) {
        throw new InterlockError("unavailable", `could not send to ${subject}`, { cause });
      }
      const now = Date.now();
      const resendMs = repeatable ? RESEND_MS + body.length / RESEND_BYTES_PER_MS : Infinity;
      const [deadline, resendAt] = [now + timeoutMs, now + resendMs];
      this.#waiting.set(id, { resolve, reject, subject, deadline, silenceMs, heardAt: now, send, resendAt, resendMs });
      // Timers run before sockets are read, and a reply that came while this process was busy is not late.
      this.#timer ??= setInterval(() => setImmediate(() => this.#tick()), TICK_MS);
    });
  }

  /** nats.js drops what is published while it is away, so no reply is coming to anything sent before either change. */
  setConnected(connected: boolean): void {
    this.#connected = connected;
    this.failAll(LOST);
  }

  /** Gives up on every reply still owed. `subject` narrows that to one subject. */
  failAll(why: string, code: "unavailable" | "forbidden" = "unavailable", subject?: string): void {
    for (const [id, waiting] of this.#waiting) {
      if (subject === undefined || subject === waiting.subject) this.#take(id)?.reject(new InterlockError(code, why));
    }
  }

  #take(id: number): Waiting | undefined {
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    return waiting;
  }

  #tick(): void {
    const now = Date.now();
    let overdue: Waiting | undefined;
    for (const [id, waiting] of this.#waiting) {
      if (Math.min(waiting.deadline, waiting.heardAt + waiting.silenceMs) <= now) {
        this.#take(id)?.reject(new InterlockError("unavailable", `no answer in time from ${waiting.subject}`));
      } else if (waiting.resendAt <= (overdue?.resendAt ?? now)) overdue = waiting;
    }
    // Only one in a tick, so that a service that is merely overloaded gets little more to do.
    if (overdue !== undefined && !this.#connection.isDraining() && !this.#connection.isClosed()) {
      overdue.resendAt = now + overdue.resendMs;
      overdue.resendMs *= 1.5;
      overdue.send();
    }
    if (this.#waiting.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}
