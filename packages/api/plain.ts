import type { DescMessage, MessageShape } from "@bufbuild/protobuf";
import { parseJson } from "#json/parse";
import type { Json } from "#json/value";
import { fromJsonValue, type Reading } from "./read-json.ts";
import { type FieldShape, shapeOf, type Values } from "./shape.ts";

/** A misspelt `sessionId` that was dropped would take the action out of its session, so unknown keys are refused. */
const PLAIN: Reading = { names: "byLocalName", unknown: "refuse" };

/** Reads a message from the SDK's shape: the JSON shape with camelCase names, as `#proto/plain` types it. */
export function fromPlain<Desc extends DescMessage>(schema: Desc, plain: unknown): MessageShape<Desc> {
  return fromJsonValue(schema, plain as Json, "", PLAIN);
}

export function toPlain(schema: DescMessage, message: Values): unknown {
  const plain: Values = {};
  for (const field of shapeOf(schema).fields) {
    const { localName } = field.desc;
    const value = message[localName];
    if (value !== undefined) plain[localName] = plainField(field, value);
  }
  return plain;
}

function plainField(field: FieldShape, value: unknown): unknown {
  if (field.desc.fieldKind === "list") return (value as unknown[]).map((item) => plainValue(field, item));
  if (field.desc.fieldKind !== "map") return plainValue(field, value);
  return Object.fromEntries(Object.entries(value as Values).map(([key, item]) => [key, plainValue(field, item)]));
}

function plainValue({ desc, rules }: FieldShape, value: unknown): unknown {
  if (desc.message !== undefined) return toPlain(desc.message, value as Values);
  if (rules.json) return parseJson((value as string) || "null", desc.name);
  return typeof value === "bigint" ? Number(value) : value;
}
