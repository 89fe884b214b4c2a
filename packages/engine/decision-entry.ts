import { LIMITS } from "#core/limits";
import { Unjudged } from "#core/variables";
import type { RiskLevel } from "#core/vocabulary";
import { maskForStorage } from "#detectors/mask";
import { type Entry, hashParams, newSalt } from "#journal/entry";
import { type DecisionRecord, RECORD_VERSION, type RecordedMatch } from "#journal/record";
import { storedJson, storedLabel } from "#journal/stored";
import { traceFieldsOf, type Traces } from "#telemetry/tracing";
import type { Answer } from "./answer.ts";
import type { Approval } from "./approval.ts";
import type { Request } from "./request.ts";
import type { Ruling } from "./ruling.ts";
import type { Evidence, Situation } from "./situation.ts";

export interface DecisionEntry extends Entry {
  record: DecisionRecord;
}

export interface Decided {
  request: Request;
  evidence: Evidence;
  situation: Situation;
  ruling: Ruling;
  approval: Approval | undefined;
  quarantined: boolean;
  revision: number;
  traces: Traces;
}

/** A path repeats the caller's keys, which can be of any length. */
const MAX_PATH_LENGTH = 256;

/** The journal's entry for a decision. Every text that the caller supplied is masked on its way in. */
export function decisionEntry(decided: Decided): DecisionEntry {
  const { request, evidence, situation, ruling, approval } = decided;
  const { agent, cost, action, now } = situation.variables;
  const { stored, tool } = request;
  const { findings } = evidence;
  const { session } = situation;
  const { trace_id, span_id } = traceFieldsOf(decided.traces);
  const salt = newSalt();
  const params = findings.length === 0 ? request.paramsText : maskForStorage(request.paramsText, findings);

  const record: DecisionRecord = {
    v: RECORD_VERSION,
    type: "decision",
    at: isoTime(now),
    actor: request.actor,
    trace_id,
    span_id,
    action_id: stored.actionId,
    action_type: request.type,
    session_id: stored.sessionId,
    cwd: storedIfGiven(request.cwd),
    approval_id: storedIfGiven(request.approvalId),
    agent: {
      name: stored.agent,
      team: storedIfGiven(agent.team),
      owner: storedIfGiven(agent.owner),
      environment: storedIfGiven(agent.environment),
      risk_level: agent.risk_level,
      labels: agent.labels && storedJson(agent.labels),
      risk: agent.risk instanceof Unjudged ? undefined : (agent.risk as RiskLevel),
      risk_score: agent.risk_score instanceof Unjudged ? undefined : agent.risk_score,
    },
    tool: { name: stored.tool, kind: tool.kind, server: storedIfGiven(tool.server) },
    cost: cost.estimated_usd === undefined && cost.spent_month_usd === 0 ? undefined : cost,
    params_hash: hashParams(salt, params),
    findings: findings.length === 0 ? undefined : listedFindings(findings),
    found: findings.length === 0 ? undefined : countByClass(findings),
    injection: action.injection || undefined,
    session:
      stored.sessionId === undefined
        ? undefined
        : {
            data_classes: [...session.dataClasses],
            untrusted: session.untrusted,
            tools: [...session.tools],
            more_tools: session.moreTools || undefined,
            injection: session.injection,
          },
    history: situation.history,
    digest: request.digest,
    revision: decided.revision,
    verdict: ruling.verdict,
    reason: ruling.reason,
    matched: listedMatches(ruling.answers),
    observed: listedMatches(ruling.observed),
    absent: ruling.absent.length === 0 ? undefined : ruling.absent.slice(0, LIMITS.listedRules),
    masked: ruling.masked,
    approval: approval && { id: approval.id, expires_at: new Date(approval.expiresAt).toISOString() },
    passed: ruling.grant && [...ruling.grant.holds],
    quarantined: decided.quarantined || undefined,
  };
  return { record, salt, params };
}

export function listedMatches(answers: readonly Answer[]): RecordedMatch[] | undefined {
  return answers.length === 0 ? undefined : answers.slice(0, LIMITS.listedRules).map((answer) => answer.match);
}

export function listedFindings(findings: Evidence["findings"]): { class: string; path: string }[] {
  return findings.slice(0, LIMITS.listedFindings).map((found) => ({
    class: found.class,
    path: found.path.slice(0, MAX_PATH_LENGTH).toWellFormed(),
  }));
}

function countByClass(findings: Evidence["findings"]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const found of findings) counts[found.class] = (counts[found.class] ?? 0) + 1;
  return counts;
}

function storedIfGiven(text: string | undefined): string | undefined {
  return text === undefined ? undefined : storedLabel(text);
}

let lastTime = { ms: 0, iso: new Date(0).toISOString() };

/** A batch shares one instant, which is worth formatting only once. */
function isoTime(ms: number): string {
  if (lastTime.ms !== ms) lastTime = { ms, iso: new Date(ms).toISOString() };
  return lastTime.iso;
}
