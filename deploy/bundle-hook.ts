// Claude Code starts the hook twice for each tool call. Node starts one CommonJS file far sooner than a tree of modules.
import { join } from "node:path";
import { build } from "rolldown";
import { PACKAGE_ROOT } from "#core/package-root";

await build({
  input: join(PACKAGE_ROOT, "dist/packages/hook/main.js"),
  platform: "node",
  // Loaded only for a call that holds a mask.
  external: ["#arguments/arguments"],
  output: { file: join(PACKAGE_ROOT, "dist/hook.cjs"), format: "cjs", minify: true },
});
