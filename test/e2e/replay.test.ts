import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { sharedInterlock } from "#test/support/interlock";
import { card, credential } from "#test/support/sensitive";

let interlock;
beforeAll(async () => {
  interlock = await sharedInterlock();
});

const YAML = { "content-type": "application/yaml" };
const send = async (org, name, params, more = {}) =>
  (await org.post("/v1/decisions", { agent: { name: "bot", team: "support" }, tool: { name }, params, ...more })).body;
const refunds = async (org, amounts) => {
  for (const amount of amounts) await send(org, "payments.refund", { amount });
};
const replay = async (org, request) => (await org.post("/v1/replays", request)).body;
const head = async (org) => (await org.get("/v1/journal?order=desc&limit=1")).body.data[0].sequence;

test("a draft rule reports what it would change, in which direction, and changes nothing", async () => {
  const org = await interlock.newOrg();
  const { id } = (await org.post("/v1/rules", { condition: "params.amount > 500", verdict: "block" })).body;
  await refunds(org, [100, 400, 600, 900]);
  const before = await head(org);

  const rule = { name: "Above 300", condition: "params.amount > 300 && params.amount < 800", verdict: "escalate" };
  expect(await replay(org, { rule })).toMatchObject({
    evaluated: 4,
    changed: 1,
    samples: [{ agent: "bot", tool: "payments.refund", from: "allow", to: "escalate", reason: "Above 300" }],
  });
  expect(await replay(org, { rule, rule_id: id })).toMatchObject({ changed: 3, stricter: 1, looser: 2 });
  expect(await replay(org, { rule: { ...rule, mode: "observe" } })).toMatchObject({ changed: 0, observed: 1 });
  expect(await replay(org, { rule, since: "2999-01-01T00:00:00Z" })).toMatchObject({ evaluated: 0 });
  expect(await head(org)).toBe(before);
});

test("the unchanged rules change no verdict, whatever they read", async () => {
  const org = await interlock.newOrg();
  const policies = [
    readFileSync("policies/recommended.yaml", "utf8"),
    `
id: ours
default_decision: allow
rules:
  - { id: spent, when: { condition: "cost.spent_today_usd > 2.5 && tool.name == 'read'" }, decision: deny }
  - { id: sum, when: { condition: 'history.sum("discount", "amount", duration("1h")) + params.amount > 1000' }, decision: deny }
  - { id: big, when: { condition: "params.amount > 400" }, decision: require_approval, redact_classes: [pii.email] }
  - { id: order, when: { targets: [send], condition: '"discount" in session.tools' }, decision: escalate }
  - { id: mail, when: { condition: 'firewall.emails.exists(e, e.endsWith(".org"))' }, decision: redact }
  - { id: risky, when: { condition: "agent.risk_score > 60 && now > timestamp('2020-01-01T00:00:00Z')" }, decision: deny }
`,
  ];
  for (const text of policies) await org.post("/v1/policies", text, YAML);
  const session = { session_id: "s", cost: { estimated_usd: 1 } };
  const held = await send(org, "discount", { amount: 450, to: "ana@example.org" }, session);
  await org.post(`/v1/approvals/${held.approval.id}/answer`, { answer: "approve" });
  const verdicts = [
    held,
    await send(org, "discount", { amount: 450, to: "ana@example.org" }, { ...session, approval_id: held.approval.id }),
    await send(org, "discount", { amount: 300 }, session),
    await send(org, "discount", { amount: 300 }, session),
    await send(org, "discount", { amount: "3" }, session),
    await send(org, "send", {}, session),
    await send(org, "note", { text: "from bo@example.org" }, session),
    await send(org, "read", {}, session),
    await send(org, "note", {}, { agent: { name: "other", risk_level: "critical" } }),
    await send(org, "Bash", { command: "git push --force" }),
    await send(org, "http.post", { url: "https://example.org", body: { key: credential() } }),
  ].map(({ verdict }) => verdict);
  expect(verdicts.join()).toBe(
    "require_approval,redact,allow,block,block,escalate,redact,block,block,require_approval,block",
  );

  expect(await replay(org, { policy: policies[0] })).toMatchObject({ evaluated: 11, samples: [] });
  expect(await replay(org, { policy: policies[1] })).toMatchObject({ evaluated: 11, changed: 0, unjudged: 0 });
  expect(await replay(org, { policy: "id: ours\ndefault_decision: allow" })).toMatchObject({ looser: 6, stricter: 0 });
});

test("a value that was masked or erased is counted as not judged, never guessed", async () => {
  const org = await interlock.newOrg();
  await send(org, "pay", { card: card(), amount: 5 });
  await send(org, "pay", { card: "none", amount: 5 }, { agent: { name: "forgotten" } });
  await org.cli(["audit", "erase", "--agent", "forgotten"]);
  const outcome = (condition) => replay(org, { rule: { condition, verdict: "block" } });
  expect(await outcome('params.card.startsWith("4")')).toMatchObject({ changed: 0, unjudged: 2 });
  expect(await outcome("params.amount == 5")).toMatchObject({ changed: 1, unjudged: 1 });
  expect(await outcome("action.outbound")).toMatchObject({ changed: 0, unjudged: 1 });
  expect(await outcome("firewall.cards.size() > 0")).toMatchObject({ changed: 1, unjudged: 0 });
});

test("history that no rule asked for is counted from the journal, also from before the replay's start", async () => {
  const org = await interlock.newOrg();
  await refunds(org, [499, 499]);
  const after = await head(org);
  await refunds(org, [499]);
  const condition = 'history.sum("payments.refund", "amount", duration("24h")) + params.amount > 1000';
  expect(await replay(org, { rule: { condition, verdict: "block" }, after })).toMatchObject({
    evaluated: 1,
    changed: 1,
  });
});

test("a sentence becomes a rule in the names that the journal has seen, and is saved only when confirmed", async () => {
  const org = await interlock.newOrg();
  await refunds(org, [100, 900]);
  const text = "refunds above 500 need approval";
  expect((await org.post("/v1/rules/drafts", { text })).body).toMatchObject({
    condition: 'tool.name == "payments.refund" && params.amount > 500',
    verdict: "require_approval",
    readback: expect.stringContaining("more than 500"),
    replay: { evaluated: 2, changed: 1 },
  });
  expect((await org.post("/v1/rules/drafts", { text: `${text} when the moon is full` })).body).toMatchObject({
    status: 422,
    detail: expect.stringContaining("moon"),
  });

  expect((await org.cli(["rules", "draft", text])).stdout).toContain("Of 2 recorded decisions, 1 would change");
  expect((await org.get("/v1/rules")).body.data).toEqual([]);
  await org.cli(["rules", "draft", text, "--yes"]);
  expect((await send(org, "payments.refund", { amount: 900 })).verdict).toBe("require_approval");
  const { stdout } = await org.cli(["policy", "replay", "-", "--since", "1h", "--json"], {
    input: "id: none\nrules: []",
  });
  expect(JSON.parse(stdout)).toMatchObject({ evaluated: 3, stricter: 3 });
});
