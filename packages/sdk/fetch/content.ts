import { MIMEType } from "node:util";
import { InterlockError, tooLarge } from "#core/errors";
import { LIMITS } from "#core/limits";
import { parseJson } from "#json/parse";
import { stringifyJson } from "#json/stringify";
import type { Json } from "#json/value";

const JSON_TYPE = /[/+]json$/;
const JSON_START = /^\s*[[{]/;
const UNREADABLE = /(?:[^\P{Cc}\t\r\n]|\uFFFD)+/gu;

/** Bytes as rules see them, and the way back. */
export interface Content {
  value: Json;
  /** The text for a masked copy of `value`. */
  write: (masked: Json) => string;
}

export interface MediaType {
  essence: string;
  charset: string | undefined;
}

export function mediaTypeOf(contentType: string | null): MediaType {
  try {
    const { essence, params } = new MIMEType(contentType ?? "text/plain");
    return { essence, charset: params.get("charset") ?? undefined };
  } catch {
    return { essence: "text/plain", charset: undefined };
  }
}

/** Reads a whole body. It stops at the limit, so an endless one is refused too. */
export async function readBytes(body: ReadableStream<Uint8Array>, signal?: AbortSignal): Promise<Buffer> {
  const reader = body.getReader();
  const cancel = (): void => void reader.cancel().catch(() => {});
  signal?.throwIfAborted();
  signal?.addEventListener("abort", cancel);
  try {
    const chunks: Uint8Array[] = [];
    for (let size = 0, next = await reader.read(); !next.done; next = await reader.read()) {
      chunks.push(next.value);
      checkSize((size += next.value.length));
    }
    signal?.throwIfAborted();
    return Buffer.concat(chunks);
  } catch (error) {
    cancel();
    throw error;
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}

export function checkSize(bytes: number): void {
  if (bytes > LIMITS.paramsBytes) throw tooLarge("the body", bytes, LIMITS.paramsBytes);
}

/** Undefined for bytes that are not text in their charset. */
export function textOf(bytes: Uint8Array, { charset = "utf-8" }: MediaType): string | undefined {
  try {
    const text = new TextDecoder(charset, { fatal: true }).decode(bytes);
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}

/** Text, or for other bytes the text that can be read in them. Those cannot be masked: a mask would corrupt them. */
export function plainContent(bytes: Uint8Array, text: string | undefined): Content {
  if (text !== undefined) return { value: text, write: (masked) => masked as string };
  return {
    // Without its NULs, UTF-16 is readable too.
    value: new TextDecoder().decode(bytes).replaceAll("\0", "").replace(UNREADABLE, " "),
    write: () => {
      throw cannotMask("a body that is not text");
    },
  };
}

/**
 * JSON, whether or not it is labelled so, since many servers do not look. Throws for JSON that its reader might
 * understand otherwise than the rules did: broken although labelled, with a key twice, or nested too deep.
 */
export function jsonContent(text: string | undefined, { essence }: MediaType): Content | undefined {
  const labelled = JSON_TYPE.test(essence);
  if (!labelled && !(text !== undefined && JSON_START.test(text) && isJson(text))) return undefined;
  return { value: parseJson(text ?? "", "the body"), write: stringifyJson };
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

export function differs(masked: Json | undefined, original: Json | undefined): boolean {
  return masked !== original && stringifyJson(masked ?? null) !== stringifyJson(original ?? null);
}

/** The headers for a body that was written anew: uncompressed, in UTF-8, and of another length. */
export function rewrittenHeaders(original: Headers): Headers {
  const headers = new Headers(original);
  for (const name of ["content-length", "content-encoding", "content-md5", "content-digest"]) headers.delete(name);
  const type = headers.get("content-type");
  if (type !== null) headers.set("content-type", type.replace(/charset=[^;]*/i, "charset=utf-8"));
  return headers;
}

export function cannotMask(what: string): InterlockError {
  return new InterlockError("invalid", `a rule masks something in ${what}, where no mask can stand`);
}
