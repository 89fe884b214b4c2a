import { InterlockError } from "#core/errors";
import { ORG_STOP, type Quarantine, statusKey } from "#engine/agent";
import { checkId } from "#engine/answer";
import type { Transaction } from "#journal/ledger";
import type { JournalRecord } from "#journal/record";
import { storedText } from "#journal/stored";

/** Stopping is never refused for want of a reason. */
export function reasonToStop(given: string | undefined): string {
  return storedText(given?.trim() || "No reason was given");
}

export function reasonToRelease(given: string): string {
  if (given.trim() === "") throw new InterlockError("invalid", "reason: is required");
  return storedText(given.trim());
}

// Each of these four changes nothing when things already stand that way, so each is safe to send again.

export function quarantineAgent(transaction: Transaction, name: string, reason: string, actor: string): void {
  const { now } = transaction;
  const status = transaction.get(statusKey(name));
  if (status?.quarantine !== undefined) return;
  transaction.set(statusKey(name), { firstSeenAt: status?.firstSeenAt ?? now, quarantine: { at: now, reason, actor } });
  transaction.record({ type: "agent.quarantined", agent: { name }, data: { reason } });
}

export function releaseAgent(transaction: Transaction, name: string, reason: string): void {
  const status = transaction.get(statusKey(name));
  if (status?.quarantine === undefined) return;
  transaction.set(statusKey(name), { firstSeenAt: status.firstSeenAt });
  transaction.record({ type: "agent.released", agent: { name }, data: { reason } });
}

export function stopOrg(transaction: Transaction, reason: string, actor: string): Quarantine {
  const standing = transaction.get(ORG_STOP);
  if (standing !== undefined) return standing;
  const stop = { at: transaction.now, reason, actor };
  transaction.set(ORG_STOP, stop);
  transaction.record({ type: "org.stopped", data: { reason } });
  return stop;
}

export function releaseOrg(transaction: Transaction, reason: string): void {
  if (transaction.get(ORG_STOP) === undefined) return;
  transaction.set(ORG_STOP, undefined);
  transaction.record({ type: "org.released", data: { reason } });
}

/** The start or end of a quarantine. Without an agent it is the whole organisation's. */
export interface Turn {
  kind: "quarantined" | "released";
  agent: string | undefined;
  reason: string;
  actor: string;
  ruleId?: string;
  policyId?: string;
}

const KINDS: Partial<Record<string, Turn["kind"]>> = {
  "agent.quarantined": "quarantined",
  "org.stopped": "quarantined",
  "agent.released": "released",
  "org.released": "released",
};

/** Undefined for a record that neither starts nor ends a quarantine. */
export function turnOf(record: JournalRecord): Turn | undefined {
  const agent = record.agent?.name;
  if (record.type !== "decision") {
    const kind = KINDS[record.type];
    return kind && { kind, agent, reason: record.data["reason"] as string, actor: record.actor };
  }
  const { quarantined, matched = [], reason = "" } = record;
  const cause = quarantined && matched.find(({ rule_id }) => rule_id !== checkId("status"));
  if (cause === undefined) return undefined;
  return {
    kind: "quarantined",
    agent,
    // In a stopped organisation, the decision's own reason is the stop's.
    reason: cause === matched[0] ? reason : "A rule answered quarantine while every agent was stopped",
    actor: `rule:${cause.rule_id}`,
    ruleId: cause.rule_id,
    policyId: cause.policy_id,
  };
}
