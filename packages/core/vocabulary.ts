/** Least strict first. */
export const VERDICTS = ["allow", "redact", "require_approval", "escalate", "block", "quarantine"] as const;
export type Verdict = (typeof VERDICTS)[number];

export const MODES = ["active", "observe"] as const;
export type Mode = (typeof MODES)[number];

export const ACTION_TYPES = ["tool_call", "mcp_call", "model_call", "tool_result"] as const;
export type ActionType = (typeof ACTION_TYPES)[number];

export const TOOL_KINDS = ["function", "http", "mcp"] as const;
export type ToolKind = (typeof TOOL_KINDS)[number];

export const RISK_LEVELS = ["low", "medium", "high", "critical"] as const;
export type RiskLevel = (typeof RISK_LEVELS)[number];

export const ROLES = ["admin", "platform", "agent", "approver", "viewer"] as const;
export type Role = (typeof ROLES)[number];

/** An injection score from here up means "treat as injected". */
export const INJECTED = 0.5;

export function isStricter(verdict: Verdict, than: Verdict): boolean {
  return VERDICTS.indexOf(verdict) > VERDICTS.indexOf(than);
}

/** Whether the action runs now, as sent or masked. */
export function letsThrough(verdict: string): boolean {
  return verdict === "allow" || verdict === "redact";
}

/** Whether the action waits for a person. */
export function holds(verdict: string): boolean {
  return verdict === "require_approval" || verdict === "escalate";
}
