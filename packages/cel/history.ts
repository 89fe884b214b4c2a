import { LIMITS } from "#core/limits";
import type { Counter } from "#core/variables";
import type { CallCompiler } from "./steps.ts";
import { milliseconds } from "./values.ts";

const DAY_MS = 86_400_000;

/** `history.count(tool, window)` and `history.sum(tool, field, window)`. */
export const compileHistory: CallCompiler = (call, operands, { report, counters }) => {
  const nodes = operands.map(({ node }) => node);
  const window = nodes.at(-1);
  const [tool, field] = nodes.slice(0, -1).map(({ value }) => value);
  const windowMs = milliseconds(window?.value, "Duration");
  const isSum = call.name === "history.sum";
  if (typeof tool !== "string" || (isSum && typeof field !== "string") || !window || windowMs === undefined) {
    const example = `${call.name}("payments.*", ${isSum ? '"amount", ' : ""}duration("24h"))`;
    report(call, `the arguments of ${call.name}() must be written out`, `as in ${example}`);
    return undefined;
  }
  if (windowMs <= 0 || windowMs > LIMITS.historyWindowMs) {
    report(window, `a history window must be above zero and at most ${LIMITS.historyWindowMs / DAY_MS} days`);
  }
  if (tool === "") report(nodes[0] ?? call, "the tool is empty", 'write "*" for every tool');
  if (typeof field === "string" && (field.split(".").includes("") || field.startsWith("params."))) {
    report(nodes[1] ?? call, "the field must be a dotted path inside params", 'write "amount" for params.amount');
  }
  const key = JSON.stringify([tool, field ?? null, windowMs]);
  const counter: Counter = { key, tool, windowMs, ...(typeof field === "string" ? { field } : {}) };
  if (!counters.some((known) => known.key === key)) counters.push(counter);
  return (variables) => variables.history(counter);
};
