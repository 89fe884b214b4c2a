import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readJson } from "#api/read-json";
import { VERDICTS } from "#core/vocabulary";
import { ActionSchema } from "#proto/decision";
import { card } from "#test/support/sensitive";
import { variables } from "#test/support/variables";
import { AGENT_DEFAULTS, settingsKey } from "./agent.ts";
import { ruleKey, strictestFirst } from "./answer.ts";
import { approvalKey } from "./approval.ts";
import { judge } from "./judge.ts";
import { Rulebook } from "./rulebook.ts";
import { SESSION_IDLE_MS } from "./session.ts";
import { Simulator } from "./simulator.ts";

const NOW = Date.parse("2027-01-15T12:00:00Z");
const HOUR = 3_600_000;

const ruleOf = (id, condition, verdict, more = {}) => ({
  id,
  condition,
  verdict,
  mode: "active",
  reason: id,
  actionTypes: [],
  redactClasses: [],
  owasp: [],
  ...more,
});
const lone = (id, ...rest) => ({
  id,
  lone: true,
  revision: 1,
  mode: "active",
  lists: {},
  rules: [ruleOf(id, ...rest)],
});
const policy = (rules, more = {}) => ({ ...lone("p"), lone: false, defaultVerdict: "allow", rules, ...more });

function organisation(...definitions) {
  const simulator = new Simulator(definitions);
  const send = (params = {}, more = {}, now = NOW) =>
    simulator.decide(
      readJson(ActionSchema, JSON.stringify({ agent: { name: "bot" }, tool: { name: "refund" }, params, ...more })),
      now,
    );
  return { simulator, send };
}

describe("the verdict", () => {
  test("is the strictest answer, and allow when there is none", () => {
    for (const [index, verdict] of VERDICTS.entries()) {
      const rules = VERDICTS.slice(0, index + 1).map((each) => lone(each, "true", each));
      expect(organisation(...rules).send().verdict).toBe(verdict);
    }
    expect(organisation().send()).toMatchObject({ verdict: "allow", matched: [] });
  });

  test("an absent field is counted, and an unjudged rule applies at most as block", () => {
    const { simulator, send } = organisation(lone("big", "params.amount > 500", "quarantine"));
    expect(send({}).verdict).toBe("allow");
    expect(simulator.entries[0].record.absent).toEqual(["big"]);
    expect(send({ amount: "750.00" })).toMatchObject({
      verdict: "block",
      reason: expect.stringMatching(/amount is a string/),
    });
    expect(send({ amount: 1 }).verdict).toBe("allow");
  });

  test("a quarantine holds for the agent's next action, and for no other agent", () => {
    const { send } = organisation(lone("big", "params.amount > 500", "quarantine"));
    expect(
      [send({ amount: 900 }), send({}), send({}, { agent: { name: "other" } })].map((each) => each.verdict),
    ).toEqual(["quarantine", "quarantine", "allow"]);
  });

  test("past the cost of a whole decision it is block, which observe rules cannot cause", () => {
    const costly = (mode) =>
      Array.from({ length: 11 }, (_, n) =>
        lone(`r${n}`, "params.to.exists(a, params.to.exists(b, a + b < 0))", "redact", { mode }),
      );
    const params = { to: Array.from({ length: 1000 }, (_, n) => n) };
    expect(organisation(...costly("active")).send(params)).toMatchObject({
      verdict: "block",
      matched: [{ ruleId: "interlock:cost_limit" }],
    });
    expect(organisation(...costly("observe")).send(params).verdict).toBe("allow");
  });
});

describe("a policy", () => {
  test("answers with its first match, else its default", () => {
    const rules = [ruleOf("small", "params.amount < 10", "allow"), ruleOf("all", "params.amount < 100", "escalate")];
    const { send } = organisation(policy(rules, { defaultVerdict: "block" }));
    expect(
      [1, 50, 500].map((amount) => send({ amount }).matched.map((match) => `${match.ruleId} ${match.verdict}`)),
    ).toEqual([["small allow"], ["all escalate"], ["default_decision block"]]);
  });

  test("is never loosened by an unjudged rule", () => {
    const below = ruleOf("below", "true", "block");
    for (const verdict of ["allow", "require_approval"]) {
      expect(
        organisation(policy([ruleOf("doubt", "params.amount < 10", verdict), below])).send({ amount: "1" }).verdict,
      ).toBe("block");
    }
  });

  test("gives no answer outside its scope, and its default leaves results alone", () => {
    const { send } = organisation(policy([], { defaultVerdict: "block", scope: 'agent.name == "bot"' }));
    expect(send().verdict).toBe("block");
    expect(send({}, { agent: { name: "other" } }).verdict).toBe("allow");
    expect(send({ content: "x" }, { type: "tool_result" }).verdict).toBe("allow");
  });
});

