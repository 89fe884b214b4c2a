import { InterlockError } from "#core/errors";
import type { Json } from "#json/value";
import { unchecked } from "../refused-error.ts";
import { checkSize, type Content, differs, jsonContent, type MediaType, mediaTypeOf } from "./content.ts";
import { plainContent, readBytes, rewrittenHeaders, textOf } from "./content.ts";

/** Types that may never end, and what ends one item of each. */
const STREAMS = new Map([
  ["text/event-stream", /\n\r?\n|\r\r/g],
  ["application/x-ndjson", /\n/g],
]);
/** The longest of those endings, less one: so much of it can have come with the chunk before. */
const OVERLAP = 2;

type Check = (content: Json) => Promise<Json>;

/** The response with a body that has been through `check`: whole, or for a stream as its items arrive. */
export async function checkedResponse(response: Response, check: Check): Promise<Response> {
  const body = response.body as ReadableStream<Uint8Array> | null;
  if (body === null) return response;
  const type = mediaTypeOf(response.headers.get("content-type"));
  const ending = STREAMS.get(type.essence);
  if (ending !== undefined) {
    const checked = body.pipeThrough(new TextDecoderStream()).pipeThrough(itemChecker(ending, check));
    return withBody(response, checked, rewrittenHeaders(response.headers));
  }
  try {
    const bytes = await readBytes(body);
    if (bytes.length === 0) return withBody(response, bytes, response.headers);
    const { value, write } = contentOf(bytes, type);
    const cleared = await check(value);
    if (!differs(cleared, value)) return withBody(response, bytes, response.headers);
    return withBody(response, Buffer.from(write(cleared)), rewrittenHeaders(response.headers));
  } catch (error) {
    throw unchecked(error);
  }
}

/** Unlike a request, a response that is not the JSON it claims to be is judged as text. It was not the caller's doing. */
function contentOf(bytes: Uint8Array, type: MediaType): Content {
  const text = textOf(bytes, type);
  try {
    return jsonContent(text, type) ?? plainContent(bytes, text);
  } catch (error) {
    if (!(error instanceof InterlockError)) throw error;
    return plainContent(bytes, text);
  }
}

function itemChecker(ending: RegExp, check: Check): TransformStream<string, Uint8Array> {
  let held = "";
  let tail = "";
  const pass = async (text: string): Promise<Uint8Array> => Buffer.from((await check(text)) as string);
  return new TransformStream({
    transform: async (chunk, stream) => {
      const last = [...(tail + chunk).matchAll(ending)].at(-1);
      const end = last === undefined ? 0 : last.index + last[0].length - tail.length;
      tail = (tail + chunk).slice(-OVERLAP);
      if (end > 0) stream.enqueue(await pass(held + chunk.slice(0, end)));
      held = end > 0 ? chunk.slice(end) : held + chunk;
      try {
        checkSize(held.length);
      } catch (error) {
        throw unchecked(error);
      }
    },
    flush: async (stream) => {
      if (held !== "") stream.enqueue(await pass(held));
    },
  });
}

function withBody(
  { status, statusText, url }: Response,
  body: Uint8Array | ReadableStream,
  headers: Headers,
): Response {
  return Object.defineProperty(new Response(body, { status, statusText, headers }), "url", { value: url });
}
