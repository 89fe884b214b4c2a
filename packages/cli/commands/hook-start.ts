import { createRequire } from "node:module";

/** Runs the hook from its bundle, which reads the command line itself. Only set-up and help load commander. */
export async function main(args: string[]): Promise<void> {
  if (args[0] !== "claude-code" || args.includes("--help") || args.includes("-h")) {
    return (await import("../program.ts")).runProgram(["hook", ...args]);
  }
  try {
    createRequire(import.meta.url)("../../../hook.cjs");
  } catch {
    // Claude Code runs the tool after any status but this one.
    process.exitCode = 2;
    process.stderr.write("Interlock's hook could not be loaded: install Interlock again, or run `npm run build`.\n");
  }
}
