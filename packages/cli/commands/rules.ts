import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Command, Option } from "commander";
import { ACTION_TYPES, MODES, VERDICTS } from "#core/vocabulary";
import { type Rule, RuleService, type RuleSpecSchema } from "#proto/rules";
import { repeated } from "../input.ts";
import { dataCommand, type JsonOption } from "../output.ts";
import { listCommand, type ListOptions, show, showList } from "../remote.ts";
import { type Columns, details } from "../table.ts";
import { defineDraft, describeWarnings, replayCommand, type ReplayOptions, showReplay } from "./replay.ts";

const { createRule, listRules, getRule, updateRule, deleteRule, listRuleVersions } = RuleService.method;

interface RuleOptions extends JsonOption {
  name?: string;
  condition?: string;
  verdict?: string;
  mode?: string;
  group?: string;
  actionType?: string[];
  redact?: string[];
  reason?: string;
  owasp?: string[];
}

const COLUMNS: Columns<Rule> = {
  verdict: (rule) => rule.verdict,
  mode: (rule) => (rule.removed ? "deleted" : rule.mode),
  name: (rule) => rule.name,
  condition: (rule) => rule.condition,
  "changed by": (rule) => rule.updatedBy,
};

export function define(rules: Command): void {
  withRuleOptions(dataCommand(rules, "create", "save a rule").alias("add"), true).action(
    async (options: RuleOptions) => {
      await show(options, createRule, specOf(options), describeRule);
    },
  );

  defineDraft(rules);

  withRuleOptions(
    replayCommand(rules, "replay", "show which recorded verdicts a rule would change; saves nothing"),
    true,
  )
    .option("--replaces <id>", "the saved rule that it would replace")
    .action((options: RuleOptions & ReplayOptions & { replaces?: string }) =>
      showReplay({ rule: specOf(options), ruleId: options.replaces }, options),
    );

  listCommand(rules, "list", "list the rules in force")
    .option("--at <time>", "those in force at this time, such as 2027-01-31T09:00:00Z")
    .action((options: ListOptions & { at?: string }) =>
      showList(options, listRules, { at: options.at }, (rule) => rule.id, { id: (rule) => rule.id, ...COLUMNS }),
    );

  dataCommand(rules, "show <id>", "show a rule").action(async (id: string, options: JsonOption) => {
    await show(options, getRule, { id }, describeRule);
  });

  withRuleOptions(dataCommand(rules, "update <id>", "change a rule, as with --mode observe"), false).action(
    async (id: string, options: RuleOptions) => {
      const { name, condition, verdict, mode, reason, owasp } = options;
      const named = {
        approval_group_id: options.group,
        action_types: options.actionType,
        redact_classes: options.redact,
      };
      const patch = JSON.stringify({ name, condition, verdict, mode, reason, owasp, ...named });
      await show(options, updateRule, { id, patch }, describeRule);
    },
  );

  dataCommand(rules, "delete <id>", "take a rule out of force")
    .alias("remove")
    .action(async (id: string, options: JsonOption) => {
      await show(options, deleteRule, { id }, (rule) => `Deleted rule ${rule.id}.`);
    });

  listCommand(rules, "versions <id>", "list every version of a rule")
    .alias("history")
    .action((id: string, options: ListOptions) =>
      showList(options, listRuleVersions, { id }, (rule) => rule.revision, {
        revision: (rule) => rule.revision,
        saved: (rule) => rule.updatedAt,
        ...COLUMNS,
      }),
    );
}

function specOf(options: RuleOptions): MessageInitShape<typeof RuleSpecSchema> {
  const { name, condition, verdict, mode, reason, owasp } = options;
  const named = { approvalGroupId: options.group, actionTypes: options.actionType, redactClasses: options.redact };
  return { name, condition, verdict, mode, reason, owasp, ...named };
}

function withRuleOptions(command: Command, isNew: boolean): Command {
  return command
    .addOption(new Option("--condition <cel>", "when the rule applies").makeOptionMandatory(isNew))
    .addOption(new Option("--verdict <verdict>", "what it answers").choices(VERDICTS).makeOptionMandatory(isNew))
    .option("--name <name>", "what the rule is called")
    .addOption(new Option("--mode <mode>", "observe only records what it would answer").choices(MODES))
    .option("--reason <text>", "what a person reads when it answers (default: its name)")
    .option("--group <group>", "the approval group that answers its holds, by id or name")
    .option("--action-type <type>", `a type that it sees: ${ACTION_TYPES.join(", ")} (repeatable)`, repeated)
    .option("--redact <class>", "a data class to mask (repeatable)", repeated)
    .option("--owasp <tag>", "a tag for reports (repeatable)", repeated);
}

function describeRule(rule: Rule): string {
  const { id, name, condition, verdict, mode, reason, owasp, revision } = rule;
  const rest = { group: rule.approvalGroupId, "action types": rule.actionTypes, masks: rule.redactClasses };
  const fields = details({
    id,
    name,
    condition,
    "read-back": rule.readback,
    verdict,
    mode,
    reason,
    ...rest,
    owasp,
    revision,
  });
  return fields + describeWarnings(rule.warnings);
}
