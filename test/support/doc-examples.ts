import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { PACKAGE_ROOT } from "#core/package-root";
import { cleanEnvironment } from "./cli.ts";
import type { Client } from "./client.ts";

/** The code blocks in one language of a page under docs/. */
export function examplesIn(page: string, language: string): string[] {
  const blocks = readFileSync(join(PACKAGE_ROOT, "docs", page), "utf8").matchAll(/^```(\w*)\n(.*?)^```$/gms);
  return [...blocks].flatMap(([, given, code = ""]) => (given === language ? [code] : []));
}

/** Runs a module against the built package with this client's key, and gives what it printed. */
export async function runExample(code: string, client: Client, env: NodeJS.ProcessEnv = {}): Promise<string> {
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "--eval", code], {
    cwd: PACKAGE_ROOT,
    env: { ...cleanEnvironment(), INTERLOCK_URL: client.url, INTERLOCK_KEY: client.key, ...env },
  });
  return stdout.trim();
}
