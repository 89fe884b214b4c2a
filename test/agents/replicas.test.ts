import { fromBinary } from "@bufbuild/protobuf";
import { afterAll, describe, expect, test } from "vitest";
import { BusClient } from "#bus/client";
import { IncidentSchema } from "#proto/incident";
import { RiskService } from "#proto/risk";
import { connect } from "#sdk/index";
import type { Client } from "#test/support/client";
import { startInterlock } from "#test/support/interlock";
import { credential } from "#test/support/sensitive";
import { until } from "#test/support/wait";

const interlock = await startInterlock({ replicas: { decision: 2, journal: 2, registry: 2, risk: 2 } });
const closers: (() => Promise<void>)[] = [];
afterAll(async () => {
  await Promise.all(closers.map((close) => close()));
  await interlock.stop();
});

const times = <Result>(count: number, work: (index: number) => Promise<Result>) =>
  Promise.all(Array.from({ length: count }, (_, index) => work(index)));

/** A platform on NATS, where each action goes to a replica of its own choosing; the gateway would batch them. */
async function platformOf(org: Client) {
  const sdk = await connect({ nats: org.natsUrl, org: org.org, key: org.key });
  closers.push(() => sdk.close());
  return async (more = {}, tool = "model") => sdk.decide({ agent: { name: "bot" }, tool: { name: tool }, ...more });
}

const costing = (estimatedUsd: number) => ({ cost: { estimatedUsd } });
const allowed = (decisions: { verdict: string }[]) => decisions.filter(({ verdict }) => verdict === "allow").length;
const agentOf = async (org: Client) => (await org.get("/v1/agents/bot")).body;

describe("budgets", () => {
  test.each(["/v1/agents/bot", "/v1/agent-defaults"])(
    "of twenty actions of 30 cents under a dollar from %s, three run",
    async (path) => {
      const org = await interlock.newOrg();
      const act = await platformOf(org);
      await org.put(path, { budget: { daily_usd: 1 } });
      expect(allowed(await times(20, () => act(costing(0.3))))).toBe(3);
      expect(await agentOf(org)).toMatchObject({ spent_today_usd: 0.9, spent_month_usd: 0.9 });
    },
  );

  test("$0.30 is three dimes; 0 blocks; none is unlimited; a negative amount is refused", async () => {
    const org = await interlock.newOrg();
    const act = await platformOf(org);
    await org.put("/v1/agents/bot", { budget: { daily_usd: 0.3 } });
    expect(allowed(await times(4, () => act(costing(0.1))))).toBe(3);
    await org.put("/v1/agents/new", { budget: { monthly_usd: 0 } });
    expect((await act({ agent: { name: "new" } })).verdict).toBe("block");
    await org.patch("/v1/agents/bot", { budget: null });
    expect((await act(costing(1e6))).verdict).toBe("allow");
    expect((await org.patch("/v1/agents/bot", { budget: { daily_usd: -1 } })).status).toBe(400);
    for (const usd of ["-0.01", "1e999"]) {
      const body = `{"agent":{"name":"bot"},"tool":{"name":"model"},"cost":{"estimated_usd":${usd}}}`;
      expect((await org.post("/v1/decisions", body)).status).toBe(400);
    }
  });

  test("a retry, a hold and a block charge nothing", async () => {
    const org = await interlock.newOrg();
    const act = await platformOf(org);
    await org.post("/v1/rules", { name: "ask", condition: 'tool.name == "ask"', verdict: "require_approval" });
    await org.post("/v1/rules", { name: "no", condition: 'tool.name == "no"', verdict: "block" });
    await times(10, () => act({ actionId: "same", ...costing(0.25) }));
    await Promise.all([act(costing(1), "ask"), act(costing(1), "no")]);
    expect((await agentOf(org)).spent_month_usd).toBe(0.25);
  });

  test("last month's spend counts for nothing, with no job having run", async () => {
    const org = await interlock.newOrg();
    const act = await platformOf(org);
    await org.put("/v1/agents/bot", { budget: { monthly_usd: 1 } });
    const value = JSON.stringify({ day: Math.floor(Date.now() / 86_400_000) - 31, todayMicros: 1e6, monthMicros: 1e6 });
    await interlock.sql("insert into journal.state values ($1, 'spend/bot', 'old', $2)", [org.org, value]);
    expect((await agentOf(org)).spent_month_usd).toBe(0);
    expect(allowed(await times(4, () => act(costing(0.5))))).toBe(2);
  });

  test("of reports that race each other and new decisions, one for each action counts", async () => {
    const org = await interlock.newOrg();
    const act = await platformOf(org);
    await times(20, (index) => act({ actionId: `a-${index}`, ...costing(1) }));
    const report = (index: number) =>
      org.post("/v1/costs", { agent: "bot", action_id: `a-${index >> 2}`, usd: index % 4 });
    const [reports] = await Promise.all([times(80, report), times(50, () => act(costing(1)))]);
    const taken = reports.filter(({ status }) => status === 200);
    expect([taken.length, reports.filter(({ status }) => status === 409).length]).toEqual([20, 60]);
    expect((await agentOf(org)).spent_month_usd).toBe(taken.reduce((sum, { body }) => sum + body.usd, 50));
  });
});

