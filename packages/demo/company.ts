import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { PACKAGE_ROOT } from "#core/package-root";
import type { AgentSpecInput, RuleSpecInput } from "#proto/plain";
import type { Api } from "#sdk/client";

const AGENTS: AgentSpecInput[] = [
  {
    name: "support-bot",
    team: "customer-support",
    owner: "support@example.com",
    environment: "production",
    budget: { dailyUsd: 5, monthlyUsd: 100 },
    permissions: { deny: [{ tool: "database.*" }] },
  },
  {
    name: "coding-agent",
    team: "platform",
    owner: "platform@example.com",
    environment: "development",
    budget: { dailyUsd: 20 },
  },
  {
    name: "billing-agent",
    team: "finance",
    owner: "finance@example.com",
    environment: "production",
    riskLevel: "medium",
    permissions: { allow: [{ tool: "invoices.*" }, { tool: "payments.*" }] },
  },
  { name: "research-agent", team: "marketing", environment: "staging", budget: { dailyUsd: 2.5, monthlyUsd: 40 } },
];

/** Newest first is how the console lists them, so the first to read comes last. */
const RULES: RuleSpecInput[] = [
  {
    name: "Ten or more searches a minute",
    condition: 'tool.name == "web.search" && history.count("web.search", duration("1m")) >= 10',
    verdict: "block",
    mode: "observe",
    owasp: ["ASI08"],
  },
  {
    name: "Nobody exports the database",
    condition: 'tool.name == "database.export"',
    verdict: "quarantine",
    owasp: ["ASI10"],
  },
  {
    name: "No personal data in ticket notes",
    condition: 'tool.name == "tickets.note" && size(firewall.classes) > 0',
    verdict: "redact",
  },
  {
    name: "No discount above 30%",
    condition: 'tool.name == "orders.discount" && (!has(params.percent) || params.percent > 30)',
    verdict: "block",
    owasp: ["ASI02"],
  },
  {
    name: "Transfers above 10,000",
    condition: 'tool.name == "payments.transfer" && (!has(params.amount) || params.amount > 10000)',
    verdict: "escalate",
    owasp: ["ASI02"],
  },
  {
    name: "Refunds above 500",
    condition: 'tool.name == "payments.refund" && (!has(params.amount) || params.amount > 500)',
    verdict: "require_approval",
    owasp: ["ASI02"],
  },
];

/** Gives a new organisation the agents, rules and policy of a small shop. */
export async function furnish(api: Api): Promise<void> {
  await api.applyPolicy({ text: await readFile(join(PACKAGE_ROOT, "policies/recommended.yaml"), "utf8") });
  for (const agent of AGENTS) await api.putAgent(agent);
  for (const rule of RULES) await api.createRule(rule);
}
