// How the number of rules tells: on the engine beside OPA's, on throughput, on saving, and on a change's way to replicas.
// Usage: node dist/test/bench/rules.js [TURNS] [SECONDS]   (3 turns of 3 seconds)
import { create } from "@bufbuild/protobuf";
import { fromPlain } from "#api/plain";
import { judge } from "#engine/judge";
import { admit } from "#engine/request";
import { Rulebook } from "#engine/rulebook";
import { settle } from "#engine/ruling";
import { MemoryState } from "#engine/simulator";
import { situationOf } from "#engine/situation";
import { CallerSchema } from "#proto/common";
import { ActionSchema } from "#proto/decision";
import { startInterlock } from "#test/support/interlock";
import { load, median } from "./race/load.ts";
import { startOpa } from "./race/opa.ts";
import { organisationWith, saveRules } from "./race/ours.ts";
import { conditionOf, type Workload, workload } from "./race/workload.ts";

const [TURNS = 3, SECONDS = 3] = process.argv.slice(2).map(Number);
const WARM_SECONDS = 12;

/** From parsed input to verdict, which is also what OPA's own timer covers. */
function engineMicroseconds({ rules, actions, expected }: Workload): number {
  const rest = { mode: "active" as const, reason: "", actionTypes: [], redactClasses: [], owasp: [] };
  const rulebook = Rulebook.of(
    rules.map((rule, index) => {
      const id = String(index);
      const only = { ...rest, id, condition: conditionOf(rule), verdict: rule.verdict };
      return { id, lone: true, revision: 1, mode: "active", lists: {}, rules: [only] };
    }),
  );
  const caller = create(CallerSchema, { role: "platform" });
  const evidence = { findings: [], injection: 0, conductPoints: 0 };
  const inputs = actions.map(
    (action) =>
      situationOf(admit(fromPlain(ActionSchema, action), caller, ""), evidence, new MemoryState(), 0).variables,
  );
  const pass = (): number => {
    const start = performance.now();
    inputs.forEach((variables, index) => {
      const { verdict } = settle(judge(rulebook.candidates(variables), variables).answers, undefined);
      if (verdict !== expected[index]) throw new Error(`action ${index} got ${verdict}`);
    });
    return ((performance.now() - start) * 1000) / inputs.length;
  };
  return median(Array.from({ length: 41 }, pass));
}

for (const [count, target] of [
  [100, 10],
  [1000, 10],
  [10_000, 5],
] as const) {
  const work = workload(count);
  const opa = await startOpa(work.rules);
  await load(opa, work, 4, 1);
  const times: number[] = [];
  for (const action of work.actions.slice(0, 1000)) times.push(await opa.evaluationMicroseconds(action));
  opa.stop();
  const [ours, theirs] = [engineMicroseconds(work), median(times)];
  console.log(
    `Engine, ${count} rules: ${ours.toFixed(2)} µs, OPA ${theirs.toFixed(0)} µs: ${(theirs / ours).toFixed(0)} times faster (target ${target})`,
  );
}

const interlock = await startInterlock();
try {
  const saving = performance.now();
  await saveRules(await interlock.newOrg(), workload(1000).rules, 1);
  console.log(`Saving 1,000 rules one by one: ${((performance.now() - saving) / 1000).toFixed(1)} s (target 20)`);

  const [few, many] = [workload(10), workload(10_000)];
  const [small, large] = [await organisationWith(interlock, few.rules), await organisationWith(interlock, many.rules)];
  const rates = async (seconds: number): Promise<[number, number]> => [
    (await load(small.nats, few, 256, seconds)).perSecond,
    (await load(large.nats, many, 256, seconds)).perSecond,
  ];
  await rates(WARM_SECONDS / 2);
  const turns: [number, number][] = [];
  for (let turn = 0; turn < TURNS; turn++) turns.push(await rates(SECONDS));
  const share = median(turns.map(([ten, tenThousand]) => tenThousand / ten));
  console.log(
    `Throughput with 10,000 rules against 10: ${(share * 100).toFixed(0)}% (target 75, goal 90); turns: ${turns.map((pair) => pair.map(Math.round).join("/")).join(", ")}`,
  );

  const delays: number[] = [];
  for (let change = 0; change < 20; change++) {
    const start = performance.now();
    await large.admin.post("/v1/rules", { condition: `tool.name == "new${change}"`, verdict: "block" });
    const { text } = await large.admin.post("/v1/decisions", {
      agent: { name: "bot" },
      tool: { name: `new${change}` },
    });
    if (!text.includes('"verdict":"block"')) throw new Error("a saved rule was not in force");
    delays.push(performance.now() - start);
  }
  console.log(
    `From a save to its first decision, among 10,000 rules: at worst ${Math.max(...delays).toFixed(0)} ms (target 1,000)`,
  );
} finally {
  await interlock.stop();
}
process.exit();
