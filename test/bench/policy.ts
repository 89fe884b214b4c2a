import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PACKAGE_ROOT } from "#core/package-root";
import type { Variables } from "#core/variables";
import { letsThrough } from "#core/vocabulary";
import { judge } from "#engine/judge";
import { readParams } from "#engine/request";
import { compilePolicy } from "#engine/rulebook";
import { Simulator } from "#engine/simulator";
import { ActionVariable } from "#engine/variables";
import type { JsonObject } from "#json/value";
import { readPolicy } from "#policy/read";
import { readTestFile } from "#policy/test-file";
import { variables } from "#test/support/variables";

interface Call {
  name: string;
  params: JsonObject;
}

const read = (...path: string[]): string => readFileSync(join(PACKAGE_ROOT, "policies", ...path), "utf8");
const definition = readPolicy(read("recommended.yaml")).policy;
const recommended = [compilePolicy(definition)];
const base = variables();

function report(what: string, figure: number, unit: string, target: string = ""): void {
  console.log(`${what.padEnd(60)} ${figure.toFixed(1).padStart(8)} ${unit}${target && `   target: ${target}`}`);
}

/** The best of five rounds, per call, with the arguments worked out afresh each time. */
function microseconds(calls: readonly Call[], runs: number): number {
  const rounds = Array.from({ length: 5 }, () => {
    const start = performance.now();
    for (let run = 0; run < runs; run++) {
      const { name, params } = calls[run % calls.length] as Call;
      const tool = { name, kind: undefined, server: undefined };
      const action = new ActionVariable({ type: "tool_call", tool, params, cwd: "/home/dev/shop" }, 0);
      judge(recommended, { ...base, tool, params, action } satisfies Variables);
    }
    return ((performance.now() - start) * 1000) / runs;
  });
  return Math.min(...rounds);
}

/** For each test of the file, whether each of its actions was stopped. */
function stops(file: string): boolean[][] {
  return readTestFile(read("tests", file)).tests.map(({ steps }) => {
    const simulator = new Simulator([definition]);
    return steps.map(({ action, now }) => !letsThrough(simulator.decide(action, now).verdict));
  });
}

const everyday = ["ordinary-coding.test.yaml", "ordinary-support.test.yaml"].flatMap(stops).flat();
const allowance = `at most ${Math.floor(everyday.length / 200)}`;
report(`Ordinary actions interrupted, of ${everyday.length}`, everyday.filter(Boolean).length, "", allowance);
const harmful = stops("should-stop.test.yaml");
report(`Harmful actions stopped, of ${harmful.length}`, harmful.filter((steps) => steps.at(-1)).length, "");

const ordinary = readTestFile(read("tests", "ordinary-coding.test.yaml"))
  .tests.flatMap(({ steps }) => steps)
  .filter(({ action }) => action.type !== "tool_result")
  .map(({ action }) => ({ name: action.tool?.name ?? "", params: readParams(action.params ?? "{}") }));
const params = { amount: 120, currency: "EUR", order: "B-7", note: "The parcel never arrived. ".repeat(12) };
const plain = microseconds([{ name: "orders.update", params }], 50_000);
report("Recommended, a function call", plain, "µs", "10, a fifth of a decision");
const shell = microseconds(
  ordinary.filter(({ name }) => name === "Bash"),
  10_000,
);
report("Recommended, more for an ordinary shell command", shell - plain, "µs", "50");
const script = (command: string): Call[] => [{ name: "Bash", params: { command } }];
report(
  "Recommended, a script of 1,000 commands",
  microseconds(script("cp src/a.ts out/b.ts\n".repeat(1000)), 3) / 1000,
  "ms",
);
report(
  "Recommended, a here-document of 1 MB",
  microseconds(script(`cat > a <<'E'\n${"some text\n".repeat(100_000)}E`), 1) / 1000,
  "ms",
);

const WHENS = [
  (n: number) => `targets: [tool-${n}]\n      data_classes_any: [pii.email, "secret.*"]`,
  (n: number) => `commands: ["tool-${n} delete --force"]`,
  (n: number) => `paths: ["/srv/app-${n}/**", "**/*.key${n}"]`,
  (n: number) => `targets: [tool-${n}]\n      condition: params.amount > ${n} && agent.team == "team-${n}"`,
];
const rules = Array.from(
  { length: 1000 },
  (_, n) =>
    `  - id: rule-${n}\n    when:\n      ${WHENS[n % WHENS.length]?.(n)}\n    decision: deny\n    reason: Rule ${n} forbids it.\n`,
);
const folder = mkdtempSync(join(tmpdir(), "interlock-bench-"));
writeFileSync(join(folder, "policy.yaml"), `id: large\nrules:\n${rules.join("")}`);
const start = performance.now();
execFileSync(process.execPath, [
  join(PACKAGE_ROOT, "dist/packages/cli/main.js"),
  "policy",
  "check",
  join(folder, "policy.yaml"),
]);
report("policy check on 1,000 rules, the whole process", performance.now() - start, "ms", "1,000");
rmSync(folder, { recursive: true });
