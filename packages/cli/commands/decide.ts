import { create } from "@bufbuild/protobuf";
import { type Command, Option } from "commander";
import { readJson } from "#api/read-json";
import { InterlockError } from "#core/errors";
import { ACTION_TYPES, RISK_LEVELS, TOOL_KINDS } from "#core/vocabulary";
import { parseJson } from "#json/parse";
import {
  type Action,
  ActionSchema,
  type Decision,
  DecisionService,
  type Explanation,
  type Match,
} from "#proto/decision";
import { decimalNumber, labelled, readText } from "../input.ts";
import { answerNo, type JsonOption, withJson } from "../output.ts";
import { show } from "../remote.ts";
import { details, table } from "../table.ts";
import { visibleJson } from "../terminal.ts";

interface Options extends JsonOption {
  explain?: boolean;
  agent?: string;
  team?: string;
  owner?: string;
  environment?: string;
  riskLevel?: string;
  label?: Record<string, string>;
  tool?: string;
  kind?: string;
  server?: string;
  params?: string;
  type?: string;
  cost?: number;
  session?: string;
  cwd?: string;
  actionId?: string;
  approval?: string;
}

const HELP = `
Without --tool, the action is read as JSON from the file or standard input, and flags replace its fields.
The exit status is 0 only for allow. It is 1 for redact too: the action may not run as it was sent.

Examples:
  interlock decide --agent support-bot --tool payments.refund --params '{"amount": 900}'
  interlock decide --explain < action.json`;

export function define(decide: Command): void {
  withJson(decide)
    .argument("[file]", "the action as JSON, as POST /v1/decisions takes it; - is standard input")
    .option("--agent <name>", "the agent; an agent's own key supplies it")
    .option("--tool <name>", "the tool that it is about to call")
    .option("--params <json>", "the tool's parameters, as a JSON object")
    .addOption(new Option("--type <type>", "the type of action").choices(ACTION_TYPES))
    .addOption(new Option("--kind <kind>", "the kind of tool").choices(TOOL_KINDS))
    .option("--server <name>", "the tool's server")
    .option("--team <name>", "the agent's team")
    .option("--owner <name>", "the agent's owner")
    .option("--environment <name>", "the agent's environment")
    .addOption(new Option("--risk-level <level>", "the agent's declared risk").choices(RISK_LEVELS))
    .option("--label <name=value>", "a label of the agent (repeatable)", labelled)
    .option("--cost <usd>", "the estimated cost", decimalNumber)
    .option("--session <id>", "the session")
    .option("--cwd <folder>", "where relative paths start")
    .option("--action-id <id>", "the same id within ten minutes gives the same decision")
    .option("--approval <id>", "use an approval that was granted for this action")
    .option("--explain", "show why each rule does or does not match; records, charges and holds nothing")
    .addHelpText("after", HELP)
    .action(async (file: string | undefined, options: Options) => {
      const action = withFlags(await givenAction(file, options), options);
      const { verdict } = options.explain
        ? await show(options, DecisionService.method.explain, action, describeExplanation)
        : await show(options, DecisionService.method.decide, action, describeDecision);
      if (verdict !== "allow") answerNo();
    });
}

async function givenAction(file: string | undefined, { tool }: Options): Promise<Action> {
  if (file === undefined && tool !== undefined) return create(ActionSchema);
  const text = file === undefined && process.stdin.isTTY ? "" : await readText(file ?? "-");
  if (text.trim() !== "") return readJson(ActionSchema, text);
  throw new InterlockError("invalid", "give --agent and --tool, or the action as JSON (add --help for usage)");
}

function withFlags({ agent, tool, cost, ...action }: Action, flags: Options): Action {
  const params = flags.params ?? action.params;
  // Checked, but sent as typed, so that every digit stays.
  if (params !== undefined) parseJson(params, "params");
  return create(ActionSchema, {
    actionId: flags.actionId ?? action.actionId,
    type: flags.type ?? action.type,
    sessionId: flags.session ?? action.sessionId,
    cwd: flags.cwd ?? action.cwd,
    approvalId: flags.approval ?? action.approvalId,
    agent: {
      name: flags.agent ?? agent?.name,
      team: flags.team ?? agent?.team,
      owner: flags.owner ?? agent?.owner,
      environment: flags.environment ?? agent?.environment,
      riskLevel: flags.riskLevel ?? agent?.riskLevel,
      labels: { ...agent?.labels, ...flags.label },
    },
    tool: { name: flags.tool ?? tool?.name, kind: flags.kind ?? tool?.kind, server: flags.server ?? tool?.server },
    params,
    cost: flags.cost === undefined ? cost : { estimatedUsd: flags.cost },
  });
}

function describeDecision(decision: Decision): string {
  const { params, approval, actionId, sequence, replayed } = decision;
  return details({
    ...outcome(decision),
    "run with": params === undefined ? undefined : visibleJson(params),
    approval: approval === undefined ? undefined : `${approval.id}, until ${approval.expiresAt}`,
    action: `${actionId}, record ${sequence}${replayed ? ", decided earlier" : ""}`,
  });
}

function describeExplanation(explanation: Explanation): string {
  const { rules, unlisted } = explanation;
  const listed = table(rules, {
    rule: nameOf,
    verdict: (rule) => (rule.mode === "observe" ? `${rule.verdict} (observe)` : rule.verdict),
    outcome: (rule) => rule.outcome,
    why: (rule) => rule.why,
  });
  const more = unlisted > 0 ? `\n${unlisted} more did not match.` : "";
  return `${details(outcome(explanation))}\n\n${rules.length > 0 ? listed : "No rule is listed."}${more}`;
}

function outcome({
  verdict,
  reason,
  matched,
  observed,
  findings,
}: Decision | Explanation): Parameters<typeof details>[0] {
  const describe = (match: Match): string =>
    `${nameOf(match)} (${[match.verdict, match.error ?? []].flat().join(": ")})`;
  return {
    verdict,
    reason,
    matched: matched.map(describe),
    observed: observed.map(describe),
    findings: findings.map((finding) => `${finding.class} at ${finding.path}`),
  };
}

function nameOf({ policyId, ruleId }: Pick<Match, "policyId" | "ruleId">): string {
  return policyId === undefined ? ruleId : `${policyId}/${ruleId}`;
}
