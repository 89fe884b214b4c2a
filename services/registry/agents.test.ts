import { fromBinary } from "@bufbuild/protobuf";
import { describe, expect, test } from "vitest";
import { IncidentSchema } from "#proto/incident";
import type { Client } from "#test/support/client";
import { sharedInterlock } from "#test/support/interlock";
import { card } from "#test/support/sensitive";
import { until } from "#test/support/wait";

const interlock = await sharedInterlock();

async function act(org: Client, agent: string, tool = "search", more = {}) {
  return (await org.post("/v1/decisions", { agent: { name: agent }, tool: { name: tool }, ...more })).body;
}

const names = async (org: Client, query = "") =>
  (await org.get(`/v1/agents?${query}`)).body.data.map((agent: { name: string }) => agent.name);

async function changes(org: Client) {
  // A commit chains whatever waits in the outbox.
  await org.get("/v1/stop");
  const rows = await interlock.sql<{ record: string }>(
    "select record from journal.records where org = $1 and type !~ '^(decision|key|org.created|rule)' order by sequence",
    [org.org],
  );
  return rows.map(({ record }) => JSON.parse(record));
}

describe("settings", () => {
  test("PUT replaces, PATCH merges, DELETE removes, and each is journalled with who made it", async () => {
    const org = await (await interlock.newOrg()).newKey({ role: "admin", email: "admin@example.org" });
    const settings = {
      team: "customer-support",
      owner: "owner@example.org",
      environment: "production",
      risk_level: "high",
      labels: { tier: "gold", zone: "eu" },
      permissions: { allow: [{ tool: "crm.*" }], deny: [{ tool: "*", server: "*.example.net" }] },
      budget: { daily_usd: 0.3, monthly_usd: 0 },
    };
    const path = `/v1/agents/${encodeURIComponent("support/bot é")}`;
    expect((await org.put(path, settings)).body).toMatchObject({
      ...settings,
      name: "support/bot é",
      status: "active",
      risk: "high",
      risk_score: 50,
      risk_factors: [{ name: "declared_level", points: 50 }],
      spent_today_usd: 0,
    });
    const patched = await org.patch(path, { labels: { zone: null }, budget: { monthly_usd: null }, owner: null });
    expect(patched.body).toMatchObject({ team: "customer-support", permissions: settings.permissions });
    expect([patched.body.labels, patched.body.budget, patched.body.owner]).toEqual([
      { tier: "gold" },
      { daily_usd: 0.3 },
      undefined,
    ]);
    expect((await org.put(path, {})).body).not.toHaveProperty("team");
    expect((await org.delete(path)).body.registered).toBe(false);
    expect((await org.get(path)).status).toBe(404);

    const records = await changes(org);
    expect(records.map(({ type }) => type)).toEqual(["team.saved", ...Array(3).fill("agent.saved"), "agent.removed"]);
    expect(records[1]).toMatchObject({ actor: "admin@example.org", data: settings });
  });

  test("patches at the same time all count", async () => {
    const org = await interlock.newOrg();
    await org.put("/v1/agents/bot", {});
    await Promise.all(
      "a b c d e f g h".split(" ").map((label) => org.patch("/v1/agents/bot", { labels: { [label]: "1" } })),
    );
    await org.post("/v1/rules", { name: "all", condition: "size(agent.labels) == 8", verdict: "block" });
    expect((await act(org, "bot")).verdict).toBe("block");
  });

  test("a bad setting is refused and changes nothing", async () => {
    const org = await interlock.newOrg();
    await org.put("/v1/agents/bot", { environment: "test" });
    const many = Array.from({ length: 1000 }, (_, index) => ({ tool: `${"x".repeat(40)}${index}` }));
    for (const [body, status] of [
      [{ budget: { daily_usd: -1 } }, 400],
      [{ budget: { daily: 1 } }, 400],
      [{ risk_level: "severe" }, 400],
      [{ team: "Customer Support" }, 400],
      [{ name: "other" }, 400],
      [{ status: "active" }, 400],
      [{ permissions: { deny: [{}] } }, 400],
      [{ permissions: { deny: [{ tool: "shell " }] } }, 400],
      [{ permissions: { deny: [{ tool: card(1) }] } }, 400],
      [{ permissions: { deny: many } }, 413],
    ] as const) {
      expect((await org.put("/v1/agents/bot", body)).status).toBe(status);
      expect((await org.patch("/v1/agents/bot", body)).status).toBe(status);
    }
    expect((await org.patch("/v1/agents/nobody", {})).status).toBe(404);
    expect((await changes(org)).length).toBe(1);
  });

  test("first sight registers only the name; an admin's settings win, and an agent key sets nothing", async () => {
    const org = await interlock.newOrg();
    await org.post("/v1/rules", { name: "live", condition: 'agent.environment == "production"', verdict: "block" });
    const claim = (environment: string) => ({ agent: { name: "bot", environment } });
    expect((await act(org, "bot", "search", claim("production"))).verdict).toBe("block");
    const seen = (await org.get("/v1/agents/bot")).body;
    expect([seen.registered, seen.status, seen.environment]).toEqual([false, "active", undefined]);

    await org.patch("/v1/agents/bot", { environment: "production" });
    expect((await act(org, "bot", "search", claim("test"))).verdict).toBe("block");
    const own = await org.newKey({ role: "agent", agent: "bot" });
    expect((await own.patch("/v1/agents/bot", { environment: "test" })).status).toBe(403);
    expect((await (await interlock.newOrg()).get("/v1/agents/bot")).status).toBe(404);
  });

  test("a deny entry blocks, and once there is an allow entry everything unlisted is blocked", async () => {
    const org = await interlock.newOrg();
    const verdicts = () =>
      Promise.all(["crm.read", "crm.delete", "mail"].map(async (tool) => (await act(org, "bot", tool)).verdict));
    await org.put("/v1/agents/bot", { permissions: { deny: [{ tool: "*.delete" }] } });
    expect(await verdicts()).toEqual(["allow", "block", "allow"]);
    await org.patch("/v1/agents/bot", { permissions: { allow: [{ tool: "crm.*", server: "*" }] } });
    expect(await verdicts()).toEqual(["allow", "block", "block"]);
  });

  test("a new name escapes nothing", async () => {
    const org = await interlock.newOrg();
    await org.put("/v1/agent-defaults", { permissions: { deny: [{ tool: "shell" }] }, budget: { daily_usd: 1 } });
    expect((await act(org, "new", "shell")).verdict).toBe("block");
    expect((await act(org, "new", "search", { cost: { estimated_usd: 2 } })).verdict).toBe("block");
    expect((await org.get("/v1/agents/new")).body.effective_budget).toEqual({ daily_usd: 1 });

    await org.put("/v1/agents/known", {});
    expect((await org.patch("/v1/agent-defaults", { block_unknown: true })).body.budget).toEqual({ daily_usd: 1 });
    expect([(await act(org, "new")).verdict, (await act(org, "known")).verdict]).toEqual(["block", "allow"]);
    await org.delete("/v1/agents/known");
    expect((await act(org, "known")).verdict).toBe("block");
  });

  test("a team keeps its handle when it is renamed", async () => {
    const org = await interlock.newOrg();
    await org.post("/v1/rules", { name: "team", condition: 'agent.team == "support"', verdict: "block" });
    await org.put("/v1/agents/bot", { team: "support" });
    await org.put("/v1/teams/support", { name: "Customer care" });
    await org.put("/v1/agents/bot", { team: "support" });
    expect((await org.get("/v1/teams")).body.data).toEqual([{ handle: "support", name: "Customer care" }]);
    expect((await act(org, "bot")).verdict).toBe("block");
    expect((await org.put("/v1/teams/support", { handle: "care", name: "Care" })).status).toBe(400);
    expect((await org.delete("/v1/teams/support")).status).toBe(409);
    await org.patch("/v1/agents/bot", { team: null });
    expect((await org.delete("/v1/teams/support")).status).toBe(200);
    expect((await org.get("/v1/teams/support")).status).toBe(404);
  });

  test("the list joins registered and seen agents, in pages and by filter", async () => {
    const org = await interlock.newOrg();
    for (const name of ["a1", "b1", "b2"]) await act(org, name);
    for (const name of ["a2", "b1", "c1"]) await org.put(`/v1/agents/${name}`, { team: "ops" });
    for (const name of ["a1", "b1"]) await org.post(`/v1/agents/${name}/quarantine`);
    expect(await names(org)).toEqual(["a1", "a2", "b1", "b2", "c1"]);
    expect((await org.get("/v1/agents?limit=2&after=a1")).body).toMatchObject({
      data: [{ name: "a2" }, { name: "b1" }],
      has_more: true,
    });
    expect(await names(org, "prefix=b")).toEqual(["b1", "b2"]);
    expect(await names(org, "team=ops")).toEqual(["a2", "b1", "c1"]);
    expect(await names(org, "status=quarantined")).toEqual(["a1", "b1"]);
    expect(await names(org, "status=active")).toEqual(["a2", "b2", "c1"]);
    expect(await names(org, "status=quarantined&team=ops")).toEqual(["b1"]);
    expect(await names(org, "status=active&team=ops")).toEqual(["a2", "c1"]);
  });

  test("a sensitive value is refused as a name and masked in any other text", async () => {
    const org = await interlock.newOrg();
    const value = card(2);
    expect((await org.put(`/v1/agents/${value}`, {})).status).toBe(400);
    expect((await org.post(`/v1/agents/${value}/quarantine`)).status).toBe(400);
    const answers = [
      await org.put("/v1/agents/bot", {
        environment: value,
        owner: `${value}@example.org`,
        labels: { [value]: value },
      }),
      await org.put("/v1/teams/ops", { name: value }),
      await org.post("/v1/agents/bot/quarantine", { reason: `sent ${value}` }),
      await org.post("/v1/agents/bot/release", { reason: `${value} was a test` }),
      await org.get("/v1/incidents"),
    ];
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200, 200]);
    expect(JSON.stringify([answers.map(({ text }) => text), await changes(org)])).not.toContain(value);

    // An agent that acts under such a name is listed masked, and can be stopped by that name.
    await act(org, value);
    const [masked] = await names(org, "prefix=%5B");
    expect(masked).not.toContain(value);
    await org.post(`/v1/agents/${encodeURIComponent(masked)}/quarantine`);
    expect((await act(org, value)).verdict).toBe("quarantine");
  });
});

