import { randomUUID } from "node:crypto";
import { chmodSync, chownSync, copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect, headers } from "@nats-io/transport-node";
import { generate } from "selfsigned";
import { afterEach, expect, test } from "vitest";
import { methodSubject } from "#bus/subjects";
import { choosePort } from "#deploy/local/ports";
import { spawnServer, Supervised } from "#deploy/local/supervised";
import { obtainNats } from "#deploy/programs/obtain";
import { AccessService } from "#proto/access";
import { runCli, spawnCli } from "#test/support/cli";
import { createDatabase } from "#test/support/database";
import { newDataFolder, removeFolder, startInterlock, type StartOptions } from "#test/support/interlock";
import { until } from "#test/support/wait";

const cleanUps: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).toReversed()) await cleanUp();
});

async function temporaryFolder() {
  const folder = await newDataFolder({ database: false });
  cleanUps.push(() => removeFolder(folder));
  return folder;
}

async function runNats(file: string) {
  const program = await obtainNats(console.error);
  const spawn = () => spawnServer(program, ["--config", file]);
  const quiet = { changed() {}, output() {} };
  const server = new Supervised({ name: "nats", spawn, readyLine: /Server is ready/, stopSignal: "SIGINT" }, quiet);
  cleanUps.push(() => server.stop());
  await server.start();
}

async function runForeignNats(configuration: object) {
  const [file, listen] = [join(await temporaryFolder(), "nats.conf"), `127.0.0.1:${await choosePort(0)}`];
  writeFileSync(file, JSON.stringify({ listen, ...configuration }));
  await runNats(file);
  return listen;
}

async function start(options: StartOptions) {
  const interlock = await startInterlock(options);
  cleanUps.push(() => interlock.stop());
  return interlock;
}

async function login(servers: string, user: string, pass: string, inboxPrefix?: string) {
  const connection = await connect({ servers, user, pass, inboxPrefix });
  cleanUps.push(() => connection.close());
  return connection;
}

async function makeCertificate(folder: string) {
  const [certificate, key] = [join(folder, "server.crt"), join(folder, "server.key")];
  const altNames = [{ type: 2 as const, value: "localhost" }];
  const made = await generate([{ name: "commonName", value: "localhost" }], {
    algorithm: "sha256",
    extensions: [{ name: "subjectAltName", altNames }],
  });
  writeFileSync(certificate, made.cert);
  writeFileSync(key, made.private);
  return { certificate, key };
}

test("configure writes what NATS and `serve` need, and changes no secret when run again", async () => {
  const [folder, listen] = [await temporaryFolder(), `127.0.0.1:${await choosePort(0)}`];
  const configure = () => runCli(["configure", folder, "--listen", listen, "--store", folder, "--json"]);
  const { files } = JSON.parse((await configure()).stdout) as { files: string[] };
  const read = () => files.map((file) => [statSync(file).mode & 0o777, readFileSync(file, "utf8")]);
  const first = read();
  await configure();
  expect(read()).toEqual(first.map(([, text]) => [0o600, text]));

  // The service starts first, and waits for its server.
  const [name, password] = readFileSync(join(folder, "firewall.env"), "utf8").trim().split("=");
  const firewall = await spawnCli(["serve", "firewall"], { env: { NATS_URL: listen, [name!]: password } });
  cleanUps.push(() => firewall.kill("SIGKILL"));
  let log = "";
  firewall.stdout.on("data", (chunk) => (log += chunk));
  await runNats(join(folder, "nats.conf"));
  await until(() => log.includes('"ready"'));
  firewall.kill("SIGTERM");
  await until(() => firewall.exitCode === 0);
});

