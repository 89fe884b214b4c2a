// Bundles packages/console into dist/console, unless no file that went into the last bundle has changed.
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { globSync } from "tinyglobby";
import { PACKAGE_ROOT } from "#core/package-root";

const SOURCE = join(PACKAGE_ROOT, "packages/console");
const OUTPUT = join(PACKAGE_ROOT, "dist/console");
const STAMP = join(PACKAGE_ROOT, "dist/.console-built");

const changedAt = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.mtimeMs;

function isCurrent(): boolean {
  if (!existsSync(STAMP) || !existsSync(join(OUTPUT, "index.html"))) return false;
  const inputs = JSON.parse(readFileSync(STAMP, "utf8")) as [string, number][];
  return inputs.every(([path, time]) => changedAt(path) === time);
}

async function bundle(): Promise<void> {
  rmSync(STAMP, { force: true });
  // A test runner sets this to `test`, which would bundle React's development build.
  process.env["NODE_ENV"] = "production";
  const { build, defaultClientConditions } = await import("vite");
  const inputs = new Set(globSync("**", { cwd: SOURCE, absolute: true }));
  inputs.add(join(PACKAGE_ROOT, "package-lock.json")).add(import.meta.filename);
  await build({
    root: SOURCE,
    configFile: false,
    // Relative, so that a proxy can serve the console under any path.
    base: "./",
    logLevel: "warn",
    resolve: { conditions: ["source", ...defaultClientConditions] },
    build: {
      outDir: OUTPUT,
      emptyOutDir: true,
      // The first versions with `light-dark()`.
      target: ["chrome123", "firefox120", "safari17.5"],
      // The content security policy takes fonts only as files.
      assetsInlineLimit: 0,
      reportCompressedSize: false,
      chunkSizeWarningLimit: 1000,
      license: { fileName: "licenses.txt" },
      rolldownOptions: {
        // "use client" is for React on a server, and means nothing here.
        checks: { moduleLevelDirective: false },
      },
    },
    plugins: [
      {
        name: "list-inputs",
        buildEnd() {
          for (const id of this.getModuleIds()) {
            if (isAbsolute(id) && !id.includes("/node_modules/") && existsSync(id)) inputs.add(id);
          }
        },
      },
    ],
  });
  writeFileSync(STAMP, JSON.stringify([...inputs].map((path) => [path, changedAt(path)])));
}

if (!isCurrent()) await bundle();
