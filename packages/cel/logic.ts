import { Unjudged } from "#core/variables";
import { OVER_COST } from "./outcome.ts";
import { mismatch, type Operand } from "./steps.ts";
import type { Macro } from "./tree.ts";
import { failed, type Failure, isList, isMap, keysOf, type Result, type Run, type Value, worse } from "./values.ts";

/** The current element of a macro. */
export interface Cell {
  value: Result;
}

/**
 * `&&` (which `false` decides) or `||` (which `true` decides). The deciding value absorbs failures on either side.
 * Where both kinds of failure meet, unjudged wins unless `absentWins`.
 */
export function compileJunction(terms: readonly Operand[], deciding: boolean, absentWins: boolean): Run {
  const runs = terms.map(({ run }) => run);
  return (variables, meter) => {
    let absent = false;
    let doubt: Failure;
    for (let at = 0; at < runs.length; at++) {
      const result = runs[at]?.(variables, meter);
      if (result === deciding) return deciding;
      if (result === undefined) absent = true;
      else if (typeof result !== "boolean") doubt ??= mismatch((terms[at] as Operand).node, result, "a boolean");
    }
    if (absent) return absentWins ? undefined : doubt;
    return doubt ?? !deciding;
  };
}

export function compileNot({ node, run }: Operand): Run {
  return (variables, meter) => {
    const result = run(variables, meter);
    return typeof result === "boolean" ? !result : mismatch(node, result, "a boolean");
  };
}

export function compileConditional(test: Operand, then: Run, otherwise: Run): Run {
  return (variables, meter) => {
    const result = test.run(variables, meter);
    if (typeof result !== "boolean") return mismatch(test.node, result, "a boolean");
    return result ? then(variables, meter) : otherwise(variables, meter);
  };
}

export function compileMacro(name: Macro, range: Operand, body: Operand, cell: Cell, turnCost: number): Run {
  const deciding = name === "exists" || name === "all" ? name === "exists" : undefined;
  return (variables, meter) => {
    const collection = range.run(variables, meter);
    const items = isMap(collection) ? keysOf(collection, meter) : collection;
    if (!isList(items)) return mismatch(range.node, items, "a list or an object");
    const kept: (Value | Unjudged)[] | undefined = deciding === undefined ? [] : undefined;
    let answer: Result = kept ?? !deciding;
    for (const item of items) {
      if ((meter.remaining -= turnCost) < 0) {
        answer = OVER_COST;
        break;
      }
      cell.value = item;
      const result = body.run(variables, meter);
      if (name === "map" && !failed(result)) kept?.push(result);
      else if (typeof result !== "boolean") {
        if (!(answer instanceof Unjudged)) answer = worse(answer, mismatch(body.node, result, "a boolean"));
      } else if (result === deciding) {
        answer = deciding;
        break;
      } else if (result) kept?.push(item);
    }
    // A rule outlives the request, and must not keep part of it alive.
    cell.value = undefined;
    return name === "exists_one" && isList(answer) ? answer.length === 1 : answer;
  };
}