describe("masking", () => {
  const params = { to: "ana@example.org", card: card() };

  test("a reply masks what the rules ask for; storage always masks the protected classes", () => {
    const { simulator, send } = organisation(lone("mail", "true", "redact", { redactClasses: ["pii.email"] }));
    expect(JSON.parse(send(params).params)).toEqual({ to: "[REDACTED:pii.email]", card: card() });
    expect(JSON.parse(simulator.entries[0].params)).toEqual({
      to: params.to,
      card: `[REDACTED:pii.credit_card:${card().slice(-4)}]`,
    });
  });

  test("no field carries a card into the record", () => {
    const { simulator, send } = organisation(lone("hold", "true", "require_approval"));
    const text = `x ${card()}`;
    const agent = { name: text, team: text, owner: text, environment: text, labels: { [text]: text } };
    send(
      { [text]: text },
      { agent, tool: { name: text, server: text }, action_id: text, session_id: text, cwd: text, approval_id: text },
    );
    expect(JSON.stringify(simulator.entries)).not.toContain(card());
  });

  test("an action that is held and redacted runs masked, once", () => {
    const { simulator, send } = organisation(lone("mask", "true", "redact"), lone("hold", "true", "require_approval"));
    const { id } = send(params).approval;
    expect(send(params, { approval_id: id }).verdict).toBe("block");
    simulator.state.set(approvalKey(id), { ...simulator.state.get(approvalKey(id)), state: "approved" });
    expect(send({ ...params, more: 1 }, { approval_id: id }).reason).toMatch(/another action/);
    expect(send(params, { approval_id: id })).toMatchObject({
      verdict: "redact",
      params: expect.not.stringContaining(card()),
    });
    expect(send(params, { approval_id: id }).reason).toMatch(/already been used/);
  });
});

describe("the agent", () => {
  test("what an admin set wins over the request", () => {
    const { simulator, send } = organisation(lone("prod", 'agent.environment == "production"', "block"));
    simulator.state.set(settingsKey("bot"), { environment: "production" });
    expect(send({}, { agent: { name: "bot", environment: "test" } }).verdict).toBe("block");
  });

  test("is charged only for what is let through, and by the default budget when it has none", () => {
    const { simulator, send } = organisation(lone("no", "has(params.no)", "block"));
    simulator.state.set(AGENT_DEFAULTS, { budget: { dailyMicros: 300_000 } });
    const verdicts = [{ no: 1 }, {}, {}, {}, {}].map(
      (params) => send(params, { cost: { estimated_usd: 0.1 } }).verdict,
    );
    expect(verdicts).toEqual(["block", "allow", "allow", "allow", "block"]);
    expect(send({}, {}, NOW + 24 * HOUR).verdict).toBe("allow");
  });
});

describe("a session", () => {
  const rules = [
    lone("leak", '"pii.email" in session.data_classes && session.untrusted', "block"),
    lone("withhold", "has(params.bad)", "block", { actionTypes: ["tool_result"] }),
  ];
  const page = { type: "tool_result", session_id: "s", tool: { name: "GET /", kind: "http", server: "example.org" } };

  test("remembers what was delivered until it has been idle, and says how to clear it", () => {
    const { send } = organisation(...rules);
    send({ content: "write to ana@example.org" }, page);
    expect(send({}, { session_id: "s" }, NOW + SESSION_IDLE_MS).reason).toMatch(/interlock sessions clear s$/);
    expect(send({}, { session_id: "other" }).verdict).toBe("allow");
    expect(send({}, { session_id: "s" }, NOW + 2 * SESSION_IDLE_MS + 2 * HOUR).verdict).toBe("allow");
  });

  test("is not fed by a result that was withheld", () => {
    const { send } = organisation(...rules);
    send({ content: "write to ana@example.org", bad: true }, page);
    expect(send({}, { session_id: "s" }).verdict).toBe("allow");
  });

  test("is bounded, and past the bound does not claim that a tool was never used", () => {
    const { send } = organisation(lone("shell", 'tool.name == "refund" && "shell" in session.tools', "block"));
    const use = (name) => send({}, { session_id: "s", tool: { name } });
    expect(use("refund").verdict).toBe("allow");
    for (let n = 0; n < 100; n++) use(`${"t".repeat(100)}${n}`);
    use("shell");
    expect(use("refund").verdict).toBe("block");
  });
});

