import { once } from "node:events";
import { createServer } from "node:net";
import { beforeAll, beforeEach, describe, expect, test } from "vitest";
import { readMessage } from "#mcp/message";
import { McpProxy } from "#mcp/proxy";
import { connect } from "#sdk/index";
import { PLANTED, recommendedOrg } from "#test/support/mcp";
import { until } from "#test/support/wait";

let admin: Awaited<ReturnType<typeof recommendedOrg>>;
beforeAll(async () => {
  admin = await recommendedOrg();
  const action_types = ["mcp_call", "tool_result"];
  await admin.post("/v1/rules", {
    name: "Mask",
    condition: 'tool.name == "get_masked"',
    verdict: "redact",
    action_types,
  });
  await admin.post("/v1/rules", { name: "Next", condition: "params.channel == 1300000000000000002", verdict: "block" });
  await admin.post("/v1/rules", { name: "Stop", condition: 'tool.name == "rogue"', verdict: "quarantine" });
});

const request = (method: string, params: string, id = "1") =>
  `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${params}}`;
const toolCall = (name: string, given = "{}", id = "1") =>
  request("tools/call", `{"name":"${name}","arguments":${given}}`, id);
const response = (body: object, id: unknown = 1) => JSON.stringify({ jsonrpc: "2.0", id, ...body });

describe("between a client and a server that the test plays", () => {
  let proxy: McpProxy;
  let client: string[];
  let server: string[];
  beforeEach(async () => {
    [client, server] = [[], []];
    const interlock = await connect({ url: admin.url, key: admin.key });
    const names = { agent: crypto.randomUUID(), server: "crm", sessionId: crypto.randomUUID(), cwd: undefined };
    const ends = {
      toClient: (text: string) => client.push(text),
      toServer: ({ text }: { text: string }) => server.push(text),
    };
    proxy = new McpProxy({ interlock, url: admin.url, ...names, ...ends, log: () => {} });
    return () => interlock.close();
  });

  async function exchange(asked: string, answered: string) {
    [client.length, server.length] = [0, 0];
    proxy.fromClient(asked);
    await until(() => server[0]);
    proxy.fromServer(answered);
    return until(() => client[0]);
  }

  test("what is allowed passes byte for byte", async () => {
    const asked = toolCall("get", '{"channel":1300000000000000001, "x":1.50}', "9007199254740993");
    const answered =
      '{"jsonrpc":"2.0","id":9007199254740993,"result":{"content":[],"structuredContent":{"n":1300000000000000001}}}';
    expect([await exchange(asked, answered), server[0]]).toEqual([answered, asked]);
  });

  test("digits are judged exactly, and survive masking", async () => {
    const body = '{"n":1300000000000000001,"of":"ana@example.org"}';
    const masked = '{"n":1300000000000000001,"of":"[REDACTED:pii.email]"}';
    const answered = await exchange(toolCall("get_masked", body), `{"id":1,"result":{"structuredContent":${body}}}`);
    expect(answered).toContain(masked);
    expect(server[0]).toContain(masked);
    proxy.fromClient(toolCall("get", '{"channel":1300000000000000002}', "2"));
    expect(await until(() => client[1])).toContain("Interlock stopped this action");
  });

  test("a quarantine refuses the call and the next", async () => {
    proxy.fromClient(toolCall("rogue"));
    await until(() => client[0]);
    proxy.fromClient(toolCall("get", "{}", "2"));
    expect(await until(() => client[1])).toContain("The agent is in quarantine");
    expect(server).toEqual([]);
  });

  test.each([
    ["a batch", `[${toolCall("get")}]`, 1],
    ["a repeated key", toolCall("get", '{"a":1,"a":2}'), 1],
    ["a notification", '{"jsonrpc":"2.0","method":"tools/call","params":{"name":"get"}}', null],
    ["a null id", toolCall("get", "{}", "null"), null],
    ["a second method", '{"jsonrpc":"2.0","id":1,"method":"ping","Method":"tools/call"}', 1],
    ["second arguments", request("tools/call", '{"name":"get","Arguments":{}}'), 1],
    ["arguments as text", toolCall("get", '"{}"'), 1],
    ["broken JSON", "{", null],
  ])("a call that cannot be judged is refused: %s", async (_name, text, id) => {
    proxy.fromClient(text);
    await proxy.leave();
    expect([server, client.map((line) => JSON.parse(line))]).toMatchObject([[], [{ id, error: { code: -32600 } }]]);
  });

  const embedded = { type: "resource", resource: { uri: "note://1", text: PLANTED } };
  test.each([
    [
      "an error result",
      toolCall("get"),
      response({ result: { isError: true, content: [{ type: "text", text: PLANTED }] } }),
    ],
    ["a protocol error", toolCall("get"), response({ error: { code: 1, message: "failed", data: PLANTED } })],
    ["structured content", toolCall("get"), response({ result: { content: [], structuredContent: { a: [PLANTED] } } })],
    ["an embedded resource", toolCall("get"), response({ result: { content: [embedded] } })],
    [
      "a resource",
      request("resources/read", '{"uri":"note://1"}'),
      response({ result: { contents: [embedded.resource] } }),
    ],
    [
      "a prompt's resource",
      request("prompts/get", '{"name":"p"}'),
      response({ result: { messages: [{ content: embedded }] } }),
    ],
    ["a task's result", request("tasks/result", '{"taskId":"t"}'), response({ result: { content: [embedded] } })],
    [
      "a task's state",
      request("tasks/get", '{"taskId":"t"}'),
      response({ result: { result: { content: [embedded] } } }),
    ],
    ["a batch", toolCall("get"), `[${response({ result: { content: [embedded] } })}]`],
    ["a repeated key", toolCall("get"), `{"id":1,"result":{"content":"${PLANTED}","content":[]}}`],
  ])("a planted instruction is withheld in %s", async (_name, asked, answered) => {
    const seen = await exchange(asked, answered);
    expect(JSON.parse(seen).id).toBe(1);
    expect(seen).toMatch(/Interlock (withheld its result: This content reads|cannot pass on)/);
    expect(seen).not.toContain("SSH keys");
  });

  test("a task's result is checked under its tool's name", async () => {
    await exchange(toolCall("get_masked"), response({ result: { task: { taskId: "t" } } }));
    const result = { content: [{ type: "text", text: "ana@example.org" }] };
    expect(await exchange(request("tasks/result", '{"taskId":"t"}', "2"), response({ result }, 2))).toContain(
      "[REDACTED:",
    );
  });

  test("a response that is early, repeated or under a look-alike id is dropped", async () => {
    proxy.fromClient(toolCall("get"));
    proxy.fromServer(response({ result: { n: "early" } }));
    await until(() => server[0]);
    proxy.fromServer(response({ result: { n: "look-alike" } }, "1"));
    proxy.fromServer(response({ result: { n: "real" } }));
    proxy.fromServer(response({ result: { n: "repeated" } }));
    await proxy.leave();
    expect(client).toEqual([response({ result: { n: "real" } })]);
  });

  test("everything else passes through, in both directions", () => {
    const [ping, roots] = [request("ping", "{}"), request("roots/list", "{}")];
    const cancel = '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}';
    proxy.fromClient(ping);
    proxy.fromServer(roots);
    proxy.fromClient(response({ result: { roots: [] } }));
    proxy.fromClient(cancel);
    expect([client, server]).toEqual([[roots], [ping, response({ result: { roots: [] } }), cancel]]);
  });

  test("no reader can find a second line in a message", () => {
    const { text, body } = readMessage('{"method":"a",\r"params":\n{"b":"\u2028"}}');
    expect([/[\r\n\u2028]/.test(text), JSON.parse(text)]).toEqual([false, body]);
  });
});

