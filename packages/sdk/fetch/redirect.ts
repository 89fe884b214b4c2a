import type { Outgoing } from "./capture.ts";

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const BODY_HEADERS = ["content-type", "content-length", "content-encoding", "content-language", "content-location"];
/** What `fetch` keeps from another origin, and the headers in which model providers take their keys. */
const CREDENTIAL_HEADERS = ["authorization", "proxy-authorization", "cookie", "host", "x-api-key", "api-key"];

/** The request that `fetch` would make next, if this response is a redirect. */
export function redirected(request: Outgoing, { status, headers: given }: Response): Outgoing | undefined {
  const location = REDIRECTS.has(status) ? given.get("location") : null;
  if (location === null) return undefined;
  // A header's bytes arrive as Latin-1, and servers write UTF-8.
  const url = new URL(Buffer.from(location, "latin1").toString(), request.url);
  const { method } = request;
  const becomesGet = status === 303 ? method !== "HEAD" : status <= 302 && method === "POST";
  const headers = new Headers(request.headers);
  if (url.origin !== request.url.origin) for (const name of CREDENTIAL_HEADERS) headers.delete(name);
  if (!becomesGet) return { ...request, url, headers };
  for (const name of BODY_HEADERS) headers.delete(name);
  return { method: "GET", url, headers, bytes: undefined };
}
