/** A JSON value. An integer past 2^53 is a bigint, so that its digits stay exact. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;

/** Every key is only data: read one with `member`, never by indexing, which would reach `constructor`. */
export interface JsonObject {
  [key: string]: Json;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function member(value: Json | undefined, key: string): Json | undefined {
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** The type of a value, as an error message names it. */
export function typeName(value: Json): string {
  if (value === null) return "null";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "an object";
  return typeof value === "bigint" ? "a number" : `a ${typeof value}`;
}
