import { nameMatcher } from "#arguments/match";
import { compileCondition, guardedForm } from "#cel/condition";
import { formatProblem, InterlockError, tooLarge } from "#core/errors";
import { LIMITS } from "#core/limits";
import { suggest } from "#core/suggest";
import type { Counter } from "#core/variables";
import { type ActionType, holds, type Mode, type Verdict } from "#core/vocabulary";
import { DATA_CLASSES } from "#detectors/classes";
import type { PolicyDefinition } from "#engine/policy";
import { compilePolicy, countersOf } from "#engine/rulebook";
import { storedText } from "#journal/stored";
import { readPolicy } from "#policy/read";
import { writeJson } from "#api/write-json";
import { type RuleSpec, RuleSpecSchema } from "#proto/rules";

export type Kind = "rule" | "policy";

/** What lists show of a version, without reading or compiling its source. */
export interface Summary {
  name?: string;
  mode: Mode;
  defaultDecision?: Verdict;
  scoped: boolean;
  warnings: string[];
}

/** A rule or policy that has passed every check that needs no database. Its groups are still as its author named them. */
export interface Draft {
  kind: Kind;
  source: string;
  definition: PolicyDefinition;
  summary: Summary;
  counters: Counter[];
}

export function draftOfRule(id: string, spec: RuleSpec): Draft {
  const { name, condition, redactClasses, owasp, approvalGroupId } = spec;
  const { counters } = compileCondition(condition);
  for (const pattern of redactClasses) {
    if (DATA_CLASSES.some(nameMatcher([pattern]))) continue;
    const hint = suggest(pattern, DATA_CLASSES) ?? "write a class such as pii.ssn, or pii.* or secret.*";
    throw new InterlockError("invalid", `redact_classes: an entry names no data class (${hint})`);
  }
  const mode = (spec.mode ?? "active") as Mode;
  const rule = {
    id,
    condition,
    verdict: spec.verdict as Verdict,
    mode,
    reason: spec.reason || (name ?? ""),
    actionTypes: spec.actionTypes as ActionType[],
    redactClasses,
    owasp,
    approvalGroupId,
  };
  return {
    kind: "rule",
    source: writeJson(RuleSpecSchema, { ...spec, mode }),
    definition: { id, lone: true, revision: 0, mode: "active", lists: {}, rules: [rule] },
    summary: { name, mode, scoped: false, warnings: warningsOfRule(spec) },
    counters: [...counters],
  };
}

function warningsOfRule({ condition, verdict, approvalGroupId, actionTypes, redactClasses }: RuleSpec): string[] {
  const warnings: string[] = [];
  const escape = verdict === "allow" ? undefined : guardedForm(condition);
  if (escape !== undefined) {
    const fields = escape.fields.join(" or ");
    warnings.push(`An action without ${fields} escapes this rule. To apply it then too, write: ${escape.guarded}`);
  }
  if (verdict === "allow" && redactClasses.length === 0) {
    warnings.push(
      "A lone allow rule overrides nothing, because the strictest verdict wins. For an exception, narrow the rule that restricts, or put both in one policy.",
    );
  }
  if (approvalGroupId !== undefined && !holds(verdict)) {
    warnings.push("The approval group is never asked, because only require_approval and escalate hold an action.");
  }
  if (condition.includes("tool_result") && !actionTypes.includes("tool_result")) {
    warnings.push("This rule never sees a result unless its action_types names tool_result.");
  }
  return warnings;
}

export function draftOfPolicy(text: string): Draft {
  const bytes = Buffer.byteLength(text);
  if (bytes > LIMITS.policyBytes) throw tooLarge("the policy", bytes, LIMITS.policyBytes);
  const { policy, name, warnings } = readPolicy(text);
  // Ids go into every record that names them, and must stay as they are to be found again.
  if ([policy, ...policy.rules].some(({ id }) => storedText(id) !== id)) {
    throw new InterlockError("invalid", "an id in the policy looks like a secret or a personal number; choose another");
  }
  const { mode, defaultVerdict, scope } = policy;
  return {
    kind: "policy",
    source: text,
    definition: policy,
    summary: {
      name,
      mode,
      defaultDecision: defaultVerdict,
      scoped: scope !== undefined,
      warnings: [...warnings.map(formatProblem), ...defaultWarning(policy)],
    },
    counters: countersOf(compilePolicy(policy)),
  };
}

function defaultWarning({ id, mode, scope, defaultVerdict, rules }: PolicyDefinition): string[] {
  const catchesAll = rules.some(
    (rule) => rule.condition === "true" && rule.actionTypes.length === 0 && rule.mode === "active",
  );
  if (mode === "observe" || catchesAll || (defaultVerdict !== "block" && defaultVerdict !== "quarantine")) return [];
  const reach = scope === undefined ? "of every agent" : "within its scope";
  return [
    `Policy ${id} will deny every action ${reach} that it does not name, whatever other policies allow. If that is not meant, add default_decision: allow`,
  ];
}
