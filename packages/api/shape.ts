import { type DescField, type DescMessage, getOption } from "@bufbuild/protobuf";
import { type Field, field as fieldOption } from "#proto/options";

export interface FieldShape {
  desc: DescField;
  rules: Field;
}

/** A message's fields with their options, read once: reading an option decodes it anew each time. */
export interface Shape {
  fields: readonly FieldShape[];
  /** By the snake_case name that JSON uses. */
  byName: ReadonlyMap<string, FieldShape>;
  /** By the camelCase name that the SDK uses. */
  byLocalName: ReadonlyMap<string, FieldShape>;
  /** The fields that hold JSON text. */
  jsonNames: readonly string[];
}

/** A message, seen as its fields by local name. */
export type Values = Record<string, unknown>;

const shapes = new WeakMap<DescMessage, Shape>();

export function shapeOf(schema: DescMessage): Shape {
  let shape = shapes.get(schema);
  if (shape === undefined) {
    const fields = schema.fields.map((desc) => ({ desc, rules: getOption(desc, fieldOption) }));
    shape = {
      fields,
      byName: new Map(fields.map((field) => [field.desc.name, field])),
      byLocalName: new Map(fields.map((field) => [field.desc.localName, field])),
      jsonNames: fields.filter(({ rules }) => rules.json).map(({ desc }) => desc.name),
    };
    shapes.set(schema, shape);
  }
  return shape;
}

/** An input has bounds and refuses unknown fields. An output has every field that is never unset, and may gain more. */
export type Direction = "input" | "output";

/** What the OpenAPI document and the SDK both call a message. */
export function publicName(message: DescMessage, direction: Direction): string {
  const name = message.typeName.split(".").slice(2).join("_");
  return direction === "input" ? `${name}Input` : name;
}

export function isPresent({ desc, rules }: FieldShape, direction: Direction): boolean {
  return rules.required || (direction === "output" && desc.fieldKind !== "message" && !desc.proto.proto3Optional);
}

/** The messages, and every message that they hold at any depth. */
export function messagesWithin(roots: readonly DescMessage[]): Set<DescMessage> {
  const found = new Set(roots);
  for (const { fields } of found) for (const { message } of fields) if (message !== undefined) found.add(message);
  return found;
}
