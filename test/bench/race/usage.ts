import { readFileSync } from "node:fs";
import { SERVICE_NAMES } from "#bus/subjects";
import type { OwnInterlock } from "#test/support/interlock";

/** /proc counts CPU time in hundredths of a second. */
const TICK_MICROSECONDS = 10_000;

export type Usage = Record<string, number>;

/** A file of /proc, or nothing if the process has just ended. */
function proc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

function withChildren(pid: number): number[] {
  return [pid, ...(proc(pid, `task/${pid}/children`).match(/\d+/g) ?? []).map(Number)];
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** With that of its children that have ended. Needs Linux. */
export function cpuMicroseconds(pid: number): number {
  const times = (proc(pid, "stat").split(") ")[1] ?? "").split(" ").slice(11, pid === process.pid ? 13 : 15);
  return sum(times.map(Number)) * TICK_MICROSECONDS;
}

/** The proportional set size, which counts shared pages once across the processes that share them. */
export function megabytes(pid: number): number {
  return Number(/^Pss: +(\d+)/m.exec(proc(pid, "smaps_rollup"))?.[1] ?? 0) / 1024;
}

/** A measure of each process that `up` runs; PostgreSQL's is summed over its backends. */
export function usageOf(interlock: OwnInterlock, measure: (pid: number) => number): Usage {
  const names = [...SERVICE_NAMES, "nats", "postgres"] as const;
  return Object.fromEntries(
    names.map((name) => [name, sum(withChildren(interlock.status(name).pid ?? 0).map(measure))]),
  );
}

export function total(usage: Usage): number {
  return sum(Object.values(usage));
}

/** The CPU that each process, and this one as the client, spends on each request of a run. */
export async function cpuPerRequest(interlock: OwnInterlock, run: () => Promise<{ count: number }>): Promise<Usage> {
  const read = (): Usage => ({ client: cpuMicroseconds(process.pid), ...usageOf(interlock, cpuMicroseconds) });
  const before = read();
  const { count } = await run();
  return Object.fromEntries(Object.entries(read()).map(([name, used]) => [name, (used - (before[name] ?? 0)) / count]));
}

export function describeUsage(usage: Usage, digits: number): string {
  const parts = Object.entries(usage).map(([name, value]) => `${name} ${value.toFixed(digits)}`);
  return `${total(usage).toFixed(digits)} (${parts.join(", ")})`;
}
