import { stringify } from "csv-stringify/sync";
import { writeJson } from "#api/write-json";
import { ruleKey } from "#engine/answer";
import { AuditService, type Report, ReportSchema, type RuleCounts, type VerdictCounts } from "#proto/audit";
import { type Policy, PolicySchema, PolicyService, type Rule, RuleSchema, RuleService } from "#proto/rules";
import { type JsonOption, print, printLine } from "../output.ts";
import { call, pages } from "../remote.ts";
import { type Columns, table } from "../table.ts";
import { visible, visibleJson } from "../terminal.ts";

const BY_VERDICT: Columns<VerdictCounts> = {
  total: (row) => row.total,
  allow: (row) => row.allow,
  redact: (row) => row.redact,
  require_approval: (row) => row.requireApproval,
  escalate: (row) => row.escalate,
  block: (row) => row.block,
  quarantine: (row) => row.quarantine,
};

const BY_RULE: Columns<RuleCounts> = {
  matched: (row) => row.matched,
  stopped: (row) => row.stopped,
  held: (row) => row.held,
  observed: (row) => row.observed,
  would_have_stopped: (row) => row.wouldHaveStopped,
  would_have_held: (row) => row.wouldHaveHeld,
  would_have_changed: (row) => row.wouldHaveChanged,
  absent: (row) => row.absent,
};

export async function report(options: JsonOption & { since?: string; until?: string; csv?: boolean }): Promise<void> {
  const period = { since: options.since, until: options.until };
  if (options.json) return print(options, ReportSchema, await call(AuditService.method.getReport, period), () => "");
  const [counts, rules] = await Promise.all([call(AuditService.method.getReport, period), rulesAt(undefined)]);
  const names = new Map(rules.map((rule) => [rule.id, rule.name]));
  const nameOf = ({ policyId, ruleId }: RuleCounts): string | undefined => (policyId ? undefined : names.get(ruleId));
  process.stdout.write(options.csv ? asCsv(counts, nameOf) : `${asTables(counts, nameOf)}\n`);
  if (counts.truncated) process.stderr.write("A list was cut at its 50,000 largest rows: ask for a shorter period.\n");
}

export async function inForce({ at, json }: JsonOption & { at?: string }): Promise<void> {
  const rules = await rulesAt(at);
  const policies: Policy[] = [];
  for await (const { data } of pages({}, PolicyService.method.listPolicies, { at }, ({ id }) => id))
    policies.push(...data);
  if (json) {
    const listed = (items: string[]): string => `[${items.join()}]`;
    const ruleItems = listed(rules.map((rule) => writeJson(RuleSchema, rule)));
    const policyItems = listed(policies.map((policy) => writeJson(PolicySchema, policy)));
    return printLine(visibleJson(`{"rules":${ruleItems},"policies":${policyItems}}`));
  }
  const all = [...policies, ...rules];
  if (all.length === 0) return printLine("None.");
  printLine(
    table(all, {
      kind: (item) => ("condition" in item ? "rule" : "policy"),
      id: (item) => item.id,
      name: (item) => item.name,
      revision: (item) => item.revision,
      mode: (item) => item.mode,
      changed: (item) => item.updatedAt,
      by: (item) => item.updatedBy,
      says: (item) => ("condition" in item ? `${item.verdict} when ${item.condition}` : `${item.ruleCount} rules`),
    }),
  );
}

async function rulesAt(at: string | undefined): Promise<Rule[]> {
  const rules: Rule[] = [];
  for await (const { data } of pages({}, RuleService.method.listRules, { at }, ({ id }) => id)) rules.push(...data);
  return rules;
}

type NameOf = (rule: RuleCounts) => string | undefined;

function keyOf({ policyId, ruleId }: RuleCounts): string {
  return ruleKey({ policy_id: policyId, rule_id: ruleId });
}

function asTables({ verdicts, rules, agents, owasp }: Report, nameOf: NameOf): string {
  if (!verdicts?.total) return "No decisions in this period.";
  return [
    table([verdicts], BY_VERDICT),
    rules.length > 0 && table(rules, { rule: keyOf, name: nameOf, ...BY_RULE }),
    table(agents, { agent: (row) => row.name, ...BY_VERDICT }),
    owasp.length > 0 && table(owasp, { owasp: (row) => row.name, ...BY_VERDICT }),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** One sheet. The byte order mark tells a spreadsheet that it is UTF-8, and no cell can start a formula. */
function asCsv({ verdicts, rules, agents, owasp }: Report, nameOf: NameOf): string {
  const cells = <Row>(row: Row, columns: Columns<Row>): object =>
    Object.fromEntries(Object.entries(columns).map(([heading, cell]) => [heading, cell(row)]));
  const counted = (by: string, rows: VerdictCounts[]): object[] =>
    rows.map((row) => ({ by, id: inert(row.name ?? ""), ...cells(row, BY_VERDICT) }));
  const rows = [
    ...counted("verdict", verdicts ? [verdicts] : []),
    ...rules.map((row) => ({
      by: "rule",
      id: inert(keyOf(row)),
      name: inert(nameOf(row) ?? ""),
      ...cells(row, BY_RULE),
    })),
    ...counted("agent", agents),
    ...counted("owasp", owasp),
  ];
  const columns = ["by", "id", "name", ...Object.keys(BY_VERDICT), ...Object.keys(BY_RULE)];
  return stringify(rows, { columns, header: true, bom: true, escape_formulas: true, quoted_string: true });
}

/** Where the list separator is a semicolon, a spreadsheet starts a cell after each one, inside our quotes too. */
function inert(name: string): string {
  return visible(name).replaceAll(/;(?=\s*["=+@-])/g, ";'");
}
