import { execFile, execFileSync } from "node:child_process";
import { promisify } from "node:util";

export const run = promisify(execFile);

export const IS_ROOT: boolean = process.getuid?.() === 0;

export interface Account {
  uid: number;
  gid: number;
}

/** Who runs a program that refuses root: `postgres` where the machine has that user, else `nobody`. */
export function unprivilegedAccount(): Account | undefined {
  if (!IS_ROOT) return undefined;
  const id = (flag: string): number =>
    Number(
      execFileSync("/bin/sh", ["-c", `id ${flag} postgres 2>/dev/null || id ${flag} nobody`], { encoding: "utf8" }),
    );
  return { uid: id("-u"), gid: id("-g") };
}
