import { InterlockError } from "#core/errors";
import { parseJson } from "#json/parse";
import { stringifyJson } from "#json/stringify";
import { isObject, type Json, type JsonObject, member } from "#json/value";

export type Id = string | number | bigint;

/** One JSON-RPC message that every reader would read alike. */
export interface Message {
  /** As it was sent, on one line. */
  text: string;
  body: JsonObject;
  /** Absent from a notification, and from an error that answers no request. */
  id: Id | undefined;
  /** Absent from a response. */
  method: string | undefined;
  params: Json | undefined;
}

export const INVALID_REQUEST = -32600;
export const INTERNAL_ERROR = -32603;
/** Outside the range that JSON-RPC and MCP keep for themselves. */
export const REFUSED = -31403;

/** Some readers match keys whatever their case, and would take an unknown `Method` over the `method` that we read. */
const CALL_KEYS = new Set(["jsonrpc", "id", "method", "params"]);
const RESULT_KEYS = new Set(["jsonrpc", "id", "result"]);
const ERROR_KEYS = new Set(["jsonrpc", "id", "error"]);
/** Some readers end a line at these too, and would find a second message inside this one. */
const LINE_BREAKS = /[\r\n\u0085\u2028\u2029]/g;

/** Throws for a batch, a repeated key, and whatever else is not plainly one request, notification or response. */
export function readMessage(text: string): Message {
  const body = parseJson(text, "the message");
  if (Array.isArray(body)) throw new InterlockError("invalid", "a JSON-RPC batch is not passed on; send each alone");
  if (isObject(body)) {
    const { id, method, params } = body;
    const keys = method !== undefined ? CALL_KEYS : "result" in body ? RESULT_KEYS : ERROR_KEYS;
    const hasId = id === undefined || isId(id) || (id === null && method === undefined);
    const hasMethod = method === undefined ? "result" in body || "error" in body : typeof method === "string";
    if (hasId && hasMethod && Object.keys(body).every((key) => keys.has(key))) {
      return { text: onOneLine(text), body, id: id ?? undefined, method: method as string | undefined, params };
    }
  }
  throw new InterlockError("invalid", "the message is not a JSON-RPC request, notification or response");
}

/** The ids in a text that `readMessage` refused, so that whoever waits on them can be told. */
export function idsIn(text: string, of: "requests" | "responses"): Id[] {
  try {
    return [JSON.parse(text) as Json].flat().flatMap((part) => {
      const id = member(part, "id");
      return isId(id) && (member(part, "method") !== undefined) === (of === "requests") ? [id] : [];
    });
  } catch {
    return [];
  }
}

export function isId(value: unknown): value is Id {
  return typeof value === "string" || typeof value === "number" || typeof value === "bigint";
}

export function writeMessage(body: object): string {
  return onOneLine(stringifyJson({ jsonrpc: "2.0", ...body }));
}

export function metaOf({ params }: Message, key: string): Json | undefined {
  return member(member(params, "_meta"), key);
}

/** From revision 2026-07-28, each request names its revision. Earlier ones agree on it in `initialize`. */
export function revisionOf(request: Message): string | undefined {
  const revision = metaOf(request, "io.modelcontextprotocol/protocolVersion");
  return typeof revision === "string" ? revision : undefined;
}

/** In valid JSON, CR and LF stand only between tokens, and the other breaks only inside strings. */
function onOneLine(json: string): string {
  return json.replace(LINE_BREAKS, (mark) =>
    mark <= "\r" ? " " : `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
