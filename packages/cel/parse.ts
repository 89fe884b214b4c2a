import { celUint, parse } from "@bufbuild/cel";
import { LRUCache } from "lru-cache";
import { type InterlockError, type Problem, refusal } from "#core/errors";
import { LIMITS } from "#core/limits";
import { diagnose, MAX_NESTING, type Mistake, shapeOf, tooDeep, withoutComments } from "./tokens.ts";
import { type Macro, type Node, node } from "./tree.ts";
import type { Value } from "./values.ts";

type Expr = NonNullable<ReturnType<typeof parse>["expr"]>;
type ExprOf<Case> = Extract<Expr["exprKind"], { case: Case }>["value"];

/** Chains such as `a + b + c` nest without brackets. */
const MAX_DEPTH = 4 * MAX_NESTING;
const TOO_DEEP = `the condition is nested more than ${MAX_NESTING} levels deep`;

/** Parsing is most of the time that compiling takes, and large sets of rules differ mostly in their literals. */
const shapes = new LRUCache<string, ReturnType<typeof parse>>({
  maxSize: 128 * 1024,
  sizeCalculation: (_, shape) => shape.length + 1,
});

export function locate(source: string, { at, message, hint }: Mistake): Problem {
  const lines = source.slice(0, at).split(/\r\n?|\n/);
  const column = (lines.at(-1)?.length ?? 0) + 1;
  return { message, line: lines.length, column, ...(hint === undefined ? {} : { hint }) };
}

/** Parses a condition, or throws its refusal. */
export function parseCondition(source: string): Node {
  const refuse = (mistake: Mistake): InterlockError => refusal([locate(source, mistake)]);
  const bytes = source.length * 3 > LIMITS.conditionBytes ? new TextEncoder().encode(source).length : 0;
  if (bytes > LIMITS.conditionBytes) {
    const message = `the condition's ${bytes} bytes are over the limit of ${LIMITS.conditionBytes}`;
    throw refuse({ at: 0, message, hint: "move long lists to a policy's lists, or split the rule" });
  }
  const text = withoutComments(source).replace(/^\uFEFF/, " ");
  const deepAt = tooDeep(text);
  if (deepAt !== undefined) throw refuse({ at: deepAt, message: TOO_DEEP });
  const { shape, literals } = shapeOf(text);
  let parsed = shapes.get(shape);
  try {
    parsed ??= parse(shape);
  } catch (error) {
    throw refuse(diagnose(text) ?? parserMistake(error));
  }
  shapes.set(shape, parsed);
  const tree = new Builder(text, parsed.sourceInfo?.positions ?? {}, literals, refuse).build(parsed.expr, 0);
  // A literal that was not put back would leave a rule that says something else.
  const [at] = literals.keys();
  if (at !== undefined) throw refuse({ at, message: "this is not valid CEL" });
  return tree;
}

function parserMistake(error: unknown): Mistake {
  if (error instanceof RangeError && error.message.includes("stack")) return { at: 0, message: TOO_DEEP };
  const { location, rawMessage, message } = error as Error & {
    location?: { start: { offset: number } };
    rawMessage?: string;
  };
  return { at: location?.start.offset ?? 0, message: `this is not valid CEL: ${rawMessage ?? message}` };
}

/** Turns the library's protobuf tree into ours. */
class Builder {
  readonly #source: string;
  readonly #positions: Record<string, number>;
  readonly #literals: Map<number, string>;
  readonly #refuse: (mistake: Mistake) => InterlockError;
  readonly #locals: string[] = [];

  constructor(
    source: string,
    positions: Record<string, number>,
    literals: Map<number, string>,
    refuse: (mistake: Mistake) => InterlockError,
  ) {
    this.#source = source;
    this.#positions = positions;
    this.#literals = literals;
    this.#refuse = refuse;
  }

