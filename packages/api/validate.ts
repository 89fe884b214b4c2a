import type { DescMessage, MessageShape } from "@bufbuild/protobuf";
import { InterlockError } from "#core/errors";
import { suggest } from "#core/suggest";
import type { Field } from "#proto/options";
import { type FieldShape, shapeOf, type Values } from "./shape.ts";

export const DEFAULT_BOUNDS = { formattedLength: 256, textLength: 4096, items: 1000 } as const;

// oxlint-disable no-control-regex -- these patterns exist to keep control characters out
const FORMATS: Record<string, { pattern: RegExp; wanted: string }> = {
  name: { pattern: /^[^\x00-\x1f\x7f]+$/, wanted: "one line of text, not empty and with no control character" },
  token: { pattern: /^[a-z0-9_-]+$/, wanted: "lower-case letters, digits, - and _" },
  email: { pattern: /^[^\x00-\x20\x7f@]+@[^\x00-\x20\x7f@]+$/, wanted: "an email address" },
  time: {
    pattern: /^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/,
    wanted: "a time such as 2027-01-31T09:00:00Z",
  },
};
// oxlint-enable no-control-regex

/** Checks a message against the options of its fields. The error names the field and never quotes its value. */
export function validate<Desc extends DescMessage>(schema: Desc, message: MessageShape<Desc>): void {
  validateMessage(schema, message, "");
}

function validateMessage(schema: DescMessage, values: Values, prefix: string): void {
  for (const field of shapeOf(schema).fields) {
    const value = values[field.desc.localName];
    const fault = faultInField(field, value, prefix);
    if (fault !== undefined) throw new InterlockError("invalid", `${prefix}${field.desc.name}: ${fault}`);
  }
}

function faultInField(field: FieldShape, value: unknown, prefix: string): string | undefined {
  const { desc, rules } = field;
  if (value === undefined || (value === "" && !desc.proto.proto3Optional)) {
    return rules.required ? "is required" : undefined;
  }
  if (desc.fieldKind !== "list" && desc.fieldKind !== "map") return faultInValue(field, value, prefix);

  const items = desc.fieldKind === "list" ? (value as unknown[]) : Object.values(value as Values);
  const most = rules.maxItems || DEFAULT_BOUNDS.items;
  if (items.length > most) return `${items.length} entries is over the limit of ${most}`;
  if (items.length === 0) return rules.required ? "needs at least one entry" : undefined;
  for (const item of desc.fieldKind === "map" ? [...Object.keys(value as Values), ...items] : items) {
    const fault = faultInValue(field, item, prefix);
    if (fault !== undefined) return fault;
  }
  return undefined;
}

function faultInValue({ desc, rules }: FieldShape, value: unknown, prefix: string): string | undefined {
  if (typeof value === "string") return rules.json ? undefined : faultInText(rules, value);
  if (typeof value === "number" || typeof value === "bigint") return faultInNumber(rules, Number(value));
  if (desc.message !== undefined) validateMessage(desc.message, value as Values, `${prefix}${desc.name}.`);
  return undefined;
}

export function longestText({ format, maxLength }: Field): number {
  return maxLength || (format === "" ? DEFAULT_BOUNDS.textLength : DEFAULT_BOUNDS.formattedLength);
}

function faultInText(rules: Field, text: string): string | undefined {
  const { choices, format } = rules;
  if (choices.length > 0) {
    if (choices.includes(text)) return undefined;
    const hint = suggest(text, choices);
    return `must be one of ${choices.join(", ")}${hint === undefined ? "" : ` (${hint})`}`;
  }
  const longest = longestText(rules);
  if (text.length > longest) return `${text.length} characters is over the limit of ${longest}`;
  if (!text.isWellFormed()) return "holds half a surrogate pair";
  const expected = FORMATS[format];
  if (expected === undefined) return text.includes("\0") ? "holds a NUL character" : undefined;
  const fits = expected.pattern.test(text) && (format !== "time" || !Number.isNaN(Date.parse(text)));
  return fits ? undefined : `must be ${expected.wanted}`;
}

function faultInNumber({ min, max }: Field, number: number): string | undefined {
  if (!Number.isFinite(number)) return "must be a finite number";
  if (min !== undefined && number < min) return `must be at least ${min}`;
  return max !== undefined && number > max ? `must be at most ${max}` : undefined;
}
