import { randomUUID } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import { globSync } from "tinyglobby";
import { InterlockError } from "#core/errors";
import { makePrivateFolder, writePrivateFile } from "../configuration/private-file.ts";
import { identify, type Identity, isRunning, signal } from "./identity.ts";

/** How long the processes of a launcher that died get to stop by themselves. None needs it to keep its data. */
const ORPHAN_GRACE_MS = 500;

export interface ProcessStatus {
  name: string;
  /** Null between a death and the restart. */
  pid: number | null;
  ready: boolean;
  restarts: number;
  port?: number | undefined;
}

export interface ClaimedProcess extends ProcessStatus {
  identity?: Identity | undefined;
}

interface ClaimFile {
  launcher?: Identity | undefined;
  processes: ClaimedProcess[];
}

/** A launcher's hold on a data folder. Its file also tells `status`, and the next launcher, what was started. */
export interface Claim {
  record(processes: ClaimedProcess[]): void;
  release(): void;
}

/** Takes the folder, or refuses if a launcher runs on it. Ends whatever an earlier launcher left running. */
export async function claimFolder(folder: string): Promise<Claim> {
  makePrivateFolder(join(folder, "run"));
  const path = join(folder, "run", `${randomUUID()}.json`);
  const launcher = identify(process.pid);
  const claim: Claim = {
    record: (processes) => writePrivateFile(path, { launcher, processes }, { flush: false }),
    release: () => rmSync(path, { force: true }),
  };

  // Each launcher writes its claim before it looks for others, so two can never both go on. Two that start together
  // may both step back, and a random pause then parts them.
  const abandoned = await pRetry(
    () => {
      claim.record([]);
      const others = claimsOn(folder).filter((other) => other.path !== path);
      const live = others.find(isLive);
      if (live === undefined) return others;
      claim.release();
      throw new InterlockError("conflict", `Interlock is already running on ${folder} (pid ${live.launcher?.pid})`);
    },
    { retries: 2, minTimeout: 40, randomize: true },
  );
  for (const other of abandoned) {
    await endOrphans(other.processes.flatMap(({ identity }) => identity ?? []));
    rmSync(other.path, { force: true });
  }
  return claim;
}

/** Undefined when no launcher runs on the folder. */
export function processesOn(folder: string): ProcessStatus[] | undefined {
  const running = claimsOn(folder).find((claim) => isLive(claim) && claim.processes.length > 0);
  return running?.processes.map(({ identity, ...status }) =>
    identity !== undefined && isRunning(identity) ? status : { ...status, pid: null, ready: false },
  );
}

function isLive({ launcher }: ClaimFile): boolean {
  return launcher !== undefined && isRunning(launcher);
}

function claimsOn(folder: string): (ClaimFile & { path: string })[] {
  return globSync("*.json", { cwd: join(folder, "run"), absolute: true }).map((path) => {
    try {
      return { path, ...(JSON.parse(readFileSync(path, "utf8")) as ClaimFile) };
    } catch {
      // Released just now, or emptied by a power cut.
      return { path, processes: [] };
    }
  });
}

async function endOrphans(orphans: Identity[]): Promise<void> {
  const deadline = Date.now() + ORPHAN_GRACE_MS;
  while (orphans.some(isRunning)) {
    if (Date.now() > deadline) for (const { pid } of orphans.filter(isRunning)) signal(pid, "SIGKILL");
    await sleep(20);
  }
}
