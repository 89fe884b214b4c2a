import { hash } from "node:crypto";
import { newId } from "#core/id";
import { validate } from "#api/validate";
import { InterlockError, tooLarge } from "#core/errors";
import { LIMITS } from "#core/limits";
import type { ActionType } from "#core/vocabulary";
import { actorOf } from "#journal/record";
import { storedLabel, storedText } from "#journal/stored";
import { parseJson } from "#json/parse";
import { canonicalForm } from "#json/stringify";
import { isObject, type JsonObject, typeName } from "#json/value";
import type { Caller } from "#proto/common";
import { type Action, type ActionAgent, ActionSchema } from "#proto/decision";

/** An action that has been checked and parsed. */
export interface Request {
  /** As the caller knows it. */
  actionId: string;
  type: ActionType;
  agentName: string;
  /** What the caller says of the agent. Nothing, when the caller is the agent itself. */
  claims: ActionAgent | undefined;
  tool: { name: string; kind: string | undefined; server: string | undefined };
  params: JsonObject;
  paramsText: string;
  cwd: string | undefined;
  estimatedUsd: number | undefined;
  approvalId: string | undefined;
  actor: string;
  /** Sent with an `agent` key. */
  fromAgent: boolean;
  /** The names under which state is kept and records are found; see `storedName`. */
  stored: { actionId: string; agent: string; tool: string; sessionId: string | undefined };
  /** Equal for a retry of this request. */
  digest: string;
  /** Equal for the exact action that an approval grants. */
  grantDigest(): string;
}

/** Checks an action and readies it for deciding. `secret` keys the digests, and differs between organisations. */
export function admit(action: Action, caller: Caller, secret: string): Request {
  validate(ActionSchema, action);
  const fromAgent = caller.role === "agent";
  const agentName = nameOfAgent(action.agent?.name, fromAgent ? caller.agent : undefined, "agent.name");
  const claims = fromAgent ? undefined : action.agent;
  const tool = { name: action.tool?.name ?? "", kind: action.tool?.kind, server: action.tool?.server };
  const type = (action.type ?? (tool.kind === "mcp" ? "mcp_call" : "tool_call")) as ActionType;
  const paramsText = action.params || "{}";
  const params = readParams(paramsText);
  const { sessionId, cwd, approvalId } = action;
  const actionId = action.actionId ?? newId();
  const estimatedUsd = action.cost?.estimatedUsd;

  // No part but the last two can hold a line break or be empty, and those two state their own lengths.
  const granted = [
    agentName,
    type,
    tool.name,
    tool.kind,
    tool.server,
    sessionId,
    canonicalForm(cwd),
    canonicalForm(params),
  ].join("\n");
  const rest = [approvalId, estimatedUsd, claims?.team, claims?.owner, claims?.environment, claims?.riskLevel].join(
    "\n",
  );

  return {
    actionId,
    type,
    agentName,
    claims,
    tool,
    params,
    paramsText,
    cwd,
    estimatedUsd,
    approvalId,
    actor: actorOf(caller),
    fromAgent,
    stored: {
      actionId: action.actionId === undefined ? actionId : storedName(actionId, secret, storedText),
      agent: storedName(agentName, secret),
      tool: storedName(tool.name, secret),
      sessionId: sessionId === undefined ? undefined : storedName(sessionId, secret),
    },
    digest: keyedDigest(secret, `${rest}\n${canonicalForm(claims?.labels ?? {})}${granted}`),
    grantDigest: () => keyedDigest(secret, granted),
  };
}

/** `field` is where the request gives the name. */
export function nameOfAgent(given: string | undefined, ofKey: string | undefined, field: string): string {
  if (given !== undefined && ofKey !== undefined && given !== ofKey) {
    throw new InterlockError("forbidden", `${field}: this key decides only for its own agent`);
  }
  const name = given ?? ofKey;
  if (name === undefined) throw new InterlockError("invalid", `${field}: is required`);
  return name;
}

export function readParams(text: string): JsonObject {
  const bytes = Buffer.byteLength(text);
  if (bytes > LIMITS.paramsBytes) throw tooLarge("params", bytes, LIMITS.paramsBytes);
  const params = parseJson(text, "params");
  if (!isObject(params)) throw new InterlockError("invalid", `params: must be an object, not ${typeName(params)}`);
  return params;
}

/** Half of the hash is dropped, which also leaves nothing to extend it from. */
function keyedDigest(secret: string, text: string): string {
  return hash("sha256", `${secret}\n${text}`, "base64url").slice(0, 22);
}

/** A name with any sensitive value in it masked, and then a digest, so that two such names stay apart. */
export function storedName(name: string, secret: string, mask: typeof storedText = storedLabel): string {
  const masked = mask(name);
  return masked === name ? name : `${masked}~${keyedDigest(secret, name)}`;
}
