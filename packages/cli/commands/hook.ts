import { Argument, type Command } from "commander";
import { PACKAGE_ROOT } from "#core/package-root";
import { DEFAULT_AGENT, DEFAULT_TIMEOUT_SECONDS } from "#hook/options";
import { claudeCodeSettings } from "#hook/settings";
import { AccessService } from "#proto/access";
import { findSettings } from "#sdk/settings";
import { printLine, withJson } from "../output.ts";
import { call } from "../remote.ts";

const ASK = "hand a hold that names no group to Claude Code's own prompt";

export function define(hook: Command): void {
  // Here for the help alone: hook-start.ts runs it.
  hook
    .command("claude-code")
    .description("decide the tool call or result on standard input")
    .option("--agent <name>", `the agent (default: the key's own, or ${DEFAULT_AGENT})`)
    .option("--ask", ASK)
    .option("--timeout <seconds>", `refuse if there is no decision by then (default: ${DEFAULT_TIMEOUT_SECONDS})`);

  withJson(hook.command("setup"))
    .description("make an agent key, and print the settings to add to Claude Code; changes no file")
    .addArgument(new Argument("[product]").choices(["claude-code"]))
    .option("--agent <name>", "the agent that the key decides for", DEFAULT_AGENT)
    .option("--ask", ASK)
    .action(async (_product: unknown, { agent, ask = false }: { agent: string; ask?: boolean }) => {
      const { key = "" } = await call(AccessService.method.createKey, {
        role: "agent",
        agent,
        name: "Claude Code hook",
      });
      const program = [process.execPath, `${PACKAGE_ROOT}/dist/hook.cjs`];
      printLine(JSON.stringify(claudeCodeSettings({ url: findSettings().url, key, agent, ask, program }), null, 2));
      process.stderr.write("Merge this into ~/.claude/settings.json. It holds a key, so do not commit it.\n");
    });
}
