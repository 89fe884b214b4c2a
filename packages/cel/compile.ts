import { Unjudged, type Variables } from "#core/variables";
import { compileField, compileHas, compileMap } from "./access.ts";
import { typedField } from "./fields.ts";
import { compileCall } from "./functions.ts";
import { type Cell, compileJunction, compileMacro } from "./logic.ts";
import { OVER_COST } from "./outcome.ts";
import { shared } from "./sharing.ts";
import { type Context, label, type Operand, strict } from "./steps.ts";
import { readNow } from "./time.ts";
import { children, type Node, type NodeOf, ORDERINGS } from "./tree.ts";
import { failed, type Run } from "./values.ts";

/** A turn of a macro, besides its body. */
const TURN_COST = 3;

/** What may be spent on one constant expression while compiling. A dearer one is left to run under the meter. */
const FOLDING_COST = 2000;

/** Constant expressions read no variable. */
const NO_VARIABLES = {} as Variables;

const CONSTANT_HINTS = new Map([
  ["duration", 'the units are h, m, s and ms, so a week is duration("168h")'],
  ["timestamp", 'write it as in timestamp("2027-01-31T00:00:00Z")'],
]);

const readParams: Run = (variables) => variables.params;

/** One for each variable, field and call, charged whether or not it is reached. A macro charges for its own body. */
export function fixedCost(node: Node): number {
  if (node.value !== undefined) return 0;
  if (node.kind === "macro") return 1 + fixedCost(node.range);
  const own = node.kind === "list" || node.kind === "map" ? node.items.length : 1;
  return children(node).reduce((sum, child) => sum + fixedCost(child), own);
}

/** Turns a checked tree into closures, and works out its constant parts. */
export class Compiler {
  readonly #context: Context;
  readonly #root: Node;
  readonly #cells: { name: string; cell: Cell }[] = [];

  constructor(root: Node, context: Context) {
    this.#root = root;
    this.#context = context;
  }

  compile(): Run {
    return this.#operand(this.#root).run;
  }

  /** Where only `numericValue` matters, an int may stay a number, which saves making a bigint of each `size()`. */
  #operand(node: Node, numericValue: boolean = false): Operand {
    if (node.value === undefined) {
      const own = this.#build(node);
      const built = this.#cells.length === 0 ? shared(node, own) : own;
      if (!this.#fold(node, built)) return { node, run: node.type === "int" && !numericValue ? asInt(built) : built };
    }
    const { value } = node;
    return { node, run: () => value };
  }

  #fold(node: Node, run: Run): boolean {
    const operands = children(node);
    const foldable = node.kind === "call" ? !node.name.startsWith("history.") : operands.length > 0 || "items" in node;
    if (!foldable || node.kind === "macro" || operands.some(({ value }) => value === undefined)) return false;
    const result = (node.type === "int" ? asInt(run) : run)(NO_VARIABLES, { remaining: FOLDING_COST });
    if (!failed(result)) node.value = result;
    else if (result !== OVER_COST) {
      const hint = node.kind === "call" ? CONSTANT_HINTS.get(node.name) : undefined;
      this.#context.report(node, hint ? `${label(node)} is not valid` : `this always fails: ${result?.cause}`, hint);
    }
    return !failed(result);
  }

  #build(node: Node): Run {
    switch (node.kind) {
      case "local": {
        const cell = this.#cells.findLast(({ name }) => name === node.name)?.cell;
        return () => cell?.value;
      }
      case "field":
        return typedField(node)?.read ?? compileField(this.#operand(node.of), node.name);
      case "has":
        return this.#has(node);
      case "and":
      case "or":
        return compileJunction(this.#operands(node), node.kind === "or", node.kind === "and" && node === this.#root);
      case "list":
        return strict(this.#operands(node), (values) => values);
      case "map":
        return compileMap(node, this.#operands(node));
      case "macro":
        return this.#macro(node);
      case "call": {
        const compares = ORDERINGS.has(node.name) || node.name === "_==_" || node.name === "_!=_";
        return compileCall(node, this.#operands(node, compares), this.#context);
      }
      default: {
        const name = "name" in node ? node.name : "";
        if (name === "params") return readParams;
        return name === "now" ? readNow : () => new Unjudged(`there is no variable ${name}`);
      }
    }
  }

  #operands(node: Node, numericValue: boolean = false): Operand[] {
    return children(node).map((child) => this.#operand(child, numericValue));
  }

  #has(node: Node): Run {
    const names: string[] = [];
    let start = node;
    while ((start.kind === "field" || start === node) && "of" in start && start.value === undefined) {
      const field = typedField(start);
      if (field !== undefined) return compileHas(field.read, names);
      names.unshift(start.name);
      start = start.of;
    }
    return compileHas(this.#operand(start).run, names);
  }

  #macro(node: NodeOf<"macro">): Run {
    const range = this.#operand(node.range);
    const cell: Cell = { value: undefined };
    this.#cells.push({ name: node.variable, cell });
    const body = this.#operand(node.body);
    this.#cells.pop();
    return compileMacro(node.name, range, body, cell, TURN_COST + fixedCost(node.body));
  }
}

function asInt(run: Run): Run {
  return (variables, meter) => {
    const result = run(variables, meter);
    return typeof result === "number" ? BigInt(result) : result;
  };
}
