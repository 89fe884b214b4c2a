import { InterlockError } from "#core/errors";
import { isObject, type Json, type JsonObject, member } from "#json/value";
import { type Message, REFUSED, revisionOf, writeMessage } from "./message.ts";

/** What a call is decided as, and what its result is checked as the result of. */
export interface Call {
  name: string;
  params: JsonObject;
}

/** The tool and arguments of a `tools/call`. */
export function readCall({ params }: Message): Call {
  const name = member(params, "name");
  const given = member(params, "arguments") ?? {};
  if (!isObject(params) || typeof name !== "string" || !isObject(given)) {
    throw new InterlockError("invalid", "tools/call needs a name, and arguments that are an object");
  }
  // A server that matches keys whatever their case could run with the one that was not judged.
  const twin = (key: string): boolean => key !== "name" && key !== "arguments" && /^(name|arguments)$/iu.test(key);
  if (Object.keys(params).some(twin))
    throw new InterlockError("invalid", "tools/call: name and arguments are lower case");
  return { name, params: given };
}

/** Whether the response to a request other than `tools/call` carries a resource, or a tool's result. */
export function carriesContent(method: string | undefined, { body }: Message): boolean {
  if (method === "resources/read" || method === "tasks/result") return true;
  if (method === "tasks/get") return hasOutcome(body["result"]);
  if (method !== "prompts/get") return false;
  const contents = [member(body["result"], "messages") ?? []].flat().flatMap((part) => member(part, "content") ?? []);
  return contents.some((content) => member(content, "resource") !== undefined);
}

/** Whether the state of a task includes how its call ended. */
export function hasOutcome(task: Json | undefined): boolean {
  return member(task, "result") !== undefined || member(task, "error") !== undefined;
}

/** The task that a call was answered with, in either revision's shape. */
export function taskIn({ body }: Message): Json | undefined {
  return member(member(body["result"], "task") ?? body["result"], "taskId");
}

/** A model reads a tool's failed result, but not a protocol error. Other methods have no such result. */
export function refusalOf(request: Message, text: string): string {
  const { id, method } = request;
  if (method !== "tools/call" && method !== "tasks/result") {
    return writeMessage({ id, error: { code: REFUSED, message: text } });
  }
  const resultType = revisionOf(request) === undefined ? undefined : "complete";
  return writeMessage({ id, result: { resultType, content: [{ type: "text", text }], isError: true } });
}
