import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { newDataFolder, removeFolder } from "#test/support/interlock";
import { claimFolder, processesOn } from "./claim.ts";

let folder: string;
beforeEach(async () => void (folder = await newDataFolder({ database: false })));
afterEach(() => removeFolder(folder));

test("a folder has one holder at a time", async () => {
  const results = await Promise.allSettled([1, 2, 3].map(() => claimFolder(folder)));
  const holders = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  expect(holders).toHaveLength(1);
  holders[0]!.release();
  await expect(claimFolder(folder)).resolves.toBeDefined();
});

test("after a power cut, a pid that another process now has is neither waited for nor ended", async () => {
  const stranger = { pid: process.pid, born: "before the reboot" };
  mkdirSync(join(folder, "run"));
  writeFileSync(
    join(folder, "run/a.json"),
    JSON.stringify({ launcher: stranger, processes: [{ identity: stranger }] }),
  );
  writeFileSync(join(folder, "run/b.json"), "");
  expect(processesOn(folder)).toBeUndefined();
  await expect(claimFolder(folder)).resolves.toBeDefined();
});
