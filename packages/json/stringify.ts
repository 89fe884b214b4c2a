import { bigintMark } from "./parse.ts";
import type { Json, JsonObject } from "./value.ts";

const FEW_KEYS = 16;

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
    for (const key of sortedKeys(value)) form += canonicalText(key) + canonicalForm(value[key]);
  }
  return `${form}]`;
}

/** The built-in sort allocates more for a handful of keys than all the rest of a digest does. */
function sortedKeys(object: JsonObject): string[] {
  const keys = Object.keys(object);
  if (keys.length > FEW_KEYS) return keys.sort();
  keys.forEach((key, from) => {
    let to = from;
    for (; to > 0 && (keys[to - 1] ?? "") > key; to--) keys[to] = keys[to - 1] ?? "";
    keys[to] = key;
  });
  return keys;
}

/** A length spares the escaping, except of half a surrogate pair, which would not survive UTF-8. */
function canonicalText(text: string): string {
  return text.isWellFormed() ? `${text.length}:${text}` : JSON.stringify(text);
}
