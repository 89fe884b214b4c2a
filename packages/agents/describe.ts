import type { MessageInitShape } from "@bufbuild/protobuf";
import type { AgentDefaults, AgentSettings, AgentStatus, Quarantine } from "#engine/agent";
import type { Session } from "#engine/session";
import { type Spend, spendAt, toUsd } from "#engine/spend";
import type { AgentSchema, QuarantineSchema } from "#proto/agent";
import type { AgentSessionSchema } from "#proto/agent_session";
import type { ConductReport } from "#proto/risk";
import { declaredPoints, riskLevel, riskScore } from "#risk/score";
import { fromBudget, fromSettings } from "./settings.ts";

export type AgentInit = MessageInitShape<typeof AgentSchema>;

/** What is stored about one agent. */
export interface StoredAgent {
  name: string;
  settings: AgentSettings | null;
  status: AgentStatus | null;
  spend: Spend | null;
}

/** What holds for all of an organisation's agents. */
export interface Surroundings {
  defaults: AgentDefaults | null;
  stopped: boolean;
  now: number;
}

/** An agent as the API shows it. Without `conduct`, its risk is left out rather than understated. */
export function describeAgent(
  { name, settings, status, spend }: StoredAgent,
  conduct: ConductReport | undefined,
  { defaults, stopped, now }: Surroundings,
): AgentInit {
  const { $typeName: _, ...spec } = fromSettings(name, settings ?? {});
  const budget = settings?.budget ?? defaults?.budget;
  const quarantine = status?.quarantine;
  return {
    ...spec,
    registered: settings !== null,
    status: quarantine === undefined ? "active" : "quarantined",
    quarantine: quarantine && describeQuarantine(quarantine),
    orgStopped: stopped,
    ...(conduct && describeRisk(spec.riskLevel, conduct)),
    ...describeSpend(spendAt(spend ?? undefined, now)),
    effectiveBudget: budget && fromBudget(budget),
    firstSeenAt: status === null ? undefined : new Date(status.firstSeenAt).toISOString(),
  };
}

function describeRisk(
  declared: string | undefined,
  { points, factors }: ConductReport,
): Pick<AgentInit, "risk" | "riskScore" | "riskFactors"> {
  const score = riskScore(declared, points);
  const all = [{ name: "declared_level", points: declaredPoints(declared) }, ...factors];
  return {
    risk: riskLevel(score),
    riskScore: score,
    riskFactors: all.filter((factor) => factor.points > 0).sort((a, b) => b.points - a.points),
  };
}

export function describeSpend(spend: Spend): { spentTodayUsd: number; spentMonthUsd: number } {
  return { spentTodayUsd: toUsd(spend.todayMicros), spentMonthUsd: toUsd(spend.monthMicros) };
}

export function describeQuarantine({ at, reason, actor }: Quarantine): MessageInitShape<typeof QuarantineSchema> {
  return { at: new Date(at).toISOString(), reason, actor };
}

export function describeSession(id: string, session: Session): MessageInitShape<typeof AgentSessionSchema> {
  return {
    ...session,
    id,
    dataClasses: [...session.dataClasses],
    tools: [...session.tools],
    agents: [...session.agents],
    expiresAt: new Date(session.expiresAt).toISOString(),
  };
}