test("services reach existing servers over TLS, and refuse a certificate that they cannot trust", async () => {
  const [folder, port] = [await temporaryFolder(), await choosePort(0)];
  const { certificate, key } = await makeCertificate(folder);
  const tls = ["--tls-cert", certificate, "--tls-key", key];
  await runCli(["configure", folder, "--listen", `127.0.0.1:${port}`, "--store", folder, ...tls]);
  await runNats(join(folder, "nats.conf"));

  const host = await start({ services: [] });
  const cluster = join(host.dataFolder, "postgres");
  for (const name of ["server.crt", "server.key"]) {
    copyFileSync(join(folder, name), join(cluster, name));
    chownSync(join(cluster, name), statSync(cluster).uid, statSync(cluster).gid);
    chmodSync(join(cluster, name), 0o600);
  }
  await host.sql("alter system set ssl = on");
  await host.sql("select pg_reload_conf()");

  const NATS_URL = `tls://localhost:${port}`;
  const DATABASE_URL = `${host.databaseUrl.replace("127.0.0.1", "localhost")}?sslmode=verify-full&sslrootcert=${certificate}`;
  const env = { NATS_URL, NATS_CA_FILE: certificate, DATABASE_URL };
  const interlock = await start({ dataFolder: folder, services: ["registry", "gateway"], env });
  expect((await interlock.admin.get("/v1/me")).body.role).toBe("admin");
  const encrypted = await host.sql(
    "select distinct ssl from pg_stat_ssl join pg_stat_activity using (pid) where application_name = 'interlock-registry'",
  );
  expect(encrypted).toEqual([{ ssl: true }]);

  const doubter = await runCli(["serve", "firewall"], { env: { NATS_URL, NATS_PASSWORD: randomUUID() } });
  expect([doubter.status, doubter.stdout]).toEqual([1, expect.stringContaining("certificate")]);
});

test.each([
  ["nats", /lets anyone connect.*interlock configure/],
  ["tls", /does not support 'tls'/],
])("a plain server that is open to all is refused under %s://", async (scheme, message) => {
  const env = { NATS_URL: `${scheme}://${await runForeignNats({})}`, NATS_PASSWORD: randomUUID() };
  const { status, stdout } = await runCli(["serve", "firewall"], { env });
  expect([status, stdout]).toEqual([1, expect.stringMatching(message)]);
});

test("as a leaf of an existing cluster, Interlock has its own account and changes no other login", async () => {
  const [password, leafPort] = [randomUUID(), await choosePort(0)];
  const hub = await runForeignNats({
    leafnodes: { listen: `127.0.0.1:${leafPort}` },
    accounts: {
      SHOP: { users: [{ user: "shop", password }] },
      INTERLOCK: { users: ["interlock-leaf", "platform"].map((user) => ({ user, password })) },
    },
  });
  const { url, close } = await createDatabase({ migrated: false });
  await close();
  const interlock = await start({
    services: ["decision", "firewall", "journal", "registry", "policy", "gateway"],
    env: { DATABASE_URL: url, NATS_LEAF_URL: `nats://interlock-leaf:${password}@127.0.0.1:${leafPort}` },
  });

  const platform = await login(hub, "platform", password, "_INBOX.default.hub");
  const action = JSON.stringify({ agent: { name: "bot" }, tool: { name: "search" } });
  const asJson = headers();
  asJson.set("Content-Type", "application/json");
  const answer = await until(() => platform.request("interlock.v1.default.decide", action, { headers: asJson }));
  expect(answer.json()).toMatchObject({ verdict: "allow" });
  await expect(platform.request(methodSubject(AccessService.method.authenticate))).rejects.toThrow(/no responders/i);

  await expect(connect({ servers: hub, token: interlock.adminKey })).rejects.toThrow(/authorization/i);
  await interlock.halt("registry");
  const shop = await login(hub, "shop", password);
  await expect(shop.request("interlock.v1.default.decide", action)).rejects.toThrow(/no responders/i);
});

test("on a three-node cluster, keys are admitted and ended on every node, also with one node dead", async () => {
  const interlock = await start({ services: ["registry", "gateway"], natsNodes: 3 });
  const [, ...survivors] = interlock.natsUrl.split(",");
  await interlock.halt("nats", 0);
  const { id, key } = await until(async () => {
    const { status, body } = await interlock.admin.post("/v1/keys", { role: "viewer" });
    return status === 201 && body;
  });
  const connections = await Promise.all(
    survivors.map((servers) => until(() => connect({ servers, token: key, reconnect: false }))),
  );
  await interlock.admin.delete(`/v1/keys/${id}`);
  await Promise.all(connections.map((connection) => connection.closed()));
  expect(connections.map((connection) => connection.isClosed())).toEqual([true, true]);
});
