import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { InterlockError } from "#core/errors";
import { HttpUpstream } from "#mcp/http-upstream";
import { readLines } from "#mcp/lines";
import { McpProxy } from "#mcp/proxy";
import { stdioUpstream, withoutKey } from "#mcp/stdio-upstream";
import type { Upstream } from "#mcp/upstream";
import { connect } from "#sdk/connect";
import { findSettings } from "#sdk/settings";
import { decimalNumber } from "../input.ts";
import { printLine } from "../output.ts";
import { visible } from "../terminal.ts";

interface McpOptions {
  agent?: string;
  server: string;
  url?: string;
  header?: Record<string, string>;
  bearerEnv?: string;
  session?: string;
  cwd?: string;
  timeout: number;
}

export function define(mcp: Command): void {
  mcp
    .description("Serves MCP on standard input and output, and passes to the server what Interlock lets through.")
    .argument("[command...]", "the stdio server to run, after --")
    .option("--agent <name>", "the agent that makes the calls (an agent key needs none)")
    .requiredOption("--server <name>", "what rules call this server, as tool.server")
    .option("--url <address>", "a streamable HTTP server, in the place of a command")
    .option("--header <name:value>", "a header for that server (repeatable)", header)
    .option("--bearer-env <variable>", "the environment variable that holds that server's token")
    .option("--session <id>", "share one session between proxies (default: a new one)")
    .option("--cwd <folder>", "the folder that the server's relative paths start from (default: this one)")
    .option("--timeout <seconds>", "how long to try to reach Interlock for each decision", decimalNumber, 10)
    .passThroughOptions()
    .action(serve);
}

async function serve(command: string[], options: McpOptions): Promise<void> {
  if (command.length > 0 === (options.url !== undefined)) {
    throw new InterlockError("invalid", "give either the server's command after --, or --url");
  }
  const { url, key } = findSettings();
  const interlock = await connect({ url, key, timeoutMs: options.timeout * 1000 });
  const proxy = new McpProxy({
    interlock,
    url,
    agent: options.agent,
    server: options.server,
    sessionId: options.session ?? randomUUID(),
    cwd: options.url === undefined ? resolve(options.cwd ?? ".") : options.cwd,
    toClient: printLine,
    toServer: (message) => server.send(message),
    log: (line) => void process.stderr.write(`interlock: ${visible(line)}\n`),
  });
  const server: Upstream =
    options.url === undefined
      ? stdioUpstream(command, withoutKey(process.env, key), proxy)
      : new HttpUpstream(options.url, headersOf(options), proxy);

  // However the client leaves, its approvals are withdrawn and the server is ended before this process is.
  const stop = (): void => server.kill();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, stop);
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners("error").on("error", stop);
  const served = readLines(process.stdin, (line) => proxy.fromClient(line)).then(async () => {
    await proxy.leave();
    server.close();
    return server.ended;
  });
  try {
    process.exitCode = await Promise.race([served, server.ended]);
  } finally {
    process.stdin.destroy();
    server.kill();
    await proxy.serverEnded();
    await interlock.close();
  }
}

function header(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([\w-]+):(.*)$/.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError("It must be NAME:VALUE.");
  return { ...earlier, [name.toLowerCase()]: value.trim() };
}

function headersOf({ header: headers = {}, bearerEnv }: McpOptions): Record<string, string> {
  if (bearerEnv === undefined) return headers;
  const token = process.env[bearerEnv];
  if (!token) throw new InterlockError("invalid", "--bearer-env: that variable is not set");
  return { ...headers, authorization: `Bearer ${token.trim()}` };
}
