import type { Step } from "#approvals/circuit";
import type { HeldAction } from "#approvals/view";
import { type Approval, approvalKey } from "#engine/approval";
import type { Transaction } from "#journal/ledger";

/** Writes a step and its record, which is filed with the held action and belongs to that action's trace. */
export function takeStep(transaction: Transaction, { approval, type, data }: Step, action?: HeldAction): Approval {
  const held = action?.record;
  // Copied as they are, since an author's traces cannot carry the id of a trace that was not sampled.
  const trace = held?.trace_id === undefined ? {} : { trace_id: held.trace_id, span_id: held.span_id };
  transaction.set(approvalKey(approval.id), approval);
  transaction.record({
    type,
    agent: { name: approval.agent },
    tool: held && { name: held.tool.name },
    action_id: approval.actionId,
    session_id: held?.session_id,
    data: { id: approval.id, state: approval.state, ...data },
    ...trace,
  });
  return approval;
}
