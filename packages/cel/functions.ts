import { Unjudged } from "#core/variables";
import { compileIndex } from "./access.ts";
import { compileArithmetic } from "./arithmetic.ts";
import { compileEquality, compileMembership, compileOrdering } from "./comparison.ts";
import { compileHistory } from "./history.ts";
import { libraryCall } from "./library.ts";
import { compileConditional, compileNot } from "./logic.ts";
import { afford, type Meter, OVER_COST, textCost } from "./outcome.ts";
import { PATTERN_FUNCTIONS } from "./patterns.ts";
import { isFunction } from "./signatures.ts";
import { type CallCompiler, type Context, label, noAnswer, type Operand, strict } from "./steps.ts";
import { searchCost, TEXT_FUNCTIONS } from "./text.ts";
import { fromSeconds, TIME_FUNCTIONS } from "./time.ts";
import { ARITHMETIC, type NodeOf, ORDERINGS } from "./tree.ts";
import { isList, isMap, type Result, type Run, type Value } from "./values.ts";

/** Leaves a call to the library, unless `first` answers it. */
function throughLibrary(first?: (args: Value[], meter: Meter, call: NodeOf<"call">) => Result): CallCompiler {
  return (call, operands) => {
    const apply = libraryCall(call);
    return strict(operands, (args, meter) => first?.(args, meter, call) ?? apply(args, meter) ?? noAnswer(call, args));
  };
}

/** Enough for any double that is written out in full. */
const MAX_NUMBER_LENGTH = 400;

/**
 * The library reads "" as 0, "0x10" as 16 and "12 EUR" as NaN, each of which would let a comparison pass unseen.
 * Only a constant may spell NaN.
 */
function conversion(form: RegExp, shortcut: (value: Value) => Result): CallCompiler {
  return throughLibrary(([value = null], _, call) => {
    if (typeof value !== "string") return shortcut(value);
    const isNumber = value.length <= MAX_NUMBER_LENGTH && form.test(value);
    if (isNumber || (value === "NaN" && call.args[0]?.value === value)) return shortcut(value);
    return new Unjudged(`${label(call)} was given a string that is not such a number`);
  });
}

const search = throughLibrary(([text, needle], meter) => {
  if (typeof text !== "string" || typeof needle !== "string") return undefined;
  // Searching backwards compares the whole needle at each place.
  return afford(meter, searchCost(text, needle) * textCost(needle.length)) ? undefined : OVER_COST;
});

const typeOf = libraryCall({ name: "type", method: false, args: { length: 1 } });

/** A type does not depend on content, so none is handed over. */
function emptied(value: Value): Value {
  if (isList(value)) return [];
  if (isMap(value)) return new Map();
  return typeof value === "string" ? "" : value;
}

/** The library formats character by character, and sets up a number formatter for each clause. */
const format = throughLibrary(([text], meter) => {
  if (typeof text !== "string") return undefined;
  return afford(meter, text.length) && afford(meter, 1000 * text.split("%").length) ? undefined : OVER_COST;
});

const COMPILERS = new Map(
  Object.entries<CallCompiler>({
    "!_": (_, [operand]) => operand && compileNot(operand),
    "_?_:_": (_, [test, then, otherwise]) =>
      test && then && otherwise && compileConditional(test, then.run, otherwise.run),
    "_[_]": compileIndex,
    "_==_": compileEquality,
    "_!=_": compileEquality,
    "@in": compileMembership,
    ...Object.fromEntries(Array.from(ORDERINGS, (name) => [name, compileOrdering])),
    ...Object.fromEntries(Array.from(ARITHMETIC, (name) => [name, compileArithmetic])),
    "-_": throughLibrary(([value]) => (typeof value === "number" ? -value : undefined)),
    dyn: (_, [operand]) => operand?.run,
    type: (_, operands) => strict(operands, ([value = null], meter) => typeOf([emptied(value)], meter)),
    int: conversion(/^[+-]?\d+$/, (value) => (Number.isSafeInteger(value) ? BigInt(value as number) : undefined)),
    uint: conversion(/^\d+$/, () => undefined),
    double: conversion(/^[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?|Infinity)$/, (value) =>
      typeof value === "object" || typeof value === "boolean" ? undefined : Number(value),
    ),
    string: throughLibrary(([value]) => (typeof value === "object" ? undefined : String(value))),
    timestamp: throughLibrary(([value], meter) => (typeof value === "bigint" ? fromSeconds(value, meter) : undefined)),
    indexOf: search,
    lastIndexOf: search,
    format,
    "strings.quote": throughLibrary(([text], meter) =>
      typeof text !== "string" || afford(meter, text.length) ? undefined : OVER_COST,
    ),
    "history.count": compileHistory,
    "history.sum": compileHistory,
    ...TEXT_FUNCTIONS,
    ...TIME_FUNCTIONS,
    ...PATTERN_FUNCTIONS,
  }),
);

export function compileCall(call: NodeOf<"call">, operands: readonly Operand[], context: Context): Run {
  const compiler = COMPILERS.get(call.name) ?? (isFunction(call.name) ? throughLibrary() : undefined);
  // Without a closure, the mistake has been reported and the condition is refused.
  return compiler?.(call, operands, context) ?? (() => noAnswer(call, []));
}
