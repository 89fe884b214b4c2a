import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { newDataFolder, removeFolder } from "#test/support/interlock";
import { secretsIn } from "./secrets.ts";

const folder = await newDataFolder({ database: false });
const path = join(folder, "secrets.json");
const secrets = secretsIn(folder);
afterAll(() => removeFolder(folder));

test("a file that an editor saved with a BOM and CRLF gives the same secrets", () => {
  writeFileSync(path, `\uFEFF${JSON.stringify(secrets, null, "\t").replaceAll("\n", "\r\n")}`);
  expect(secretsIn(folder)).toEqual(secrets);
});

test.each([
  ["is not JSON", JSON.stringify(secrets).slice(0, 60)],
  ["has no admin_key", "null"],
  [
    "has no nats_passwords.risk",
    JSON.stringify({ ...secrets, nats_passwords: { ...secrets.nats_passwords, risk: "" } }),
  ],
])("a file that %s is refused, never replaced", (fault, text) => {
  writeFileSync(path, text);
  expect(() => secretsIn(folder)).toThrow(`${path} ${fault}`);
});

test("no new secrets are made for a database that has its own", () => {
  rmSync(path);
  mkdirSync(join(folder, "postgres"));
  expect(() => secretsIn(folder)).toThrow("is missing");
});
