import { create } from "@bufbuild/protobuf";
import { type Command, Option } from "commander";
import { applyPatch } from "#api/patch";
import { InterlockError } from "#core/errors";
import { RISK_LEVELS } from "#core/vocabulary";
import {
  type Agent,
  type AgentDefaults,
  AgentService,
  AgentSpecSchema,
  type Quarantine,
  type Team,
} from "#proto/agent";
import { CostService } from "#proto/cost";
import { type Incident, IncidentService, type OrgStop } from "#proto/incident";
import { type BoundsOptions, budgetCells, dollars, patchOf, permissionCells, withBounds } from "../agent-options.ts";
import { decimalNumber, labelled } from "../input.ts";
import { dataCommand, type JsonOption } from "../output.ts";
import { call, listCommand, type ListOptions, show, showList } from "../remote.ts";
import { type Cell, details } from "../table.ts";

const { method } = AgentService;
const { listIncidents, getIncident, getStop, stopOrg, releaseOrg } = IncidentService.method;

interface SetOptions extends BoundsOptions {
  team?: string;
  owner?: string;
  environment?: string;
  riskLevel?: string;
  label?: Record<string, string>;
}

interface StopOptions extends JsonOption {
  all?: boolean;
  reason?: string;
}

export function define(agents: Command): void {
  defineSettings(agents);
  defineQuarantine(agents);
  defineTeams(agents.command("teams").description("list, name and remove teams"));

  dataCommand(agents, "cost <name> <action-id>", "report what an action really cost")
    .requiredOption("--usd <usd>", "the cost in US dollars", decimalNumber)
    .action(async (agent: string, actionId: string, options: JsonOption & { usd: number }) => {
      await show(options, CostService.method.reportCost, { agent, actionId, usd: options.usd }, (receipt) =>
        details({
          cost: dollars(receipt.usd),
          estimate: dollars(receipt.estimatedUsd),
          "spent today": dollars(receipt.spentTodayUsd),
          "spent this month": dollars(receipt.spentMonthUsd),
        }),
      );
    });
}

function defineSettings(agents: Command): void {
  listCommand(agents, "list", "list agents")
    .addOption(new Option("--status <status>", "only those with this status").choices(["active", "quarantined"]))
    .option("--team <handle>", "only this team's")
    .option("--prefix <text>", "only names that start with this")
    .action((options: ListOptions & { status?: string; team?: string; prefix?: string }) => {
      const { status, team, prefix } = options;
      return showList(options, method.listAgents, { status, team, prefix }, (agent) => agent.name, {
        name: (agent) => agent.name,
        status: statusOf,
        risk: riskOf,
        team: (agent) => agent.team,
        today: (agent) => spentOf(agent.spentTodayUsd, agent.effectiveBudget?.dailyUsd),
        month: (agent) => spentOf(agent.spentMonthUsd, agent.effectiveBudget?.monthlyUsd),
      });
    });

  dataCommand(agents, "show <name>", "show an agent, with its status, risk and spend").action(
    async (name: string, options: JsonOption) => {
      await show(options, method.getAgent, { name }, describe);
    },
  );

  const set = dataCommand(agents, "set <name>", "register an agent or change its settings; the others stay")
    .option("--team <handle>", "its team")
    .option("--owner <email>", "the person who answers for it")
    .option("--environment <name>", "such as production")
    .addOption(new Option("--risk-level <level>", "its declared level").choices(RISK_LEVELS))
    .option("--label <name=value>", "a label (repeatable)", labelled);
  withBounds(set, ["team", "owner", "environment", "risk_level", "labels", "labels.NAME"]).action(setAgent);

  dataCommand(agents, "remove <name>", "remove an agent's settings; its status and spend stay")
    .alias("delete")
    .action(async (name: string, options: JsonOption) => {
      await show(options, method.deleteAgent, { name }, describe);
    });

  withBounds(dataCommand(agents, "defaults", "show or change what applies to agents with no settings of their own"))
    .option("--block-unknown", "block agents that no admin has registered")
    .option("--no-block-unknown", "let them act")
    .action(async (options: BoundsOptions & { blockUnknown?: boolean }) => {
      const patch = patchOf(options, await call(method.getAgentDefaults, {}), { block_unknown: options.blockUnknown });
      if (patch === "{}") await show(options, method.getAgentDefaults, {}, describeDefaults);
      else await show(options, method.updateAgentDefaults, { patch }, describeDefaults);
    });
}

async function setAgent(name: string, options: SetOptions): Promise<void> {
  const [agent, defaults] = await Promise.all([findAgent(name), call(method.getAgentDefaults, {})]);
  const { team, owner, environment, riskLevel, label } = options;
  const inForce = { permissions: agent?.permissions ?? defaults.permissions, budget: agent?.budget ?? defaults.budget };
  // A patch merges, so new labels replace the old only if it removes each of those.
  const dropped = options.unset?.includes("labels") ? Object.keys(agent?.labels ?? {}) : [];
  const labels = label && { ...Object.fromEntries(dropped.map((old) => [old, null])), ...label };
  const patch = patchOf(options, inForce, { team, owner, environment, risk_level: riskLevel, labels });
  if (agent !== undefined) await show(options, method.updateAgent, { name, patch }, describe);
  else
    await show(
      options,
      method.putAgent,
      applyPatch(AgentSpecSchema, create(AgentSpecSchema, { name }), patch),
      describe,
    );
}

