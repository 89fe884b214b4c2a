import { headers } from "@nats-io/transport-node";
import { beforeAll, describe, expect, test } from "vitest";
import { connect } from "#sdk/index";
import { sharedInterlock } from "#test/support/interlock";
import { card, credential } from "#test/support/sensitive";

let interlock;
beforeAll(async () => {
  interlock = await sharedInterlock();
});

const action = (params = {}, more = {}) => ({ agent: { name: "bot" }, tool: { name: "refund" }, params, ...more });
const raw = (params, tool = "refund") => `{"agent":{"name":"bot"},"tool":{"name":"${tool}"},"params":${params}}`;
const BIG_REFUNDS = {
  name: "Refunds above 500",
  condition: 'tool.name == "refund" && params.amount > 500',
  verdict: "block",
};
const decisionsOf = (org) =>
  interlock.sql("select * from journal.records where org = $1 and type = 'decision' order by sequence", [org.org]);

test("a platform's request on NATS gets a scanned, risk-scored decision that is committed before it is answered", async () => {
  const org = await interlock.newOrg();
  const { body: rule } = await org.post("/v1/rules", BIG_REFUNDS);
  const { key } = await org.newKey({ role: "platform" });
  const sdk = await connect({ nats: org.natsUrl, org: org.org, key });
  const decision = await sdk.decide(
    action({ amount: 900, to: "ana@example.org" }, { agent: { name: "bot", riskLevel: "high" } }),
  );
  const [row] = await decisionsOf(org);
  await sdk.close();

  expect(decision).toMatchObject({
    verdict: "block",
    reason: "Refunds above 500",
    matched: [{ ruleId: rule.id, revision: 1, verdict: "block" }],
    findings: [{ class: "pii.email", path: "/to" }],
    sequence: row.sequence,
  });
  expect(JSON.parse(row.record)).toMatchObject({
    action_id: decision.actionId,
    revision: 1,
    agent: { risk: "high", risk_score: 50 },
  });
});

test("an unreadable value never escapes a rule, and every key is only data", async () => {
  const org = await interlock.newOrg();
  await org.post("/v1/rules", BIG_REFUNDS);
  const verdict = async (...args) => (await org.post("/v1/decisions", raw(...args))).body.verdict;
  expect(await verdict("{}")).toBe("allow");
  for (const params of [
    '{"amount":"750.00"}',
    '{"amount":null}',
    '{"amount":900,"$typeName":"x"}',
    '{"amount":900,"__proto__":{},"constructor":1}',
  ]) {
    expect([await verdict(params), await verdict(params, "other")]).toEqual(["block", "allow"]);
  }
});

test("digits stay exact in conditions, in masked parameters and in the journal", async () => {
  const org = await interlock.newOrg();
  await org.post("/v1/rules", { condition: "params.channel == 1300000000000000001", verdict: "redact" });
  const params = '{"channel":1300000000000000001,"zeta":1,"b":1.50,"10":1e21,"é":-0,"to":"ana@example.org"}';
  expect((await org.post("/v1/decisions", raw(params))).text).toContain(
    params.replace("ana@example.org", "[REDACTED:pii.email]"),
  );
  expect((await org.post("/v1/decisions", raw(params.replace("001,", "002,")))).body.verdict).toBe("allow");
  expect((await decisionsOf(org))[0].params).toBe(params);
});

