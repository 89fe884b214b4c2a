/** `dyn` is whatever the request sent. `number` is an int or a double, as JSON does not tell them apart. */
export type Type = Scalar | { kind: "list"; of: Type } | { kind: "map"; key: Type; of: Type };

type Scalar =
  | "bool"
  | "int"
  | "uint"
  | "double"
  | "number"
  | "string"
  | "bytes"
  | "null"
  | "timestamp"
  | "duration"
  | "type"
  | "command"
  | "dyn";

export function listOf(of: Type): Type {
  return { kind: "list", of };
}

export function mapOf(key: Type, of: Type): Type {
  return { kind: "map", key, of };
}

export function isNumeric(type: Type): boolean {
  return type === "int" || type === "uint" || type === "double" || type === "number";
}

/** Whether a value of one type could be a value of the other. */
export function fits(a: Type, b: Type): boolean {
  if (a === b || a === "dyn" || b === "dyn") return true;
  if (a === "number" || b === "number") return isNumeric(a) && isNumeric(b);
  return typeof a !== "string" && typeof b !== "string" && a.kind === b.kind;
}

/** Whether values of the two types could ever be equal. */
export function comparable(a: Type, b: Type): boolean {
  if (typeof a !== "string" && typeof b !== "string") return a.kind === b.kind && comparable(a.of, b.of);
  return fits(a, b) || (isNumeric(a) && isNumeric(b));
}

/** The narrowest type that covers them all. */
export function common(types: readonly Type[]): Type {
  const [first = "dyn"] = types;
  return types.every((type) => same(type, first)) ? first : "dyn";
}

function same(a: Type, b: Type): boolean {
  if (typeof a === "string" || typeof b === "string") return a === b;
  return same(a.of, b.of) && (a.kind === "map" && b.kind === "map" ? same(a.key, b.key) : a.kind === b.kind);
}

/** What a macro's variable holds, and what `in` looks among: a list's elements or a map's keys. */
export function memberType(type: Type): Type | undefined {
  if (typeof type === "string") return type === "dyn" ? type : undefined;
  return type.kind === "list" ? type.of : type.key;
}

export function describeType(type: Type): string {
  if (typeof type !== "string") {
    return typeof type.of === "string" && type.of !== "dyn" ? `a ${type.kind} of ${type.of}s` : `a ${type.kind}`;
  }
  if (type === "dyn") return "any value";
  if (type === "null") return type;
  return type === "int" ? "an int" : `a ${type}`;
}