function defineQuarantine(agents: Command): void {
  dataCommand(agents, "quarantine [name]", "refuse every action of one agent, or with --all of every agent")
    .alias("stop")
    .option("--all", "stop the whole organisation")
    .option("--reason <text>", "why")
    .action(async (given: string | undefined, options: StopOptions) => {
      const { reason } = options;
      const name = nameOrAll(given, options);
      if (name === undefined) await show(options, stopOrg, { reason }, describeStop);
      else await quarantine(name, options);
    });

  dataCommand(agents, "release [name]", "end one agent's quarantine, or with --all the organisation's stop")
    .option("--all", "end the stop; agents that are in quarantine themselves stay there")
    .requiredOption("--reason <text>", "why")
    .action(async (given: string | undefined, options: StopOptions) => {
      const { reason } = options;
      const name = nameOrAll(given, options);
      if (name === undefined) await show(options, releaseOrg, { reason }, describeStop);
      else await show(options, method.releaseAgent, { name, reason }, describe);
    });

  dataCommand(agents, "stopped", "say whether the organisation is stopped").action(async (options: JsonOption) => {
    await show(options, getStop, {}, describeStop);
  });

  listCommand(agents, "incidents [id]", "list quarantines and stops, newest first, or show one")
    .option("--agent <name>", "only this agent's")
    .addOption(new Option("--state <state>", "only those in this state").choices(["open", "closed"]))
    .action(async (id: string | undefined, options: ListOptions & { agent?: string; state?: string }) => {
      if (id !== undefined) {
        await show(options, getIncident, { id }, describeIncident);
        return;
      }
      await showList(
        options,
        listIncidents,
        { agent: options.agent, state: options.state },
        (incident) => incident.id,
        {
          id: (incident) => incident.id,
          opened: (incident) => incident.openedAt,
          agent: (incident) => incident.agent ?? "(every agent)",
          state: (incident) => incident.state,
          by: (incident) => incident.actor,
          reason: (incident) => incident.reason,
        },
      );
    });
}

async function quarantine(name: string, options: StopOptions): Promise<void> {
  const isNew = (await findAgent(name)) === undefined;
  await show(options, method.quarantineAgent, { name, reason: options.reason }, describe);
  if (isNew) console.error("No agent has used this name yet; it is quarantined in advance. Check the spelling.");
}

function defineTeams(teams: Command): void {
  const describeTeam = ({ handle, name }: Team): string => details({ handle, name });
  listCommand(teams, "list", "list teams").action((options: ListOptions) =>
    showList(options, method.listTeams, {}, (team) => team.handle, {
      handle: (team) => team.handle,
      name: (team) => team.name,
    }),
  );
  dataCommand(teams, "set <handle> <name>", "make or rename a team; its handle never changes").action(
    async (handle: string, name: string, options: JsonOption) => {
      await show(options, method.putTeam, { handle, name }, describeTeam);
    },
  );
  dataCommand(teams, "remove <handle>", "remove a team that has no agent").action(
    async (handle: string, options: JsonOption) => {
      await show(options, method.deleteTeam, { handle }, describeTeam);
    },
  );
}

function nameOrAll(name: string | undefined, { all = false }: StopOptions): string | undefined {
  if (all === (name !== undefined)) throw new InterlockError("invalid", "give either an agent's name or --all");
  return name;
}

function findAgent(name: string): Promise<Agent | undefined> {
  return call(method.getAgent, { name }).catch((error: unknown) => {
    if (error instanceof InterlockError && error.code === "not_found") return undefined;
    throw error;
  });
}

function statusOf({ status, orgStopped }: Agent): string {
  return orgStopped ? `${status} (organisation stopped)` : status;
}

function riskOf({ risk, riskScore }: Agent): string {
  return risk === undefined ? "unknown" : `${risk} (${riskScore})`;
}

function spentOf(spent: number, cap: number | undefined): string {
  return cap === undefined ? `${dollars(spent)}` : `${dollars(spent)} of ${dollars(cap)}`;
}

function quarantineCells(cause: Quarantine | undefined): Record<string, Cell> {
  return { since: cause?.at, by: cause?.actor, reason: cause?.reason };
}

function describe(agent: Agent): string {
  const { name, team, owner, environment, effectiveBudget } = agent;
  return details({
    name,
    status: statusOf(agent),
    ...quarantineCells(agent.quarantine),
    registered: agent.registered ? "yes" : "no",
    team,
    owner,
    environment,
    labels: Object.entries(agent.labels).map(([label, value]) => `${label}=${value}`),
    "declared level": agent.riskLevel,
    risk: riskOf(agent),
    "risk factors": agent.riskFactors.map((factor) => `${factor.name} ${factor.points}`),
    ...permissionCells(agent),
    "spent today": spentOf(agent.spentTodayUsd, effectiveBudget?.dailyUsd),
    "spent this month": spentOf(agent.spentMonthUsd, effectiveBudget?.monthlyUsd),
    "first seen": agent.firstSeenAt,
  });
}

function describeDefaults(defaults: AgentDefaults): string {
  const unknown = defaults.blockUnknown ? "blocked" : "may act";
  return details({ "unknown agents": unknown, ...permissionCells(defaults), ...budgetCells(defaults.budget) });
}

function describeStop({ stopped, quarantine }: OrgStop): string {
  return details({ organisation: stopped ? "stopped" : "running", ...quarantineCells(quarantine) });
}

function describeIncident(incident: Incident): string {
  const { id, agent = "(every agent)", state, reason, actor, tool } = incident;
  return details({
    id,
    agent,
    state,
    opened: incident.openedAt,
    by: actor,
    reason,
    policy: incident.policyId,
    tool,
    action: incident.actionId,
    trace: incident.traceId,
    released: incident.releasedAt,
    "released by": incident.releasedBy,
    "reason for release": incident.releaseReason,
  });
}