test("bad actions get errors that name the field, and their batch is unharmed", async () => {
  const org = await interlock.newOrg();
  const nats = await org.nats();
  const json = headers();
  json.set("Content-Type", "application/json");
  const cases = [
    [raw('{"a":"\\u0000","\\u0000":"\\ud800","\\udc00":"ana@example.org"}'), /^200 allow$/],
    [raw("{}", "a\\u0000"), /^400 tool\.name: must be one line/],
    [raw("{}", "\\ud800"), /^400 tool\.name: holds half a surrogate pair/],
    [raw("[]"), /^400 params: must be an object, not a list/],
    [raw('{"a":1,"a":2}'), /^400 params: an object has the same key twice/],
    [raw(`${'{"a":'.repeat(101)}1${"}".repeat(101)}`), /^413 params: nesting: 101 levels/],
    [raw(`${'{"a":'.repeat(100)}1${"}".repeat(100)}`), /^200 allow$/],
    ['{"tool":{"name":"t"}}', /^400 agent\.name: is required/],
    [JSON.stringify(action({}, { cost: { estimated_usd: -1 } })), /^400 cost\.estimated_usd: must be at least 0/],
    [JSON.stringify(action({}, { sesion_id: "s" })), /did you mean "session_id"/],
    ["{", /not valid JSON/],
    [raw("{}", "界".repeat(512)), /^200 allow$/],
  ];
  const replies = await Promise.all(
    cases.map(([body]) => nats.request(`interlock.v1.${org.org}.decide`, body, { headers: json, timeout: 10_000 })),
  );
  await nats.close();
  const outcomes = replies.map(
    (reply) => `${reply.headers?.get("Nats-Service-Error-Code") ?? 200} ${reply.json().detail ?? reply.json().verdict}`,
  );
  expect(outcomes).toEqual(cases.map(([, outcome]) => expect.stringMatching(outcome)));
  expect(await decisionsOf(org)).toHaveLength(3);
  expect((await org.cli(["audit", "verify"])).status).toBe(0);
});

test("the SDK sends simultaneous actions together, and each still gets its own decision or error", async () => {
  const org = await interlock.newOrg();
  await org.post("/v1/rules", BIG_REFUNDS);
  const sdk = await connect({ nats: org.natsUrl, org: org.org, key: org.key });
  await sdk.decide(action({}, { actionId: "taken" }));
  const sentBefore = sdk.nats.connection.stats().outMsgs;
  const actions = Array.from({ length: 20 }, (_, n) =>
    action({ amount: n * 50 }, n === 3 ? { actionId: "taken" } : {}),
  );
  const outcomes = await Promise.all(
    actions.map((each) =>
      sdk.decide(each).then(
        ({ verdict }) => verdict,
        ({ code }) => code,
      ),
    ),
  );
  expect(outcomes).toEqual(actions.map((_, n) => (n === 3 ? "conflict" : n > 10 ? "block" : "allow")));
  expect(sdk.nats.connection.stats().outMsgs - sentBefore).toBeLessThan(actions.length / 2);
  await sdk.close();

  const viewer = await connect({ nats: org.natsUrl, org: org.org, key: (await org.newKey({ role: "viewer" })).key });
  expect(await Promise.all(actions.slice(0, 2).map((each) => viewer.decide(each).catch(({ code }) => code)))).toEqual([
    "forbidden",
    "forbidden",
  ]);
  await viewer.close();
});

test("parameters just under the limit are scanned to the end and recorded; just over it they are refused", async () => {
  const org = await interlock.newOrg();
  const params = (bytes) => JSON.stringify({ text: `${"word ".repeat(900_000).slice(0, bytes - 28)} ${card()}` });
  const under = await org.post("/v1/decisions", raw(params(4 * 1024 * 1024)));
  expect(under.body).toMatchObject({ verdict: "allow", findings: [{ class: "pii.credit_card" }] });
  expect((await org.post("/v1/decisions", raw(params(4 * 1024 * 1024 + 1)))).status).toBe(413);
  expect((await decisionsOf(org)).map((row) => row.params.includes(card()))).toEqual([false]);
});

