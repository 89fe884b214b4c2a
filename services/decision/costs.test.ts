import { headers } from "@nats-io/transport-node";
import { expect, test } from "vitest";
import type { Client } from "#test/support/client";
import { sharedInterlock } from "#test/support/interlock";
import { card } from "#test/support/sensitive";

const interlock = await sharedInterlock();

async function act(org: Client, action_id: string, estimated_usd?: number, more = {}) {
  const action = { action_id, agent: { name: "bot" }, tool: { name: "model" }, cost: { estimated_usd }, ...more };
  return (await org.post("/v1/decisions", action)).body;
}
const report = (org: Client, action_id: string, usd: unknown) =>
  org.post("/v1/costs", { agent: "bot", action_id, usd });
const spent = async (org: Client) => (await org.get("/v1/agents/bot")).body.spent_month_usd;

test("the real cost replaces the estimate once, also after its row of state is gone", async () => {
  const org = await interlock.newOrg();
  await org.put("/v1/agents/bot", { budget: { daily_usd: 1 } });
  await act(org, "a", 0.9);
  expect((await act(org, "b", 0.5)).verdict).toBe("block");
  expect((await report(org, "a", 0.2)).body).toMatchObject({ usd: 0.2, estimated_usd: 0.9, spent_month_usd: 0.2 });
  expect((await act(org, "c", 0.5)).verdict).toBe("allow");

  const rows = await interlock.sql(
    "delete from journal.state where org = $1 and key like 'cost/%' returning expires_at < now() + '2 minutes' as brief",
    [org.org],
  );
  expect(rows).toEqual([{ brief: true }]);
  expect((await report(org, "a", 0.2)).body.replayed).toBe(true);
  expect((await report(org, "a", 0)).status).toBe(409);
  expect(await spent(org)).toBe(0.7);

  // A real cost counts even where it passes the cap.
  await report(org, "c", 3);
  expect(await spent(org)).toBe(3.2);
  expect((await act(org, "d")).verdict).toBe("block");
});

test("only a call that was let through has a cost", async () => {
  const org = await interlock.newOrg();
  await org.put("/v1/agents/bot", { budget: { daily_usd: 1 } });
  await act(org, "blocked", 2);
  await act(org, "result", 0.1, { type: "tool_result" });
  await act(org, "others", 0.1, { agent: { name: "other" } });
  await act(org, "ran");
  const statuses = ["blocked", "result", "others", "never"].map(async (id) => (await report(org, id, 0.5)).status);
  expect(await Promise.all(statuses)).toEqual([409, 409, 404, 404]);
  for (const usd of [-1, "1", undefined]) expect((await report(org, "ran", usd)).status).toBe(400);
  expect((await report(await interlock.newOrg(), "ran", 0.5)).status).toBe(404);
  expect(await spent(org)).toBe(0);

  // The retry's refusal does not undo that it ran.
  await org.post("/v1/agents/bot/quarantine");
  expect((await act(org, "ran")).verdict).toBe("quarantine");
  expect((await report(org, "ran", 0.5)).body.spent_month_usd).toBe(0.5);
});

test("an agent key can raise its own spend, but not lower it or touch another's", async () => {
  const org = await interlock.newOrg();
  const own = await org.newKey({ role: "agent", agent: "bot" });
  await act(own, "a", 0.5);
  expect((await report(own, "a", 0.1)).status).toBe(403);
  expect((await report(await org.newKey({ role: "agent", agent: "other" }), "a", 1)).status).toBe(403);
  expect((await own.post("/v1/costs", { action_id: "a", usd: 0.6 })).body.spent_month_usd).toBe(0.6);
});

test("an agent's own report leaves the platform its one", async () => {
  const org = await interlock.newOrg();
  const own = await org.newKey({ role: "agent", agent: "bot" });
  await act(own, "a", 0.5);
  expect((await report(own, "a", 0.6)).body.spent_month_usd).toBe(0.6);
  expect((await report(own, "a", 0.6)).body.replayed).toBe(true);
  expect((await report(own, "a", 0.7)).status).toBe(409);
  expect((await report(org, "a", 4)).body.spent_month_usd).toBe(4);
  expect([(await report(org, "a", 5)).status, (await report(own, "a", 0.6)).status]).toEqual([409, 409]);
  expect(await spent(org)).toBe(4);
});

test("a platform reports on NATS, and an id with a sensitive value stays masked", async () => {
  const org = await interlock.newOrg();
  const action_id = `pay-${card(4)}`;
  await act(org, action_id, 0.5);
  const nats = await (await org.newKey({ role: "platform" })).nats();
  const json = headers();
  json.set("Content-Type", "application/json");
  const body = JSON.stringify({ agent: "bot", action_id, usd: 0 });
  const reply = await nats.request(`interlock.v1.${org.org}.cost`, body, { headers: json, timeout: 10_000 });
  await nats.close();
  expect(reply.json()).toMatchObject({ usd: 0, spent_month_usd: 0 });
  const records = await interlock.sql("select * from journal.records where org = $1 and type = 'cost.reported'", [
    org.org,
  ]);
  expect(records).toMatchObject([{ actor: "platform", agent: "bot" }]);
  expect(JSON.stringify(records)).not.toContain(card(4));
});
