import { connect } from "@nats-io/transport-node";
import { beforeAll, describe, expect, test } from "vitest";
import { makeKey } from "#core/keys";
import { Http } from "#test/support/http";
import { sharedInterlock } from "#test/support/interlock";
import { card } from "#test/support/sensitive";
import { until } from "#test/support/wait";

const interlock = await sharedInterlock();

describe("organisations", () => {
  test("only the first admin key creates them, each name once", async () => {
    const org = await interlock.newOrg();
    expect((await org.post("/v1/orgs", { name: "mine" })).status).toBe(403);
    expect((await interlock.admin.post("/v1/orgs", { name: org.org })).status).toBe(409);
  });

  test.each(["Shop", "a.b", "*", "", card(1)])("name %# is refused", async (name) => {
    expect((await interlock.admin.post("/v1/orgs", { name })).body.code).toBe("invalid");
  });

  test("one sees neither another nor its keys", async () => {
    const [ours, theirs] = [await interlock.newOrg(), await interlock.newOrg()];
    const { id } = (await theirs.post("/v1/keys", { role: "viewer" })).body;
    expect((await ours.get("/v1/orgs")).body.data).toMatchObject([{ name: ours.org }]);
    expect((await ours.get(`/v1/orgs/${theirs.org}`)).status).toBe(404);
    expect((await ours.get(`/v1/keys/${id}`)).status).toBe(404);
    expect((await ours.delete(`/v1/keys/${id}`)).status).toBe(404);
    expect((await interlock.admin.get(`/v1/orgs/${theirs.org}`)).status).toBe(200);
  });
});

describe("keys", () => {
  test("a key is shown once, stored hashed, and its name is masked", async () => {
    const org = await interlock.newOrg();
    const { id, key, inbox_prefix } = (await org.post("/v1/keys", { role: "platform", name: `for ${card(2)}` })).body;
    expect(inbox_prefix).toBe(`_INBOX.${org.org}.${id}`);
    expect((await new Http(org.url, key).get("/v1/me")).body).toMatchObject({ org: org.org, role: "platform" });
    const stored = JSON.stringify(await interlock.sql("select * from registry.keys where id = $1", [id]));
    for (const text of [stored, (await org.get(`/v1/keys/${id}`)).text]) {
      expect(text).toContain(id);
      expect(text).not.toContain(key.slice(-43));
      expect(text).not.toContain(card(2));
    }
  });

  test("a known id with another secret is no key", async () => {
    const forged = interlock.adminKey.slice(0, -43) + makeKey().slice(-43);
    expect((await new Http(interlock.url, forged).get("/v1/me")).status).toBe(401);
  });

  test.each([
    [{ role: "platform", agent: "bot" }, "agent"],
    [{ role: "admin", groups: ["a"] }, "groups"],
    [{ role: "approver", groups: [">"] }, "groups"],
    [{ role: "approver", groups: ["nobody"] }, "groups"],
    [{ role: "owner" }, "role"],
  ])("%j is refused for its %s", async (spec, field) => {
    const { status, body } = await interlock.admin.post("/v1/keys", spec);
    expect([status, body.detail.split(":")[0]]).toEqual([400, field]);
  });

  test("an agent key that names no agent is an agent of its own", async () => {
    const { body } = await interlock.admin.post("/v1/keys", { role: "agent" });
    expect(body.agent).toBe(`agent-${body.id}`);
  });

  test("a bot's groups may be given by name", async () => {
    const org = await interlock.newOrg();
    const group = await org.post("/v1/approval-groups", { name: "Finance" });
    const { body } = await org.post("/v1/keys", { role: "approver", groups: ["finance", "admins"] });
    expect(body.groups).toEqual([group.body.id, "admins"]);
  });

  test("only an admin makes keys", async () => {
    const viewer = await (await interlock.newOrg()).newKey({ role: "viewer" });
    expect((await viewer.post("/v1/keys", { role: "admin" })).status).toBe(403);
  });

  test("lists page in order of creation, also after a revoked key", async () => {
    const org = await interlock.newOrg();
    for (const name of ["a", "b", "c"]) await org.newKey({ role: "viewer", name });
    const first = (await org.get("/v1/keys?limit=2")).body;
    expect(first).toMatchObject({ data: [{ role: "admin" }, { name: "a" }], has_more: true });
    await org.delete(`/v1/keys/${first.data[1].id}`);
    const rest = (await org.get(`/v1/keys?after=${first.data[1].id}`)).body;
    expect(rest).toMatchObject({ data: [{ name: "b" }, { name: "c" }], has_more: false });
  });

  test("of two admins who revoke each other, one remains", async () => {
    const first = await interlock.newOrg();
    const second = await first.newKey({ role: "admin" });
    const [a, b] = (await first.get("/v1/keys")).body.data;
    const answers = await Promise.all([first.delete(`/v1/keys/${b.id}`), second.delete(`/v1/keys/${a.id}`)]);
    expect(answers.filter(({ status }) => status === 200)).toHaveLength(1);
  });
});

describe("NATS", () => {
  const servers = interlock.natsUrl.split(",");
  let org = interlock.admin;
  beforeAll(async () => void (org = await interlock.newOrg()));

  test("no key, an unknown key and an agent's key are turned away", async () => {
    const agent = await org.newKey({ role: "agent", agent: "bot" });
    for (const token of [undefined, makeKey(), agent.key]) {
      await expect(connect({ servers, token })).rejects.toThrow(/authorization/i);
    }
  });

  test("a key has the subjects of its role and organisation, and no others", async () => {
    const nats = await (await org.newKey({ role: "platform" })).nats();
    expect((await nats.request("$SRV.PING.registry")).json()).toMatchObject({ name: "registry" });
    for (const subject of ["interlock.v1.default.decide", "interlock.internal.journal.Commit", "$JS.API.INFO"]) {
      await expect(nats.request(subject)).rejects.toThrow(/permissions violation/i);
    }
    const closed = [`interlock.v1.${org.org}.approvals.pending.admins`, `_INBOX.${org.org}.>`, "interlock.events.*"];
    for (const subject of closed)
      expect(String(await nats.subscribe(subject).closed)).toMatch(/permissions violation/i);
    await nats.close();
  });

  test("revoking a key ends its connections and no others", async () => {
    const [doomed, spared] = [await org.newKey({ role: "platform" }), await org.newKey({ role: "platform" })];
    const { key_id } = (await doomed.get("/v1/me")).body;
    const ended = await connect({ servers, token: doomed.key, reconnect: false });
    const kept = await connect({ servers, token: spared.key, reconnect: false });
    expect((await org.delete(`/v1/keys/${key_id}`)).body.revoked_at).toBeDefined();
    await ended.closed();
    await expect(doomed.nats()).rejects.toThrow(/authorization/i);
    await until(async () => (await doomed.get("/v1/me")).status === 401);
    await kept.flush();
    await kept.close();
  });

  test("a revocation whose registry died before ending the connections still ends them", async () => {
    const doomed = await org.newKey({ role: "viewer", name: "orphaned" });
    const nats = await connect({ servers, token: doomed.key, reconnect: false });
    await interlock.sql("update registry.keys set revoked_at = now() where org = $1 and name = 'orphaned'", [org.org]);
    await nats.closed();
    expect(nats.isClosed()).toBe(true);
  });
});
