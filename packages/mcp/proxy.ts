import { LRUCache } from "lru-cache";
import { InterlockError, toInterlockError } from "#core/errors";
import { type Json, type JsonObject, member } from "#json/value";
import { approvalLink } from "#sdk/approval-link";
import { type ActionInput, checkResult, clearAction, type ClearOptions, type Interlock } from "#sdk/index";
import { RefusedError, refusalText } from "#sdk/refused-error";
import { WRITES_MASK_REASON, writesMask } from "#sdk/written-masks";
import { type Call, carriesContent, hasOutcome, readCall, refusalOf, taskIn } from "./judged.ts";
import { type Id, idsIn, INTERNAL_ERROR, INVALID_REQUEST, isId, type Message } from "./message.ts";
import { metaOf, readMessage, writeMessage } from "./message.ts";
import { Progress } from "./progress.ts";
import type { Listener } from "./upstream.ts";

/** A task that has been forgotten still has its result checked, but not under its tool's name. */
const REMEMBERED_TASKS = 1000;

export interface ProxyOptions {
  interlock: Interlock;
  /** The gateway, for links to approvals. */
  url: string;
  agent: string | undefined;
  server: string;
  sessionId: string;
  cwd: string | undefined;
  toClient: (text: string) => void;
  toServer: (message: Message) => void;
  log: (line: string) => void;
}

type McpAction = ActionInput & { tool: { name: string; kind: "mcp"; server: string }; params: JsonObject };

/** A client's request, from its arrival until it is answered or cancelled. */
interface Exchange {
  id: Id;
  request: Message;
  stage: "deciding" | "sent" | "checking";
  /** With the arguments that the server was given. */
  call?: Call;
  /** The latest question to Interlock. */
  judging?: { stop: AbortController; held: boolean };
  progress: Progress | undefined;
}

/** Stands between one client and one server. What it need not change, it passes on as the text that it received. */
export class McpProxy implements Listener {
  readonly #options: ProxyOptions;
  readonly #exchanges = new Map<Id, Exchange>();
  readonly #progress = new Map<Json | undefined, Progress>();
  readonly #tasks = new LRUCache<string, Call>({ max: REMEMBERED_TASKS });
  readonly #work = new Set<Promise<void>>();
  #leaving = false;

  constructor(options: ProxyOptions) {
    this.#options = options;
  }

