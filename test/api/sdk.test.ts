import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { makeKey } from "#core/keys";
import { LIMITS } from "#core/limits";
import { PACKAGE_ROOT } from "#core/package-root";
import { run } from "#deploy/programs/run";
import { connect, InterlockError } from "#sdk/index";
import { sharedInterlock } from "#test/support/interlock";

const ACTION = { agent: { name: "bot" }, tool: { name: "search" } };
const SETTINGS = {
  HTTP: ({ url, key }) => ({ url, key }),
  NATS: ({ natsUrl, org, key }) => ({ nats: natsUrl, org, key }),
};

let org;

beforeAll(async () => {
  org = await (await sharedInterlock()).newOrg();
});
afterEach(() => vi.unstubAllEnvs());

async function open(options) {
  const interlock = await connect(options);
  onTestFinished(() => interlock.close());
  return interlock;
}

describe.each(Object.entries(SETTINGS))("over %s", (name, settingsOf) => {
  test("a decision is a plain object, and its id replays it", async () => {
    const interlock = await open(settingsOf(org));
    const action = { ...ACTION, sessionId: name, params: { reply_to: "ana@example.org", id: 1300000000000000001n } };
    const decision = await interlock.decide(action);
    expect(decision).toStrictEqual({
      actionId: expect.stringMatching(/^.{14}7/),
      verdict: "allow",
      reason: expect.any(String),
      matched: [],
      observed: [],
      findings: [{ class: "pii.email", path: "/reply_to" }],
      sequence: expect.any(Number),
      decidedAt: expect.any(String),
    });
    const again = { ...action, actionId: decision.actionId };
    expect(await interlock.decide(again)).toEqual({ ...decision, replayed: true });
    const nextId = { ...again, params: { ...action.params, id: 1300000000000000002n } };
    await expect(interlock.decide(nextId)).rejects.toMatchObject({ code: "conflict" });
  });

  test("a redact rule gives back the parameters with every digit", async () => {
    const own = await (await sharedInterlock()).newOrg();
    const interlock = await open({ url: own.url, ...settingsOf(own) });
    await interlock.api.createRule({ name: "Mask", condition: "size(firewall.emails) > 0", verdict: "redact" });
    const { params } = await interlock.decide({ ...ACTION, params: { to_me: "ana@example.org", id: 2n ** 64n + 1n } });
    expect(params).toEqual({ to_me: "[REDACTED:pii.email]", id: 2n ** 64n + 1n });
  });

  test("each refusal is an InterlockError with its code", async () => {
    const interlock = await open(settingsOf(org));
    await expect(interlock.decide({ tool: { name: "search" } })).rejects.toBeInstanceOf(InterlockError);
    await expect(interlock.decide({ ...ACTION, params: [1] })).rejects.toMatchObject({ code: "invalid" });
    const large = { ...ACTION, params: { text: "x".repeat(10 * LIMITS.paramsBytes) } };
    await expect(interlock.decide(large)).rejects.toMatchObject({ code: "too_large" });
    const viewer = await open(settingsOf(await org.newKey({ role: "viewer" })));
    await expect(viewer.decide(ACTION)).rejects.toMatchObject({ code: "forbidden" });
    const unknown = open({ ...settingsOf(org), key: makeKey() }).then((client) => client.decide(ACTION));
    await expect(unknown).rejects.toMatchObject({ code: "unauthenticated" });
  });

  test("a program that imports interlock/sdk loads no server code, and ends by itself", async () => {
    const script = `
      import { createRequire } from "node:module";
      import { connect } from "interlock/sdk";
      const interlock = await connect(JSON.parse(process.argv[1]));
      const { verdict } = await interlock.decide(${JSON.stringify(ACTION)});
      await interlock.close();
      const files = Object.keys(createRequire(import.meta.url).cache).join();
      console.log(verdict, ["fastify", "pg", "pino", "@nats-io", "undici"].filter((name) => files.includes("/" + name + "/")).join());`;
    const args = ["--input-type=module", "--eval", script, JSON.stringify(settingsOf(org))];
    const { stdout } = await run(process.execPath, args, { cwd: PACKAGE_ROOT });
    expect(stdout.trim()).toBe(name === "NATS" ? "allow @nats-io" : "allow undici");
  });
});

test("every other method is a typed call over HTTP, and says so over NATS", async () => {
  const { api } = await open(SETTINGS.HTTP(org));
  const made = await api.createKey({ role: "agent", agent: "a/b ü" });
  expect(await api.getKey({ id: made.id })).toEqual({ ...made, key: undefined });
  expect(await api.listKeys({ limit: 1 })).toMatchObject({ data: [{}], hasMore: true });
  await expect(api.getKey({ id: "../orgs" })).rejects.toMatchObject({ code: "not_found" });
  await expect((await open(SETTINGS.NATS(org))).api.listKeys()).rejects.toThrow("listKeys is served over HTTP only");
});

test("a wrong organisation is refused when connecting", async () => {
  await expect(connect({ ...SETTINGS.NATS(org), org: "default" })).rejects.toMatchObject({ code: "forbidden" });
});

test("with no arguments it uses the environment, then connection.json, whose key goes to no other server", async () => {
  const folder = await mkdtemp(join(tmpdir(), "interlock-sdk-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const role = async () => (await (await open(undefined)).api.getCaller()).role;
  vi.stubEnv("INTERLOCK_DATA_DIR", folder).stubEnv("INTERLOCK_URL", "").stubEnv("INTERLOCK_KEY", "");
  await expect(connect()).rejects.toThrow("Interlock is not running");

  await writeFile(join(folder, "connection.json"), JSON.stringify({ url: org.url, admin_key: org.key }));
  expect(await role()).toBe("admin");
  await expect(connect({ url: undefined, key: undefined })).rejects.toMatchObject({ code: "unauthenticated" });
  vi.stubEnv("INTERLOCK_URL", `${org.url}/elsewhere`);
  await expect(connect()).rejects.toThrow("set INTERLOCK_KEY too");
  vi.stubEnv("INTERLOCK_URL", `${org.url}/`).stubEnv("INTERLOCK_KEY", (await org.newKey({ role: "viewer" })).key);
  expect(await role()).toBe("viewer");
});
