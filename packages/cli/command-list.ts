import type { Command } from "commander";

interface Named {
  name: string;
  summary: string;
}

/** `define` is given the command, and adds its options and action, or its subcommands. */
interface WithCommander extends Named {
  load: () => Promise<{ define: (command: Command) => void }>;
}

/** For a command that cannot spare the time to load commander. It reads its arguments and sets its exit status itself. */
interface Bare extends Named {
  loadBare: () => Promise<{ main: (args: string[]) => Promise<void> }>;
}

/** In the order of `interlock --help`. Only the file of the command that was asked for is loaded. */
export const COMMANDS: readonly (WithCommander | Bare)[] = [
  { name: "up", summary: "run Interlock on this machine", load: () => import("./commands/up.ts") },
  { name: "status", summary: "list the processes of `up`", load: () => import("./commands/status.ts") },
  { name: "console", summary: "print a sign-in link to the console", load: () => import("./commands/console.ts") },
  { name: "demo", summary: "send a minute of example traffic", load: () => import("./commands/demo.ts") },
  { name: "serve", summary: "run one service", load: () => import("./commands/serve.ts") },
  { name: "configure", summary: "write NATS configuration and secrets", load: () => import("./commands/configure.ts") },
  { name: "decide", summary: "decide one action", load: () => import("./commands/decide.ts") },
  { name: "scan", summary: "find secrets, personal data and injections", load: () => import("./commands/scan.ts") },
  { name: "rules", summary: "save, list and change rules", load: () => import("./commands/rules.ts") },
  { name: "policy", summary: "check, test and apply policy files", load: () => import("./commands/policy.ts") },
  { name: "agents", summary: "register, limit and quarantine agents", load: () => import("./commands/agents.ts") },
  { name: "sessions", summary: "inspect and clear sessions", load: () => import("./commands/sessions.ts") },
  { name: "approvals", summary: "answer held actions; manage groups", load: () => import("./commands/approvals.ts") },
  { name: "audit", summary: "read, verify and export the journal", load: () => import("./commands/audit.ts") },
  { name: "mcp", summary: "stand in front of an MCP server", load: () => import("./commands/mcp.ts") },
  {
    name: "hook",
    summary: "stand in front of Claude Code's tools",
    load: () => import("./commands/hook.ts"),
    loadBare: () => import("./commands/hook-start.ts"),
  },
  { name: "keys", summary: "make, list and revoke keys", load: () => import("./commands/keys.ts") },
  { name: "orgs", summary: "make and list organisations", load: () => import("./commands/orgs.ts") },
];
