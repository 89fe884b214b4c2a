import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** Names one process for good: a pid alone is given out again, after a reboot above all. */
export interface Identity {
  pid: number;
  born: string;
}

/** Undefined when no such process runs. One that has ended but was not yet collected by its parent does not run. */
export function identify(pid: number): Identity | undefined {
  const [state, born] = process.platform === "linux" ? fromProc(pid) : fromPs(pid);
  return state === undefined || born === undefined || state.startsWith("Z") ? undefined : { pid, born };
}

export function isRunning({ pid, born }: Identity): boolean {
  return identify(pid)?.born === born;
}

function fromProc(pid: number): (string | undefined)[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return [fields[0], `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${fields[19]}`];
  } catch {
    return [];
  }
}

function fromPs(pid: number): (string | undefined)[] {
  const env = { ...process.env, TZ: "UTC", LC_ALL: "C" };
  const { stdout } = spawnSync("ps", ["-o", "stat=,lstart=", "-p", String(pid)], { encoding: "utf8", env });
  return /(\S+)\s+(.*\S)/.exec(stdout)?.slice(1) ?? [];
}

/** Signals a process that may just have ended. A negative pid names a process group. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}
