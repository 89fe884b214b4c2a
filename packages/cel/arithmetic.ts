import { isCelUint } from "@bufbuild/cel";
import { Unjudged } from "#core/variables";
import { mismatchedOperands } from "./comparison.ts";
import { type LibraryCall, libraryCall } from "./library.ts";
import { afford, OVER_COST, textCost } from "./outcome.ts";
import { binary, type CallCompiler, label } from "./steps.ts";
import { isList, isMap, numeric } from "./values.ts";

function onDoubles(name: string, a: number, b: number): number {
  if (name === "_+_") return a + b;
  if (name === "_-_") return a - b;
  if (name === "_*_") return a * b;
  return name === "_/_" ? a / b : a % b;
}

/** Undefined for a division by zero, or a result that does not fit an int. */
function onInts(name: string, a: bigint, b: bigint): bigint | undefined {
  let result: bigint;
  if (name === "_+_") result = a + b;
  else if (name === "_-_") result = a - b;
  else if (name === "_*_") result = a * b;
  else if (b === 0n) return undefined;
  else result = name === "_/_" ? a / b : a % b;
  return BigInt.asIntN(64, result) === result ? result : undefined;
}

/** JSON numbers: doubles, except that integers stay exact where a double would round them. */
function onMixed(name: string, a: number | bigint, b: number | bigint): number | bigint {
  const x = Number(a);
  const y = Number(b);
  const rounded = onDoubles(name, x, y);
  const largest = Math.max(Math.abs(x), Math.abs(y), Math.abs(rounded));
  if (largest <= Number.MAX_SAFE_INTEGER || !Number.isInteger(x) || !Number.isInteger(y) || y === 0) return rounded;
  if (name === "_/_" && BigInt(a) % BigInt(b) !== 0n) return rounded;
  return onInts(name, BigInt(a), BigInt(b)) ?? rounded;
}

/** `+`, `-`, `*`, `/` and `%`. */
export const compileArithmetic: CallCompiler = (call, [left, right]) => {
  if (left === undefined || right === undefined) return undefined;
  const { name, type } = call;
  const isConstant = left.node.value !== undefined && right.node.value !== undefined;
  let byLibrary: LibraryCall | undefined;
  return binary(left.run, right.run, (a, b, meter) => {
    if (typeof a === "bigint" && typeof b === "bigint") {
      return onInts(name, a, b) ?? new Unjudged(`${label(call)} overflows or divides by zero`);
    }
    const x = numeric(a);
    const y = numeric(b);
    if (x !== undefined && y !== undefined && !(isCelUint(a) && isCelUint(b))) {
      const result = type === "double" ? onDoubles(name, Number(x), Number(y)) : onMixed(name, x, y);
      // Every comparison with NaN is false, which would let the action through.
      return Number.isNaN(result) && !isConstant ? new Unjudged(`${label(call)} is not a number`) : result;
    }
    if (name === "_+_" && typeof a === "string" && typeof b === "string") {
      return afford(meter, textCost(a.length + b.length)) ? a + b : OVER_COST;
    }
    if (name === "_+_" && isList(a) && isList(b)) return afford(meter, a.length + b.length) ? a.concat(b) : OVER_COST;
    const mayHaveAnswer = [a, b].every((value) => typeof value === "object" && !isList(value) && !isMap(value));
    const answer = mayHaveAnswer ? (byLibrary ??= libraryCall(call))([a, b], meter) : undefined;
    return answer ?? mismatchedOperands(call, left.node, a, right.node, b);
  });
};
