import type { DescMessage, MessageShape } from "@bufbuild/protobuf";
import { type FieldShape, shapeOf, type Values } from "./shape.ts";

/** A message in its public JSON shape. Only unset optional fields are left out: an empty list is `[]`. */
export function writeJson<Desc extends DescMessage>(schema: Desc, message: MessageShape<Desc>): string {
  return writeMessage(schema, message);
}

function writeMessage(schema: DescMessage, values: Values): string {
  let text = "";
  for (const field of shapeOf(schema).fields) {
    const value = values[field.desc.localName];
    if (value !== undefined) text += `${text === "" ? "" : ","}"${field.desc.name}":${writeField(field, value)}`;
  }
  return `{${text}}`;
}

function writeField(field: FieldShape, value: unknown): string {
  if (field.desc.fieldKind === "list") return `[${(value as unknown[]).map((item) => writeValue(field, item)).join()}]`;
  if (field.desc.fieldKind !== "map") return writeValue(field, value);
  const members = Object.entries(value as Values).map(
    ([key, item]) => `${JSON.stringify(key)}:${writeValue(field, item)}`,
  );
  return `{${members.join()}}`;
}

function writeValue({ desc, rules }: FieldShape, value: unknown): string {
  if (desc.message !== undefined) return writeMessage(desc.message, value as Values);
  if (rules.json) return (value as string) || "null";
  return typeof value === "bigint" ? value.toString() : JSON.stringify(value);
}
