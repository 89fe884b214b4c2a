import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PACKAGE_ROOT } from "#core/package-root";
import { until } from "#test/support/wait";
import type { Contender } from "./load.ts";

export interface Peer extends Contender {
  pid: number;
  stop(): void;
}

/** A peer's binary: the one that an environment variable names, else one installed once into a cache. */
export function peerBinary(
  variable: string,
  pathInCache: string,
  install: (cache: string) => [string, ...string[]],
): string {
  const given = process.env[variable];
  if (given) return given;
  const cache = join(PACKAGE_ROOT, "node_modules/.cache", variable.toLowerCase());
  const binary = join(cache, pathInCache);
  if (existsSync(binary)) return binary;
  const [command, ...args] = install(cache);
  try {
    execFileSync(command, args, { stdio: ["ignore", "ignore", "inherit"] });
  } catch (cause) {
    throw new Error(`could not install the peer with ${command}; set ${variable} to the path of its binary`, { cause });
  }
  return binary;
}

export function peerFolder(): string {
  return mkdtempSync(join(tmpdir(), "interlock-peer-"));
}

/** Runs a server with its output in a file, and waits until its health check passes. */
export async function runPeer(
  binary: string,
  args: string[],
  folder: string,
  health: string,
): Promise<Pick<Peer, "pid" | "stop">> {
  const output = openSync(join(folder, "output.log"), "a");
  const child = spawn(binary, args, { cwd: folder, stdio: ["ignore", output, output] });
  const stop = (): void => {
    child.kill("SIGKILL");
    rmSync(folder, { recursive: true, force: true });
  };
  process.once("exit", stop);
  await until(() =>
    fetch(health).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  return { pid: child.pid ?? 0, stop };
}
