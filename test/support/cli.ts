import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { PACKAGE_ROOT } from "#core/package-root";
import { askRun } from "./run.ts";

export const CLI: string = join(PACKAGE_ROOT, "dist/packages/cli/main.js");

export interface CliOptions {
  input?: string | Uint8Array;
  env?: NodeJS.ProcessEnv;
  cwd?: string;
}

export interface CliResult {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** The environment less whatever would point a test at the developer's own Interlock or servers. */
export function cleanEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^(INTERLOCK_(?!CACHE)|NATS_|DATABASE_|OTEL_)/.test(name),
  );
  return { ...Object.fromEntries(kept), INTERLOCK_DATA_DIR: join(PACKAGE_ROOT, "dist", "no-data") };
}

/** Starts the built `interlock` command, for a test that talks to it while it runs. */
export async function spawnCli(args: string[], options: CliOptions = {}): Promise<ChildProcessWithoutNullStreams> {
  await askRun("build");
  return spawn(process.execPath, [CLI, ...args], { cwd: options.cwd, env: { ...cleanEnvironment(), ...options.env } });
}

/** Runs the built `interlock` command to its end. */
export async function runCli(args: string[], options: CliOptions = {}): Promise<CliResult> {
  const child = await spawnCli(args, options);
  // A command may end without reading its input.
  child.stdin.on("error", () => {}).end(options.input);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { status: child.exitCode, stdout, stderr };
}
