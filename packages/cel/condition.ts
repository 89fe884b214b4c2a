import type { Counter, Variables } from "#core/variables";
import { analyse } from "./analyse.ts";
import type { Lists } from "./check.ts";
import { fixedCost } from "./compile.ts";
import { guard } from "./guards.ts";
import { ABSENT, type Meter, type Outcome, OVER_COST } from "./outcome.ts";
import { print } from "./print.ts";
import { type Requirement, requirementsOf } from "./requirements.ts";
import { mismatch } from "./steps.ts";

export interface Condition {
  readonly source: string;
  /** The typed fields that it reads, such as `agent.risk`; and `params`, `now` and `history`. */
  readonly reads: ReadonlySet<string>;
  readonly counters: readonly Counter[];
  /** What a RuleIndex files it under. */
  readonly requirements: readonly Requirement[];
  evaluate(variables: Variables, meter: Meter): Outcome;
}

/** Throws a refusal that lists every mistake. The arrays in `lists` are shared, and must not change afterwards. */
export function compileCondition(source: string, lists?: Lists): Condition {
  const { tree, run, reads, counters } = analyse(source, lists);
  const cost = fixedCost(tree);
  const evaluate = (variables: Variables, meter: Meter): Outcome => {
    if ((meter.remaining -= cost) < 0) return OVER_COST;
    const result = run(variables, meter);
    return typeof result === "boolean" ? result : (mismatch(tree, result, "a boolean") ?? ABSENT);
  };
  return { source, reads, counters, requirements: requirementsOf(tree), evaluate };
}

/** For a restricting rule that a request escapes by leaving a field out: those fields, and the guarded condition. */
export function guardedForm(source: string, lists?: Lists): { fields: string[]; guarded: string } | undefined {
  const { fields, guarded } = guard(analyse(source, lists).tree);
  return fields.length === 0 ? undefined : { fields: fields.map((field) => print(field)), guarded: print(guarded) };
}
