import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readJson } from "#api/read-json";
import { settingsKey } from "#engine/agent";
import { Simulator } from "#engine/simulator";
import { readPolicy } from "#policy/read";
import { ActionSchema, DecisionService } from "#proto/decision";
import { connect } from "#sdk/index";
import { startInterlock } from "#test/support/interlock";
import { SEED } from "#test/support/seed";

let interlock;
beforeAll(async () => {
  interlock = await startInterlock({ replicas: { decision: 2, journal: 2, policy: 2 } });
});
afterAll(() => interlock?.stop());

const POLICY = `
id: shared-state
default_decision: allow
rules:
  - { id: rogue, when: { targets: [wipe], agents: [a3] }, decision: quarantine }
  - { id: cap, when: { targets: [refund], condition: 'history.sum("refund", "amount", duration("1h")) + params.amount > 900' }, decision: deny }
  - { id: order, when: { targets: [send], condition: '"wipe" in session.tools' }, decision: deny }
  - { id: spent, when: { targets: [read], condition: "cost.spent_today_usd > 2.0" }, decision: redact }
`;
const AGENTS = ["a0", "a1", "a2", "a3"];

const actions = fc.array(
  fc.record({
    agent: fc.record({ name: fc.constantFrom(...AGENTS) }),
    tool: fc.record({ name: fc.constantFrom("read", "read", "read", "refund", "refund", "send", "send", "wipe") }),
    session_id: fc.integer({ min: 0, max: 40 }).map(String),
    params: fc.record({ amount: fc.integer({ min: 1, max: 100 }) }),
    cost: fc.record({ estimated_usd: fc.constantFrom(0, 0.01, 0.1, 0.3) }),
  }),
  { minLength: 400, maxLength: 400 },
);

test.each(fc.sample(actions, { numRuns: 3, seed: SEED }).map((sample, run) => [run, sample]))(
  "concurrent actions and their retries on two replicas equal one process taking them one at a time (run %i)",
  async (_, sample) => {
    const org = await interlock.newOrg();
    await org.post("/v1/policies", POLICY, { "content-type": "application/yaml" });
    const model = new Simulator([readPolicy(POLICY).policy]);
    for (const name of AGENTS) {
      await org.put(`/v1/agents/${name}`, { budget: { daily_usd: 5 } });
      model.state.set(settingsKey(name), { budget: { dailyMicros: 5_000_000 } });
    }

    const sdk = await connect({ nats: org.natsUrl, org: org.org, key: org.key });
    const sent = sample.map((action, index) => JSON.stringify({ ...action, action_id: `n${index}` }));
    const queue = sent.flatMap((text, index) => (index % 5 === 0 ? [text, text] : [text]));
    const answers = [];
    await Promise.all(
      Array.from({ length: 32 }, async () => {
        for (let text = queue.shift(); text !== undefined; text = queue.shift()) {
          answers.push({ text, decision: await sdk.call(DecisionService.method.decide, readJson(ActionSchema, text)) });
        }
      }),
    );
    await sdk.close();

    // The journal's order is the order in which they happened. A retry that met a quarantine is a decision of its own.
    const bySequence = new Map(answers.map((answer) => [answer.decision.sequence, answer]));
    const ordered = [...bySequence.values()].sort((a, b) => Number(a.decision.sequence - b.decision.sequence));
    const outcome = ({ verdict, matched }) => [verdict, ...matched.map((match) => match.ruleId)].join();
    expect(ordered.map(({ decision }) => outcome(decision))).toEqual(
      ordered.map(({ text, decision }) =>
        outcome(model.decide(readJson(ActionSchema, text), Date.parse(decision.decidedAt))),
      ),
    );
    expect(new Set(ordered.map(({ decision }) => decision.verdict)).size).toBe(4);
    const rows = await interlock.sql(
      "select action_id, verdict from journal.records where org = $1 and type = 'decision'",
      [org.org],
    );
    expect(rows).toHaveLength(ordered.length);
    const charged = rows.filter(({ verdict }) => verdict !== "quarantine").map((row) => row.action_id);
    expect(new Set(charged).size).toBe(charged.length);
  },
);

test("a saved change counts on every replica from the next action on", async () => {
  const org = await interlock.newOrg();
  const { id } = (await org.post("/v1/rules", { condition: "true", verdict: "block" })).body;
  const sdk = await connect({ nats: org.natsUrl, org: org.org, key: org.key });
  for (const [mode, verdict] of Array(5)
    .fill([
      ["observe", "allow"],
      ["active", "block"],
    ])
    .flat()) {
    await org.patch(`/v1/rules/${id}`, { mode });
    const answers = await Promise.all(
      Array.from({ length: 12 }, () => sdk.decide({ agent: { name: "bot" }, tool: { name: "t" } })),
    );
    expect(answers.map((answer) => answer.verdict)).toEqual(Array(12).fill(verdict));
  }
  await sdk.close();
});

test("two writers on an empty journal leave no gap and no fork, also when a commit is rolled back", async () => {
  const org = await interlock.newOrg();
  await interlock.sql(`
    create sequence tries;
    create function fail_early_commits() returns trigger language plpgsql as $$ begin
      if nextval('tries') in (1, 2, 5) then raise serialization_failure; end if;
      return new;
    end $$;
    create trigger fail before update on journal.heads for each row when (new.org = '${org.org}') execute function fail_early_commits()`);
  const sdk = await connect({ nats: org.natsUrl, org: org.org, key: org.key });
  const answers = await Promise.all(
    Array.from({ length: 60 }, (_, n) => sdk.decide({ agent: { name: `bot${n % 3}` }, tool: { name: "t" } })),
  );
  await sdk.close();
  await interlock.sql("drop trigger fail on journal.heads");

  expect(new Set(answers.map((answer) => answer.sequence)).size).toBe(60);
  const [{ count, last }] = await interlock.sql(
    "select count(*)::int, max(sequence)::int as last from journal.records where org = $1",
    [org.org],
  );
  expect(count).toBe(last);
  expect((await org.cli(["audit", "verify"])).status).toBe(0);
});

test("without the firewall or the journal nothing is decided; without risk, only rules that read it are unjudged", async () => {
  const org = await interlock.newOrg();
  await org.post("/v1/rules", { condition: 'tool.name == "risky" && agent.risk == "high"', verdict: "block" });
  const send = (name) => org.post("/v1/decisions", { agent: { name: "bot" }, tool: { name } });
  const without = async (name, replicas, check) => {
    for (const replica of replicas) await interlock.halt(name, replica);
    await check();
    await Promise.all(replicas.map((replica) => interlock.resume(name, replica)));
  };
  const unavailable = async () =>
    expect((await send("t")).body).toMatchObject({ status: 503, code: "unavailable", retryable: true });

  await without("risk", [0], async () => {
    expect((await send("t")).body.verdict).toBe("allow");
    expect((await send("risky")).body).toMatchObject({
      verdict: "block",
      matched: [{ error: expect.stringContaining("risk") }],
    });
  });
  await without("firewall", [0], unavailable);
  await without("journal", [0, 1], unavailable);
  expect((await send("t")).body.verdict).toBe("allow");
});