  build(expr: Expr | undefined, depth: number): Node {
    let at = this.#positions[Number(expr?.id)] ?? 0;
    // The parser places an operator at the spaces before it, and a field at its dot.
    while (at < this.#source.length && " \t\n\r.".includes(this.#source.charAt(at))) at++;
    if (depth > MAX_DEPTH) throw this.#refuse({ at, message: TOO_DEEP });
    const build = (child: Expr | undefined): Node => this.build(child, depth + 1);
    const kind = expr?.exprKind;
    switch (kind?.case) {
      case "constExpr":
        return node(at, { kind: "literal" }, this.#constant(kind.value, at));
      case "identExpr": {
        const { name } = kind.value;
        return node(at, { kind: this.#locals.includes(name) ? "local" : "name", name });
      }
      case "selectExpr": {
        const { operand, field, testOnly } = kind.value;
        const fieldAt = testOnly ? this.#positions[Number(expr?.id) - 1] : undefined;
        const shape = { kind: testOnly ? "has" : "field", of: build(operand), name: field } as const;
        return node(fieldAt === undefined ? at : fieldAt + 1, shape);
      }
      case "callExpr": {
        const { target, args, function: name } = kind.value;
        return call(at, name, target !== undefined, (target === undefined ? args : [target, ...args]).map(build));
      }
      case "listExpr":
        return node(at, { kind: "list", items: kind.value.elements.map(build) });
      case "comprehensionExpr":
        return this.#macro(at, kind.value, build);
      case "structExpr": {
        if (kind.value.messageName !== "") break;
        const parts = kind.value.entries.flatMap(({ keyKind, value }) => [keyKind.value as Expr, value]);
        return node(at, { kind: "map", items: parts.map(build) });
      }
    }
    throw this.#refuse({ at, message: "a condition cannot build a protobuf message" });
  }

  #constant({ constantKind: constant }: ExprOf<"constExpr">, at: number): Value {
    const start = constant.case === "int64Value" && constant.value < 0n ? at + 1 : at;
    const blanked = this.#literals.get(start);
    if (blanked !== undefined) {
      this.#literals.delete(start);
      return constant.case === "stringValue" ? blanked.slice(1, -1) : BigInt(start === at ? blanked : `-${blanked}`);
    }
    switch (constant.case) {
      case "int64Value":
        if (BigInt.asIntN(64, constant.value) === constant.value) return constant.value;
        break;
      case "uint64Value":
        if (BigInt.asUintN(64, constant.value) === constant.value) return celUint(constant.value);
        break;
      case "boolValue":
      case "doubleValue":
      case "stringValue":
      case "bytesValue":
        return constant.value;
      default:
        return null;
    }
    const hint = "end an integer of up to 2^64 with u; write a larger one as a double";
    throw this.#refuse({ at, message: "this integer does not fit in 64 bits", hint });
  }

  /** The parser expands each macro to a loop. Its first value and its step say which macro it was. */
  #macro(at: number, loop: ExprOf<"comprehensionExpr">, build: (child: Expr | undefined) => Node): Node {
    const macro = (name: Macro, range: Node, body: Node): Node =>
      node(at, { kind: "macro", name, range, variable: loop.iterVar, body });
    const range = build(loop.iterRange);
    const first = build(loop.accuInit).value;
    const step = argumentsOf(loop.loopStep);
    this.#locals.push(loop.iterVar);
    try {
      if (typeof first === "boolean") return macro(first ? "all" : "exists", range, build(step[1]));
      if (typeof first === "bigint") return macro("exists_one", range, build(step[0]));
      const filters = step.length === 3;
      const kept = filters ? macro("filter", range, build(step[0])) : range;
      const appended = (filters ? argumentsOf(step[1]) : step)[1]?.exprKind.value as ExprOf<"listExpr">;
      const body = build(appended.elements[0]);
      return filters && body.kind === "local" && body.name === loop.iterVar ? kept : macro("map", kept, body);
    } finally {
      this.#locals.pop();
    }
  }
}

function argumentsOf(expr: Expr | undefined): Expr[] {
  return expr?.exprKind.case === "callExpr" ? expr.exprKind.value.args : [];
}

function call(at: number, name: string, method: boolean, args: Node[]): Node {
  const [first, second] = args;
  if (name === "_&&_" || name === "_||_") {
    const kind = name === "_&&_" ? "and" : "or";
    return node(at, { kind, items: args.flatMap((arg) => (arg.kind === kind ? arg.items : [arg])) });
  }
  if (name === "_[_]" && first !== undefined && typeof second?.value === "string") {
    return node(second.at, { kind: "field", of: first, name: second.value });
  }
  if (name === "has" && !method && args.length === 1 && first?.kind === "field") return { ...first, kind: "has" };
  if (method && first?.kind === "name" && (first.name === "history" || first.name === "strings")) {
    return node(at, { kind: "call", name: `${first.name}.${name}`, method: false, args: args.slice(1) });
  }
  return node(at, { kind: "call", name, method, args });
}
