import { beforeAll, describe, expect, test } from "vitest";
import { sharedInterlock } from "#test/support/interlock";
import { card } from "#test/support/sensitive";

let interlock;
beforeAll(async () => {
  interlock = await sharedInterlock();
});

const decide = async (org, params = {}, name = "bot", tool = "payments.refund") =>
  (await org.post("/v1/decisions", { agent: { name }, tool: { name: tool }, params })).body;
const apply = (org, text) => org.post("/v1/policies", text, { "content-type": "application/yaml" });
const policyText = (decision) =>
  `# Ours.\nid: main\ndefault_decision: allow\nrules:\n  - id: refunds\n    when: { targets: [payments.*] }\n    decision: ${decision}\n`;

describe("rules", () => {
  test("each change counts from the very next action, and every version is kept with its author", async () => {
    const org = await interlock.newOrg();
    const { status, body: rule } = await org.post("/v1/rules", {
      name: "All",
      condition: "true",
      verdict: "block",
      mode: "observe",
    });
    expect(status).toBe(201);
    expect(await decide(org)).toMatchObject({ verdict: "allow", observed: [{ rule_id: rule.id, verdict: "block" }] });
    await org.patch(`/v1/rules/${rule.id}`, { mode: "active" });
    expect(await decide(org)).toMatchObject({ verdict: "block", matched: [{ revision: 2 }], observed: [] });
    await org.delete(`/v1/rules/${rule.id}`);
    expect((await decide(org)).verdict).toBe("allow");

    expect((await org.get(`/v1/rules/${rule.id}`)).status).toBe(404);
    const { data: versions } = (await org.get(`/v1/rules/${rule.id}/versions`)).body;
    expect(versions).toMatchObject([
      { mode: "observe", updated_by: expect.stringMatching(/^key:/) },
      { mode: "active" },
      { removed: true },
    ]);
    const inForceAt = async ({ updated_at }) =>
      (await org.get(`/v1/rules?at=${updated_at}`)).body.data.map(({ revision }) => revision);
    expect(await Promise.all(versions.map(inForceAt))).toEqual([[1], [2], []]);
  });

  test("a condition that does not compile is refused with its position, and nothing is saved", async () => {
    const org = await interlock.newOrg();
    const { status, body } = await org.post("/v1/rules", { condition: 'true &&\n tool.nmae == "x"', verdict: "block" });
    expect(status).toBe(400);
    expect(body.problems).toMatchObject([{ line: 2, hint: expect.stringContaining("name") }]);
    expect(
      (await org.post("/v1/rules", { condition: "true", verdict: "redact", redact_classes: ["pii.emial"] })).body
        .detail,
    ).toMatch(/pii\.email/);
    expect((await org.get("/v1/rules")).body).toEqual({ data: [], has_more: false });
  });

  test("saving warns of a rule that a missing field escapes, and of a lone allow", async () => {
    const org = await interlock.newOrg();
    const warnings = async (condition, verdict) =>
      (await org.post("/v1/rules", { condition, verdict })).body.warnings.join();
    expect(await warnings("params.amount > 500", "block")).toContain("!has(params.amount) || params.amount > 500");
    expect(await warnings('agent.team != "finance"', "escalate")).toContain("!has(agent.team)");
    expect(await warnings("true", "allow")).toContain("overrides nothing");
    expect(await warnings('tool.name == "x"', "block")).toBe("");
  });

  test("patches at once all count", async () => {
    const org = await interlock.newOrg();
    const { id } = (await org.post("/v1/rules", { condition: "true", verdict: "block", reason: "Old" })).body;
    await Promise.all(
      [{ mode: "observe" }, { name: "New" }, { owasp: ["ASI02"] }, { reason: null }].map((patch) =>
        org.patch(`/v1/rules/${id}`, patch),
      ),
    );
    const { body } = await org.get(`/v1/rules/${id}`);
    expect(body).toMatchObject({ mode: "observe", name: "New", owasp: ["ASI02"], revision: 5 });
    expect(body.reason).toBeUndefined();
  });

  test("a card in a rule stays out of the journal", async () => {
    const org = await interlock.newOrg();
    await org.post("/v1/rules", { name: `Not ${card()}`, condition: `params.card == "${card()}"`, verdict: "block" });
    expect((await decide(org, { card: card() })).verdict).toBe("block");
    expect(
      JSON.stringify(await interlock.sql("select record, params from journal.records where org = $1", [org.org])),
    ).not.toContain(card());
  });

  test("the command line saves, changes and lists them", async () => {
    const org = await interlock.newOrg();
    const saved = await org.cli([
      "rules",
      "create",
      "--condition",
      "params.amount > 5",
      "--verdict",
      "block",
      "--json",
    ]);
    const { id } = JSON.parse(saved.stdout);
    expect((await org.cli(["rules", "update", id, "--mode", "observe"])).stdout).toMatch(
      /Warning: An action without params\.amount/,
    );
    expect((await org.cli(["rules", "list"])).stdout).toMatch(/block +observe/);
    expect(await org.cli(["rules", "create", "--condition", "tool.nmae", "--verdict", "block"])).toMatchObject({
      status: 2,
    });
  });
});

