import { ERROR_CODES, type InterlockError } from "#core/errors";
import { type Json, member } from "#json/value";

export const MODEL_HOSTS: readonly string[] = [
  "api.openai.com",
  "api.anthropic.com",
  "localhost",
  "127.0.0.1",
  "[::1]",
];

const MODEL_PATH =
  /\/(completions|complete|embeddings|moderations|responses(\/(input_tokens|compact))?|messages(\/(count_tokens|batches))?)\/?$/;
const PROMPT_KEYS = ["messages", "input", "prompt", "requests"];

export function isModelPath({ pathname }: URL): boolean {
  return MODEL_PATH.test(pathname);
}

/** A request in the style of OpenAI's or Anthropic's API. The path alone would take in every chat service's `/messages`. */
export function isModelCall(method: string, url: URL, body: Json | undefined): boolean {
  if (method !== "POST" || !isModelPath(url)) return false;
  const has = (key: string): boolean => member(body, key) !== undefined;
  if (url.pathname.endsWith("/messages")) return has("model") && has("messages");
  return has("model") || PROMPT_KEYS.some(has);
}

/**
 * A refusal as both providers write an error. Their clients take a `fetch` that throws for a broken connection: they
 * would hide the reason and try again, asking a person who has just said no.
 */
export function refusalResponse({ code, message }: InterlockError): Response {
  const error = {
    type: code === "forbidden" ? "permission_error" : "invalid_request_error",
    code: `interlock_${code}`,
    message,
  };
  return Response.json(
    { type: "error", error },
    { status: ERROR_CODES[code].status, headers: { "x-should-retry": "false" } },
  );
}
