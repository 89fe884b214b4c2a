import { LRUCache } from "lru-cache";
import { print } from "./print.ts";
import { type Node, ORDERINGS, pathOf } from "./tree.ts";
import type { Run } from "./values.ts";

const runs = new LRUCache<string, Run>({ max: 4096 });

/**
 * One closure for a field, or a field's comparison with a literal, however many rules have it. With thousands of
 * rules, fetching each one's own closures from memory would take longer than running them. Only for nodes outside macros.
 */
export function shared(node: Node, run: Run): Run {
  if (!isSimple(node)) return run;
  const text = print(node);
  const known = runs.get(text);
  if (known === undefined) runs.set(text, run);
  return known ?? run;
}

function isSimple(node: Node): boolean {
  if (node.kind === "field") return (pathOf(node)?.[0] ?? "lists") !== "lists";
  if (node.kind !== "call" || !(ORDERINGS.has(node.name) || node.name === "_==_" || node.name === "_!=_")) return false;
  const [left, right] = node.args;
  return left?.kind === "field" && isSimple(left) && right?.kind === "literal";
}
