import { unescape } from "node:querystring";
import { InterlockError } from "#core/errors";
import type { Json } from "#json/value";
import type { ToolInput } from "#proto/plain";
import { formContent, type Payload, readBody } from "./body.ts";
import { cannotMask, differs } from "./content.ts";

const MAX_TOOL_NAME = 512;
const ESCAPES = /(?:%[0-9a-f]{2})+/gi;
/** Decoded, these would change what the path means. */
const STAYS_ESCAPED = /[%/\\?#\p{C}\p{Zl}\p{Zp}]/gu;

/** A request, read whole, as it is or would be sent. */
export interface Outgoing extends Payload {
  method: string;
  url: URL;
}

/** A captured request's `params`. */
export interface HttpParams {
  method: string;
  /** Without its query, and with its path decoded. */
  url: string;
  query: Json;
  body?: Json;
}

export interface Captured {
  tool: ToolInput;
  params: HttpParams;
  /** What to send, given the parameters that were let through. Only a part that was masked is written anew. */
  requestFor: (cleared: HttpParams) => Promise<Outgoing>;
}

/** Headers are left out: they hold the credentials that the request is meant to carry. */
export async function capture(request: Outgoing): Promise<Captured> {
  const { method, url, ...payload } = request;
  if (!/^https?:$/.test(url.protocol)) throw new InterlockError("invalid", "the URL: must be http or https");
  const path = url.pathname.replace(ESCAPES, (run) => unescape(run).replace(STAYS_ESCAPED, encodeURIComponent));
  const query = formContent(url.search.slice(1));
  const body = await readBody(payload);
  const params = { method, url: url.origin + path, query: query.value, body: body.value };

  const urlFor = (cleared: HttpParams): URL => {
    if (cleared === params) return url;
    if (!cleared.url.startsWith(`${url.origin}/`)) throw cannotMask("the URL's host");
    const masked = new URL(url);
    if (cleared.url !== params.url) masked.pathname = cleared.url.slice(url.origin.length);
    if (differs(cleared.query, query.value)) masked.search = query.write(cleared.query);
    return masked;
  };
  return {
    tool: { name: toolName(`${method} ${path}`), kind: "http", server: hostOf(url) },
    params,
    requestFor: async (cleared) => ({ ...(await body.payloadFor(cleared.body)), method, url: urlFor(cleared) }),
  };
}

/** Neither a port nor a closing dot may take a request out of a rule on its host. */
export function hostOf({ hostname }: URL): string {
  return hostname.replace(/\.$/, "");
}

/** A long one is cut between segments, since half of a card or a credential would no longer be recognised and masked. */
function toolName(name: string): string {
  return (name.length <= MAX_TOOL_NAME ? name : name.slice(0, name.lastIndexOf("/", MAX_TOOL_NAME - 1) + 1)).trimEnd();
}
