import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect } from "@nats-io/transport-node";
import { PACKAGE_ROOT } from "#core/package-root";
import { secretsIn } from "#deploy/configuration/secrets";
import { queryOnce } from "#test/support/database";
import { startInterlock, type OwnInterlock } from "#test/support/interlock";

let interlock: OwnInterlock;
beforeAll(async () => void (interlock = await startInterlock({ services: [] })));
afterAll(() => interlock.stop());

test("PostgreSQL asks for its password and syncs every commit", async () => {
  const stranger = Object.assign(new URL(interlock.databaseUrl), { password: "wrong" }).href;
  await expect(queryOnce(stranger, "select 1")).rejects.toThrow(/password authentication failed/);
  expect(await interlock.sql("select current_setting('fsync') a, current_setting('synchronous_commit') b")).toEqual([
    { a: "on", b: "on" },
  ]);
});

test("NATS lets a service in, and nobody with its name alone", async () => {
  await (await interlock.natsAs("risk")).close();
  await expect(connect({ servers: interlock.natsUrl, user: "risk", pass: "wrong" })).rejects.toThrow(/authorization/i);
});

test("servers come back after kill -9 on the same ports, with what was committed", async () => {
  await interlock.sql("create table kept as select 7 as n");
  await interlock.kill("postgres");
  await interlock.kill("nats");
  await interlock.ready();
  expect(await interlock.sql("select n from kept")).toEqual([{ n: 7 }]);
  await (await interlock.natsAs("risk")).close();
});

test("a second launcher on the folder is refused", async () => {
  await expect(startInterlock({ dataFolder: interlock.dataFolder })).rejects.toThrow(/already running/);
});

test("a service whose launcher died while it was loading does not stay behind", async () => {
  const env = { NATS_URL: interlock.natsUrl, NATS_PASSWORD: secretsIn(interlock.dataFolder).nats_passwords.firewall };
  const service = fork(join(PACKAGE_ROOT, "dist/services/firewall/main.js"), { env, execArgv: [], stdio: "ignore" });
  service.disconnect();
  expect(await once(service, "exit")).toEqual([0, null]);
});
