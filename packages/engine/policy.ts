import type { ActionType, Mode, Verdict } from "#core/vocabulary";

export interface RuleDefinition {
  id: string;
  /** CEL. */
  condition: string;
  verdict: Verdict;
  mode: Mode;
  reason: string;
  /** Empty means every type but `tool_result`. */
  actionTypes: ActionType[];
  /** Classes or patterns such as `pii.*`. Empty means every class found. */
  redactClasses: string[];
  owasp: string[];
  /** The id of the group that answers a hold; without one, the admins do. */
  approvalGroupId?: string;
}

/** What the engine runs. A policy file compiles to one; a lone rule is one with a single rule and no default. */
export interface PolicyDefinition {
  id: string;
  lone: boolean;
  revision: number;
  mode: Mode;
  /** CEL. Outside its scope a policy gives no answer. */
  scope?: string;
  /** The answer when no rule matches. Absent only on a lone rule. */
  defaultVerdict?: Verdict;
  /** What conditions read as `lists.NAME`. */
  lists: Record<string, string[]>;
  /** In the author's order: the first match answers. */
  rules: RuleDefinition[];
}
