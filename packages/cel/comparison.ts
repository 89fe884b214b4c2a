import { Unjudged } from "#core/variables";
import { libraryCall } from "./library.ts";
import { afford, type Meter, OVER_COST, textCost } from "./outcome.ts";
import { binary, type CallCompiler, mismatch, noAnswer, type Operand } from "./steps.ts";
import type { Node } from "./tree.ts";
import { describeValue, equal, failed, isList, isMap, type Key, keyOf, type List, lookUp } from "./values.ts";
import { numeric, type Result, timeApart, type Value } from "./values.ts";

/** `==` and `!=`. */
export const compileEquality: CallCompiler = ({ name }, [left, right]) => {
  if (left === undefined || right === undefined) return undefined;
  const wanted = name === "_==_";
  const [{ run }, constant] = right.node.value === undefined ? [right, left] : [left, right];
  const key = keyOf(constant.node.value);
  if (key === undefined) {
    return binary(left.run, right.run, (a, b, meter) => {
      const same = equal(a, b, meter);
      return typeof same === "boolean" ? same === wanted : same;
    });
  }
  if (typeof key === "string") {
    const cost = textCost(key.length);
    return (variables, meter) => {
      const result = run(variables, meter);
      if (typeof result !== "string") return failed(result) ? result : !wanted;
      meter.remaining -= cost;
      return (result === key) === wanted;
    };
  }
  return (variables, meter) => {
    const result = run(variables, meter);
    return failed(result) ? result : (keyOf(result) === key) === wanted;
  };
};

/** CEL's conformance tests order the largest int as equal to this double. */
const INT_CEILING = 2 ** 63;

type Ordered = number | bigint | string;

/** JavaScript compares a bigint with a number exactly, which keeps integers past 2^53 apart. */
function inOrder(name: string, a: Ordered, b: Ordered): boolean {
  if (name === "_>_") return a > b;
  if (name === "_<_") return a < b;
  return name === "_>=_" ? a >= b : a <= b;
}

/** Blames the operand whose type only the request decides. */
export function mismatchedOperands(call: Node, left: Node, a: Value, right: Node, b: Value): Result {
  if (describeValue(a) === describeValue(b)) return noAnswer(call, [a, b]);
  const blamesLeft = left.type === "dyn" && (right.type !== "dyn" || numeric(a) === undefined);
  return blamesLeft ? mismatch(left, a, describeValue(b)) : mismatch(right, b, describeValue(a));
}

/** `<`, `<=`, `>` and `>=`. */
export const compileOrdering: CallCompiler = (call, [left, right]) => {
  if (left === undefined || right === undefined) return undefined;
  const { name } = call;
  const compare = (a: Value, b: Value, meter: Meter): Result => {
    const x = numeric(a);
    const y = numeric(b);
    if (x !== undefined && y !== undefined) {
      return x === INT_CEILING || y === INT_CEILING ? inOrder(name, Number(x), Number(y)) : inOrder(name, x, y);
    }
    if (typeof a === "string" && typeof b === "string") {
      return afford(meter, textCost(Math.min(a.length, b.length))) ? inOrder(name, a, b) : OVER_COST;
    }
    const apart = timeApart(a, b);
    if (apart !== undefined) return inOrder(name, apart, 0);
    const answer = typeof a === "boolean" || a instanceof Uint8Array ? libraryCall(call)([a, b], meter) : undefined;
    return answer ?? mismatchedOperands(call, left.node, a, right.node, b);
  };
  const bound = keyOf(right.node.value);
  if (typeof bound !== "number") return binary(left.run, right.run, compare);
  const { run } = left;
  return (variables, meter) => {
    const result = run(variables, meter);
    if (typeof result === "number") return inOrder(name, result, bound);
    return failed(result) ? result : compare(result, bound, meter);
  };
};

const keySets = new WeakMap<List, ReadonlySet<Key | undefined>>();

/** One set for each list, so that the rules of a policy share those of its named lists. */
function keySet(list: List): ReadonlySet<Key | undefined> {
  const keys = keySets.get(list) ?? new Set(list.map(keyOf));
  keySets.set(list, keys);
  return keys;
}

export const compileMembership: CallCompiler = (_, [item, collection]) => {
  if (item === undefined || collection === undefined) return undefined;
  const keys = isList(collection.node.value) ? keySet(collection.node.value) : undefined;
  if (keys === undefined || keys.has(undefined)) {
    return binary(item.run, collection.run, (value, among, meter) => isMember(value, among, item, collection, meter));
  }
  const { run } = item;
  return (variables, meter) => {
    const result = run(variables, meter);
    return failed(result) ? result : keys.has(keyOf(result));
  };
};

function isMember(value: Value, among: Value, item: Operand, collection: Operand, meter: Meter): Result {
  if (!isList(among)) {
    if (!isMap(among)) return mismatch(collection.node, among, "a list or an object");
    if ((keyOf(value) ?? null) === null) return mismatch(item.node, value, "a key");
    if (typeof value === "string" && !afford(meter, textCost(value.length))) return OVER_COST;
    return lookUp(among, value) !== undefined;
  }
  if (!afford(meter, among.length)) return OVER_COST;
  let doubt: Unjudged | undefined;
  for (const element of among) {
    const same = equal(value, element, meter);
    if (same === true || same === OVER_COST) return same;
    if (same instanceof Unjudged) doubt ??= same;
  }
  return doubt ?? false;
}
