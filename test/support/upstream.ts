import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export interface Seen {
  method: string | undefined;
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Upstream {
  url: string;
  seen: Seen[];
  /** Sends a request for any host to this server, with that host in `x-meant-for`. */
  fetch: (url: string, init?: RequestInit) => Promise<Response>;
  close(): void;
}

/** A server on loopback that keeps what it was sent. */
export async function startUpstream(respond: (request: Seen, response: ServerResponse) => unknown): Promise<Upstream> {
  const seen: Seen[] = [];
  const server = createServer((request, response) => {
    const take = (body: Buffer): unknown => {
      const each = { method: request.method, path: request.url ?? "", headers: request.headers, body };
      seen.push(each);
      return respond(each, response);
    };
    buffer(request).then(take, () => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    seen,
    fetch: (meant, init) => {
      const { host, pathname, search } = new URL(meant);
      const headers = new Headers(init?.headers);
      headers.set("x-meant-for", host);
      return fetch(url + pathname + search, { ...init, headers });
    },
    close: () => server.close().closeAllConnections(),
  };
}

export function sendJson(response: ServerResponse, value: unknown): void {
  response.setHeader("content-type", "application/json").end(JSON.stringify(value));
}
