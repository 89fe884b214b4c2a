import { suggest } from "#core/suggest";
import { librarySignatures, type Signature } from "./library.ts";
import { symbolOf } from "./print.ts";
import { ARITHMETIC, type Node, type NodeOf, ORDERINGS, type Report } from "./tree.ts";
import { common, describeType, fits, isNumeric, listOf, type Type } from "./types.ts";

const STRINGS = listOf("string");

const SIGNATURES = new Map<string, Signature[]>();

function declare(name: string, signature: Signature): void {
  SIGNATURES.set(name, [...(SIGNATURES.get(name) ?? []), signature]);
}

for (const [name, signature] of librarySignatures()) {
  declare(name, name === "split" ? { ...signature, result: STRINGS } : signature);
}
for (const patterns of ["string", STRINGS] as const) {
  for (const name of ["glob", "pathGlob", "hostGlob"]) {
    declare(name, { method: true, args: ["string", patterns], result: "bool" });
  }
  declare("runs", { method: true, args: ["command", patterns], result: "bool" });
}
declare("matches", { method: false, args: ["string", "string"], result: "bool" });
declare("history.count", { method: false, args: ["string", "duration"], result: "int" });
declare("history.sum", { method: false, args: ["string", "string", "duration"], result: "number" });

const FUNCTIONS = [...SIGNATURES.keys(), "exists", "all", "exists_one", "filter", "map", "has"].filter((name) =>
  /^[a-z]/.test(name),
);

/** What other languages call it. */
const KNOWN_AS = new Map(
  Object.entries({
    length: "size",
    len: "size",
    count: "size",
    includes: "contains",
    lower: "lowerAscii",
    toLowerCase: "lowerAscii",
    upper: "upperAscii",
    toUpperCase: "upperAscii",
    some: "exists",
    any: "exists",
    every: "all",
  }),
);

/** The type of a call whose arguments have been checked. */
export function resultType(call: NodeOf<"call">, report: Report): Type {
  const { name, method, args } = call;
  const types = args.map((arg) => arg.type);
  const [left = "dyn", right = "dyn"] = types;
  if (ARITHMETIC.has(name) && types.every((type) => type === "dyn" || isNumeric(type))) {
    if (types.includes("number") || (types.includes("dyn") && types.some(isNumeric))) return "number";
  }
  if (name === "_+_" && typeof left !== "string" && left.kind === "list" && fits(left, right)) return common(types);
  const signatures = SIGNATURES.get(name);
  if (signatures === undefined) {
    report(call, ...unknownFunction(name));
    return "dyn";
  }
  const fitting = signatures.filter(
    (signature) =>
      signature.method === method &&
      signature.args.length === types.length &&
      signature.args.every((type, index) => fits(type, types[index] ?? "dyn")),
  );
  if (fitting.length === 0) report(call, ...misuse(call, signatures));
  return common(fitting.map((signature) => signature.result));
}

export function isFunction(name: string): boolean {
  return SIGNATURES.has(name);
}

function unknownFunction(name: string): [message: string, hint: string | undefined] {
  if (name === "has") return ["has() takes one field", "write has(params.amount)"];
  if (FUNCTIONS.includes(name)) return [`${name}() takes a name and an expression`, `write list.${name}(x, …)`];
  const known = KNOWN_AS.get(name);
  return [`there is no function ${name}()`, known ? `did you mean "${known}"?` : suggest(name, FUNCTIONS)];
}

function misuse({ name, args }: NodeOf<"call">, signatures: Signature[]): [message: string, hint: string | undefined] {
  const given = args.map((arg) => describeType(arg.type)).join(" and ") || "no arguments";
  if (ORDERINGS.has(name)) return [`${symbolOf(name)} cannot compare ${given}`, operandHint(args)];
  if (!FUNCTIONS.includes(name)) return [`${symbolOf(name)} cannot be used on ${given}`, operandHint(args)];
  const [receiver] = args;
  const isListTest = name === "contains" && receiver !== undefined && typeof receiver.type !== "string";
  const hint = isListTest
    ? "write value in list"
    : `it is written ${signatures.map((s) => usage(name, s)).join(" or ")}`;
  return [`${name}() cannot be called like this on ${given}`, hint];
}

function usage(name: string, { method, args }: Signature): string {
  const names = args.map((type) => (typeof type === "string" ? type : type.kind));
  return method ? `${names[0]}.${name}(${names.slice(1).join(", ")})` : `${name}(${names.join(", ")})`;
}

/** The likeliest repair of two operands whose types do not go together. */
export function operandHint(operands: readonly Node[]): string | undefined {
  const has = (test: (operand: Node) => boolean): boolean => operands.some(test);
  const text = operands.map(({ value }) => value).find((value) => typeof value === "string");
  if (has(({ type }) => type === "null")) return "test for an absent field with has()";
  if (has(({ type }) => type === "double") && has(({ type }) => type === "int")) {
    return "write 2.0 for 2, or convert with double()";
  }
  if (has(({ type }) => typeof type !== "string")) return "use size(), in or exists() on a list";
  if (text === undefined) return undefined;
  if (has(({ type }) => type === "timestamp")) return 'write timestamp("2027-01-31T00:00:00Z") or duration("1h")';
  const unquoted = has(({ type }) => isNumeric(type)) ? /^-?[\d.]+$/ : /^(?:true|false)$/;
  return unquoted.test(text) ? `write ${text} without quotes` : undefined;
}
