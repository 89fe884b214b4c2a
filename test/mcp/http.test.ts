import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import {
  createMcpHandler,
  fromJsonSchema,
  McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { HttpUpstream } from "#mcp/http-upstream";
import { readMessage } from "#mcp/message";
import { examplesIn } from "#test/support/doc-examples";
import { connectThrough, PLANTED, recommendedOrg, textOf } from "#test/support/mcp";
import { until } from "#test/support/wait";

/** Serves `handle` on loopback, and notes the requests. */
async function serve(handle: (request: Request) => Response | Promise<Response>) {
  const requests: Request[] = [];
  const server = createServer((incoming, outgoing) => {
    const closed = new AbortController();
    outgoing.on("close", () => closed.abort());
    const { method, headers } = incoming;
    const body = method === "POST" ? Readable.toWeb(incoming) : undefined;
    const request = new Request(url, { method, headers, body, duplex: "half", signal: closed.signal } as RequestInit);
    requests.push(request);
    void (async () => {
      const response = await handle(request);
      outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
      await pipeline(response.body ?? [], outgoing);
    })().catch(() => {});
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as { port: number }).port}/mcp`;
  return { url, requests };
}

function crm(slow: string[]) {
  const server = new McpServer({ name: "crm", version: "1" });
  const inputSchema = fromJsonSchema<{ who: string }>({
    type: "object",
    properties: { who: { type: "string", "x-mcp-header": "Who" } },
  } as never);
  server.registerTool("find", { inputSchema }, ({ who }) => ({ content: [{ type: "text", text: `found ${who}` }] }));
  server.registerTool("get_slowly", {}, async ({ mcpReq }) => {
    slow.push("started");
    await once(mcpReq.signal, "abort");
    slow.push("cancelled");
    return { content: [] };
  });
  server.registerResource("note", "note://1", {}, () => ({ contents: [{ uri: "note://1", text: PLANTED }] }));
  return server;
}

test.each(["2025-11-25", "2026-07-28"])("a streamable HTTP server of revision %s", async (revision) => {
  const admin = await recommendedOrg();
  await admin.post("/v1/rules", { name: "Mask", condition: "size(firewall.emails) > 0", verdict: "redact" });
  await admin.post("/v1/rules", { name: "Nobody is looked up", condition: 'params.who == "nobody"', verdict: "block" });
  const modern = revision === "2026-07-28";
  const slow: string[] = [];
  const sessionful = crm(slow);
  const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => "s-1" });
  await sessionful.connect(transport);
  const handler = createMcpHandler(() => crm(slow));
  const { url, requests } = await serve((request) =>
    modern ? handler.fetch(request) : transport.handleRequest(request),
  );

  const args = examplesIn("mcp.md", "sh")[0]!
    .trim()
    .replace(/https:\S+/, url)
    .split(" ")
    .slice(1);
  const versionNegotiation = { mode: modern ? { pin: revision } : ("legacy" as const) };
  const client = await connectThrough(admin, args, { env: { CRM_TOKEN: "for-crm" }, versionNegotiation });
  onTestFinished(() => client.close());
  const find = async (who: string) => textOf(await client.callTool({ name: "find", arguments: { who } }));

  await client.listTools();
  expect(await find("Zoë")).toBe("found Zoë");
  expect(await find("ana@example.org")).toBe("found [REDACTED:pii.email]");
  expect(await find("nobody")).toBe("Interlock stopped this action: Nobody is looked up");
  await expect(client.readResource({ uri: "note://1" })).rejects.toThrow("withheld its result");

  const cancel = new AbortController();
  client.callTool({ name: "get_slowly" }, { signal: cancel.signal }).catch(() => {});
  await until(() => slow.includes("started"));
  cancel.abort();
  await until(() => slow.includes("cancelled"));

  if (!modern) {
    const changed = new Promise((resolve) =>
      client.setNotificationHandler("notifications/tools/list_changed", resolve),
    );
    await until(() => requests.some(({ method }) => method === "GET"));
    sessionful.sendToolListChanged();
    await changed;
  }
  await client.close();
  const last = requests.at(-1)!;
  expect([last.method, last.headers.get("mcp-protocol-version")]).toEqual([modern ? "POST" : "DELETE", revision]);
  expect(new Set(requests.map(({ headers }) => headers.get("authorization")))).toEqual(new Set(["Bearer for-crm"]));
});

async function outcomeOf(handle: (request: Request) => Response) {
  const { url } = await serve(handle);
  let outcome: string | undefined;
  const upstream = new HttpUpstream(
    url,
    {},
    {
      fromServer: (text) => (outcome ??= text),
      awaits: () => outcome === undefined,
      giveUp: (_id, why) => (outcome ??= why),
    },
  );
  onTestFinished(() => upstream.kill());
  upstream.send(readMessage('{"jsonrpc":"2.0","id":1,"method":"ping"}'));
  return until(() => outcome);
}

test("a stream that ends early is resumed, and digits survive it", async () => {
  const answer = '{"id":1,"result":{"n":1300000000000000001}}';
  const stream = ({ headers }: Request) =>
    new Response(headers.get("last-event-id") === "e-1" ? `data: ${answer}\n\n` : "id: e-1\nretry: 1\ndata:\n\n", {
      headers: { "content-type": "text/event-stream" },
    });
  expect(await outcomeOf(stream)).toBe(answer);
});

test.each([401, 307, 500])("HTTP %i ends the request, and its page is not passed on", async (status) => {
  expect(await outcomeOf(() => new Response(PLANTED, { status }))).toBe(
    `the server answered HTTP ${status} with no response`,
  );
});
