import { create, type DescMessage, type MessageShape, ScalarType } from "@bufbuild/protobuf";
import { InterlockError } from "#core/errors";
import { suggest } from "#core/suggest";
import { liftMembers } from "#json/members";
import { parseJson } from "#json/parse";
import { stringifyJson } from "#json/stringify";
import { isObject, type Json, typeName } from "#json/value";
import { type FieldShape, shapeOf, type Values } from "./shape.ts";

const STRINGIFIERS: ((value: Json) => string | undefined)[] = [JSON.stringify, stringifyJson];
const MAX_UINT32 = 0xffff_ffff;
/** An unknown key is the caller's text and may be sensitive, so errors repeat it only if it looks like a field's name. */
const FIELD_LIKE = /^[a-zA-Z][a-z_-]{0,23}([A-Z][a-z]{1,11}){0,2}$/;

/** Which names an object's keys are, and what becomes of a key that names no field. */
export interface Reading {
  names: "byName" | "byLocalName";
  unknown: "refuse" | "skip";
}

const REQUEST: Reading = { names: "byName", unknown: "refuse" };
/** A newer server may send fields that this client does not know. */
export const RESPONSE: Reading = { names: "byName", unknown: "skip" };

/** Reads a message from its public JSON shape. Unknown fields are refused; `null` is a field left out. */
export function readJson<Desc extends DescMessage>(
  schema: Desc,
  text: string,
  reading: Reading = REQUEST,
): MessageShape<Desc> {
  const shape = shapeOf(schema);
  const lifted = shape.jsonNames.length === 0 ? undefined : liftMembers(text, shape.jsonNames);
  const message = fromJsonValue(schema, parseJson(lifted?.rest ?? text, "the body"), "", reading);
  for (const [name, raw] of lifted?.texts ?? []) {
    const field = shape.byName.get(name);
    if (field !== undefined && raw !== "null") (message as Values)[field.desc.localName] = raw;
  }
  return message;
}

export function fromJsonValue<Desc extends DescMessage>(
  schema: Desc,
  value: Json,
  path: string = "",
  reading: Reading = REQUEST,
): MessageShape<Desc> {
  if (!isObject(value)) throw mismatch(path || "the body", "an object", value);
  const fields = shapeOf(schema)[reading.names];
  const message = create(schema);
  const prefix = path === "" ? "" : `${path}.`;
  for (const name in value) {
    const field = fields.get(name);
    if (field === undefined && reading.unknown === "skip") continue;
    if (field === undefined) throw unknownField(prefix, name, [...fields.keys()]);
    const item = value[name] ?? null;
    if (item !== null) (message as Values)[field.desc.localName] = readField(field, item, prefix + name, reading);
  }
  return message;
}

export function unknownField(prefix: string, name: string, names: readonly string[]): InterlockError {
  const hint = suggest(name, names) ?? `the fields are: ${names.join(", ") || "none"}`;
  return new InterlockError("invalid", `${prefix}${FIELD_LIKE.test(name) ? name : "…"}: unknown field (${hint})`);
}

function readField(field: FieldShape, value: Json, path: string, reading: Reading): unknown {
  if (field.desc.fieldKind === "list") {
    if (!Array.isArray(value)) throw mismatch(path, "a list", value);
    return value.map((item, index) => readValue(field, item, `${path}[${index}]`, reading));
  }
  if (field.desc.fieldKind !== "map") return readValue(field, value, path, reading);
  if (!isObject(value)) throw mismatch(path, "an object", value);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, readValue(field, item, `${path}.*`, reading)]),
  );
}

function readValue({ desc, rules }: FieldShape, value: Json, path: string, reading: Reading): unknown {
  if (rules.json) return jsonText(value, path);
  if (desc.message !== undefined) return fromJsonValue(desc.message, value, path, reading);
  switch (desc.scalar) {
    case ScalarType.STRING:
      if (typeof value !== "string") throw mismatch(path, "a string", value);
      return value;
    case ScalarType.BOOL:
      if (typeof value !== "boolean") throw mismatch(path, "true or false", value);
      return value;
    case ScalarType.DOUBLE:
      if (typeof value !== "number" && typeof value !== "bigint") throw mismatch(path, "a number", value);
      return Number(value);
    case ScalarType.UINT32:
      return wholeNumber(value, MAX_UINT32, path);
    case ScalarType.UINT64:
      return BigInt(wholeNumber(value, Number.MAX_SAFE_INTEGER, path));
    default:
      throw new Error(`${desc.toString()} has no JSON shape`);
  }
}

/** The native function is several times faster, and fails only on a bigint or a cycle. */
function jsonText(value: Json, path: string): string {
  for (const stringify of STRINGIFIERS) {
    try {
      const text: string | undefined = stringify(value);
      if (text !== undefined) return text;
    } catch {
      // The native message would name the caller's keys.
    }
  }
  throw new InterlockError("invalid", `${path}: cannot be written as JSON`);
}

function wholeNumber(value: Json, max: number, path: string): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= max) return value;
  throw new InterlockError("invalid", `${path}: must be a whole number from 0 to ${max}`);
}

function mismatch(path: string, wanted: string, value: Json): InterlockError {
  return new InterlockError("invalid", `${path}: must be ${wanted}, not ${typeName(value)}`);
}
