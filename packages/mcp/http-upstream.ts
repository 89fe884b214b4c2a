import { setTimeout as sleep } from "node:timers/promises";
import { createParser } from "eventsource-parser";
import { Agent, type Dispatcher } from "undici";
import { InterlockError } from "#core/errors";
import { member } from "#json/value";
import { McpHeaders } from "./http-headers.ts";
import { MAX_MESSAGE_SIZE } from "./lines.ts";
import { type Id, isId, type Message, revisionOf } from "./message.ts";
import { GRACE_MS, type Listener, type Upstream } from "./upstream.ts";

const RETRY_MS = 1000;
/** A stream is given up after this many reconnections in a row that failed. */
const RECONNECTIONS = 3;

/** Where an event stream has got to. */
interface Place {
  lastId?: string;
  retryMs: number;
}

/**
 * A streamable HTTP server. The official transport is not used because it parses each message, which rounds large
 * integers. Redirects are not followed.
 */
export class HttpUpstream implements Upstream {
  readonly ended: Promise<number>;
  #end: (status: number | Promise<number>) => void = () => {};
  readonly #url: URL;
  readonly #given: Record<string, string>;
  readonly #listener: Listener;
  readonly #headers = new McpHeaders();
  readonly #agent = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  readonly #posts = new Set<Promise<void>>();
  readonly #streams = new Map<Id, { stop: AbortController; request: Message }>();
  /** Messages wait for the handshake before them, as they would on a pipe. */
  #handshake: Promise<void> = Promise.resolve();
  readonly #killed = new AbortController();

  constructor(url: string, headers: Record<string, string>, listener: Listener) {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
      throw new InterlockError("invalid", "--url: must be an address such as https://mcp.example.com/mcp");
    }
    this.#url = new URL(url);
    this.#given = headers;
    this.#listener = listener;
    this.ended = new Promise((resolve) => (this.#end = resolve));
  }

  send(message: Message): void {
    const post = this.#handshake.then(() => this.#post(message)).finally(() => this.#posts.delete(post));
    this.#posts.add(post);
    if (message.method === "initialize" || message.method === "notifications/initialized") this.#handshake = post;
  }

  close(): void {
    const grace = sleep(GRACE_MS, undefined, { ref: false });
    void Promise.race([Promise.all(this.#posts), grace]).then(() => this.kill());
  }

  kill(): void {
    if (this.#killed.signal.aborted) return;
    this.#killed.abort();
    const farewell = this.#headers.session && this.#request("DELETE", {}, AbortSignal.timeout(RETRY_MS));
    this.#end(Promise.allSettled([farewell]).then(() => this.#agent.destroy().then(() => 0)));
  }

  async #post(message: Message): Promise<void> {
    const { method } = message;
    if (method === "notifications/cancelled" && this.#cancel(message)) return;
    const id = method === undefined ? undefined : message.id;
    const stop = new AbortController();
    if (id !== undefined) this.#streams.set(id, { stop, request: message });
    const deliver = (text: string): void => {
      this.#headers.learn(method, text);
      this.#listener.fromServer(text);
    };
    let why: string;
    try {
      const accepts = { accept: "application/json, text/event-stream", "content-type": "application/json" };
      const response = await this.#request("POST", accepts, stop.signal, message);
      const session = response.headers["mcp-session-id"];
      if (method === "initialize" && typeof session === "string") this.#headers.session = session;
      why = `the server answered HTTP ${response.statusCode} with no response`;
      const place: Place = { retryMs: RETRY_MS };
      await this.#read(response, place, deliver);
      const resumable = (): boolean => id !== undefined && place.lastId !== undefined && this.#listener.awaits(id);
      await this.#resume(place, resumable, deliver, stop.signal);
      if (method === "notifications/initialized") void this.#listen();
      if (response.statusCode === 404 && this.#headers.session !== undefined) {
        // Only the client can start a new session, which it does when it restarts the proxy.
        this.#end(Promise.reject(new InterlockError("unavailable", "the server has ended this MCP session")));
      }
    } catch (error) {
      why = `the server could not be reached (${(error as NodeJS.ErrnoException).code ?? (error as Error).name})`;
    }
    if (id === undefined) return;
    this.#streams.delete(id);
    this.#listener.giveUp(id, why);
  }

  /** Closes the request's stream. From revision 2026-07-28 that is the whole cancellation, and this returns true. */
  #cancel({ params }: Message): boolean {
    const id = member(params, "requestId");
    const stream = isId(id) ? this.#streams.get(id) : undefined;
    stream?.stop.abort();
    return stream !== undefined && revisionOf(stream.request) !== undefined;
  }

  /** The stream of messages that answer no request. A server need not offer one. */
  async #listen(): Promise<void> {
    const place: Place = { retryMs: RETRY_MS };
    const deliver = (text: string): void => this.#listener.fromServer(text);
    if (await this.#get(place, deliver)) await this.#resume(place, () => true, deliver);
  }

  async #resume(
    place: Place,
    wanted: () => boolean,
    deliver: (text: string) => void,
    signal?: AbortSignal,
  ): Promise<void> {
    for (let failures = 0; failures < RECONNECTIONS && wanted() && !this.#killed.signal.aborted;) {
      await sleep(place.retryMs, undefined, { signal: this.#killed.signal }).catch(() => {});
      failures = (await this.#get(place, deliver, signal)) ? 0 : failures + 1;
    }
  }

  /** Whether the server opened a stream. Settles when that ends. */
  async #get(place: Place, deliver: (text: string) => void, signal?: AbortSignal): Promise<boolean> {
    const headers = { accept: "text/event-stream", ...(place.lastId && { "last-event-id": place.lastId }) };
    const response = await this.#request("GET", headers, signal).catch(() => undefined);
    if (response !== undefined && isEventStream(response)) {
      await this.#read(response, place, deliver);
      return true;
    }
    await response?.body.dump();
    return false;
  }

  /** Delivers the messages of one response. A stream that breaks is treated as one that ended. */
  async #read(response: Dispatcher.ResponseData, place: Place, deliver: (text: string) => void): Promise<void> {
    const { body, headers } = response;
    const streams = isEventStream(response);
    if (!streams && !/^application\/json/i.test(String(headers["content-type"]))) return body.dump();
    let size = 0;
    let json = "";
    const events = createParser({
      onRetry: (retryMs) => (place.retryMs = retryMs),
      onEvent: ({ id, event = "message", data }) => {
        size = 0;
        if (id) place.lastId = id;
        if (event === "message" && data !== "") deliver(data);
      },
    });
    const decoder = new TextDecoder();
    try {
      for await (const bytes of body as AsyncIterable<Buffer>) {
        if ((size += bytes.length) > MAX_MESSAGE_SIZE) {
          // Resuming would only fetch it again.
          delete place.lastId;
          return;
        }
        const chunk = decoder.decode(bytes, { stream: true });
        if (streams) events.feed(chunk);
        else json += chunk;
      }
    } catch {
      return;
    }
    if (json !== "") deliver(json);
  }

  #request(method: string, own: object, signal?: AbortSignal, message?: Message): Promise<Dispatcher.ResponseData> {
    const { origin, pathname, search } = this.#url;
    const headers = { ...this.#given, ...this.#headers.of(message), ...own };
    return this.#agent.request({ origin, path: pathname + search, method, headers, body: message?.text, signal });
  }
}

function isEventStream({ statusCode, headers }: Dispatcher.ResponseData): boolean {
  return statusCode === 200 && /^text\/event-stream/i.test(String(headers["content-type"]));
}
