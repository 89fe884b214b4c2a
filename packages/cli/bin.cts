#!/usr/bin/env node
// The `interlock` command. It is CommonJS because starting Node's module loader would take a quarter of the hook's time.

const [command, product, ...options] = process.argv.slice(2);

if (command === "hook" && product === "claude-code" && !options.some((word) => word === "--help" || word === "-h")) {
  try {
    require("../../hook.cjs");
  } catch {
    // Claude Code runs the tool after any status but this one.
    process.exitCode = 2;
    process.stderr.write("Interlock's hook could not be loaded: install Interlock again, or run `npm run build`.\n");
  }
} else {
  void import("./main.ts");
}
