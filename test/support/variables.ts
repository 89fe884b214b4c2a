import type { Variables } from "#core/variables";

type Overrides = {
  [Name in keyof Variables]?: Name extends "params" | "history" ? Variables[Name] : Partial<Variables[Name]>;
};

/** What a condition reads for a bare action, with the given fields changed. */
export function variables(overrides: Overrides = {}): Variables {
  const found = { secrets: [], cards: [], ibans: [], emails: [], ssns: [], phones: [], classes: [] };
  const parsed = { commands: [], paths: [], named_paths: [], written_paths: [], hosts: [], recipients: [] };
  return {
    agent: {
      name: "support-bot",
      team: undefined,
      owner: undefined,
      environment: undefined,
      risk_level: undefined,
      risk: "low",
      risk_score: 0,
      labels: undefined,
      ...overrides.agent,
    },
    tool: { name: "refund", kind: undefined, server: undefined, ...overrides.tool },
    params: overrides.params ?? {},
    cost: { estimated_usd: undefined, spent_today_usd: 0, spent_month_usd: 0, ...overrides.cost },
    now: overrides.now ?? Date.UTC(2027, 0, 14, 12),
    firewall: { ...found, injection: 0, ...overrides.firewall },
    action: {
      type: "tool_call",
      injection: 0,
      outbound: false,
      sends_data: false,
      lookup: false,
      ...parsed,
      ...overrides.action,
    },
    session: { data_classes: [], untrusted: false, tools: [], ...overrides.session },
    history: overrides.history ?? (() => 0),
  };
}
