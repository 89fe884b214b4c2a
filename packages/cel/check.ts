import { isCelUint } from "@bufbuild/cel";
import { suggest } from "#core/suggest";
import { COMMAND_FIELDS, FIELDS, RECORDS } from "./fields.ts";
import { typeNamed } from "./library.ts";
import { print } from "./print.ts";
import { operandHint, resultType } from "./signatures.ts";
import { type Node, type NodeOf, pathOf, type Report } from "./tree.ts";
import { common, comparable, describeType, fits, listOf, mapOf, memberType, type Type } from "./types.ts";
import type { Value } from "./values.ts";

export type Lists = Readonly<Record<string, readonly string[]>>;

const VARIABLES = [...RECORDS.keys(), "params", "now", "history", "lists"];
const PARAMS = mapOf("string", "dyn");
const STRINGS = listOf("string");

/** Gives every node its type and reports each mistake. A wrong node becomes `dyn`, so one mistake is reported once. */
export class Checker {
  /** The variables and typed fields that the checked expressions read. */
  readonly reads = new Set<string>();
  readonly #lists: Lists;
  readonly #report: Report;
  readonly #locals: { name: string; type: Type }[] = [];

  constructor(lists: Lists, report: Report) {
    this.#lists = lists;
    this.#report = report;
  }

  check(node: Node): Type {
    node.type = this.#typeOf(node);
    return node.type;
  }

  /** Checks an expression that must be true or false. */
  checkTest(node: Node, role: string): void {
    const type = this.check(node);
    if (fits(type, "bool")) return;
    const hint = typeof type === "string" ? "compare it with something" : `write ${print(node)}.size() > 0`;
    this.#report(node, `${role} must be true or false, but this is ${describeType(type)}`, hint);
  }

