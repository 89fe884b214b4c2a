import { RE2JS } from "@bufbuild/re2";
import { Unjudged } from "#core/variables";
import { afford, type Meter, OVER_COST, textCost } from "./outcome.ts";
import { binary, type CallCompiler, label, mismatch, noAnswer, onText, type Operand, strict } from "./steps.ts";
import { isList, isMap, keysOf, type Result, type Run, type Value } from "./values.ts";

/** Compiling a pattern that the request supplied, for each of its characters. */
const PATTERN_COST = 500;

/** V8 searches in linear time for a needle up to this long, and may take longer in proportion beyond it. */
const LINEAR_NEEDLE = 250;

function onTexts(left: Operand, right: Operand, apply: (a: string, b: string, meter: Meter) => Result): Run {
  const constant = right.node.value;
  if (typeof constant === "string") {
    const { node, run } = left;
    return (variables, meter) => {
      const text = run(variables, meter);
      return typeof text === "string" ? apply(text, constant, meter) : mismatch(node, text, "a string");
    };
  }
  return binary(left.run, right.run, (a, b, meter) => {
    if (typeof a !== "string") return mismatch(left.node, a, "a string");
    return typeof b === "string" ? apply(a, b, meter) : mismatch(right.node, b, "a string");
  });
}

function textTest(apply: (a: string, b: string, meter: Meter) => Result): CallCompiler {
  return (_, [left, right]) => left && right && onTexts(left, right, apply);
}

export function searchCost(text: string, needle: string): number {
  return textCost(text.length) * Math.max(1, Math.ceil(needle.length / LINEAR_NEEDLE));
}

function compileRegex(pattern: string): RE2JS | Error {
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    return error as Error;
  }
}

