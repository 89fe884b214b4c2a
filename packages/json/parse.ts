import { InterlockError, tooLarge } from "#core/errors";
import { LIMITS } from "#core/limits";
import { closes, COLON, endOfString, opens, QUOTE } from "./tokens.ts";
import type { Json } from "./value.ts";

/** Far past any real number, and short enough that converting one to a bigint takes no time. */
const MAX_NUMBER_LENGTH = 400;
const NUMBER = /-?\d[\d.eE+-]*/y;
const INTEGER = /^(-?(?:0|[1-9]\d*))(?:\.0+)?$/;

let mark: string | undefined;

/**
 * Stands before a bigint's digits while it passes through the native JSON functions. No caller can guess it.
 * It is made on first use, because the hook cannot spare the time to load crypto.
 */
export function bigintMark(): string {
  return (mark ??= `bigint-${globalThis.crypto.getRandomValues(new Uint32Array(4)).join("-")}:`);
}

interface Survey {
  keys: number;
  /** The text with each integer past 2^53 turned into a marked string, if there is any. */
  marked: string | undefined;
}

/**
 * Parses JSON so that every reader would agree on the result: integers stay exact, and a repeated key is refused,
 * because we could judge one of its values while the tool runs with the other. `what` names the text in errors.
 */
export function parseJson(text: string, what: string): Json {
  const { keys, marked } = survey(text, what);
  let value: Json;
  try {
    value = (marked === undefined ? JSON.parse(text) : JSON.parse(marked, reviveBigint)) as Json;
  } catch {
    // The native message quotes the text.
    throw new InterlockError("invalid", `${what}: not valid JSON`);
  }
  if (countKeys(value) !== keys) throw new InterlockError("invalid", `${what}: an object has the same key twice`);
  return value;
}

function survey(text: string, what: string): Survey {
  let keys = 0;
  let depth = 0;
  let marked: string | undefined;
  let copied = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === COLON) keys++;
    else if (closes(code)) depth--;
    else if (opens(code)) {
      if (++depth > LIMITS.paramsDepth) throw tooLarge(`${what}: nesting`, depth, LIMITS.paramsDepth, "levels");
    } else if (code === 0x2d || (code >= 0x30 && code <= 0x39)) {
      NUMBER.lastIndex = at;
      if (!NUMBER.test(text)) continue;
      const end = NUMBER.lastIndex;
      // Nothing shorter than 1e999 overflows.
      const digits = end - at < 5 ? undefined : unsafeInteger(text.slice(at, end), what);
      if (digits !== undefined && !/^\s*:/.test(text.slice(end))) {
        marked = `${marked ?? ""}${text.slice(copied, at)}"${bigintMark()}${digits}"`;
        copied = end;
      }
      at = end - 1;
    }
  }
  return { keys, marked: marked === undefined ? undefined : marked + text.slice(copied) };
}

function unsafeInteger(literal: string, what: string): string | undefined {
  const size = Math.abs(Number(literal));
  if (size === Infinity || literal.length > MAX_NUMBER_LENGTH) {
    throw new InterlockError("invalid", `${what}: a number is too large or too long; send it as a string`);
  }
  return size > Number.MAX_SAFE_INTEGER ? INTEGER.exec(literal)?.[1] : undefined;
}

function reviveBigint(_key: string, value: unknown): unknown {
  return typeof value === "string" && value.startsWith(bigintMark()) ? BigInt(value.slice(bigintMark().length)) : value;
}

function countKeys(value: Json | undefined): number {
  if (typeof value !== "object" || value === null) return 0;
  let count = 0;
  if (Array.isArray(value)) for (const item of value) count += countKeys(item);
  else for (const key in value) count += 1 + countKeys(value[key]);
  return count;
}
