import type { DescMessage, MessageShape } from "@bufbuild/protobuf";
import { parseJson } from "#json/parse";
import { isObject, type Json, member } from "#json/value";
import { fromJsonValue } from "./read-json.ts";
import { validate } from "./validate.ts";
import { writeJson } from "./write-json.ts";

/** Applies a JSON merge patch (RFC 7396) to a message, and checks the result as if it had been sent whole. */
export function applyPatch<Desc extends DescMessage>(
  schema: Desc,
  current: MessageShape<Desc>,
  patch: string,
): MessageShape<Desc> {
  const merged = merge(parseJson(writeJson(schema, current), "the resource"), parseJson(patch, "the body"));
  const patched = fromJsonValue(schema, merged);
  validate(schema, patched);
  return patched;
}

function merge(target: Json | undefined, patch: Json): Json {
  if (!isObject(patch)) return patch;
  const merged = new Map(isObject(target) ? Object.entries(target) : []);
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else merged.set(key, merge(member(target, key), value));
  }
  return Object.fromEntries(merged);
}
