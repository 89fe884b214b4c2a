import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createDatabase } from "#test/support/database";
import { Folder } from "./folder.ts";
import { currentSigner, listedKeys } from "./signing-keys.ts";

test("replicas that share a folder share a key, and a rotation reaches one with a folder of its own", async () => {
  const { database, close } = await createDatabase();
  const root = mkdtempSync(join(tmpdir(), "interlock-"));
  onTestFinished(() => close().then(() => rmSync(root, { recursive: true })));
  const [shared, own] = [new Folder(join(root, "shared")), new Folder(join(root, "own"))];
  const signers = await Promise.all([shared, shared, own].map((folder) => currentSigner(database, folder)));
  const [first, second, apart] = signers.map(({ listed }) => listed.id);
  expect([second === first, apart === first]).toEqual([true, false]);

  await currentSigner(database, shared, { rotate: true });
  expect((await currentSigner(database, own)).listed).toMatchObject({ generation: 2, endorsed_by: apart });
  expect(await listedKeys(database)).toHaveLength(4);
  expect(readFileSync(join(own.path, "key-1.json"), "utf8")).not.toContain("PRIVATE");
  expect(statSync(join(own.path, "key-2.json")).mode & 0o777).toBe(0o600);
});
