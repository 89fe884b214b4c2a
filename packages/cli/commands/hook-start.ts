/** For `node main.js hook`. The installed command gets to the hook sooner, in bin.cts. Only set-up and help load commander. */
export async function main(args: string[]): Promise<void> {
  const runsHook = args[0] === "claude-code" && !args.includes("--help") && !args.includes("-h");
  if (runsHook) process.getBuiltinModule("node:module").createRequire(import.meta.url)("../bin.cjs");
  else await (await import("../program.ts")).runProgram(["hook", ...args]);
}