describe("quarantine", () => {
  test("a verdict opens an incident, which is announced, and a release closes it", async () => {
    const org = await interlock.newOrg();
    const nats = await (await org.newKey({ role: "platform" })).nats();
    const heard: object[] = [];
    for (const kind of ["quarantined", "released"]) {
      nats.subscribe(`interlock.v1.${org.org}.agents.${kind}`, {
        callback: (_, { data }) => void heard.push({ kind, ...fromBinary(IncidentSchema, data) }),
      });
    }
    await nats.flush();

    const rule = { name: "No wiping", condition: 'tool.name == "wipe"', verdict: "quarantine" };
    const { id } = (await org.post("/v1/rules", rule)).body;
    const { sequence } = await act(org, "bot", "wipe", { action_id: "w-1" });
    expect((await act(org, "bot")).verdict).toBe("quarantine");
    expect((await act(org, "other")).verdict).toBe("allow");
    await until(() => heard.length === 1);
    expect((await org.get("/v1/agents/bot")).body).toMatchObject({
      status: "quarantined",
      quarantine: { reason: "No wiping", actor: `rule:${id}` },
      risk_factors: [{ name: "quarantines" }],
    });
    expect((await org.get("/v1/incidents?state=open")).body.data).toMatchObject([
      { id: String(sequence), agent: "bot", reason: "No wiping", rule_id: id, action_id: "w-1", tool: "wipe" },
    ]);

    for (const body of [{}, { reason: " " }]) expect((await org.post("/v1/agents/bot/release", body)).status).toBe(400);
    expect((await org.post("/v1/agents/bot/release", { reason: "Fixed" })).body.status).toBe("active");
    expect((await act(org, "bot")).verdict).toBe("allow");
    expect((await org.get(`/v1/incidents/${sequence}`)).body).toMatchObject({
      state: "closed",
      release_reason: "Fixed",
    });
    await until(() => heard.length === 2);
    expect(heard).toMatchObject([
      { kind: "quarantined", agent: "bot", state: "open" },
      { kind: "released", agent: "bot", releaseReason: "Fixed" },
    ]);
    await nats.close();
  });

  test("sending one again changes nothing, and new settings do not lift it", async () => {
    const org = await interlock.newOrg();
    await Promise.all([1, 2, 3].map(() => org.post("/v1/agents/bot/quarantine", { reason: "Looping" })));
    await org.put("/v1/agents/bot", {});
    await org.delete("/v1/agents/bot");
    expect((await act(org, "bot")).reason).toContain("Looping");
    expect((await org.get("/v1/incidents?agent=bot")).body.data).toHaveLength(1);
    expect((await org.post("/v1/agents/nobody/release", { reason: "x" })).status).toBe(404);
    expect((await org.get("/v1/incidents/x")).status).toBe(404);
  });

  test("one command stops an organisation, and its release leaves an agent's own quarantine", async () => {
    const [org, other] = [await interlock.newOrg(), await interlock.newOrg()];
    await org.post("/v1/agents/bad/quarantine");
    expect((await org.cli(["agents", "quarantine", "--all", "--reason", "Drill"])).stdout).toContain("stopped");
    expect(await act(org, "new")).toMatchObject({ verdict: "quarantine", reason: expect.stringContaining("Drill") });
    expect((await act(other, "new")).verdict).toBe("allow");
    expect((await org.get("/v1/agents/new")).body).toMatchObject({ org_stopped: true, risk_score: 0 });

    expect((await org.cli(["agents", "release", "--all", "--reason", "Over"])).status).toBe(0);
    expect([(await act(org, "new")).verdict, (await act(org, "bad")).verdict]).toEqual(["allow", "quarantine"]);
    expect((await org.get("/v1/incidents")).body.data).toMatchObject([
      { reason: "Drill", state: "closed" },
      { agent: "bad", state: "open" },
    ]);
  });
});

test("`agents set` adds to the bounds in force", async () => {
  const org = await interlock.newOrg();
  await org.put("/v1/agent-defaults", { permissions: { allow: [{ tool: "crm.*" }] }, budget: { monthly_usd: 9 } });
  const set = async (line: string) =>
    JSON.parse((await org.cli(["agents", "set", "bot", "--json", ...line.split(" ")])).stdout);
  expect(await set("--team ops --label a=1 --label b=2 --deny *@wiki --daily-usd 0.5")).toMatchObject({
    team: "ops",
    permissions: { allow: [{ tool: "crm.*" }], deny: [{ tool: "*", server: "wiki" }] },
    budget: { daily_usd: 0.5, monthly_usd: 9 },
  });
  const { labels, permissions, budget, team } = await set("--unset labels.a --unset permissions.deny --unset budget");
  expect([labels, permissions, budget, team]).toEqual([
    { b: "2" },
    { allow: [{ tool: "crm.*" }], deny: [] },
    undefined,
    "ops",
  ]);
  expect((await set("--unset labels --label c=3")).labels).toEqual({ c: "3" });
  expect((await org.cli(["agents", "quarantine"])).status).toBe(2);
});