const compileMatches: CallCompiler = (_, [subject, pattern], { report }) => {
  if (subject === undefined || pattern === undefined) return undefined;
  const constant = pattern.node.value;
  const compiled = typeof constant === "string" ? compileRegex(constant) : undefined;
  if (compiled instanceof Error && typeof constant === "string") {
    const hint = /\(\?<?[=!]|\\[1-9]/.test(constant)
      ? "RE2 has no look-ahead, look-behind or back-reference; join two matches() with && or !"
      : "patterns use RE2 syntax";
    report(pattern.node, `this pattern is not valid: ${compiled.message}`, hint);
  }
  if (typeof constant === "string" && constant.includes("\b")) {
    report(pattern.node, "in a string, \\b is a backspace", 'for a word boundary write a raw string: r"\\bword\\b"');
  }
  return onTexts(subject, pattern, (text, source, meter) => {
    const cost = textCost(text.length) * Math.ceil(source.length / 4);
    if (!afford(meter, compiled ? cost : cost + source.length * PATTERN_COST)) return OVER_COST;
    const regex = compiled ?? compileRegex(source);
    return regex instanceof Error ? new Unjudged(`${label(pattern.node)} is not a valid pattern`) : regex.test(text);
  });
};

function codePoints(text: string): number {
  if (!/[\uD800-\uDBFF]/.test(text)) return text.length;
  let count = 0;
  for (let at = 0; at < text.length; at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1) count++;
  return count;
}

const compileSize: CallCompiler = (_, [operand]) =>
  operand &&
  ((variables, meter) => {
    const value = operand.run(variables, meter);
    if (typeof value === "string") return afford(meter, textCost(value.length)) ? codePoints(value) : OVER_COST;
    const items = isMap(value) ? keysOf(value, meter) : value;
    if (isList(items) || items instanceof Uint8Array) return items.length;
    return mismatch(operand.node, items, "a list, an object or a string");
  });

function changeCase(firstLetter: string, change: (text: string) => string): CallCompiler {
  const first = firstLetter.charCodeAt(0);
  return (_, [operand]) =>
    operand &&
    onText(operand, (text, meter) => {
      if (!afford(meter, textCost(text.length))) return OVER_COST;
      if (!/[\u0080-\uFFFF]/.test(text)) return change(text);
      // Built-in case conversion would change letters beyond ASCII too.
      const units = Buffer.from(text, "utf16le");
      for (let at = 0; at < units.length; at += 2) {
        const low = units[at] ?? 0;
        if (low >= first && low < first + 26 && units[at + 1] === 0) units[at] = low ^ 0x20;
      }
      return units.toString("utf16le");
    });
}

/** At most `limit` parts, the last holding the rest; all of them if it is negative. Charged for each part. */
function split(text: string, separator: string, limit: number, meter: Meter): string[] | Unjudged {
  if (!afford(meter, searchCost(text, separator) + (separator === "" ? text.length : 0))) return OVER_COST;
  const parts = separator === "" ? Array.from(text) : text.split(separator, Math.max(meter.remaining, 0) + 1000);
  if (!afford(meter, parts.length)) return OVER_COST;
  if (limit < 0 || limit >= parts.length) return parts;
  return limit === 0 ? [] : [...parts.slice(0, limit - 1), parts.slice(limit - 1).join(separator)];
}

function join(parts: readonly string[], separator: string, meter: Meter): Result {
  const length = parts.reduce((sum, part) => sum + part.length + separator.length, 0);
  return afford(meter, parts.length + textCost(length)) ? parts.join(separator) : OVER_COST;
}

function replace(text: string, old: string, replacement: string, count: number, meter: Meter): Result {
  const parts = split(text, old, count < 0 || old === "" ? -1 : count + 1, meter);
  if (parts instanceof Unjudged) return parts;
  if (old !== "") return join(parts, replacement, meter);
  // The empty text is found before each character, and at the end.
  const pieces = ["", ...parts, ""];
  const kept = count < 0 ? pieces.length : count + 1;
  const head = join(pieces.slice(0, kept), replacement, meter);
  return typeof head === "string" ? head + pieces.slice(kept).join("") : head;
}

/** `apply` gives undefined for arguments of the wrong type. */
function general(apply: (args: Value[], meter: Meter) => Result): CallCompiler {
  return (call, operands) => strict(operands, (args, meter) => apply(args, meter) ?? noAnswer(call, args));
}

function isText(value: unknown): value is string {
  return typeof value === "string";
}

/**
 * The text functions on hot paths, and those where the library's would not do: its `split` drops what lies past the
 * limit, and its `replace` and `join` can build more than was charged for.
 */
export const TEXT_FUNCTIONS: Record<string, CallCompiler> = {
  size: compileSize,
  matches: compileMatches,
  contains: textTest((a, b, meter) => (afford(meter, searchCost(a, b)) ? a.includes(b) : OVER_COST)),
  startsWith: textTest((a, b, meter) => (afford(meter, textCost(b.length)) ? a.startsWith(b) : OVER_COST)),
  endsWith: textTest((a, b, meter) => (afford(meter, textCost(b.length)) ? a.endsWith(b) : OVER_COST)),
  lowerAscii: changeCase("A", (text) => text.toLowerCase()),
  upperAscii: changeCase("a", (text) => text.toUpperCase()),
  split: general(([text, separator, limit = -1n], meter) =>
    isText(text) && isText(separator) && typeof limit === "bigint"
      ? split(text, separator, Number(limit), meter)
      : undefined,
  ),
  replace: general(([text, old, replacement, count = -1n], meter) =>
    isText(text) && isText(old) && isText(replacement) && typeof count === "bigint"
      ? replace(text, old, replacement, Number(count), meter)
      : undefined,
  ),
  join: general(([parts, separator = ""], meter) => {
    if (!isList(parts) || !isText(separator)) return undefined;
    if (!afford(meter, parts.length)) return OVER_COST;
    return parts.every(isText) ? join(parts, separator, meter) : parts.find((part) => part instanceof Unjudged);
  }),
};
