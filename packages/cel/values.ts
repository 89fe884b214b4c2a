import { type CelType, type CelUint, isCelType, isCelUint } from "@bufbuild/cel";
import { isReflectMessage, type ReflectMessage } from "@bufbuild/protobuf/reflect";
import type { Duration, Timestamp } from "@bufbuild/protobuf/wkt";
import { type Command, Unjudged, type Variables } from "#core/variables";
import type { JsonObject } from "#json/value";
import { afford, type Meter, OVER_COST, textCost } from "./outcome.ts";

/** A double is a number and an int a bigint. A request's JSON is used as it stands, without a copy. */
export type Value =
  | null
  | boolean
  | number
  | bigint
  | string
  | CelUint
  | CelType
  | Uint8Array
  | ReflectMessage
  | List
  | WrittenMap
  | JsonObject
  | Command;

export type List = readonly (Value | Unjudged)[];

/** A map that the condition itself spells out, by `keyOf` each key. */
export type WrittenMap = Map<Key, readonly [key: Value, value: Value]>;

export type Key = null | boolean | number | bigint | string;

/** `undefined` is an absent field. */
export type Failure = undefined | Unjudged;
export type Result = Value | Failure;

/** A compiled expression. */
export type Run = (variables: Variables, meter: Meter) => Result;

export function failed(result: Result): result is Failure {
  return typeof result === "object" ? result instanceof Unjudged : result === undefined;
}

/** Of two results of which at least one failed, the failure that counts: unjudged comes before absent. */
export function worse(a: Result, b: Result): Failure {
  if (a instanceof Unjudged) return a;
  return b instanceof Unjudged ? b : undefined;
}

export function isList(value: Result): value is List {
  return Array.isArray(value);
}

/** Whether this is an object from the request. Its keys cannot pass for anything else, whatever they are called. */
export function isRecord(value: Result): value is JsonObject {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null ? !isCelType(value) : false;
}

export function isMap(value: Result): value is WrittenMap | JsonObject {
  return value instanceof Map || isRecord(value);
}

/** The numeric value of an int, uint or double. */
export function numeric(value: Result): number | bigint | undefined {
  if (typeof value === "number" || typeof value === "bigint") return value;
  return isCelUint(value) ? value.value : undefined;
}

/** One form for all scalars that are equal (`1`, `1u` and `1.0`), fit for a Set. Undefined for any other value. */
export function keyOf(value: Result): Key | undefined {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
  const number = numeric(value);
  if (typeof number === "bigint") return Number.isSafeInteger(Number(number)) ? Number(number) : number;
  if (Number.isNaN(number)) return undefined;
  return number !== undefined && Number.isInteger(number) && !Number.isSafeInteger(number) ? BigInt(number) : number;
}

export function lookUp(map: WrittenMap | JsonObject, key: Value): Result {
  if (map instanceof Map) return map.get(keyOf(key) ?? null)?.[1];
  return typeof key === "string" && Object.hasOwn(map, key) ? map[key] : undefined;
}

/** Listing the keys of a large object takes about as long, for each, as this many plain steps. */
const KEY_COST = 4;

/** A map's keys. Their number is known only once they are listed, so this alone is charged after the work. */
export function keysOf(map: WrittenMap | JsonObject, meter: Meter): Value[] | Unjudged {
  if (meter.remaining < 0) return OVER_COST;
  const keys = map instanceof Map ? Array.from(map.values(), ([key]) => key) : Object.keys(map);
  return afford(meter, keys.length * KEY_COST) ? keys : OVER_COST;
}

/** A timestamp since the epoch, or a duration, in whole milliseconds. */
export function milliseconds(value: Result, kind: "Timestamp" | "Duration"): number | undefined {
  if (!isReflectMessage(value) || value.desc.name !== kind) return undefined;
  const { seconds, nanos } = value.message as Timestamp | Duration;
  return Number(seconds) * 1000 + Math.floor(nanos / 1e6);
}

/** For two timestamps or two durations, a number with the sign of `a - b`. */
export function timeApart(a: Value, b: Value): number | undefined {
  if (!isReflectMessage(a) || !isReflectMessage(b) || a.desc.name !== b.desc.name) return undefined;
  const left = a.message as Timestamp | Duration;
  const right = b.message as Timestamp | Duration;
  return Number(left.seconds - right.seconds) || left.nanos - right.nanos;
}

/** CEL's equality: numbers by value, lists and maps by content, different types never. */
export function equal(a: Value | Unjudged, b: Value | Unjudged, meter: Meter): boolean | Unjudged {
  if (typeof a === "string" && typeof b === "string") {
    return afford(meter, textCost(Math.min(a.length, b.length))) ? a === b : OVER_COST;
  }
  if (a instanceof Unjudged) return a;
  if (b instanceof Unjudged) return b;
  const key = keyOf(a);
  if (key !== undefined) return key === keyOf(b);
  if (isList(a)) return isList(b) && a.length === b.length && allEqual(a, b, meter);
  if (isMap(a)) return isMap(b) && equalMaps(a, b, meter);
  if (a instanceof Uint8Array) {
    if (!(b instanceof Uint8Array) || a.length !== b.length) return false;
    return afford(meter, textCost(a.length)) ? a.every((byte, index) => byte === b[index]) : OVER_COST;
  }
  if (isCelType(a)) return isCelType(b) && a.name === b.name;
  return timeApart(a, b) === 0;
}

function allEqual(a: readonly Result[], b: readonly Result[], meter: Meter): boolean | Unjudged {
  if (meter.remaining < 0 || !afford(meter, a.length)) return OVER_COST;
  let doubt: Unjudged | undefined;
  for (let index = 0; index < a.length; index++) {
    const left = a[index];
    const right = b[index];
    const same = left !== undefined && right !== undefined && equal(left, right, meter);
    if (same === false || same === OVER_COST) return same;
    if (same !== true) doubt ??= same;
  }
  return doubt ?? true;
}

function equalMaps(a: WrittenMap | JsonObject, b: WrittenMap | JsonObject, meter: Meter): boolean | Unjudged {
  const keys = keysOf(a, meter);
  const others = keysOf(b, meter);
  if (keys instanceof Unjudged || others instanceof Unjudged) return OVER_COST;
  if (keys.length !== others.length) return false;
  return allEqual(
    keys.map((key) => lookUp(a, key)),
    keys.map((key) => lookUp(b, key)),
    meter,
  );
}

/** The type of a value, as a cause names it. */
export function describeValue(value: Value): string {
  if (value === null) return "null";
  if (numeric(value) !== undefined) return "a number";
  if (typeof value !== "object") return `a ${typeof value}`;
  if (isList(value)) return "a list";
  if (value instanceof Uint8Array) return "bytes";
  if (isMap(value)) return "an object";
  return isReflectMessage(value) ? `a ${value.desc.name.toLowerCase()}` : "a type";
}
