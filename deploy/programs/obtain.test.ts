import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { newDataFolder, removeFolder } from "#test/support/interlock";
import { obtainNats, obtainPostgres } from "./obtain.ts";

let folder: string;
beforeEach(async () => void (folder = await newDataFolder({ database: false })));
afterEach(async () => {
  vi.unstubAllEnvs();
  await removeFolder(folder);
});

function script(path: string, body: string) {
  mkdirSync(join(folder, path, ".."), { recursive: true });
  writeFileSync(join(folder, path), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

test("a binary that is too old is passed over", async () => {
  script("old/nats-server", "echo nats-server: v2.9.10");
  script("new/nats-server", "echo nats-server: v2.10.1");
  vi.stubEnv("PATH", `${folder}/old:${folder}/new`);
  expect((await obtainNats(() => {})).path).toMatch(/new\/nats-server$/);
});

test("when the package manager fails, it says what was tried, why it failed and what to do", async () => {
  script("brew", "echo no such formula >&2; exit 1");
  script("id", "echo 65534");
  vi.stubEnv("PATH", folder);
  const say = vi.fn();
  await expect(obtainPostgres(say, 99)).rejects.toThrow(/PostgreSQL 99 .* set DATABASE_URL[^]*no such formula/);
  expect(say).toHaveBeenCalledWith(expect.stringContaining("brew install postgresql@99"));
});

test("the PostgreSQL that was fetched for a first start serves the later ones, which name its version", async () => {
  script("postgresql/usr/lib/postgresql/98/bin/postgres", "echo 'postgres (PostgreSQL) 98.1'");
  // Under root another account runs it.
  chmodSync(folder, 0o755);
  vi.stubEnv("INTERLOCK_CACHE_DIR", folder);
  const say = vi.fn();
  expect((await obtainPostgres(say, 98)).path).toMatch(/98\/bin\/postgres$/);
  expect(say).not.toHaveBeenCalled();
});
