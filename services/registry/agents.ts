import { describeQuarantine } from "#agents/describe";
import { quarantineAgent, reasonToRelease, reasonToStop, releaseAgent, releaseOrg, stopOrg } from "#agents/quarantine";
import { refuseSensitive } from "#agents/settings";
import { applyPatch } from "#api/patch";
import type { PublicContext } from "#bus/server";
import type { Database } from "#db/database";
import { ORG_STOP } from "#engine/agent";
import { ledgers, type Transaction } from "#journal/ledger";
import { actorOf } from "#journal/record";
import { AgentDefaultsSchema, AgentService } from "#proto/agent";
import { AgentSessionListService } from "#proto/agent_session";
import { IncidentService } from "#proto/incident";
import type { Service } from "#runtime/service";
import { AgentReads, listSessions } from "./agent-reads.ts";
import { changeDefaults, deleteAgent, getDefaults, putAgent, updateAgent } from "./agent-settings.ts";
import { Incidents } from "./incidents.ts";
import { deleteTeam, getTeam, listTeams, putTeam } from "./teams.ts";

/** Serves agents, teams, quarantine and incidents. */
export async function startAgents(service: Service, database: Database): Promise<void> {
  const reads = new AgentReads(database, service.bus);
  serveSettings(service, database, reads);
  serveQuarantine(service, reads, await Incidents.start(service, database));
}

function serveSettings({ serve }: Service, database: Database, reads: AgentReads): void {
  const { method } = AgentService;
  serve.public(method.listAgents, (query, context) => reads.list(query, context));
  serve.public(method.getAgent, ({ name }, context) => reads.get(name, context));
  serve.public(method.putAgent, async (spec, context) => {
    await putAgent(database, spec, context);
    return reads.get(spec.name, context);
  });
  serve.public(method.updateAgent, async (request, context) => {
    await updateAgent(database, request, context);
    return reads.get(request.name, context);
  });
  serve.public(method.deleteAgent, async ({ name }, context) =>
    reads.describe(await deleteAgent(database, name, context), context),
  );

  serve.public(method.getAgentDefaults, (_, { caller }) => getDefaults(database, caller.org));
  serve.public(method.putAgentDefaults, (defaults, context) => changeDefaults(database, context, () => defaults));
  serve.public(method.updateAgentDefaults, ({ patch }, context) =>
    changeDefaults(database, context, (current) => applyPatch(AgentDefaultsSchema, current, patch)),
  );

  serve.public(method.listTeams, (request, { caller }) => listTeams(database, caller.org, request));
  serve.public(method.getTeam, ({ handle }, { caller }) => getTeam(database, caller.org, handle));
  serve.public(method.putTeam, (team, context) => putTeam(database, team, context));
  serve.public(method.deleteTeam, ({ handle }, context) => deleteTeam(database, handle, context));

  serve.public(AgentSessionListService.method.listSessions, (request, { caller }) =>
    listSessions(database, caller.org, request),
  );
}

function serveQuarantine({ serve, bus }: Service, reads: AgentReads, incidents: Incidents): void {
  const ledgerOf = ledgers(bus);
  const transact = <Result>(context: PublicContext, work: (transaction: Transaction) => Result): Promise<Result> =>
    ledgerOf(context.caller.org).transact(context, work);

  serve.public(AgentService.method.quarantineAgent, async ({ name, reason }, context) => {
    refuseSensitive("name", name);
    await transact(context, (state) => quarantineAgent(state, name, reasonToStop(reason), actorOf(context.caller)));
    return reads.get(name, context);
  });
  serve.public(AgentService.method.releaseAgent, async ({ name, reason }, context) => {
    await transact(context, (state) => releaseAgent(state, name, reasonToRelease(reason)));
    return reads.get(name, context);
  });

  const { method } = IncidentService;
  serve.public(method.getStop, async (_, context) => {
    const stop = await transact(context, (state) => state.get(ORG_STOP));
    return { stopped: stop !== undefined, quarantine: stop && describeQuarantine(stop) };
  });
  serve.public(method.stopOrg, async ({ reason }, context) => {
    const stop = await transact(context, (state) => stopOrg(state, reasonToStop(reason), actorOf(context.caller)));
    return { stopped: true, quarantine: describeQuarantine(stop) };
  });
  serve.public(method.releaseOrg, async ({ reason }, context) => {
    await transact(context, (state) => releaseOrg(state, reasonToRelease(reason)));
    return { stopped: false };
  });

  serve.public(method.listIncidents, (query, { caller }) => incidents.list(caller.org, query));
  serve.public(method.getIncident, ({ id }, { caller }) => incidents.get(caller.org, id));
}
