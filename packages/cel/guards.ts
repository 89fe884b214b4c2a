import { mayBeAbsent } from "./fields.ts";
import { print } from "./print.ts";
import { children, type Node, node, type NodeOf } from "./tree.ts";

/** Tests that pick out particular values. A request without the field is simply not one of those. */
const SELECTING = new Set([
  "_==_",
  "@in",
  "contains",
  "startsWith",
  "endsWith",
  "matches",
  "glob",
  "pathGlob",
  "hostGlob",
]);

/**
 * The fields that a request can leave out to escape a checked condition, and the condition rewritten to apply when
 * they are absent. A field that the author tests anywhere with `has()` or `in` has been thought of.
 */
export function guard(tree: Node): { fields: Node[]; guarded: Node } {
  const tested = presenceTests(tree);
  const all = new Map<string, Node>();
  const guarded = (term: Node): Node => {
    if (term.kind === "and" || term.kind === "or") {
      const items = term.items.map(guarded).flatMap((item) => (item.kind === term.kind ? children(item) : [item]));
      return { ...term, items };
    }
    const found = new Map(escapes(term, true).map((field) => [print(field), field]));
    const guards = [...found].filter(([name]) => !tested.some((test) => test === name || test.startsWith(`${name}.`)));
    for (const [name, field] of guards) all.set(name, field);
    return guards.length === 0
      ? term
      : node(0, { kind: "or", items: [...guards.map(([, field]) => lacks(field)), term] });
  };
  return { guarded: guarded(tree), fields: [...all.values()] };
}

function lacks(field: NodeOf<"field">): Node {
  return node(0, { kind: "call", name: "!_", method: false, args: [{ ...field, kind: "has" }] });
}

function presenceTests(tree: Node): string[] {
  const below = children(tree).flatMap(presenceTests);
  if (tree.kind === "has") return [print({ ...tree, kind: "field" }), ...below];
  const [key, of] = tree.kind === "call" && tree.name === "@in" ? tree.args : [];
  if (of === undefined || typeof key?.value !== "string" || of.type === "dyn") return below;
  return [print(node(0, { kind: "field", of, name: key.value })), ...below];
}

/** The optional fields whose absence escapes a test, when the rule applies on its being `wanted`. */
function escapes(test: Node, wanted: boolean): NodeOf<"field">[] {
  if (test.kind === "and" || test.kind === "or") return test.items.flatMap((item) => escapes(item, wanted));
  if (test.kind === "field") return wanted ? [] : optionalFields(test);
  if (test.kind === "macro") {
    const selects = (test.name === "all") !== wanted;
    return [...(selects ? [] : optionalFields(test.range)), ...escapes(test.body, wanted)];
  }
  if (test.kind !== "call") return optionalFields(test);
  if (test.name === "!_") return test.args.flatMap((arg) => escapes(arg, !wanted));
  const negated = test.name === "_!=_" || (test.name === "_==_" && test.args.some(({ value }) => value === false));
  const selects = (negated || SELECTING.has(test.name)) && wanted !== negated;
  return selects ? [] : optionalFields(test);
}

function optionalFields(tree: Node): NodeOf<"field">[] {
  if (tree.kind === "has") return [];
  return mayBeAbsent(tree) ? [tree as NodeOf<"field">] : children(tree).flatMap(optionalFields);
}
