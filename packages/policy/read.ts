import { guardedForm } from "#cel/condition";
import { type Problem, tooLarge } from "#core/errors";
import { LIMITS } from "#core/limits";
import { MODES, holds, letsThrough } from "#core/vocabulary";
import type { PolicyDefinition } from "#engine/policy";
import { DEFAULT_RULE_ID } from "#engine/rulebook";
import { problemsIn } from "./condition.ts";
import { Fields } from "./fields.ts";
import { Lists } from "./patterns.ts";
import { type ReadRule, unreachable } from "./unreachable.ts";
import { type When, readWhen, toCondition } from "./when.ts";
import { type Item, YamlTree, inOrder, quote } from "./yaml-tree.ts";

export const POLICY_KEYS = [
  "version",
  "id",
  "name",
  "description",
  "mode",
  "scope",
  "lists",
  "default_decision",
  "rules",
] as const;
export const RULE_KEYS = [
  "id",
  "description",
  "when",
  "decision",
  "reason",
  "redact_classes",
  "owasp",
  "mode",
  "approval_group",
] as const;

/** An id stands in URLs, commands and every record. */
const ID = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,127}$/u;

export interface PolicyFile {
  /** At revision 0. */
  policy: PolicyDefinition;
  name?: string;
  warnings: Problem[];
}

/** Reads a policy file, or throws a refusal that lists every mistake with its place. */
export function readPolicy(text: string): PolicyFile {
  const tree = new YamlTree(text);
  const fields = new Fields(tree, tree.root, "a policy", POLICY_KEYS);
  const version = fields.text("version");
  if (version !== undefined && !/^1(\.0){0,2}$/.test(version.text)) {
    tree.report(version.at, `version ${quote(version.text)} is not known`, 'write version: "1.0"');
  }
  const id = readId(fields, "my-policy");
  const name = fields.prose("name");
  fields.prose("description");
  const lists = new Lists(tree, fields.get("lists"));
  const scope = readWhen(fields, "scope", lists);
  const policy: PolicyDefinition = {
    id,
    lone: false,
    revision: 0,
    mode: fields.word("mode", MODES) ?? "active",
    ...(scope === undefined ? {} : { scope: scopeCondition(fields, scope, lists) }),
    defaultVerdict: fields.verdict("default_decision") ?? "block",
    lists: lists.values,
    rules: [],
  };
  if (fields.get("default_decision") === undefined) fields.require("rules", "list them below rules:");
  const rules = readRules(tree, fields.items("rules", true) ?? [], lists);
  tree.finish();
  policy.rules = rules.map(({ rule }) => rule);
  return { policy, ...(name === undefined ? {} : { name }), warnings: warningsFor(tree, rules, lists) };
}

function readId(fields: Pick<Fields<"id">, "require" | "text" | "tree">, example: string): string {
  fields.require("id", `add id: ${example}`);
  const id = fields.text("id");
  if (id !== undefined && !ID.test(id.text)) {
    fields.tree.report(id.at, `${quote(id.text)} cannot be an id`, "use up to 128 letters, digits, - _ and .");
  }
  return id?.text ?? "";
}

function scopeCondition(fields: Pick<Fields<"scope">, "where" | "tree">, scope: When, lists: Lists): string {
  const types = scope.actionTypes.length === 0 ? "" : `action.type in ${JSON.stringify(scope.actionTypes)} && `;
  const rest = toCondition(scope, false, lists);
  return checked(fields.tree, fields.where("scope"), types === "" ? rest : `${types}(${rest}\n)`, scope, lists);
}

/** The author's condition compiled alone; joined to the other keys it could still pass a limit. */
function checked(tree: YamlTree, at: number, condition: string, when: When, lists: Lists): string {
  if ((when.condition?.text.length ?? 0) > 200 || condition.length > LIMITS.conditionBytes / 4) {
    for (const { message, hint } of problemsIn(condition, lists.values)) tree.report(at, message, hint);
  }
  return condition;
}

function readRules(tree: YamlTree, items: readonly Item[], lists: Lists): ReadRule[] {
  if (items.length > LIMITS.rulesPerOrg) throw tooLarge("the policy", items.length, LIMITS.rulesPerOrg, "rules");
  const seen = new Map<string, number>();
  return items.flatMap((item): ReadRule[] => {
    const fields = new Fields(tree, item, "a rule", RULE_KEYS);
    const id = readId(fields, "my-rule");
    const at = fields.where("id");
    if (id === DEFAULT_RULE_ID)
      tree.report(at, `decisions name the policy's default ${quote(id)}`, "choose another id");
    const first = seen.get(id);
    if (first === undefined) seen.set(id, at);
    else if (id !== "")
      tree.report(at, `the id ${quote(id)} is used twice`, `it is also on line ${tree.locate(first, "").line}`);

    fields.require("when", "write when: {} to match every action");
    fields.require("decision", "add decision: allow, deny or require_approval");
    const when = readWhen(fields, "when", lists);
    const verdict = fields.verdict("decision") ?? "block";
    const description = fields.prose("description");
    const redactClasses = lists.read(fields, "redact_classes", "class");
    const approvalGroupId = fields.text("approval_group")?.text;
    const rest = {
      mode: fields.word("mode", MODES) ?? "active",
      reason: fields.prose("reason") ?? description ?? id,
      redactClasses: redactClasses === undefined ? [] : lists.all(redactClasses),
      owasp: fields.texts("owasp", true)?.map(({ text }) => text) ?? [],
      ...(approvalGroupId === undefined ? {} : { approvalGroupId }),
    };
    if (when === undefined) return [];
    const condition = checked(tree, fields.where("when"), toCondition(when, letsThrough(verdict), lists), when, lists);
    return [{ rule: { id, condition, verdict, actionTypes: when.actionTypes, ...rest }, when, at }];
  });
}

function warningsFor(tree: YamlTree, rules: readonly ReadRule[], lists: Lists): Problem[] {
  const warnings = unreachable(rules, lists).map(([later, earlier]) =>
    tree.locate(
      later.at,
      `rule ${quote(later.rule.id)} can never be reached`,
      `${quote(earlier.rule.id)} matches first whenever it would: move it above that rule`,
    ),
  );
  for (const { rule, when, at } of rules) {
    const warn = (message: string, hint: string): number =>
      warnings.push(tree.locate(at, `rule ${quote(rule.id)} ${message}`, hint));
    if (rule.approvalGroupId !== undefined && !holds(rule.verdict))
      warn("holds nothing for its approval_group", "use decision: require_approval");
    if (rule.redactClasses.length > 0 && !letsThrough(rule.verdict) && !holds(rule.verdict))
      warn("masks none of its redact_classes", "use decision: redact");
    const condition = when.condition?.text ?? "";
    if (/action\.type\s*==\s*["']tool_result/.test(condition) && !rule.actionTypes.includes("tool_result")) {
      warn("never sees a result", "add action_types: [tool_result]");
    }
    const escape = condition === "" || letsThrough(rule.verdict) ? undefined : guardedForm(condition, lists.values);
    if (escape !== undefined) {
      warn(
        `does not apply to an action without ${escape.fields.join(" or ")}`,
        `to apply it then too, write ${escape.guarded}`,
      );
    }
  }
  return inOrder(warnings);
}
