import { parse, type ParsedUrlQueryInput, stringify } from "node:querystring";
import { brotliDecompressSync, unzipSync } from "node:zlib";
import { InterlockError } from "#core/errors";
import { LIMITS } from "#core/limits";
import { type Json, type JsonObject, member } from "#json/value";
import { cannotMask, type Content, differs, jsonContent, mediaTypeOf } from "./content.ts";
import { plainContent, rewrittenHeaders, textOf } from "./content.ts";

const DECOMPRESSORS = new Map([
  ["gzip", unzipSync],
  ["deflate", unzipSync],
  ["br", brotliDecompressSync],
]);

export interface Payload {
  headers: Headers;
  bytes: Uint8Array | undefined;
}

/** A request's body as `params.body`. */
export interface Body {
  value: Json | undefined;
  /** What to send, given the value that was let through. Unless that was masked, it is the very same bytes. */
  payloadFor: (cleared: Json | undefined) => Payload | Promise<Payload>;
}

/** A query or a form. Every value is text, and a name that is repeated has a list. */
export function formContent(text: string): Content {
  return {
    value: { ...parse(text, "&", "=", { maxKeys: 0 }) } as JsonObject,
    write: (masked) => stringify(masked as ParsedUrlQueryInput),
  };
}

export async function readBody(payload: Payload): Promise<Body> {
  const { headers } = payload;
  if (payload.bytes === undefined || payload.bytes.length === 0) return { value: undefined, payloadFor: () => payload };
  const bytes = decompressed(payload.bytes, headers.get("content-encoding")?.toLowerCase() ?? "identity");
  const type = mediaTypeOf(headers.get("content-type"));
  if (type.essence === "multipart/form-data") return readMultipart(bytes, headers);

  const text = textOf(bytes, type);
  const json = jsonContent(text, type);
  const isForm = type.essence === "application/x-www-form-urlencoded";
  if (isForm && json !== undefined && text?.includes("=")) {
    throw new InterlockError("invalid", "the body: reads both as JSON and as the form that its Content-Type names");
  }
  const { value, write } =
    json ?? (isForm ? formContent(text ?? Buffer.from(bytes).toString()) : plainContent(bytes, text));
  return {
    value,
    payloadFor: (cleared = null) =>
      differs(cleared, value) ? { headers: rewrittenHeaders(headers), bytes: Buffer.from(write(cleared)) } : payload,
  };
}

function decompressed(bytes: Uint8Array, encoding: string): Uint8Array {
  if (encoding === "identity") return bytes;
  const decompress = DECOMPRESSORS.get(encoding);
  if (decompress === undefined) throw new InterlockError("invalid", "Content-Encoding: must be gzip, deflate or br");
  try {
    return decompress(bytes, { maxOutputLength: LIMITS.paramsBytes });
  } catch (error) {
    throw error instanceof RangeError
      ? new InterlockError("too_large", `the body: over the limit of ${LIMITS.paramsBytes} bytes once decompressed`)
      : new InterlockError("invalid", "the body: not compressed as its Content-Encoding says");
  }
}

interface Part {
  value: Json;
  entryFor: (cleared: Json) => string | File;
}

/** Always written anew, so that nothing which the parser skipped, such as a preamble, is sent unjudged. */
async function readMultipart(bytes: Uint8Array, original: Headers): Promise<Body> {
  const form = await new Response(bytes, { headers: original }).formData().catch(() => {
    throw new InterlockError("invalid", "the body: not the multipart form that its Content-Type names");
  });
  const fields = new Map<string, Json[]>();
  const order: [name: string, index: number, part: Part][] = [];
  for (const [name, entry] of form) {
    const part = await readPart(entry);
    const values = fields.get(name) ?? [];
    fields.set(name, values);
    order.push([name, values.push(part.value) - 1, part]);
  }
  const value = Object.fromEntries([...fields].map(([name, all]) => [name, all.length > 1 ? all : (all[0] ?? "")]));
  return {
    value,
    payloadFor: async (cleared) => {
      const sent = new FormData();
      for (const [name, index, part] of order) {
        const field = member(cleared, name);
        const given = Array.isArray(field) ? field[index] : field;
        if (given === undefined) throw cannotMask("the name of a multipart field");
        sent.append(name, part.entryFor(given));
      }
      const written = new Response(sent);
      const headers = rewrittenHeaders(original);
      headers.set("content-type", written.headers.get("content-type") ?? "");
      return { headers, bytes: new Uint8Array(await written.arrayBuffer()) };
    },
  };
}

async function readPart(entry: string | File): Promise<Part> {
  if (typeof entry === "string") return { value: entry, entryFor: (cleared) => cleared as string };
  const bytes = new Uint8Array(await entry.arrayBuffer());
  const { value, write } = plainContent(bytes, textOf(bytes, mediaTypeOf(entry.type)));
  return {
    value: { filename: entry.name, type: entry.type, content: value },
    entryFor: (cleared) => {
      const { filename, type, content } = cleared as { filename: string; type: string; content: string };
      return new File([content === value ? bytes : write(content)], filename, { type });
    },
  };
}
