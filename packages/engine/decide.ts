import { newId } from "#core/id";
import { holds, letsThrough } from "#core/vocabulary";
import type { State } from "#journal/state";
import type { Traces } from "#telemetry/tracing";
import { statusKey } from "./agent.ts";
import { checkId } from "./answer.ts";
import { type Approval, approvalKey, openApproval } from "./approval.ts";
import { type DecisionEntry, decisionEntry } from "./decision-entry.ts";
import { addToHistory } from "./history.ts";
import { judge } from "./judge.ts";
import type { Request } from "./request.ts";
import type { Rulebook } from "./rulebook.ts";
import { rule, type Ruling } from "./ruling.ts";
import { sessionKey, withActivity, withSighting } from "./session.ts";
import { type Evidence, type Situation, situationOf } from "./situation.ts";
import { charge, spendKey, toMicros } from "./spend.ts";

/** What a decision is made in. */
export interface World {
  rulebook: Rulebook;
  state: State;
  /** One instant for the whole decision. */
  now: number;
}

/** Decides one action, with no I/O: its effects go to `world.state`, and the entry that it returns is to commit with them. */
export function decide(request: Request, evidence: Evidence, world: World, traces: Traces = []): DecisionEntry {
  const { rulebook, state, now } = world;
  const situation = situationOf(request, evidence, state, now);
  const judgement = judge(rulebook.candidates(situation.variables), situation.variables);
  const ruling = rule(request, situation, judgement, state);

  const quarantined = updateStatus(request, ruling, world);
  const approval = updateApprovals(request, ruling, world);
  updateSession(request, situation, ruling, world);
  if (letsThrough(ruling.verdict) && request.type !== "tool_result") {
    const { agent, tool } = request.stored;
    const micros = toMicros(request.estimatedUsd ?? 0);
    if (micros > 0) state.set(spendKey(agent), charge(situation.spend, micros));
    addToHistory(state, agent, tool, request.params, now);
  }
  return decisionEntry({
    request,
    evidence,
    situation,
    ruling,
    approval,
    quarantined,
    revision: rulebook.revision,
    traces,
  });
}

/** Registers an agent at first sight. Returns whether a rule has just put it in quarantine. */
function updateStatus({ stored }: Request, { verdict, answers }: Ruling, { state, now }: World): boolean {
  const key = statusKey(stored.agent);
  const status = state.get(key);
  const cause =
    verdict === "quarantine" && status?.quarantine === undefined
      ? answers.find(({ match }) => match.verdict === "quarantine" && match.rule_id !== checkId("status"))
      : undefined;
  if (status === undefined || cause !== undefined) {
    const quarantine = cause && { at: now, reason: cause.reason, actor: `rule:${cause.match.rule_id}` };
    state.set(key, { firstSeenAt: status?.firstSeenAt ?? now, quarantine });
  }
  return cause !== undefined;
}

/** A grant is used up unless the action is stopped. Returns the approval that a hold opens. */
function updateApprovals(
  request: Request,
  { verdict, answers, grant }: Ruling,
  { state, now }: World,
): Approval | undefined {
  if (grant !== undefined && (letsThrough(verdict) || holds(verdict))) {
    state.set(approvalKey(grant.id), { ...grant, state: "used" });
  }
  if (!holds(verdict)) return undefined;
  const holding = answers.filter(({ match }) => holds(match.verdict));
  const approval = openApproval(newId(), request, holding, grant?.holds ?? [], state, now);
  state.set(approvalKey(approval.id), approval);
  return approval;
}

/**
 * A call that did not run used no tool, though the agent has seen what was in it. A result that was withheld never
 * reached the agent, and leaves only its injection score.
 */
function updateSession(
  { stored, type }: Request,
  situation: Situation,
  { verdict }: Ruling,
  { state, now }: World,
): void {
  if (stored.sessionId === undefined) return;
  const { sessionBefore, sighting } = situation;
  const seen = letsThrough(verdict)
    ? situation.session
    : withSighting(sessionBefore, {
        dataClasses: type === "tool_result" ? [] : sighting.dataClasses,
        untrusted: false,
        injection: sighting.injection,
        tool: undefined,
      });
  const session = withActivity(seen, stored.agent, now);
  if (session !== sessionBefore) state.set(sessionKey(stored.sessionId), session);
}