describe("history", () => {
  const CAP = 'history.sum("payments.refund", "amount", duration("24h")) + params.amount > 1000';

  test("a new rule counts the earlier actions that were let through, for each agent", async () => {
    const org = await interlock.newOrg();
    await org.post("/v1/rules", { condition: "has(params.stop)", verdict: "block" });
    await decide(org, { amount: 499 });
    await decide(org, { amount: 499, stop: true });
    await decide(org, { amount: 499 }, "bot", "payments_refund");
    await org.post("/v1/decisions", {
      type: "tool_result",
      agent: { name: "bot" },
      tool: { name: "payments.refund" },
      params: { amount: 499 },
    });
    await decide(org, { amount: "499" }, "vague");
    await org.post("/v1/rules", { condition: CAP, verdict: "block" });

    expect((await decide(org, { amount: 499 })).verdict).toBe("allow");
    expect((await decide(org, { amount: 499 })).verdict).toBe("block");
    expect((await decide(org, { amount: 499 }, "other")).verdict).toBe("allow");
    expect((await decide(org, { amount: 1 }, "vague")).matched[0].error).toMatch(/not a number/);
  });

  test("actions that arrive while the rule is being saved are counted exactly once", async () => {
    const org = await interlock.newOrg();
    let saving = true;
    let sent = 0;
    const traffic = Array.from({ length: 8 }, async () => {
      for (let mine = 0; saving || mine < 5; mine++, sent++) await decide(org);
    });
    await decide(org, {}, "warm-up");
    await org.post("/v1/rules", {
      condition: 'history.count("payments.*", duration("1h")) == params.n',
      verdict: "block",
    });
    saving = false;
    await Promise.all(traffic);
    expect((await decide(org, { n: sent })).verdict).toBe("block");
  });
});

describe("policies", () => {
  test("apply, show, history, diff, rollback and remove", async () => {
    const org = await interlock.newOrg();
    const cli = async (args, input) => (await org.cli(["policy", ...args], { input })).stdout;
    expect(await cli(["apply", "-"], policyText("deny"))).toMatch(/Applied policy main, revision 1\.\n\nIn force now:/);
    expect((await apply(org, policyText("deny"))).body).toMatchObject({ id: "main", revision: 1, unchanged: true });
    await apply(org, policyText("escalate"));
    expect((await decide(org)).matched).toMatchObject([
      { policy_id: "main", rule_id: "refunds", revision: 2, verdict: "escalate" },
    ]);
    expect(await cli(["show"])).toBe(policyText("escalate"));
    expect(await cli(["diff", "main"])).toContain("-    decision: deny\n+    decision: escalate");

    await cli(["rollback", "main"]);
    expect((await decide(org)).matched).toMatchObject([{ revision: 3, verdict: "block" }]);
    await cli(["remove", "main"]);
    expect((await decide(org)).verdict).toBe("allow");
    expect(JSON.parse(await cli(["history", "main", "--json"])).data.map(({ removed }) => removed)).toEqual([
      undefined,
      undefined,
      undefined,
      true,
    ]);
    expect((await org.get("/v1/policies/main?revision=2")).body.text).toBe(policyText("escalate"));
  });

  test("a refused file changes nothing", async () => {
    const org = await interlock.newOrg();
    await apply(org, policyText("deny"));
    for (const text of [policyText("no"), "", `${policyText("escalate")}    approval_group: nobody\n`])
      expect((await apply(org, text)).status).toBe(400);
    expect((await decide(org)).matched).toMatchObject([{ revision: 1, verdict: "block" }]);
  });

  test("applying says plainly when a policy denies everything that it does not name", async () => {
    const org = await interlock.newOrg();
    const { body } = await apply(org, policyText("allow").replace("default_decision: allow\n", ""));
    expect(body.warnings).toEqual([expect.stringContaining("will deny every action")]);
    expect((await decide(org, {}, "bot", "other")).verdict).toBe("block");
  });
});
