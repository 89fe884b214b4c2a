import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runCli, spawnCli } from "#test/support/cli";
import { Interlock } from "#test/support/client";
import { newDataFolder, removeFolder } from "#test/support/interlock";
import { until } from "#test/support/wait";
import { identify } from "./identity.ts";

// Under a folder that only its owner can enter, and too long a path for a Unix socket.
const parent = await newDataFolder({ database: false });
const folder = join(parent, `ana's données ${"x".repeat(80)}`);
const connectionFile = join(folder, "connection.json");
const onFolder = ["--data-dir", folder];
const freePorts = ["--port", "0", "--nats-port", "0"];

async function up(...args: string[]) {
  const launcher = await spawnCli(["up", ...onFolder, ...freePorts, ...args]);
  const exit = once(launcher, "exit");
  let output = "";
  for (const stream of [launcher.stdout, launcher.stderr]) stream.on("data", (chunk) => (output += chunk));
  await until(() => launcher.exitCode !== null || output.includes("Ctrl-C"), 90_000);
  if (launcher.exitCode !== null) throw new Error(output);
  return { launcher, exit, output, interlock: new Interlock(JSON.parse(readFileSync(connectionFile, "utf8"))) };
}

async function processes(): Promise<{ name: string; pid: number; ready: boolean }[]> {
  return JSON.parse((await runCli(["status", ...onFolder, "--json"])).stdout).processes;
}

describe("one data folder, from its first start on", () => {
  let running: Awaited<ReturnType<typeof up>>;
  beforeAll(async () => void (running = await up("--replicas", "firewall=2")));
  afterAll(async () => {
    running?.launcher.kill("SIGINT");
    await running?.exit;
    await removeFolder(parent);
  });

  test("every process is ready, and secrets are for the owner alone", async () => {
    const all = await processes();
    expect(all.map(({ name }) => name).join(" ")).toBe(
      "nats postgres decision firewall firewall risk approvals journal registry policy gateway",
    );
    expect(all.every(({ ready }) => ready)).toBe(true);
    for (const name of ["connection.json", "secrets.json"])
      expect(statSync(join(folder, name)).mode & 0o777).toBe(0o600);
    expect(running.output).not.toContain(running.interlock.adminKey);
  });

  test("the command that it suggests is stopped by the Recommended policy", async () => {
    const [, flags, params] = / (decide .*) '(.*)'$/m.exec(running.output)!;
    const result = await runCli([...flags!.split(" "), params!, "--json"], { env: { INTERLOCK_DATA_DIR: folder } });
    expect([result.status, JSON.parse(result.stdout).matched.length > 0]).toEqual([1, true]);
  });

  test("a second up is refused and disturbs nothing", async () => {
    const before = await processes();
    const second = await runCli(["up", ...onFolder, ...freePorts]);
    expect([second.status, second.stderr]).toEqual([1, expect.stringContaining("already running")]);
    expect(await processes()).toEqual(before);
    expect(existsSync(connectionFile)).toBe(true);
  });

  test("after kill -9 of the launcher, the next start ends what is left and loses nothing", async () => {
    const { admin, adminKey } = running.interlock;
    const [baseline] = (await admin.get("/v1/policies")).body.data;
    expect((await admin.delete(`/v1/policies/${baseline.id}`)).status).toBeLessThan(300);
    const viewer = await admin.newKey({ role: "viewer" });
    const before = await processes();
    process.kill(before.find(({ name }) => name === "risk")!.pid, "SIGSTOP");
    running.launcher.kill("SIGKILL");
    await running.exit;
    expect((await runCli(["status", ...onFolder])).status).toBe(3);

    running = await up();
    expect(before.filter(({ pid }) => identify(pid))).toEqual([]);
    expect(running.interlock.adminKey).toBe(adminKey);
    const policies = await running.interlock.admin.get("/v1/policies", { authorization: `Bearer ${viewer.key}` });
    expect(policies.body.data).toEqual([]);
  });

  test("Ctrl-C stops all of it", async () => {
    const before = await processes();
    running.launcher.kill("SIGINT");
    expect(await running.exit).toEqual([0, null]);
    expect(before.filter(({ pid }) => identify(pid))).toEqual([]);
    expect(["connection.json", "postgres/postmaster.pid"].filter((name) => existsSync(join(folder, name)))).toEqual([]);
  });

  test("a port that is in use is named", async () => {
    const taken = createServer();
    await once(taken.listen(0, "127.0.0.1"), "listening");
    const { port } = taken.address() as AddressInfo;
    const { status, stderr } = await runCli(["up", ...onFolder, "--port", "0", "--nats-port", String(port)]);
    taken.close();
    expect([status, stderr]).toEqual([1, expect.stringMatching(`port ${port} is in use.*--nats-port`)]);
  });

  test.each(["--replicas=decisions=2", "--replicas=risk=0", "--port=70000"])("%s is wrong use", async (flag) => {
    expect((await runCli(["up", ...onFolder, ...freePorts, flag])).status).toBe(2);
  });
});
