import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { holds } from "#core/vocabulary";
import { maskForReply } from "#detectors/mask";
import type { DecisionRecord, RecordedMatch } from "#journal/record";
import { type Decision, DecisionSchema, type MatchSchema } from "#proto/decision";
import type { Request } from "./request.ts";
import type { Evidence } from "./situation.ts";

export const NO_OBJECTION = "No rule restricts this action";

/** The reply follows from the record, so a retry that is answered from the journal gets the same one. */
export function toDecision(record: DecisionRecord, sequence: bigint, request: Request, evidence: Evidence): Decision {
  const { verdict, masked, approval } = record;
  const mayRun = verdict === "redact" || holds(verdict);
  return create(DecisionSchema, {
    actionId: request.actionId,
    verdict,
    reason: record.reason ?? NO_OBJECTION,
    matched: record.matched?.map(toMatch),
    observed: record.observed?.map(toMatch),
    findings: record.findings,
    params:
      masked && mayRun
        ? maskForReply(request.paramsText, evidence.findings, (found) => masked.includes(found))
        : undefined,
    approval: approval && { id: approval.id, expiresAt: approval.expires_at },
    sequence,
    decidedAt: record.at,
  });
}

export function toMatch(match: RecordedMatch): MessageInitShape<typeof MatchSchema> {
  const { rule_id: ruleId, policy_id: policyId, revision, verdict, owasp, error } = match;
  return { ruleId, policyId, revision, verdict, owasp, error };
}
