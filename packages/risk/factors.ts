import { INJECTED } from "#core/vocabulary";
import { isSecret } from "#detectors/classes";
import { checkId } from "#engine/answer";
import type { DecisionRecord, JournalRecord } from "#journal/record";
import type { Factor } from "./conduct.ts";

const STATUS_CHECK = checkId("status");

/** What a record counts as against its agent. Each factor counts once, however many rules or findings are behind it. */
export function factorsOf(record: JournalRecord): Factor[] {
  if (record.type === "agent.quarantined") return ["quarantines"];
  if (record.type === "approval.answered") return record.data["answer"] === "deny" ? ["denied_approvals"] : [];
  if (record.type !== "decision") return [];

  const factors: Factor[] = [];
  if (record.quarantined) factors.push("quarantines");
  else if (isStoppedOnItsMerits(record)) factors.push("blocks");
  if (record.found !== undefined && Object.keys(record.found).some(isSecret)) factors.push("secrets");
  if ((record.injection ?? 0) >= INJECTED) factors.push("injection");
  return factors;
}

/** An action that was refused only because its agent was already stopped says nothing new of the agent. */
function isStoppedOnItsMerits({ matched = [] }: DecisionRecord): boolean {
  return matched.some(
    ({ rule_id, verdict }) => (verdict === "block" || verdict === "quarantine") && rule_id !== STATUS_CHECK,
  );
}
