import { holds, letsThrough } from "#core/vocabulary";
import type { JsonObject } from "#json/value";
import type { ActionInput, Approval, Decision, Hold } from "#proto/plain";
import type { CallOptions } from "./caller.ts";
import type { Interlock } from "./client.ts";
import { throughOutages } from "./outage.ts";
import { checkReadable } from "./readable.ts";
import { RefusedError, unchecked } from "./refused-error.ts";

/** A replica that dies with a wait in hand never answers it, so this and the margin bound how late that makes an answer. */
const WAIT_SECONDS = 5;
const WAIT_MARGIN_MS = 3000;
/** Whoever aborts wants to be done. An approval that is not withdrawn in time expires by itself. */
const WITHDRAW_MS = 2000;

/** `timeoutMs` and `retries` are those of each decision. The wait for a person lasts until the approval's deadline. */
export interface ClearOptions extends CallOptions {
  /** Called each time that the action is held, before the wait. If it throws, the approval is withdrawn. */
  onHold?: ((hold: Hold, decision: Decision) => unknown) | undefined;
}

export interface Clearance<Params> {
  /** What to run with: the action's own parameters, or a copy with masks in it. */
  params: Params;
  /** The decision that let the action through. */
  decision: Decision;
}

/**
 * Takes an action to the point where it may run: decides it, waits for a person each time that it is held, and uses
 * the approval. Throws `RefusedError` if it must not run, another `InterlockError` if there is no decision, and the
 * signal's reason, having withdrawn the approval, if aborted. `action.params` must not change meanwhile.
 */
export function clearAction<Params extends object | undefined = undefined>(
  interlock: Interlock,
  action: ActionInput & { params?: Params },
  options: ClearOptions = {},
): Promise<Clearance<Params>> {
  return clear(interlock, action, options) as Promise<Clearance<Params>>;
}

/**
 * Sends the result of `call` back as a `tool_result`, and returns it, masked if a rule says so. Give the call with the
 * parameters that it ran with. Any failure but an abort is a `RefusedError` with `ran`, so that nobody runs it again.
 */
export async function checkResult<Content>(
  interlock: Interlock,
  { agent, tool, sessionId, cwd, params: input = {} }: ActionInput,
  content: Content,
  options: ClearOptions = {},
): Promise<Content> {
  const result: ActionInput = { type: "tool_result", agent, tool, sessionId, cwd, params: { content, input } };
  try {
    const { decision } = await clear(interlock, result, options);
    return decision.params === undefined ? content : ((decision.params as JsonObject)["content"] as Content);
  } catch (cause) {
    throw unchecked(cause);
  }
}

async function clear(interlock: Interlock, action: ActionInput, options: ClearOptions): Promise<Clearance<unknown>> {
  const { signal, onHold, ...deciding } = options;
  const ran = action.type === "tool_result";
  signal?.throwIfAborted();
  checkReadable(action.params);
  // A decision is seen through whatever the signal says, since one that was dropped could leave a hold behind.
  let decision = await interlock.decide(action, deciding);

  while (holds(decision.verdict) && decision.approval !== undefined) {
    const hold = decision.approval;
    let approval: Approval;
    try {
      signal?.throwIfAborted();
      await onHold?.(hold, decision);
      approval = await waitForAnswer(interlock, hold, options);
      signal?.throwIfAborted();
    } catch (error) {
      const withdrawal = { id: hold.id, reason: "The caller stopped waiting" };
      await interlock.api.withdrawApproval(withdrawal, { ...deciding, timeoutMs: WITHDRAW_MS }).catch(() => {});
      throw error;
    }
    if (approval.state !== "approved") throw notGranted(approval, decision, ran);
    decision = await interlock.decide({ ...action, actionId: undefined, approvalId: hold.id }, deciding);
  }

  if (!letsThrough(decision.verdict)) {
    const refusal = decision.verdict === "quarantine" ? "quarantine" : "block";
    throw new RefusedError({ refusal, reason: decision.reason, ran, decision });
  }
  signal?.throwIfAborted();
  return { params: decision.params ?? action.params, decision };
}

/** Outlasts restarts: only Interlock says how an approval ended, and it is asked until the deadline has passed. */
async function waitForAnswer(
  interlock: Interlock,
  { id, expiresAt }: Hold,
  { signal, traceparent }: ClearOptions,
): Promise<Approval> {
  const options = { signal, traceparent, timeoutMs: WAIT_SECONDS * 1000 + WAIT_MARGIN_MS, retries: 0 };
  const read = (): Promise<Approval> => interlock.api.getApproval({ id, wait: WAIT_SECONDS, brief: true }, options);
  for (;;) {
    const approval = await throughOutages(interlock, read, Date.parse(expiresAt), signal);
    if (approval.state !== "pending") return approval;
  }
}

function notGranted(approval: Approval, decision: Decision, ran: boolean): RefusedError {
  const denial = approval.groups.flatMap(({ answers }) => answers).find(({ answer }) => answer === "deny");
  const refusal = approval.state as "denied" | "expired" | "withdrawn" | "used";
  const how = {
    denied: `was denied${denial?.comment === undefined ? "" : `: ${denial.comment}`}`,
    expired: "expired",
    withdrawn: "was withdrawn",
    used: "has already been used",
  }[refusal];
  return new RefusedError({ refusal, reason: `${decision.reason} (the approval ${how})`, ran, decision, approval });
}
