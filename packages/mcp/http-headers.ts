import { isObject, type Json, member } from "#json/value";
import { type Message, revisionOf } from "./message.ts";

const PLAIN = /^(?!=\?base64\?)[!-~]([ -~]*[!-~])?$/;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** The headers of streamable HTTP, which a client on standard input cannot send for itself. */
export class McpHeaders {
  session: string | undefined;
  #revision: string | undefined;
  readonly #inputSchemas = new Map<Json | undefined, Json | undefined>();

  /** Takes what later headers need from the response to `initialize` or `tools/list`. */
  learn(method: string | undefined, response: string): void {
    if (method !== "initialize" && method !== "tools/list") return;
    let result: Json | undefined;
    try {
      result = member(JSON.parse(response) as Json, "result");
    } catch {
      // The proxy reports a message that it cannot read.
      return;
    }
    const revision = member(result, "protocolVersion");
    if (typeof revision === "string") this.#revision = revision;
    for (const tool of [member(result, "tools") ?? []].flat()) {
      this.#inputSchemas.set(member(tool, "name"), member(tool, "inputSchema"));
    }
  }

  /** Without a message, those of a GET or a DELETE. */
  of(message?: Message): Record<string, string> {
    const headers: Record<string, string> = {};
    if (this.session !== undefined && message?.method !== "initialize") headers["mcp-session-id"] = this.session;
    const own = message && revisionOf(message);
    const revision = own ?? this.#revision;
    if (revision !== undefined) headers["mcp-protocol-version"] = revision;
    if (own === undefined || message?.method === undefined) return headers;

    // From revision 2026-07-28, headers repeat parts of the body. They are made from the body as masked.
    const { method, params } = message;
    headers["mcp-method"] = method;
    const name = member(params, "name") ?? member(params, "uri") ?? member(params, "taskId");
    if (typeof name === "string") headers["mcp-name"] = encode(name);
    if (method === "tools/call") addParams(headers, this.#inputSchemas.get(name), member(params, "arguments"));
    return headers;
  }
}

function addParams(headers: Record<string, string>, schema: Json | undefined, value: Json | undefined): void {
  if (isObject(value)) {
    for (const [key, item] of Object.entries(value))
      addParams(headers, member(member(schema, "properties"), key), item);
  }
  const name = member(schema, "x-mcp-header");
  if (typeof name === "string" && TOKEN.test(name) && value !== undefined && typeof value !== "object") {
    headers[`mcp-param-${name}`] = encode(String(value));
  }
}

function encode(text: string): string {
  return PLAIN.test(text) ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}
