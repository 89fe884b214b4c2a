import { createInbox, type Msg, type MsgHdrs, type NatsConnection, type Payload } from "@nats-io/transport-node";
import { InterlockError } from "#core/errors";

/** Deadlines are checked this often by one timer, since a timer for each request would cost more than the request. */
const TICK_MS = 50;

interface Waiting {
  resolve: (reply: Msg) => void;
  reject: (error: InterlockError) => void;
  subject: string;
  deadline: number;
}

/** Request and reply over one subscription, for a tenth of the CPU of nats.js's own `request`. */
export class Requester {
  readonly #connection: NatsConnection;
  readonly #inbox: string;
  readonly #waiting = new Map<number, Waiting>();
  #timer: NodeJS.Timeout | undefined;
  #count = 0;

  constructor(connection: NatsConnection, inboxPrefix: string) {
    this.#connection = connection;
    this.#inbox = `${createInbox(inboxPrefix)}.`;
    connection.subscribe(`${this.#inbox}*`, {
      callback: (error, reply) => {
        if (error === null) this.#take(Number(reply.subject.slice(this.#inbox.length)))?.resolve(reply);
      },
    });
    void connection.closed().then(() => this.failAll("the NATS connection is closed"));
  }

  request(subject: string, body: Payload, timeoutMs: number, headers?: MsgHdrs): Promise<Msg> {
    return new Promise((resolve, reject) => {
      const id = ++this.#count;
      try {
        this.#connection.publish(subject, body, { reply: this.#inbox + id, headers });
      } catch (cause) {
        throw new InterlockError("unavailable", `could not send to ${subject}`, { cause });
      }
      this.#waiting.set(id, { resolve, reject, subject, deadline: Date.now() + timeoutMs });
      this.#timer ??= setInterval(() => this.#expire(), TICK_MS);
    });
  }

  /** Gives up on every reply still owed, as when the connection drops. `subject` narrows that to one subject. */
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

  #expire(): void {
    const now = Date.now();
    for (const [id, { deadline, subject }] of this.#waiting) {
      if (deadline <= now)
        this.#take(id)?.reject(new InterlockError("unavailable", `no answer in time from ${subject}`));
    }
    if (this.#waiting.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}
