import { type DescMethod, fromBinary, type Message } from "@bufbuild/protobuf";
import { type Dispatcher, Pool } from "undici";
import { fromFailure } from "#api/failure";
import { type HttpBinding, httpBinding, PROBLEM_JSON, PROTOBUF } from "#api/http";
import { readJson, RESPONSE } from "#api/read-json";
import { publicMethods } from "#api/routes";
import { writeHttp } from "#api/write-http";
import { InterlockError } from "#core/errors";
import { FailureSchema } from "#proto/common";
import type { Attempt, Transport } from "./transport.ts";

interface Response {
  status: number;
  type: string;
  body: Buffer;
}

/** Calls the gateway over kept-alive connections, which do not hold the process open while idle. */
export class HttpTransport implements Transport {
  readonly #pool: Pool;
  readonly #origin: string;
  readonly #basePath: string;
  readonly #authorization: string;
  readonly #routes = new Map<DescMethod, { binding: HttpBinding; bodyType: string }>();

  constructor(url: string, key: string) {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
      throw new InterlockError("invalid", "url: must be an address such as http://127.0.0.1:7420");
    }
    const { origin, pathname } = new URL(url);
    this.#origin = origin;
    this.#basePath = pathname.replace(/\/$/, "");
    this.#authorization = `Bearer ${key}`;
    // Each attempt has a timer of its own.
    this.#pool = new Pool(origin, { headersTimeout: 0, bodyTimeout: 0 });
    for (const { method, route } of publicMethods()) {
      const bodyType = route.bodyType || "application/json";
      this.#routes.set(method, { binding: httpBinding(method.input, route), bodyType });
    }
  }

  async send(method: DescMethod, request: Message, attempt: Attempt): Promise<Message> {
    const route = this.#routes.get(method);
    if (route === undefined) throw new InterlockError("invalid", `${method.name} is not a public method`);
    const { path, body } = writeHttp(method.input, route.binding, request);
    const headers = ["authorization", this.#authorization, "accept", PROTOBUF];
    if (body !== undefined) headers.push("content-type", route.bodyType);
    if (attempt.traceparent !== undefined) headers.push("traceparent", attempt.traceparent);
    const options = { method: route.binding.verb, path: this.#basePath + path, headers, body };
    const response = await this.#exchange(options, attempt);

    if (response.type.startsWith(PROBLEM_JSON)) {
      throw fromFailure(readJson(FailureSchema, response.body.toString(), RESPONSE));
    }
    if (response.status === route.binding.status) {
      if (response.type === PROTOBUF) return fromBinary(method.output, response.body);
      if (response.type.startsWith("application/json"))
        return readJson(method.output, response.body.toString(), RESPONSE);
    }
    // A proxy answers 502, 503 or 504 while a gateway restarts.
    const code = response.status >= 500 || response.status === 429 ? "unavailable" : "internal";
    throw new InterlockError(code, `${this.#origin} answered HTTP ${response.status}, and not as Interlock does`);
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  /** `dispatch` spares the stream that `request` makes for each response. */
  #exchange(options: Dispatcher.DispatchOptions, { timeoutMs, signal }: Attempt): Promise<Response> {
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let status = 0;
      let type = "";
      let controller: Dispatcher.DispatchController | undefined;
      let failure: Error | undefined;
      const settle = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", giveUp);
      };
      const fail = (why: string, cause?: Error): void => {
        settle();
        failure ??= new InterlockError("unavailable", `cannot reach Interlock at ${this.#origin}: ${why}`, { cause });
        reject(failure);
      };
      const giveUp = (): void => {
        fail("no answer in time");
        if (failure !== undefined) controller?.abort(failure);
      };
      const timer = setTimeout(giveUp, timeoutMs);
      signal?.addEventListener("abort", giveUp);
      this.#pool.dispatch(options, {
        onRequestStart: (started) => {
          controller = started;
          if (failure !== undefined) started.abort(failure);
        },
        onResponseStart: (_controller, statusCode, headers) => {
          status = statusCode;
          type = String(headers["content-type"]);
        },
        onResponseData: (_controller, chunk) => void chunks.push(chunk),
        onResponseEnd: () => {
          settle();
          resolve({ status, type, body: Buffer.concat(chunks) });
        },
        onResponseError: (_controller, error) => fail((error as NodeJS.ErrnoException).code ?? error.name, error),
      });
    });
  }
}
