// What the MCP proxy and the Claude Code hook add to a decision, under the Recommended policy, and how soon the hook ends.
// Usage: node dist/test/bench/adapters.js [CALLS] [STARTS]
import { spawn, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { PACKAGE_ROOT } from "#core/package-root";
import { gatewayAt } from "#hook/gateway";
import { Holds } from "#hook/holds";
import { judge } from "#hook/judge";
import { replyTo } from "#hook/reply";
import { readToolUse } from "#hook/tool-use";
import { readLines } from "#mcp/lines";
import { connect } from "#sdk/index";
import { cleanEnvironment, CLI } from "#test/support/cli";
import { newDataFolder, removeFolder, startInterlock } from "#test/support/interlock";

const CALLS = Number(process.argv[2] ?? 2000);
const STARTS = Number(process.argv[3] ?? 40);
const FILESYSTEM = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-filesystem/dist/index.js");

/** The median milliseconds of each way. They take turns, so that a slow moment falls on all alike. */
async function medians<Name extends string>(
  rounds: number,
  ways: Record<Name, () => unknown>,
): Promise<Record<Name, number>> {
  const timed = Object.entries<() => unknown>(ways).map(([name, way]) => ({ name, way, times: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { way, times } of timed) {
      const began = performance.now();
      await way();
      times.push(performance.now() - began);
    }
  }
  const entries = timed.map(({ name, times }) => [name, times.sort((a, b) => a - b)[rounds >> 1]]);
  return Object.fromEntries(entries) as Record<Name, number>;
}

function ms(value: number): string {
  return `${value.toFixed(2)} ms`;
}

const interlock = await startInterlock({ baseline: "recommended" });
const folder = await newDataFolder({ database: false });
const stops: (() => unknown)[] = [() => interlock.stop(), () => removeFolder(folder)];
try {
  const { url, key } = await interlock.admin.newKey({ role: "agent", agent: "coder" });
  // Extra certificates slow every start of Node alike, which would flatter the ratio.
  const env = { ...cleanEnvironment(), NODE_EXTRA_CA_CERTS: undefined, INTERLOCK_URL: url, INTERLOCK_KEY: key };
  const sdk = await connect({ url, key });
  const path = join(folder, "notes.txt");
  const text = "The lamp arrived with a cracked base. ".repeat(10);
  writeFileSync(path, text);

  const reader = (args: string[]): (() => Promise<void>) => {
    const child = spawn(process.execPath, args, { env, stdio: ["pipe", "pipe", "ignore"] });
    stops.push(() => child.stdin.end());
    let id = 0;
    let answer = (_line: string): void => {};
    void readLines(child.stdout, (line) => answer(line));
    return async () => {
      const params = { name: "read_text_file", arguments: { path } };
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: id++, method: "tools/call", params })}\n`);
      const line = await new Promise<string>((resolve) => (answer = resolve));
      if (!line.includes(text)) throw new Error(`the file was not read: ${line}`);
    };
  };
  const direct = reader([FILESYSTEM, folder]);
  const tool = { name: "read_text_file", kind: "mcp", server: "files" } as const;
  const action = { tool, sessionId: "bench", cwd: process.cwd() };
  const content = { content: [{ type: "text", text }], structuredContent: { content: text } };
  const mcp = await medians(CALLS, {
    proxied: reader([CLI, "mcp", "--server", "files", "--", process.execPath, FILESYSTEM, folder]),
    decided: async () => {
      await sdk.decide({ ...action, params: { path } });
      await direct();
      await sdk.decide({ ...action, type: "tool_result", params: { content, input: { path } } });
    },
  });
  console.log(`MCP proxy: ${ms(mcp.proxied)} a call; the call and its two decisions alone, ${ms(mcp.decided)}`);
  console.log(`  adds ${ms(mcp.proxied - mcp.decided)} (target: under 1 ms)`);

  const params = { command: "git status --short && npm test" };
  const given = {
    hook_event_name: "PreToolUse",
    session_id: "bench",
    cwd: folder,
    tool_name: "Bash",
    tool_input: params,
  };
  const input = JSON.stringify(given);
  const context = {
    gateway: gatewayAt({ url, key }),
    holds: new Holds(folder, key),
    url,
    agent: undefined,
    ask: false,
  };
  const hook = await medians(CALLS, {
    hooked: async () => {
      const use = readToolUse(input);
      if (replyTo(use, await judge(use.action, context)) !== undefined) throw new Error("the hook objected");
    },
    decided: () => sdk.decide({ tool: { name: "Bash", kind: "function" }, sessionId: "bench", cwd: folder, params }),
  });
  console.log(`Hook, once started: ${ms(hook.hooked)}; the decision alone, ${ms(hook.decided)}`);
  console.log(`  adds ${ms(hook.hooked - hook.decided)} (target: under 1 ms)`);

  const start =
    (...args: string[]) =>
    (): void => {
      const { status, stdout } = spawnSync(process.execPath, args, { env, input });
      if (status !== 0 || stdout.length > 0) throw new Error(`${args.join(" ")} objected`);
    };
  writeFileSync(join(folder, "empty.cjs"), "");
  const { empty, ...entries } = await medians(STARTS, {
    empty: start(join(folder, "empty.cjs")),
    "as set up": start(join(PACKAGE_ROOT, "dist/hook.cjs"), "--agent=coder"),
    "interlock hook claude-code": start(join(PACKAGE_ROOT, "dist/packages/cli/bin.cjs"), "hook", "claude-code"),
    "the same through main.js": start(CLI, "hook", "claude-code"),
  });
  console.log(`Hook, from start to exit with its decision; an empty Node process takes ${ms(empty)}`);
  for (const [name, time] of Object.entries(entries)) {
    console.log(`  ${name}: ${ms(time)}, ${(time / empty).toFixed(2)} times (target: under 2)`);
  }
} finally {
  for (const stop of stops.toReversed()) await stop();
}