describe("an action id", () => {
  test("returns the same decision to a retry, also to ten at once, and charges once", async () => {
    const org = await interlock.newOrg();
    await org.post("/v1/rules", { condition: "true", verdict: "redact" });
    const sent = action({ a: 1, key: credential() }, { action_id: "r-1", cost: { estimated_usd: 1 } });
    const answers = await Promise.all(Array.from({ length: 10 }, () => org.post("/v1/decisions", sent)));
    answers.push(await org.post("/v1/decisions", { ...sent, params: { key: credential(), a: 1 } }));
    const first = answers.find(({ body }) => !body.replayed).body;
    expect(answers.map(({ body }) => body).filter((body) => body !== first)).toEqual(
      Array(10).fill({ ...first, replayed: true }),
    );
    expect(await decisionsOf(org)).toHaveLength(1);
    expect((await org.get("/v1/agents/bot")).body.spent_today_usd).toBe(1);
  });

  test("with other content is a conflict, but is free to other agents and organisations, and after ten minutes", async () => {
    const [org, other] = [await interlock.newOrg(), await interlock.newOrg()];
    const send = (to, n, name = "bot") =>
      to.post("/v1/decisions", action({ n }, { action_id: "r-1", agent: { name } }));
    const statuses = [await send(org, 1), await send(org, 2), await send(org, 2, "second"), await send(other, 2)].map(
      (each) => each.status,
    );
    expect(statuses).toEqual([200, 409, 200, 200]);
    await interlock.sql("update journal.records set at = at - interval '10 minutes' where org = $1", [org.org]);
    expect((await send(org, 2)).body).toMatchObject({ verdict: "allow" });
  });

  test("does not replay an allow once the agent is in quarantine", async () => {
    const org = await interlock.newOrg();
    await org.post("/v1/rules", { condition: "has(params.bad)", verdict: "quarantine" });
    const send = async (params, id) => (await org.post("/v1/decisions", action(params, { action_id: id }))).body;
    expect((await send({}, "a")).verdict).toBe("allow");
    await send({ bad: 1 }, "b");
    expect(await send({}, "a")).toMatchObject({ verdict: "quarantine" });
    expect(await send({}, "a")).toMatchObject({ verdict: "quarantine", replayed: true });
  });

  test("stays apart from another that masks to the same text", async () => {
    const org = await interlock.newOrg();
    const ids = [1, 2].map((seed) => credential("github_token", seed));
    for (const id of ids)
      expect((await org.post("/v1/decisions", action({ id }, { action_id: id }))).body.action_id).toBe(id);
    expect(JSON.stringify(await decisionsOf(org))).not.toMatch(new RegExp(ids.join("|")));
  });
});

test("an agent's key decides for that agent alone, sets none of its attributes and joins no other's session", async () => {
  const org = await interlock.newOrg();
  await org.post("/v1/rules", { condition: '!has(agent.team) || agent.team != "finance"', verdict: "block" });
  const agent = await org.newKey({ role: "agent", agent: "bot" });
  await org.post("/v1/decisions", action({}, { agent: { name: "other" }, session_id: "theirs" }));
  expect((await agent.post("/v1/decisions", { tool: { name: "t" }, agent: { team: "finance" } })).body.verdict).toBe(
    "block",
  );
  expect((await agent.post("/v1/decisions", action({}, { agent: { name: "other" } }))).status).toBe(403);
  expect((await agent.post("/v1/decisions", action({}, { session_id: "theirs" }))).status).toBe(403);
});

test("a request whose reply subject is outside its organisation's inboxes is dropped", async () => {
  const org = await interlock.newOrg();
  const nats = await org.nats();
  const json = headers();
  json.set("Content-Type", "application/json");
  const subject = `interlock.v1.${org.org}.decide`;
  for (const reply of ["interlock.internal.journal.Commit", "_INBOX.default.x.y"])
    nats.publish(subject, raw("{}"), { reply, headers: json });
  await nats.request(subject, raw("{}"), { headers: json, timeout: 10_000 });
  await nats.close();
  expect(await decisionsOf(org)).toHaveLength(1);
});

test("an explanation says why each rule did or did not match, and leaves no trace", async () => {
  const org = await interlock.newOrg();
  await org.post("/v1/rules", { ...BIG_REFUNDS, verdict: "require_approval" });
  await org.post("/v1/rules", { condition: 'tool.name == "delete"', verdict: "block" });
  await org.post("/v1/rules", { condition: "params.rows > 1", verdict: "block" });
  const { body } = await org.post("/v1/explanations", action({ amount: 900 }, { cost: { estimated_usd: 1 } }));
  expect(body.verdict).toBe("require_approval");
  expect(body.rules.map(({ outcome, why }) => `${outcome}: ${why}`)).toEqual([
    "true: Refunds above 500",
    'false: tool.name == "delete" is false',
    "absent: params.rows > 1 reads a field that the action lacks",
  ]);
  expect(await interlock.sql("select key from journal.state where org = $1", [org.org])).toEqual([{ key: "rules" }]);
  expect(await decisionsOf(org)).toEqual([]);
});
