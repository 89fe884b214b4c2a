import { type Counter, Unjudged } from "#core/variables";
import type { Meter } from "./outcome.ts";
import { print } from "./print.ts";
import type { Node, NodeOf, Report } from "./tree.ts";
import { describeValue, failed, type Result, type Run, type Value, worse } from "./values.ts";

/** A compiled operand. `node.value` is set if it is constant. */
export interface Operand {
  node: Node;
  run: Run;
}

/** What compiling a call may use besides its operands. */
export interface Context {
  report: Report;
  counters: Counter[];
}

/** Compiles a call, or gives undefined to leave it to the library. An int may come back as a number. */
export type CallCompiler = (call: NodeOf<"call">, operands: readonly Operand[], context: Context) => Run | undefined;

const MAX_LABEL_LENGTH = 120;
const labels = new WeakMap<Node, string>();

/** How a cause names an expression: in the rule's own words, which hold nothing from the request. */
export function label(node: Node): string {
  let text = labels.get(node);
  if (text === undefined) {
    text = print(node);
    if (text.length > MAX_LABEL_LENGTH) text = `${text.slice(0, MAX_LABEL_LENGTH).replace(/[\uD800-\uDBFF]$/, "")}…`;
    labels.set(node, text);
  }
  return text;
}

/** Passes a failure on; any other result had the wrong type. */
export function mismatch(node: Node, result: Result, wanted: string): undefined | Unjudged {
  return failed(result) ? result : new Unjudged(`${label(node)} is ${describeValue(result)}, not ${wanted}`);
}

export function noAnswer(call: Node, args: readonly Value[]): Unjudged {
  return new Unjudged(`${label(call)} has no answer for what it was given: ${args.map(describeValue).join(" and ")}`);
}

export function binary(left: Run, right: Run, apply: (a: Value, b: Value, meter: Meter) => Result): Run {
  return (variables, meter) => {
    const a = left(variables, meter);
    const b = right(variables, meter);
    return failed(a) || failed(b) ? worse(a, b) : apply(a, b, meter);
  };
}

/** Applies a function once every operand has a value. */
export function strict(operands: readonly Operand[], apply: (values: Value[], meter: Meter) => Result): Run {
  return (variables, meter) => {
    const values: Value[] = [];
    for (const { run } of operands) {
      const result = run(variables, meter);
      if (result instanceof Unjudged) return result;
      if (result !== undefined) values.push(result);
    }
    return values.length === operands.length ? apply(values, meter) : undefined;
  };
}

/** Applies a function to an operand that must be a string. */
export function onText({ node, run }: Operand, apply: (text: string, meter: Meter) => Result): Run {
  return (variables, meter) => {
    const text = run(variables, meter);
    return typeof text === "string" ? apply(text, meter) : mismatch(node, text, "a string");
  };
}
