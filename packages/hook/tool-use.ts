import { InterlockError } from "#core/errors";
import { parseJson } from "#json/parse";
import { isObject, type Json, type JsonObject, member } from "#json/value";

export const EVENTS = ["PreToolUse", "PostToolUse", "PostToolUseFailure"] as const;
export type Event = (typeof EVENTS)[number];

/** An action in the shape of the HTTP API. */
export interface Action {
  type: "tool_call" | "mcp_call" | "tool_result";
  tool: { name: string; kind: "function" | "mcp"; server?: string };
  session_id: string | undefined;
  cwd: string | undefined;
  params: JsonObject;
}

/** What Claude Code is about to do, or has done. */
export interface ToolUse {
  event: Event;
  action: Action;
}

/** Reads the hook's standard input. */
export function readToolUse(text: string): ToolUse {
  return toToolUse(parseJson(text, "the hook's input"));
}

/** What a lenient reader makes of an input. It is not fit to judge, but is enough to withhold an output that was not. */
export function guessToolUse(text: string): ToolUse | undefined {
  try {
    return toToolUse(JSON.parse(text) as Json);
  } catch {
    return undefined;
  }
}

function toToolUse(given: Json): ToolUse {
  const event = EVENTS.find((name) => name === member(given, "hook_event_name"));
  if (event === undefined) throw new InterlockError("invalid", `hook_event_name: must be one of ${EVENTS.join(", ")}`);
  const name = textIn(given, "tool_name");
  const input = member(given, "tool_input");
  if (name === undefined) throw new InterlockError("invalid", "tool_name: is required");
  if (!isObject(input)) throw new InterlockError("invalid", "tool_input: must be an object");

  // An MCP tool gets the name that it has behind `interlock mcp`, so that one rule serves both.
  const [, server, own] = /^mcp__(.+?)__(.+)$/.exec(name) ?? [];
  const tool: Action["tool"] = server && own ? { name: own, kind: "mcp", server } : { name, kind: "function" };
  const common = { tool, session_id: textIn(given, "session_id"), cwd: textIn(given, "cwd") };
  if (event === "PreToolUse") {
    return { event, action: { type: tool.kind === "mcp" ? "mcp_call" : "tool_call", ...common, params: input } };
  }
  const content = member(given, event === "PostToolUse" ? "tool_response" : "error") ?? null;
  return { event, action: { type: "tool_result", ...common, params: { content, input } } };
}

function textIn(given: Json, key: string): string | undefined {
  const value = member(given, key) ?? undefined;
  if (value !== undefined && typeof value !== "string") throw new InterlockError("invalid", `${key}: must be text`);
  return value || undefined;
}
