import { nameMatcher } from "#arguments/match";
import { compileCondition, type Condition } from "#cel/condition";
import { RuleIndex } from "#cel/rule-index";
import type { Counter, Variables } from "#core/variables";
import { ACTION_TYPES, type ActionType } from "#core/vocabulary";
import type { StateKey } from "#journal/state";
import { storedText } from "#journal/stored";
import type { Answer } from "./answer.ts";
import type { PolicyDefinition, RuleDefinition } from "./policy.ts";

/** The organisation's latest change of rules. The token is never used twice, not even after a restore. */
export const RULES: StateKey<{ revision: number; token: string }> = { key: "rules" };

export const DEFAULT_RULE_ID = "default_decision";

const CALLS = ACTION_TYPES.filter((type) => type !== "tool_result");
const RISK_FIELDS = new Set(["agent.risk", "agent.risk_score"]);
const ALWAYS = compileCondition("true");

export interface Rule {
  position: number;
  condition: Condition;
  actionTypes: readonly ActionType[];
  observes: boolean;
  answer: Answer;
}

export interface Policy {
  id: string;
  observes: boolean;
  lists: Record<string, string[]>;
  scope: Condition | undefined;
  rules: readonly Rule[];
  /** Finds the rules that could match. A lone rule needs none, as the rulebook's own index has found it. */
  index: RuleIndex<Rule> | undefined;
  fallback: Answer | undefined;
}

export function compilePolicy(definition: PolicyDefinition): Policy {
  const { id, revision, lists, defaultVerdict } = definition;
  const scope = definition.scope === undefined ? undefined : compileCondition(definition.scope, lists);
  const rules = definition.rules.map((rule, position) => compileRule(rule, position, definition, scope));
  return {
    id,
    observes: definition.mode === "observe",
    lists,
    scope,
    rules,
    index: definition.lone ? undefined : indexOf(rules),
    fallback:
      defaultVerdict === undefined || defaultVerdict === "allow"
        ? undefined
        : {
            match: { rule_id: DEFAULT_RULE_ID, policy_id: id, revision, verdict: defaultVerdict },
            reason: `No rule of policy ${id} matches this action, so its default applies`,
            masks: defaultVerdict === "redact" ? everyClass : undefined,
            readsSession: readsSession(scope),
          },
  };
}

function compileRule(rule: RuleDefinition, position: number, policy: PolicyDefinition, scope?: Condition): Rule {
  const { id, verdict, owasp, redactClasses, approvalGroupId } = rule;
  const condition = compileCondition(rule.condition, policy.lists);
  const match = { rule_id: id, policy_id: policy.lone ? undefined : policy.id, revision: policy.revision, verdict };
  return {
    position,
    condition,
    actionTypes: rule.actionTypes.length > 0 ? rule.actionTypes : CALLS,
    observes: rule.mode === "observe",
    answer: {
      match: owasp.length > 0 ? { ...match, owasp: owasp.map(storedText) } : match,
      reason: storedText(rule.reason) || `Rule ${id} matches`,
      masks: redactClasses.length > 0 ? nameMatcher(redactClasses) : verdict === "redact" ? everyClass : undefined,
      approvalGroupId,
      readsSession: readsSession(condition) || readsSession(scope),
    },
  };
}

function everyClass(): boolean {
  return true;
}

function readsSession(condition: Condition | undefined): boolean {
  return [...(condition?.reads ?? [])].some((field) => field.startsWith("session") || field === "firewall.injection");
}

function indexOf(rules: readonly Rule[]): RuleIndex<Rule> {
  const index = new RuleIndex<Rule>();
  for (const rule of rules) index.add(rule, rule.condition);
  return index;
}

/** The fields that a policy's conditions read. */
export function readsOf({ scope, rules }: Policy): string[] {
  return [scope, ...rules.map((rule) => rule.condition)].flatMap((condition) => [...(condition?.reads ?? [])]);
}

/** What a policy asks of agents' history. */
export function countersOf({ scope, rules }: Policy): Counter[] {
  return [...(scope?.counters ?? []), ...rules.flatMap((rule) => rule.condition.counters)];
}

/** An organisation's rules and policies, indexed so that a decision meets only those that could answer. */
export class Rulebook {
  revision = 0;
  readonly #policies = new Map<string, Policy>();
  readonly #index = new RuleIndex<Policy>();
  readonly #readingRisk = new Set<string>();

  static of(definitions: Iterable<PolicyDefinition>): Rulebook {
    const rulebook = new Rulebook();
    for (const definition of definitions) rulebook.set(compilePolicy(definition));
    return rulebook;
  }

  get policies(): Iterable<Policy> {
    return this.#policies.values();
  }

  get readsRisk(): boolean {
    return this.#readingRisk.size > 0;
  }

  candidates(variables: Variables): readonly Policy[] {
    return this.#index.candidates(variables);
  }

  set(policy: Policy): void {
    this.delete(policy.id);
    this.#policies.set(policy.id, policy);
    if (readsOf(policy).some((field) => RISK_FIELDS.has(field))) this.#readingRisk.add(policy.id);
    const only = policy.rules.length === 1 && policy.fallback === undefined ? policy.rules[0] : undefined;
    this.#index.add(policy, policy.scope ?? only?.condition ?? ALWAYS);
  }

  delete(id: string): void {
    const policy = this.#policies.get(id);
    if (policy !== undefined) this.#index.delete(policy);
    this.#policies.delete(id);
    this.#readingRisk.delete(id);
  }
}
