import { InterlockError } from "#core/errors";
import type { PolicyDefinition } from "#engine/policy";
import { Rulebook } from "#engine/rulebook";
import { Simulator } from "#engine/simulator";
import { parseJson } from "#json/parse";
import { canonicalForm, stringifyJson } from "#json/stringify";
import type { Decision } from "#proto/decision";
import { withSamples } from "./samples.ts";
import type { Expectation, PolicyTest, TestStep } from "./test-file.ts";

export interface TestResult {
  name: string;
  /** Every step that went otherwise than expected. None means that the test passed. */
  failures: { line: number; message: string }[];
}

/** Runs each test in an organisation of its own, on the real engine and detectors. */
export function runTests(policies: readonly PolicyDefinition[], tests: readonly PolicyTest[]): TestResult[] {
  const rulebook = Rulebook.of(policies);
  return tests.map(({ name, steps }) => {
    const simulator = new Simulator(rulebook);
    const failures = steps.flatMap((step) => runStep(simulator, step).map((message) => ({ line: step.line, message })));
    return { name, failures };
  });
}

function runStep(simulator: Simulator, { action, now, expected }: TestStep): string[] {
  try {
    return differences(expected, simulator.decide(action, now), action.params ?? "{}");
  } catch (error) {
    if (!(error instanceof InterlockError)) throw error;
    return [`the action was refused: ${error.message}`];
  }
}

function differences(expected: Expectation, decision: Decision, sent: string): string[] {
  const { verdict, reason, matched } = decision;
  const rules = matched.filter((match) => match.verdict === matched[0]?.verdict).map(({ ruleId }) => ruleId);
  if (verdict !== expected.verdict) {
    return [
      `expected ${expected.verdict}, got ${verdict}${rules.length === 0 ? ", as no rule matches" : ` from ${rules[0]}: ${reason}`}`,
    ];
  }
  const found: string[] = [];
  const compareSets = (what: string, wanted: string[] | undefined, actual: string[]): void => {
    const [a, b] = [wanted ?? actual, actual].map((list) => [...new Set(list)].sort().join(", "));
    if (a !== b) found.push(`expected ${what} [${a}], got [${b}]`);
  };
  if (expected.rule !== undefined && !rules.includes(expected.rule)) {
    found.push(`expected rule ${expected.rule}, got ${rules.join(", ") || "none"}`);
  }
  if (expected.reason !== undefined && !reason.includes(expected.reason)) {
    found.push(`expected the reason to hold "${expected.reason}", got "${reason}"`);
  }
  compareSets(
    "findings",
    expected.findings,
    decision.findings.map((finding) => finding.class),
  );
  compareSets(
    "observed rules",
    expected.observed,
    decision.observed.map(({ ruleId }) => ruleId),
  );
  if (expected.params !== undefined) {
    const [wanted, actual] = [withSamples(stringifyJson(expected.params)), decision.params ?? sent];
    const [a, b] = [wanted, actual].map((text) => canonicalForm(parseJson(text, "params")));
    if (a !== b) found.push(`expected params ${wanted}, got ${actual}`);
  }
  return found;
}
