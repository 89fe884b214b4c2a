import { bigintMark } from "./parse.ts";
import type { Json } from "./value.ts";

/** `JSON.stringify`, which also writes a bigint, as its digits. */
export function stringifyJson(value: unknown, indent?: number): string {
  let used: string | undefined;
  const mark = (_key: string, item: unknown): unknown =>
    typeof item === "bigint" ? `${(used = bigintMark())}${item}` : item;
  const text = JSON.stringify(value, mark, indent);
  return used === undefined ? text : text.replace(new RegExp(`"${used}(-?\\d+)"`, "g"), "$1");
}

/** A text that is equal for equal values, whatever their key order or spelling. It is for digests, and is not JSON. */
export function canonicalForm(value: Json | undefined): string {
  if (typeof value === "string") return canonicalText(value);
  if (typeof value !== "object" || value === null) return `${value},`;
  let form: string;
  if (Array.isArray(value)) {
    form = "[";
    for (const item of value) form += canonicalForm(item);
  } else {
    form = "{";
    for (const key of Object.keys(value).sort()) form += canonicalText(key) + canonicalForm(value[key]);
  }
  return `${form}]`;
}

/** A length spares the escaping, except of half a surrogate pair, which would not survive UTF-8. */
function canonicalText(text: string): string {
  return text.isWellFormed() ? `${text.length}:${text}` : JSON.stringify(text);
}
