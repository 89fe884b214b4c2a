import { isCelUint } from "@bufbuild/cel";
import type { Node, NodeOf } from "./tree.ts";
import type { Value } from "./values.ts";

const CONDITIONAL = 1;
const OR = 2;
const AND = 3;
const RELATION = 4;
const SUM = 5;
const PRODUCT = 6;
const PREFIX = 7;
const MEMBER = 8;

const PRECEDENCE = new Map<string, number>([
  ["_?_:_", CONDITIONAL],
  ...["_==_", "_!=_", "_<_", "_<=_", "_>_", "_>=_", "@in"].map((name) => [name, RELATION] as const),
  ...["_+_", "_-_"].map((name) => [name, SUM] as const),
  ...["_*_", "_/_", "_%_"].map((name) => [name, PRODUCT] as const),
  ...["!_", "-_"].map((name) => [name, PREFIX] as const),
]);

/** `==` for `_==_`. A function's name comes back as it is. */
export function symbolOf(name: string): string {
  return PRECEDENCE.has(name) ? name.replaceAll(/[_@]/g, "") : name;
}

/** How CEL selects a key: `.amount`, or `["content-type"]` where the key is not a plain word. */
export function selector(key: string): string {
  return /^(?!(?:in|true|false|null)$)[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

/** The tree as CEL, on one line, with only the brackets that it needs. */
export function print(tree: Node, atLeast: number = 0): string {
  const text = bare(tree);
  return precedence(tree) < atLeast ? `(${text})` : text;
}

function precedence(tree: Node): number {
  if (tree.kind === "and") return AND;
  if (tree.kind === "or") return OR;
  if (tree.kind === "literal") return literal(tree.value).startsWith("-") ? PREFIX : MEMBER;
  return (tree.kind === "call" ? PRECEDENCE.get(tree.name) : undefined) ?? MEMBER;
}

function bare(tree: Node): string {
  switch (tree.kind) {
    case "literal":
      return literal(tree.value);
    case "name":
    case "local":
      return tree.name;
    case "field":
      return print(tree.of, MEMBER) + selector(tree.name);
    case "has":
      return `has(${print(tree.of, MEMBER)}${selector(tree.name)})`;
    case "and":
    case "or":
      return tree.items.map((item) => print(item, RELATION)).join(tree.kind === "and" ? " && " : " || ");
    case "list":
      return `[${commas(tree.items)}]`;
    case "map":
      return `{${tree.items.map((item, index) => (index % 2 ? ": " : index ? ", " : "") + print(item)).join("")}}`;
    case "macro":
      return `${print(tree.range, MEMBER)}.${tree.name}(${tree.variable}, ${print(tree.body)})`;
    case "call":
      return call(tree);
  }
}

function call({ name, method, args }: NodeOf<"call">): string {
  const arg = (index: number, atLeast: number): string => (args[index] ? print(args[index], atLeast) : "");
  const level = PRECEDENCE.get(name);
  if (name === "_[_]") return `${arg(0, MEMBER)}[${arg(1, 0)}]`;
  if (level === CONDITIONAL) return `${arg(0, OR)} ? ${arg(1, OR)} : ${arg(2, 0)}`;
  if (level === PREFIX) return symbolOf(name) + arg(0, MEMBER);
  if (level !== undefined) return `${arg(0, level)} ${symbolOf(name)} ${arg(1, level + 1)}`;
  return method ? `${arg(0, MEMBER)}.${name}(${commas(args.slice(1))})` : `${name}(${commas(args)})`;
}

function commas(items: readonly Node[]): string {
  return items.map((item) => print(item)).join(", ");
}

function literal(value: Value | undefined): string {
  if (typeof value === "number") return String(value).replace(/^-?\d+$/, "$&.0");
  if (typeof value === "bigint") return String(value);
  if (isCelUint(value)) return `${value.value}u`;
  if (!(value instanceof Uint8Array)) return JSON.stringify(value);
  return `b"${Array.from(value, (byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("")}"`;
}