  #wrong(node: Node, message: string, hint?: string): Type {
    this.#report(node, message, hint);
    return "dyn";
  }

  #typeOf(node: Node): Type {
    switch (node.kind) {
      case "literal":
        return literalType(node.value);
      case "local":
        return this.#locals.findLast(({ name }) => name === node.name)?.type ?? "dyn";
      case "name":
        return this.#name(node);
      case "field":
        return this.#field(node);
      case "has":
        this.#field(node);
        node.value &&= true;
        return "bool";
      case "and":
      case "or":
        for (const item of node.items) this.checkTest(item, `each side of ${node.kind === "and" ? "&&" : "||"}`);
        return "bool";
      case "list":
        return listOf(common(node.items.map((item) => this.check(item))));
      case "map": {
        const types = node.items.map((item) => this.check(item));
        return mapOf(common(types.filter((_, at) => at % 2 === 0)), common(types.filter((_, at) => at % 2 === 1)));
      }
      case "macro":
        return this.#macro(node);
      case "call":
        return this.#call(node);
    }
  }

  #name(node: Node & { name: string }): Type {
    const { name } = node;
    if (name === "params" || name === "now") {
      this.reads.add(name);
      return name === "now" ? "timestamp" : PARAMS;
    }
    if (name === "history") return this.#wrong(node, "history has no fields", "call history.count() or history.sum()");
    if (VARIABLES.includes(name)) {
      const example = `${name}.${RECORDS.get(name)?.[0] ?? "NAME"}`;
      return this.#wrong(node, `${name} cannot be used whole`, `read a field: ${example}, or has(${example})`);
    }
    node.value = typeNamed(name);
    if (node.value !== undefined) return "type";
    const near = suggest(name, [...this.#locals.map((local) => local.name), ...VARIABLES, "true", "false", "null"]);
    return this.#wrong(node, `there is no variable ${name}`, near ?? `write params.${name}, or "${name}" for a text`);
  }

  #field(node: Node & { of: Node; name: string }): Type {
    const { of, name } = node;
    if (of.kind === "name" && of.name === "lists") {
      if (!Object.hasOwn(this.#lists, name)) return this.#unknown(node, "lists", Object.keys(this.#lists));
      node.value = this.#lists[name];
      return STRINGS;
    }
    if (of.kind === "name" && RECORDS.has(of.name)) {
      const qualified = `${of.name}.${name}`;
      this.reads.add(qualified);
      return FIELDS.get(qualified)?.type ?? this.#unknown(node, of.name, RECORDS.get(of.name) ?? []);
    }
    if (of.kind === "field" && of.name === "protobuf") {
      node.value = typeNamed(pathOf(node)?.join(".") ?? "");
      if (node.value !== undefined) return "type";
    }
    const type = this.check(of);
    if (type === "dyn") return type;
    if (type === "command")
      return COMMAND_FIELDS.get(name) ?? this.#unknown(node, print(of), [...COMMAND_FIELDS.keys()]);
    if (typeof type !== "string" && type.kind === "map") return type.of;
    const hint = name === "length" || name === "size" ? `write ${print(of)}.size()` : undefined;
    return this.#wrong(node, `${print(of)} is ${describeType(type)}, which has no fields`, hint);
  }

  #unknown(node: Node & { name: string }, owner: string, valid: string[]): Type {
    const all = valid.length === 0 ? "a policy's lists key defines them" : `it has ${valid.slice(0, 20).join(", ")}`;
    return this.#wrong(node, `${owner} has no field ${node.name}`, suggest(node.name, valid) ?? all);
  }

  #members(collection: Node): Type {
    const message = (): string => `${print(collection)} is ${describeType(collection.type)}, not a list or a map`;
    const hint = collection.type === "string" ? "search a text with contains()" : undefined;
    return memberType(collection.type) ?? this.#wrong(collection, message(), hint);
  }

  #macro({ name, range, variable, body }: NodeOf<"macro">): Type {
    this.check(range);
    const element = this.#members(range);
    this.#locals.push({ name: variable, type: element });
    if (name === "map") this.check(body);
    else this.checkTest(body, `the test of ${name}()`);
    this.#locals.pop();
    if (name === "map") return listOf(body.type);
    return name === "filter" ? listOf(element) : "bool";
  }

  #call(call: NodeOf<"call">): Type {
    const { name, args } = call;
    const [left, right, third] = args;
    for (const arg of args) {
      if (name === "_?_:_" && arg === left) this.checkTest(arg, "the test before ?");
      else this.check(arg);
    }
    if (name.startsWith("history.")) this.reads.add("history");
    if (left === undefined || right === undefined) return resultType(call, this.#report);
    switch (name) {
      case "_==_":
      case "_!=_":
        return this.#compare(call, left.type, right.type);
      case "@in":
        return this.#compare(call, left.type, this.#members(right));
      case "_[_]":
        return this.#index(left, right);
      case "_?_:_": {
        const branches = [right.type, third?.type ?? "dyn"] as const;
        if (comparable(...branches) || branches.includes("null")) return common(branches);
        return this.#wrong(call, `the two sides of : are ${branches.map(describeType).join(" and ")}`);
      }
      default:
        return resultType(call, this.#report);
    }
  }

  #compare(call: NodeOf<"call">, left: Type, right: Type): Type {
    if (!comparable(left, right)) {
      const hint = call.name === "@in" ? undefined : operandHint(call.args);
      this.#report(call, `${describeType(left)} is never equal to ${describeType(right)}`, hint);
    }
    return "bool";
  }

  #index(collection: Node, index: Node): Type {
    const { type } = collection;
    const members = this.#members(collection);
    if (typeof type === "string") return "dyn";
    const key = type.kind === "list" ? "int" : members;
    if (comparable(key, index.type)) return type.of;
    return this.#wrong(index, `this index is ${describeType(index.type)}, not ${describeType(key)}`);
  }
}

function literalType(value: Value | undefined): Type {
  if (typeof value === "string") return "string";
  if (typeof value === "bigint") return "int";
  if (typeof value === "number") return "double";
  if (typeof value === "boolean") return "bool";
  if (value instanceof Uint8Array) return "bytes";
  if (isCelUint(value)) return "uint";
  return value === null ? "null" : "dyn";
}
