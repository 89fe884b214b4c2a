import { type DescMessage, ScalarType } from "@bufbuild/protobuf";
import { COMMENTS } from "#proto/comments";
import type { Field } from "#proto/options";
import { type Direction, type FieldShape, isPresent, publicName, shapeOf } from "./shape.ts";
import { DEFAULT_BOUNDS, longestText } from "./validate.ts";

/** A JSON Schema (2020-12). Keys whose value is undefined vanish when it is written. */
export type JsonSchema = Record<string, unknown>;

const FORMATS: Record<string, JsonSchema> = {
  name: { minLength: 1 },
  token: { pattern: "^[a-z0-9_-]+$" },
  email: { format: "email" },
  time: { format: "date-time" },
};

export function reference(message: DescMessage, direction: Direction): JsonSchema {
  return { $ref: `#/components/schemas/${publicName(message, direction)}` };
}

/** `without` leaves out the fields that travel in the path. */
export function messageSchema(
  message: DescMessage,
  direction: Direction,
  without: readonly FieldShape[] = [],
): JsonSchema {
  const fields = shapeOf(message).fields.filter((field) => !without.includes(field));
  const required = fields.filter((field) => isPresent(field, direction));
  return {
    type: "object",
    description: COMMENTS[message.toString()],
    properties: Object.fromEntries(fields.map((field) => [field.desc.name, fieldSchema(field, direction)])),
    required: required.length === 0 ? undefined : required.map(({ desc }) => desc.name),
    additionalProperties: direction === "input" ? false : undefined,
  };
}

export function fieldSchema(field: FieldShape, direction: Direction): JsonSchema {
  const description = COMMENTS[field.desc.toString()];
  const value = valueSchema(field, direction);
  const most = direction === "input" ? field.rules.maxItems || DEFAULT_BOUNDS.items : undefined;
  switch (field.desc.fieldKind) {
    case "list":
      return { type: "array", description, items: value, maxItems: most };
    case "map":
      return { type: "object", description, additionalProperties: value, maxProperties: most };
    default:
      return { ...value, description };
  }
}

function valueSchema({ desc, rules }: FieldShape, direction: Direction): JsonSchema {
  if (desc.message !== undefined) return reference(desc.message, direction);
  if (rules.json) return desc.name === "params" ? { type: "object" } : {};
  switch (desc.scalar) {
    case ScalarType.STRING:
      return textSchema(rules, direction);
    case ScalarType.BOOL:
      return { type: "boolean" };
    case ScalarType.DOUBLE:
      return { type: "number", minimum: rules.min, maximum: rules.max };
    default:
      return { type: "integer", minimum: rules.min ?? 0, maximum: rules.max };
  }
}

function textSchema(rules: Field, direction: Direction): JsonSchema {
  if (rules.choices.length > 0) return { type: "string", enum: rules.choices };
  return direction === "input"
    ? { type: "string", maxLength: longestText(rules), ...FORMATS[rules.format] }
    : { type: "string" };
}