describe("history", () => {
  const cap = lone("cap", 'history.sum("refund", "amount", duration("24h")) + params.amount > 1000', "block");

  test("stops the third refund of 499, until the first leaves the window", () => {
    const { send } = organisation(cap);
    const verdicts = [0, 1, 2, 23.99, 24].map((hours) => send({ amount: 499 }, {}, NOW + hours * HOUR).verdict);
    expect(verdicts).toEqual(["allow", "allow", "block", "block", "allow"]);
  });

  test("counts thousands of actions in a bounded series, and never too few", () => {
    const { simulator, send } = organisation(lone("n", 'history.count("ref*", duration("1h")) > 1000000', "block"));
    for (let second = 0; second < 5000; second++) send({}, {}, NOW + second * 1000);
    const [seen] = Object.values(simulator.entries.at(-1).record.history);
    expect(seen).toBeGreaterThanOrEqual(3599);
    expect(seen).toBeLessThanOrEqual(3599 + 3600 / 128 + 1);
  });
});

describe("for any rules and action", () => {
  const tests = [
    'tool.name == "a"',
    'tool.name in ["b", "c"]',
    "params.n > 5",
    'params.s.contains("x")',
    'agent.team == "t"',
    "!has(params.n)",
    'tool.server.startsWith("h")',
    "true",
  ];
  const condition = fc
    .tuple(fc.array(fc.constantFrom(...tests), { minLength: 1, maxLength: 3 }), fc.constantFrom(" && ", " || "))
    .map(([parts, joint]) => parts.join(joint));
  const rule = fc.record({
    condition,
    verdict: fc.constantFrom(...VERDICTS),
    mode: fc.constantFrom("active", "observe"),
  });
  const definitions = fc
    .array(
      fc.tuple(
        fc.array(rule, { minLength: 1, maxLength: 4 }),
        fc.option(condition, { nil: undefined }),
        fc.constantFrom(undefined, "allow", "block"),
      ),
      { maxLength: 8 },
    )
    .map((all) =>
      all.map(([rules, scope, defaultVerdict], n) =>
        defaultVerdict === undefined
          ? lone(`p${n}`, rules[0].condition, rules[0].verdict, rules[0])
          : policy(
              rules.map((each, m) => ruleOf(`r${m}`, each.condition, each.verdict, each)),
              { id: `p${n}`, scope, defaultVerdict },
            ),
      ),
    );
  const action = fc.record({
    agent: fc.record(
      { name: fc.constant("bot"), team: fc.constantFrom("t", "u") },
      { requiredKeys: ["name"], noNullPrototype: true },
    ),
    tool: fc.record(
      { name: fc.constantFrom("a", "b", "d"), server: fc.constantFrom("host", "other") },
      { requiredKeys: ["name"], noNullPrototype: true },
    ),
    params: fc.record(
      { n: fc.constantFrom(1, 9, "9", null), s: fc.constantFrom("x", "y", 1) },
      { requiredKeys: [], noNullPrototype: true },
    ),
  });
  const outcome = (rules, { params, ...rest }) => {
    const { verdict, reason, matched, observed } = organisation(...rules).send(params, rest);
    return { verdict, reason, matched, observed };
  };

  test("the order in which they were saved never matters", () => {
    const shuffled = definitions.chain((all) =>
      fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
    );
    fc.assert(
      fc.property(shuffled, action, ([all, other], sent) => {
        expect(outcome(other, sent)).toEqual(outcome(all, sent));
      }),
      { numRuns: 300 },
    );
  });

  test("an observe rule never changes a verdict", () => {
    fc.assert(
      fc.property(definitions, action, (all, sent) => {
        const active = all.map((each) => ({ ...each, rules: each.rules.filter(({ mode }) => mode === "active") }));
        expect({ ...outcome(all, sent), observed: [] }).toEqual(outcome(active, sent));
      }),
      { numRuns: 300 },
    );
  });

  test("the indexes give what evaluating every rule gives", () => {
    const summary = ({ answers, observed }) =>
      [answers, observed].map((list) => strictestFirst(list).map(({ match }) => [ruleKey(match), match]));
    fc.assert(
      fc.property(definitions, action, (all, sent) => {
        const rulebook = Rulebook.of(all);
        const seen = variables(sent);
        const unindexed = [...rulebook.policies].map((each) => ({ ...each, index: undefined }));
        expect(summary(judge(rulebook.candidates(seen), seen))).toEqual(summary(judge(unindexed, seen)));
      }),
      { numRuns: 300 },
    );
  });
});