  fromClient(text: string): void {
    try {
      this.#takeFromClient(readMessage(text));
    } catch (error) {
      const message = `Interlock did not pass this on: ${toInterlockError(error).message}`;
      this.#options.log(message);
      const ids = idsIn(text, "requests").filter((id) => !this.#exchanges.has(id));
      for (const id of ids.length === 0 ? [null] : ids) {
        this.#options.toClient(writeMessage({ id, error: { code: INVALID_REQUEST, message } }));
      }
    }
  }

  fromServer(text: string): void {
    let message: Message;
    try {
      message = readMessage(text);
    } catch (error) {
      const why = `the server sent what Interlock cannot pass on (${toInterlockError(error).message})`;
      this.#options.log(why);
      for (const id of idsIn(text, "responses")) this.giveUp(id, why);
      return;
    }
    if (message.method === undefined) this.#takeResponse(message);
    else if (this.#admits(message)) this.#options.toClient(message.text);
  }

  awaits(id: Id): boolean {
    return this.#exchanges.get(id)?.stage === "sent";
  }

  giveUp(id: Id, why: string): void {
    const exchange = this.#exchanges.get(id);
    if (exchange?.stage !== "sent") return;
    const message = `The request may have run, but ${why}`;
    this.#answer(exchange, writeMessage({ id, error: { code: INTERNAL_ERROR, message } }));
  }

  /** Withdraws what waits for a person, now or later, and settles once Interlock has answered for the rest. */
  async leave(): Promise<void> {
    this.#leaving = true;
    for (const { judging } of this.#exchanges.values()) if (judging?.held) judging.stop.abort(left());
    while (this.#work.size > 0) await Promise.all(this.#work);
  }

  /** Answers every request that is still open. */
  async serverEnded(): Promise<void> {
    await this.leave();
    for (const id of this.#exchanges.keys()) this.giveUp(id, "the server ended before it answered");
  }

  #takeFromClient(message: Message): void {
    const { id, method } = message;
    if (method === "notifications/cancelled") return this.#cancel(message);
    const call = method === "tools/call" ? readCall(message) : undefined;
    if (id === undefined || method === undefined) {
      if (call !== undefined) throw new InterlockError("invalid", "tools/call needs an id");
      return this.#options.toServer(message);
    }
    if (this.#exchanges.has(id)) throw new InterlockError("invalid", "a request with this id is still open");

    const token = metaOf(message, "progressToken");
    const progress = isId(token) ? new Progress(token, this.#options.toClient) : undefined;
    const exchange: Exchange = { id, request: message, stage: call === undefined ? "sent" : "deciding", progress };
    this.#exchanges.set(id, exchange);
    if (progress !== undefined) this.#progress.set(token, progress);
    if (call === undefined) this.#options.toServer(message);
    else this.#judge(exchange, (options) => this.#decide(exchange, call, options));
  }

  async #decide(exchange: Exchange, call: Call, options: ClearOptions): Promise<void> {
    const { request } = exchange;
    const action = this.#actionOf(call);
    await refuseMaskInFile(action, call.params);
    const { params } = await clearAction(this.#options.interlock, action, options);
    if (params !== call.params) await refuseMaskInFile(action, params);
    options.signal?.throwIfAborted();
    exchange.progress?.stop();
    exchange.call = { name: call.name, params };
    exchange.stage = "sent";
    if (params === call.params) return this.#options.toServer(request);
    const masked = { ...request.body, params: { ...(request.params as JsonObject), arguments: params } };
    this.#options.toServer(readMessage(writeMessage(masked)));
  }

  #takeResponse(response: Message): void {
    const exchange = response.id === undefined ? undefined : this.#exchanges.get(response.id);
    // A client could take such a response for another's: the official one reads the id "7" as 7.
    if (exchange?.stage !== "sent") return this.#options.log("dropped a response that no request is waiting for");
    const call = exchange.call ?? this.#sourceOf(exchange.request, response);
    if (call === undefined) return this.#answer(exchange, response.text);

    const task = taskIn(response);
    if (typeof task === "string") this.#tasks.set(task, call);
    exchange.stage = "checking";
    this.#judge(exchange, async (options) => {
      const part = "result" in response.body ? "result" : "error";
      const content = response.body[part];
      const checked = await checkResult(this.#options.interlock, this.#actionOf(call), content, options);
      this.#answer(exchange, checked === content ? response.text : writeMessage({ id: exchange.id, [part]: checked }));
    });
  }

  /** Undefined for a response that is passed on unchecked. */
  #sourceOf({ method = "", params }: Message, response: Message): Call | undefined {
    if (!carriesContent(method, response)) return undefined;
    const task = member(params, "taskId");
    const input = Object.entries((params ?? {}) as JsonObject).filter(([key]) => key !== "_meta");
    const started = method.startsWith("tasks/") && typeof task === "string" ? this.#tasks.get(task) : undefined;
    return started ?? { name: method, params: Object.fromEntries(input) };
  }

  #admits({ method, params }: Message): boolean {
    // The client gets the same result, checked, when it polls the task.
    if (method?.startsWith("notifications/tasks")) return !hasOutcome(params);
    if (method !== "notifications/progress") return true;
    return this.#progress.get(member(params, "progressToken"))?.admits(member(params, "progress")) ?? true;
  }

  /** Runs `ask`, and answers the client with the reason if that fails. */
  #judge(exchange: Exchange, ask: (options: ClearOptions) => Promise<void>): void {
    const stop = new AbortController();
    const traceparent = metaOf(exchange.request, "traceparent");
    const ran = exchange.stage === "checking";
    const done = ask({
      signal: stop.signal,
      traceparent: typeof traceparent === "string" ? traceparent : undefined,
      onHold: ({ id }, { reason }) => {
        if (this.#leaving) throw left();
        judging.held = true;
        const message = `Waiting for approval (${reason}): ${approvalLink(this.#options.url, id)}`;
        this.#options.log(message);
        exchange.progress?.start(message);
      },
    })
      .catch((error: unknown) => this.#answer(exchange, refusalOf(exchange.request, refusalText(error, ran))))
      .finally(() => this.#work.delete(done));
    const judging = (exchange.judging = { stop, held: false as boolean });
    this.#work.add(done);
  }

  #cancel(message: Message): void {
    const id = member(message.params, "requestId");
    const exchange = isId(id) ? this.#exchanges.get(id) : undefined;
    if (exchange === undefined || exchange.stage === "sent") this.#options.toServer(message);
    if (exchange === undefined) return;
    this.#forget(exchange);
    exchange.judging?.stop.abort();
  }

  /** A request that was cancelled gets no answer. */
  #answer(exchange: Exchange, text: string): void {
    if (this.#exchanges.get(exchange.id) !== exchange) return;
    this.#forget(exchange);
    this.#options.toClient(text);
  }

  #forget({ id, request, progress }: Exchange): void {
    progress?.stop();
    this.#progress.delete(metaOf(request, "progressToken"));
    this.#exchanges.delete(id);
  }

  #actionOf({ name, params }: Call): McpAction {
    const { agent, server, sessionId, cwd } = this.#options;
    return { agent: { name: agent }, tool: { name, kind: "mcp", server }, sessionId, cwd, params };
  }
}

async function refuseMaskInFile(action: McpAction, params: JsonObject): Promise<void> {
  if (!(await writesMask({ ...action, type: "mcp_call" }, params))) return;
  throw new RefusedError({ refusal: "block", reason: WRITES_MASK_REASON, ran: false });
}

function left(): InterlockError {
  return new InterlockError("unavailable", "the proxy stopped before a person answered");
}
