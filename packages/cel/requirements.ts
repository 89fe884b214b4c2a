import { Unjudged, type Variables } from "#core/variables";
import { FIELDS, mayBeAbsent } from "./fields.ts";
import { patternsOf } from "./patterns.ts";
import { conjuncts, type Node, pathOf } from "./tree.ts";
import { failed, isList, isRecord, type Key, keyOf, lookUp, type Result } from "./values.ts";

/** A test of one field that an index can answer: it equals, starts with or contains one of the keys. */
export interface Test {
  /** Names the field: equal paths have equal ids. */
  id: string;
  path: readonly string[];
  optional: boolean;
  kind: "equals" | "prefix" | "contains";
  keys: readonly Key[];
}

/** Unless one of these tests passes or cannot be judged, the condition is false or absent. */
export type Requirement = readonly Test[];

/** A longer named list is already one look-up, and indexing it for each rule would multiply it. */
const MAX_SHARED_KEYS = 64;

const UNREADABLE = new Unjudged("a step of the path is not an object");

/** What a compiled condition requires, the cheapest and most certain first. */
export function requirementsOf(tree: Node): Requirement[] {
  const requirements = conjuncts(tree).map((term) => requirementOf(term));
  return requirements.filter((requirement) => requirement !== undefined).sort(byRank);
}

function rank({ optional, kind, id }: Test): number {
  const isBroad = FIELDS.get(id)?.oneOf !== undefined;
  return (kind === "contains" ? 8 : 0) + (optional ? 4 : 0) + (isBroad ? 2 : 0) + (kind === "prefix" ? 1 : 0);
}

function byRank(a: Requirement, b: Requirement): number {
  return Math.max(...a.map(rank)) - Math.max(...b.map(rank));
}

function requirementOf(term: Node): Requirement | undefined {
  if (term.kind === "or") {
    const alternatives = term.items.map(requirementOf);
    return alternatives.every((alternative) => alternative !== undefined) ? alternatives.flat() : undefined;
  }
  if (term.kind === "and") {
    // Below the top level an absent field does not outweigh an unjudged neighbour, unless has() makes the whole false.
    const guarded = term.items.map((item) => (item.kind === "has" ? idOf(pathOf(item) ?? []) : undefined));
    return requirementsOf(term).find((tests) => tests.every(({ optional, id }) => !optional || guarded.includes(id)));
  }
  if (term.kind !== "call" || term.args[0] === undefined || term.args[1] === undefined) return undefined;
  const [left, right] = term.args;
  const { value } = right;
  if (right.kind !== "list" && isList(value) && value.length > MAX_SHARED_KEYS) return undefined;
  switch (term.name) {
    case "_==_":
      return value === undefined ? test(right, "equals", [keyOf(left.value)]) : test(left, "equals", [keyOf(value)]);
    case "@in":
      return isList(value) ? test(left, "equals", value.map(keyOf)) : undefined;
    case "startsWith":
      return typeof value === "string" ? test(left, "prefix", [value]) : undefined;
    case "contains":
    case "endsWith":
      return typeof value === "string" && value !== "" ? test(left, "contains", [value]) : undefined;
    case "glob":
      return globRequirement(left, patternsOf(value) ?? [""]);
    default:
      return undefined;
  }
}

function globRequirement(subject: Node, patterns: readonly string[]): Requirement | undefined {
  const prefixes = patterns.map((pattern) => pattern.replace(/\*[^]*/, ""));
  return prefixes.includes("") ? undefined : test(subject, "prefix", prefixes);
}

function idOf(path: readonly string[]): string {
  return path.map((step) => (/^\w+$/.test(step) ? step : JSON.stringify(step))).join(".");
}

function test(subject: Node, kind: Test["kind"], keys: readonly (Key | undefined)[]): Requirement | undefined {
  const path = subject.kind === "field" && subject.value === undefined ? pathOf(subject) : undefined;
  if (path === undefined || !keys.every((key) => key !== undefined)) return undefined;
  return [{ id: idOf(path), path, optional: mayBeAbsent(subject), kind, keys }];
}

/** Reads the field of a test. */
export function reader(path: readonly string[]): (variables: Variables) => Result {
  const typed = FIELDS.get(`${path[0]}.${path[1]}`)?.read;
  const steps = path.slice(typed ? 2 : 1);
  if (typed !== undefined && steps.length === 0) return typed;
  return (variables) => {
    let value = typed ? typed(variables) : variables.params;
    for (const step of steps) {
      if (!isRecord(value)) return failed(value) ? value : UNREADABLE;
      value = lookUp(value, step);
    }
    return value;
  };
}
