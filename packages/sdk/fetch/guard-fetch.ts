import { InterlockError } from "#core/errors";
import type { ActionInput } from "#proto/plain";
import { checkResult, clearAction, type ClearOptions } from "../clearance.ts";
import type { Interlock } from "../client.ts";
import { actionFor, type GuardOptions } from "../guard.ts";
import { capture, hostOf, type HttpParams, type Outgoing } from "./capture.ts";
import { checkSize, readBytes } from "./content.ts";
import { isModelCall, isModelPath, MODEL_HOSTS, refusalResponse } from "./model-call.ts";
import { redirected } from "./redirect.ts";
import { checkedResponse } from "./response.ts";

/** As in the Fetch standard. */
const MAX_REDIRECTS = 20;

type Fetch = typeof globalThis.fetch;

export interface GuardFetchOptions extends Omit<GuardOptions<HttpParams>, "tool" | "cwd" | "signal"> {
  /** What sends the requests that are let through; by default the global `fetch` as it is now. */
  fetch?: Fetch | undefined;
  /** The hosts that run your models. It replaces the default: OpenAI's, Anthropic's and this machine. */
  modelHosts?: readonly string[] | undefined;
}

interface Cleared {
  request: Outgoing;
  /** The call that the response is a result of. A model's own reply is none. */
  call: ActionInput | undefined;
}

/** A `fetch` that takes each request, and each redirect, through `clearAction`, and each response through `checkResult`. */
export function guardFetch(interlock: Interlock, options: GuardFetchOptions = {}): Fetch {
  const { fetch: send = globalThis.fetch, modelHosts = MODEL_HOSTS, onHold, timeoutMs, retries } = options;
  const isModelHost = (url: URL): boolean => modelHosts.includes(hostOf(url)) || modelHosts.includes(url.host);

  const clear = async (request: Outgoing, charged: boolean, clearing: ClearOptions): Promise<Cleared> => {
    const { tool, params: given, requestFor } = await capture(request);
    const { cost, ...action } = actionFor({ ...options, tool }, given, []);
    const toModel = isModelCall(request.method, request.url, given.body);
    const type = toModel ? "model_call" : "tool_call";
    const first = { ...action, type, params: given, cost: charged ? cost : undefined } as const;
    let { params } = await clearAction(interlock, first, clearing);
    if (toModel && isModelHost(request.url)) return { request: await requestFor(params), call: undefined };
    // Anyone can serve that path. Judged as a model call alone, it would escape the rules on what may leave.
    if (toModel) ({ params } = await clearAction(interlock, { ...action, params }, clearing));
    return {
      request: await requestFor(params),
      call: { ...action, params: { method: params.method, url: params.url } },
    };
  };

  const follow = async (given: Request, init: RequestInit, signal: AbortSignal | undefined): Promise<Response> => {
    const clearing = { onHold, timeoutMs, retries, signal };
    const follows = given.redirect === "follow";
    const redirect = follows ? "manual" : given.redirect;
    let next = await outgoing(given, init, signal);
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const { request, call } = await clear(next, hops === 0, clearing);
      const { url, method, headers, bytes: body } = request;
      const response = await send(url.href, { ...init, method, headers, body, redirect, signal });
      const further = follows ? redirected(request, response) : undefined;
      if (further === undefined) {
        const final =
          call === undefined || options.checkResult === false
            ? response
            : await checkedResponse(response, (content) => checkResult(interlock, call, content, clearing));
        return hops === 0 ? final : Object.defineProperty(final, "redirected", { value: true });
      }
      await response.body?.cancel();
      next = further;
    }
    throw new TypeError("fetch failed", { cause: new Error("redirect count exceeded") });
  };

  return async (input, init = {}) => {
    const signal = init.signal ?? (input instanceof Request ? input.signal : undefined);
    // Text, the usual body, is kept out of the `Request`, which would make a stream of it at some cost.
    const request = new Request(input, {
      ...init,
      body: typeof init.body === "string" ? undefined : init.body,
      signal: null,
    });
    // It reaches nothing. The providers' clients fetch one to learn which `Response` class is in use.
    if (request.url.startsWith("data:")) return send(request);
    try {
      return await follow(request, init, signal);
    } catch (error) {
      const url = new URL(request.url);
      const isRefusal = error instanceof InterlockError && !error.retryable;
      if (isRefusal && isModelHost(url) && isModelPath(url)) return refusalResponse(error);
      throw error;
    }
  };
}

async function outgoing(request: Request, { body }: RequestInit, signal: AbortSignal | undefined): Promise<Outgoing> {
  const head = { method: request.method, url: new URL(request.url), headers: request.headers };
  if (typeof body === "string") {
    checkSize(Buffer.byteLength(body));
    if (!head.headers.has("content-type")) head.headers.set("content-type", "text/plain;charset=UTF-8");
    return { ...head, bytes: Buffer.from(body) };
  }
  const stream = request.body as ReadableStream<Uint8Array> | null;
  return { ...head, bytes: stream === null ? undefined : await readBytes(stream, signal) };
}
