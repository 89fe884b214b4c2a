import { Unjudged } from "#core/variables";
import { afford, OVER_COST, textCost } from "./outcome.ts";
import { binary, type CallCompiler, label, mismatch, type Operand, strict } from "./steps.ts";
import type { Node } from "./tree.ts";
import { failed, isList, isMap, isRecord, keyOf, lookUp, numeric, type Result, type Run } from "./values.ts";
import type { Value, WrittenMap } from "./values.ts";

/** Only a request's object can lack a field. A key missing from a map in the condition is a doubt, not an absence. */
function entry(of: Node, map: Result, key: Value): Result {
  if (!isMap(map)) return mismatch(of, map, "an object");
  const value = lookUp(map, key);
  return value === undefined && map instanceof Map ? new Unjudged(`${label(of)} has no such key`) : value;
}

export function compileField({ node: of, run }: Operand, name: string): Run {
  if (of.type === "command") {
    return (variables, meter) => {
      const command = run(variables, meter);
      return failed(command) ? command : (command as Record<string, Result>)[name];
    };
  }
  return (variables, meter) => {
    const object = run(variables, meter);
    if (isRecord(object)) return Object.hasOwn(object, name) ? object[name] : undefined;
    return entry(of, object, name);
  };
}

/** `has(start.a.b)`: false when any step is absent or has no fields, and true for a null. */
export function compileHas(start: Run, names: readonly string[]): Run {
  return (variables, meter) => {
    let value = start(variables, meter);
    for (const name of names) {
      if (!isMap(value)) return value instanceof Unjudged ? value : false;
      value = lookUp(value, name);
    }
    return value !== undefined;
  };
}

export const compileIndex: CallCompiler = (_, [collection, index]) =>
  collection &&
  index &&
  binary(collection.run, index.run, (items, at, meter) => {
    if (isList(items)) {
      const position = Number(numeric(at));
      if (!Number.isInteger(position)) return mismatch(index.node, at, "a whole number");
      const item = items[position];
      return item === undefined ? new Unjudged(`${label(collection.node)} has no element at this index`) : item;
    }
    if (isRecord(items) && typeof at !== "string") return mismatch(index.node, at, "a string");
    if (typeof at === "string" && !afford(meter, textCost(at.length))) return OVER_COST;
    return isMap(items) ? entry(collection.node, items, at) : mismatch(collection.node, items, "a list or an object");
  });

export function compileMap(node: Node, items: readonly Operand[]): Run {
  return strict(items, (values) => {
    const map: WrittenMap = new Map();
    for (let at = 0; at < values.length; at += 2) {
      const key = values[at] ?? null;
      const form = keyOf(key) ?? null;
      if (form === null || (typeof key === "number" && !Number.isInteger(key))) {
        return new Unjudged(`${label(node)} has a key that is not a string, an integer or a boolean`);
      }
      if (map.has(form)) return new Unjudged(`${label(node)} has the same key twice`);
      map.set(form, [key, values[at + 1] ?? null]);
    }
    return map;
  });
}
