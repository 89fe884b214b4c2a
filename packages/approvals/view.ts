import type { MessageInitShape } from "@bufbuild/protobuf";
import { isProtected } from "#detectors/classes";
import { maskForReply } from "#detectors/mask";
import { findingsIn } from "#detectors/reader";
import { ADMINS, type Approval, type HeldGroup } from "#engine/approval";
import type { DecisionRecord } from "#journal/record";
import type { ApprovalSchema, AskedGroupSchema } from "#proto/approvals";
import type { Caller } from "#proto/common";
import { awaitsAnswerFrom, type Directory, panelOf } from "./panel.ts";

export type ApprovalView = MessageInitShape<typeof ApprovalSchema>;

/** The decision that opened an approval. */
export interface HeldAction {
  record: DecisionRecord;
  /** As stored. Undefined when they were erased or not read. */
  params: string | undefined;
  paramsBytes: number;
}

/** What people and bots are shown. `action` is undefined only if its record has been taken out of the journal. */
export function viewOf(
  approval: Approval,
  action: HeldAction | undefined,
  directory: Directory,
  reader?: Caller,
): ApprovalView {
  const { id, state, groups, withdrawal } = approval;
  const record = action?.record;
  const { risk, risk_score: riskScore, risk_level: riskLevel, ...agent } = record?.agent ?? { name: approval.agent };
  return {
    id,
    state,
    agent: { ...agent, riskLevel },
    tool: record?.tool,
    params: action && shownParams(action),
    reasons: [...approval.reasons],
    risk,
    expiresAt: isoTime(approval.expiresAt),
    groups: groups.map((group) => groupView(group, directory)),
    riskScore,
    paramsBytes: action?.paramsBytes,
    actionId: approval.actionId,
    actionType: record?.action_type,
    sessionId: record?.session_id,
    cwd: record?.cwd,
    estimatedUsd: record?.cost?.estimated_usd,
    verdict: record?.verdict,
    findings: record?.findings,
    traceId: record?.trace_id,
    createdAt: isoTime(approval.createdAt),
    canAnswer: reader && state === "pending" && awaitsAnswerFrom(reader, groups, directory),
    withdrawal: withdrawal && { ...withdrawal, at: isoTime(withdrawal.at) },
  };
}

/** Storage keeps emails and phone numbers. Where the action will run without them, the approver must see it so. */
function shownParams({ record: { masked = [] }, params }: HeldAction): string | undefined {
  if (params === undefined || masked.every(isProtected)) return params;
  return maskForReply(params, findingsIn(params), (dataClass) => masked.includes(dataClass));
}

function groupView(group: HeldGroup, directory: Directory): MessageInitShape<typeof AskedGroupSchema> {
  const { id, audience } = group;
  const { eligible, quorum, note } = panelOf(group, directory);
  const answers = group.answers.map((given) => ({ ...given, at: isoTime(given.at) }));
  const name = id === ADMINS ? ADMINS : directory.rosterOf(id)?.name;
  return { id, quorum, eligible: [...eligible], answers, name, audience, note };
}

function isoTime(ms: number): string {
  return new Date(ms).toISOString();
}
