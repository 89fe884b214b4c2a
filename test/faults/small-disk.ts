import { appendFile, mkdtemp, rm, rmdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "#deploy/programs/run";

/** JetStream sets the size of the event stream aside from three quarters of what is free. */
const SIZE = "512m";
const BALLAST = "ballast";

export interface SmallDisk {
  folder: string;
  unmount(): Promise<void>;
}

/** A tmpfs on a new temporary folder. Undefined where mounting is not allowed. */
export async function mountSmallDisk(): Promise<SmallDisk | undefined> {
  const folder = await mkdtemp(join(tmpdir(), "interlock-disk-"));
  try {
    await run("mount", ["-t", "tmpfs", "-o", `size=${SIZE},mode=700`, "tmpfs", folder]);
  } catch {
    await rmdir(folder);
    return undefined;
  }
  return { folder, unmount: () => run("umount", ["--lazy", folder]).then(() => rmdir(folder)) };
}

export async function fill({ folder }: SmallDisk): Promise<void> {
  const zeros = Buffer.alloc(8 * 1024 * 1024);
  try {
    for (;;) await appendFile(join(folder, BALLAST), zeros);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
  }
}

export function free({ folder }: SmallDisk): Promise<void> {
  return rm(join(folder, BALLAST));
}
