import { type IncomingMessage, request as requestHttp } from "node:http";
import type { Readable } from "node:stream";
import pRetry from "p-retry";
import { InterlockError, isErrorCode, tooLarge } from "#core/errors";
import { parseJson } from "#json/parse";
import { stringifyJson } from "#json/stringify";
import { isObject, type JsonObject } from "#json/value";
import type { HttpSettings } from "#sdk/settings";

/** Well past what Interlock can decide, so that a result too large for that is still read far enough to be withheld. */
const MAX_BYTES = 256 * 1024 * 1024;
/** Enough to ride out one replica's restart, and few enough to say soon that nothing is running. */
const BACKOFF = { retries: 4, minTimeout: 50 };

/** A GET, or with a body a POST. Every call that the hook makes is safe to repeat. */
export type Gateway = (path: string, body?: object) => Promise<JsonObject>;

/** The SDK takes several times longer to load than Node does to start, so the hook has this client of its own. */
export function gatewayAt({ url, key }: HttpSettings): Gateway {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new InterlockError("invalid", "INTERLOCK_URL: must be an address such as http://127.0.0.1:7420");
  }
  const { origin, protocol } = new URL(url);
  const request = protocol === "https:" ? process.getBuiltinModule("node:https").request : requestHttp;
  const headers = { authorization: `Bearer ${key.trim()}`, "content-type": "application/json" };

  const send = async (path: string, body: string | undefined): Promise<JsonObject> => {
    const [response, text] = await new Promise<[IncomingMessage, string]>((resolve, reject) => {
      request(url.replace(/\/$/, "") + path, { method: body === undefined ? "GET" : "POST", headers }, (answer) => {
        readAll(answer).then((whole) => resolve([answer, whole]), reject);
      })
        .on("error", reject)
        .end(body);
    }).catch((cause: NodeJS.ErrnoException) => {
      throw new InterlockError("unavailable", `cannot reach Interlock at ${origin}: ${cause.code ?? cause.name}`);
    });
    const answer = response.headers["content-type"]?.includes("json") ? parseJson(text, "the answer") : undefined;
    if (isObject(answer)) {
      const { code, detail } = answer;
      if (response.statusCode === 200) return answer;
      if (typeof code === "string" && isErrorCode(code) && typeof detail === "string")
        throw new InterlockError(code, detail);
    }
    throw new InterlockError(
      "unavailable",
      `${origin} answered HTTP ${response.statusCode}, and not as Interlock does`,
    );
  };
  return (path, body) => {
    const text = body && stringifyJson(body);
    // p-retry is slow to start, so it starts from the first failure.
    return send(path, text).catch((error: unknown) => {
      if (!isPassing({ error })) throw error;
      return pRetry(() => send(path, text), { ...BACKOFF, shouldRetry: isPassing });
    });
  };
}

function isPassing({ error }: { error: unknown }): boolean {
  return error instanceof InterlockError && error.retryable;
}

/** A whole stream as text. `node:stream/consumers` has no limit, and is slow to load. */
export function readAll(stream: Readable): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    stream.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      if ((size += chunk.length) > MAX_BYTES) stream.destroy(tooLarge("the input", size, MAX_BYTES));
    });
    stream.on("error", reject).on("end", () => resolve(Buffer.concat(chunks).toString()));
  });
}
