import { InterlockError } from "#core/errors";
import { holds as isHeld, letsThrough } from "#core/vocabulary";
import type { JsonObject } from "#json/value";
import type { Approval, Decision } from "#proto/plain";
import { approvalLink } from "#sdk/approval-link";
import { WRITES_MASK_REASON, writesMask } from "#sdk/written-masks";
import type { Gateway } from "./gateway.ts";
import type { Holds } from "./holds.ts";
import { DEFAULT_AGENT } from "./options.ts";
import type { Action } from "./tool-use.ts";

/** `masked` are the parameters to use in the place of the action's own. */
export type Outcome =
  | { kind: "pass" | "ask"; reason: string; masked: JsonObject | undefined }
  | { kind: "refuse" | "stop"; reason: string };

export interface Context {
  gateway: Gateway;
  holds: Holds;
  /** The gateway's address, for links to approvals. */
  url: string;
  /** Left out, the key's own. */
  agent: string | undefined;
  ask: boolean;
}

/** The fields that are named alike over HTTP and in the SDK. */
type Decided = Pick<Decision, "verdict" | "reason"> & { params?: JsonObject; approval?: { id: string } };
type Asked = Pick<Approval, "id" | "state" | "reasons" | "groups">;

const WRITES_MASK: Outcome = { kind: "refuse", reason: WRITES_MASK_REASON };

/** Decides an action without waiting for anyone: a hold is refused, and the same action later finds its approval. */
export async function judge(action: Action, context: Context): Promise<Outcome> {
  const isCall = action.type !== "tool_result";
  if (isCall && (await writesMask(action, action.params))) return WRITES_MASK;

  const earlierId = context.holds.recall(action);
  const earlier = earlierId === undefined ? undefined : await readApproval(earlierId, context);
  if (earlier?.state === "pending") return waiting(earlier.reasons.join("; "), earlier.id, context);
  if (earlier?.state === "denied") {
    context.holds.forget(action);
    return denied(earlier);
  }
  const grant = earlier?.state === "approved" ? earlier.id : undefined;
  const { verdict, reason, params: masked, approval } = await decide(action, grant, context);
  if (earlierId !== undefined) context.holds.forget(action);

  const spoils = isCall && masked !== undefined && (await writesMask(action, masked));
  if (letsThrough(verdict)) return spoils ? WRITES_MASK : { kind: "pass", reason, masked };
  if (!isHeld(verdict) || approval === undefined) return { kind: verdict === "quarantine" ? "stop" : "refuse", reason };

  if (spoils) {
    await withdraw(approval.id, "The action would write a mask into a file", context);
    return WRITES_MASK;
  }
  if (isCall && context.ask && namesNoGroup(await readApproval(approval.id, context))) {
    await withdraw(approval.id, "Handed to Claude Code's own permission prompt", context);
    return { kind: "ask", reason, masked };
  }
  context.holds.remember(action, approval.id);
  return waiting(reason, approval.id, context);
}

async function decide(action: Action, grant: string | undefined, context: Context): Promise<Decided> {
  const { agent: name, gateway } = context;
  try {
    const body = { ...action, agent: { name }, action_id: newActionId(), approval_id: grant };
    return (await gateway("/v1/decisions", body)) as unknown as Decided;
  } catch (error) {
    // Only an agent's key names an agent.
    const unnamed = name === undefined && error instanceof InterlockError && error.message.startsWith("agent.name:");
    if (unnamed) return decide(action, grant, { ...context, agent: DEFAULT_AGENT });
    throw error;
  }
}

/** It need only differ from the agent's other ids of the last ten minutes, which is not worth loading crypto for. */
function newActionId(): string {
  return [Date.now(), process.pid, Math.floor(Math.random() * 2 ** 48)].map((part) => part.toString(36)).join("-");
}

async function readApproval(id: string, { gateway }: Context): Promise<Asked | undefined> {
  try {
    return (await gateway(`/v1/approvals/${encodeURIComponent(id)}?brief=true`)) as unknown as Asked;
  } catch (error) {
    if (error instanceof InterlockError && error.code === "not_found") return undefined;
    throw error;
  }
}

async function withdraw(id: string, reason: string, { gateway }: Context): Promise<void> {
  await gateway(`/v1/approvals/${id}/withdraw`, { reason });
}

function namesNoGroup(approval: Asked | undefined): boolean {
  return approval?.groups.length === 1 && approval.groups[0]?.id === "admins";
}

function waiting(reason: string, id: string, { url }: Context): Outcome {
  const advice =
    "Give the user that link. Once it is approved, make exactly the same call again; do not work around it.";
  return { kind: "refuse", reason: `${reason}\nA person must approve it at ${approvalLink(url, id)}\n${advice}` };
}

function denied({ reasons, groups }: Asked): Outcome {
  const comment = groups.flatMap(({ answers }) => answers).find(({ answer }) => answer === "deny")?.comment;
  return { kind: "refuse", reason: `${reasons.join("; ")} (the approval was denied${comment ? `: ${comment}` : ""})` };
}
