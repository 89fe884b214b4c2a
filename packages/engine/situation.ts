import { isFromOutside } from "#arguments/arguments";
import { Unjudged, type Variables } from "#core/variables";
import type { Maskable } from "#detectors/finding";
import type { State } from "#journal/state";
import { riskLevel, riskScore } from "#risk/score";
import { type AgentSettings, settingsKey } from "./agent.ts";
import { readHistory } from "./history.ts";
import type { Request } from "./request.ts";
import { type Session, sessionOf, type Sighting, withSighting } from "./session.ts";
import { type Spend, spendAt, spendKey, toUsd } from "./spend.ts";
import { ActionVariable, FirewallVariable, RISK_UNKNOWN, sessionVariable } from "./variables.ts";

/** What the firewall and the risk service say about an action. */
export interface Evidence {
  findings: readonly (Maskable & { path: string })[];
  injection: number;
  /** Undefined when the risk service did not answer. */
  conductPoints: number | undefined;
}

/** Everything that is known about an action when it is judged. */
export interface Situation {
  variables: Variables;
  settings: AgentSettings | undefined;
  spend: Spend;
  sessionBefore: Session;
  sighting: Sighting;
  /** With this action in it, as the rules see it. */
  session: Session;
  /** Filled in as rules ask. */
  history: Record<string, number | null> | undefined;
}

export function situationOf(request: Request, evidence: Evidence, state: State, now: number): Situation {
  const { findings, conductPoints } = evidence;
  const { agent, tool } = request.stored;
  // Rounded once, so that rules, the record and a replay all see the same number.
  const injection = Math.floor(evidence.injection * 1000) / 1000;
  const settings = state.get(settingsKey(agent));
  const spend = spendAt(state.get(spendKey(agent)), now);
  const isResult = request.type === "tool_result";
  const sighting: Sighting = {
    dataClasses: findings.length === 0 ? [] : [...new Set(findings.map((found) => found.class))],
    untrusted: isResult && isFromOutside(request),
    injection,
    tool: isResult ? undefined : tool,
  };
  const sessionBefore = sessionOf(request, state, now);
  const session = withSighting(sessionBefore, sighting);

  const situation: Situation = {
    variables: {
      agent: agentVariable(request, settings, conductPoints),
      tool: request.tool,
      params: request.params,
      cost: {
        estimated_usd: request.estimatedUsd,
        spent_today_usd: toUsd(spend.todayMicros),
        spent_month_usd: toUsd(spend.monthMicros),
      },
      now,
      firewall: new FirewallVariable(findings, sighting.dataClasses, session.injection),
      action: new ActionVariable(request, injection),
      session: sessionVariable(session),
      history: (counter) => {
        const total = readHistory(state, agent, counter, now);
        (situation.history ??= {})[counter.key] = total instanceof Unjudged ? null : total;
        return total;
      },
    },
    settings,
    spend,
    sessionBefore,
    sighting,
    session,
    history: undefined,
  };
  return situation;
}

/** What an admin set wins over what the request says. */
function agentVariable(
  { agentName, claims }: Request,
  settings: AgentSettings | undefined,
  conductPoints: number | undefined,
): Variables["agent"] {
  const declared = settings?.riskLevel ?? claims?.riskLevel;
  const score = conductPoints === undefined ? undefined : riskScore(declared, conductPoints);
  const labels = settings?.labels === undefined ? claims?.labels : { ...claims?.labels, ...settings.labels };
  return {
    name: agentName,
    team: settings?.team ?? claims?.team,
    owner: settings?.owner ?? claims?.owner,
    environment: settings?.environment ?? claims?.environment,
    risk_level: declared,
    risk: score === undefined ? RISK_UNKNOWN : riskLevel(score),
    risk_score: score ?? RISK_UNKNOWN,
    labels: labels !== undefined && Object.keys(labels).length > 0 ? labels : undefined,
  };
}