test("quarantine holds while the registry is down, and each incident opens and is announced once", async () => {
  const org = await interlock.newOrg();
  const act = await platformOf(org);
  const nats = await org.nats();
  closers.push(() => nats.close());
  const heard: string[] = [];
  nats.subscribe(`interlock.v1.${org.org}.agents.*`, {
    callback: (_, { data }) => {
      const { agent, state } = fromBinary(IncidentSchema, data);
      heard.push(`${agent} ${state}`);
    },
  });
  await nats.flush();
  await org.post("/v1/rules", { name: "wipe", condition: 'tool.name == "wipe"', verdict: "quarantine" });
  await times(10, () => act({ agent: { name: "first" } }, "wipe"));
  await until(() => heard.length === 1);
  await times(10, () => act());
  expect((await act({ actionId: "before" })).verdict).toBe("allow");

  await times(2, (replica) => interlock.halt("registry", replica, "SIGTERM"));
  await act({}, "wipe");
  expect(new Set((await times(20, () => act())).map(({ verdict }) => verdict))).toEqual(new Set(["quarantine"]));
  expect((await act({ actionId: "before" })).verdict).toBe("quarantine");

  await times(2, (replica) => interlock.resume("registry", replica));
  await org.post("/v1/agents/bot/release", { reason: "Fixed" });
  await until(() => heard.includes("bot closed"));
  expect(heard).toEqual(["first open", "bot open", "bot closed"]);
  expect((await org.get("/v1/incidents")).body.data).toMatchObject([{ agent: "bot" }, { agent: "first" }]);
  expect(allowed(await times(20, () => act()))).toBe(20);
});

test("risk follows conduct, is the same on each replica, and survives a restart on its snapshot", async () => {
  const org = await interlock.newOrg();
  const act = await platformOf(org);
  await org.post("/v1/rules", { name: "no", condition: 'tool.name == "no"', verdict: "block" });
  await org.post("/v1/rules", { name: "ask", condition: 'tool.name == "ask"', verdict: "require_approval" });
  await org.post("/v1/rules", {
    name: "risky",
    condition: 'tool.name == "pay" && agent.risk != "low"',
    verdict: "escalate",
  });
  expect((await act({}, "pay")).verdict).toBe("allow");

  await times(3, () => act({}, "no"));
  await act({ params: { note: credential("github_token") } });
  const { approval } = await act({}, "ask");
  const admin = await org.newKey({ role: "admin", email: "admin@example.org" });
  expect((await admin.post(`/v1/approvals/${approval?.id}/answer`, { answer: "deny" })).status).toBe(200);
  const expected = { risk: "medium", risk_score: 29 };
  for (const agent of await times(8, () => agentOf(org))) expect(agent).toMatchObject(expected);
  const factors = (await agentOf(org)).risk_factors.map(({ name }: { name: string }) => name);
  expect(factors.sort()).toEqual(["blocks", "denied_approvals", "secrets"]);
  await until(async () => (await act({}, "pay")).verdict === "escalate");

  await times(2, (replica) => interlock.halt("risk", replica, "SIGTERM"));
  expect(await agentOf(org)).not.toHaveProperty("risk");
  expect((await act({}, "pay")).matched[0]?.error).toContain("risk");
  await act({}, "no");
  // Were these read again, they would no longer count.
  await interlock.sql(
    "update journal.records set topics = 0 where org = $1 and sequence <= (select sequence from risk.places where org = $1)",
    [org.org],
  );
  await interlock.resume("risk", 0);
  expect((await agentOf(org)).risk_score).toBe(32);

  // A replica that cannot reach the journal soon stops vouching for any score.
  await times(2, (replica) => interlock.halt("journal", replica));
  const asDecision = await interlock.natsAs("decision");
  closers.push(() => asDecision.close());
  const ask = () =>
    new BusClient(asDecision, "decision").call(RiskService.method.getConduct, { org: org.org, agents: "bot" });
  await until(() =>
    ask().then(
      () => false,
      (error) => /lags/.test(error.message),
    ),
  );
  await interlock.resume("journal", 0);
  expect((await until(ask)).points).toEqual([expect.closeTo(32, 0)]);
});
