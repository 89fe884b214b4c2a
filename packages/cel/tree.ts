import type { Type } from "./types.ts";
import type { Value } from "./values.ts";

export type Macro = "exists" | "all" | "exists_one" | "filter" | "map";

/** A condition's syntax tree, with macros as they were written and chains of `&&` or `||` flattened. */
export type Node = {
  /** An offset into the source. */
  at: number;
  /** Set by the checker. */
  type: Type;
  /** Set once the expression is known to be constant. */
  value: Value | undefined;
} & Shape;

export type Shape =
  | { kind: "literal" }
  | { kind: "name" | "local"; name: string }
  /** `a.b` and `a["b"]` alike. */
  | { kind: "field" | "has"; of: Node; name: string }
  /** Operators are calls too, under CEL's names for them: `_==_`, `!_`, `@in`. A method's receiver is its first argument. */
  | { kind: "call"; name: string; method: boolean; args: Node[] }
  /** A map's items are its keys and values in turn. */
  | { kind: "and" | "or" | "list" | "map"; items: Node[] }
  | { kind: "macro"; name: Macro; range: Node; variable: string; body: Node };

export type NodeOf<Kind extends Node["kind"]> = Node & { kind: Kind };

export const ORDERINGS: ReadonlySet<string> = new Set(["_<_", "_<=_", "_>_", "_>=_"]);
export const ARITHMETIC: ReadonlySet<string> = new Set(["_+_", "_-_", "_*_", "_/_", "_%_"]);

/** Records a mistake at a node. */
export type Report = (node: Node, message: string, hint?: string) => void;

export function node(at: number, shape: Shape, value?: Value): Node {
  return { at, type: "dyn", value, ...shape };
}

export function children(parent: Node): readonly Node[] {
  switch (parent.kind) {
    case "literal":
    case "name":
    case "local":
      return [];
    case "field":
    case "has":
      return [parent.of];
    case "call":
      return parent.args;
    case "macro":
      return [parent.range, parent.body];
    default:
      return parent.items;
  }
}

/** The terms that must all hold. */
export function conjuncts(tree: Node): readonly Node[] {
  return tree.kind === "and" ? tree.items : [tree];
}

/** `["params", "body", "amount"]` for a chain of fields that starts at a variable, or for `has()` of one. */
export function pathOf(end: Node): string[] | undefined {
  if (end.kind === "name") return [end.name];
  if ((end.kind !== "field" && end.kind !== "has") || end.of.kind === "has") return undefined;
  const path = pathOf(end.of);
  path?.push(end.name);
  return path;
}

/** `tool.name` for a field directly under a variable. */
export function qualifiedName(field: Node): string | undefined {
  const direct = (field.kind === "field" || field.kind === "has") && field.of.kind === "name";
  return direct ? pathOf(field)?.join(".") : undefined;
}