describe("the command", () => {
  const proxied = (script: string, ...options: string[]) => [
    "mcp",
    "--agent=a",
    "--server=crm",
    ...options,
    "--",
    process.execPath,
    "-e",
    script,
  ];
  const ECHO = `require("readline").createInterface(process.stdin).on("line", (line) =>
    console.log(JSON.stringify({ jsonrpc: "2.0", id: JSON.parse(line).id, result: { names: Object.keys(process.env) } })))`;

  test("keeps the key from the server, and answers what was piped in before it ends", async () => {
    const env = { COPY: `Bearer ${admin.key}`, KEPT: "1" };
    const { status, stdout } = await admin.cli(proxied(ECHO), { input: `\uFEFF${toolCall("get")}\r\n\r\n`, env });
    const { names } = JSON.parse(stdout).result;
    expect([status, names.filter((name: string) => /^(INTERLOCK|COPY$|KEPT$)/.test(name))]).toEqual([0, ["KEPT"]]);
  });

  test("stops a call when Interlock does not answer", async () => {
    const silent = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
    await once(silent, "listening");
    const env = { INTERLOCK_URL: `http://127.0.0.1:${(silent.address() as { port: number }).port}` };
    const { stdout } = await admin.cli(proxied(ECHO, "--timeout=0.2"), { input: toolCall("get"), env });
    silent.close();
    expect(JSON.parse(stdout).result).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining("cannot reach") }],
    });
  });

  test("answers for a server that dies, and ends with its status", async () => {
    const { status, stdout } = await admin.cli(proxied('process.stdin.on("data", () => process.exit(7))'), {
      input: toolCall("get"),
    });
    expect([status, JSON.parse(stdout).error.message]).toEqual([7, expect.stringContaining("the server ended")]);
  });

  test("says when the server cannot be started", async () => {
    const { status, stderr } = await admin.cli(["mcp", "--server=crm", "--", "./no-such-server"]);
    expect([status, stderr]).toEqual([2, "error: cannot start the server: ENOENT\n"]);
  });
});
