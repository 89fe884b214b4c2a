import type { DescMessage, MessageShape } from "@bufbuild/protobuf";
import type { StoredAgent } from "#agents/describe";
import { fromDefaults, fromSettings, refuseSensitive, toDefaults, toSettings } from "#agents/settings";
import { applyPatch } from "#api/patch";
import { writeJson } from "#api/write-json";
import type { PublicContext } from "#bus/server";
import { InterlockError } from "#core/errors";
import type { Database, Sql } from "#db/database";
import { AGENT_DEFAULTS, type AgentDefaults, settingsKey } from "#engine/agent";
import { journalChange } from "#journal/outbox";
import type { JsonObject } from "#json/value";
import { type AgentDefaults as Defaults, AgentDefaultsSchema, type AgentPatch } from "#proto/agent";
import { type AgentSpec, AgentSpecSchema } from "#proto/agent";
import { findAgent } from "./agent-reads.ts";
import { ensureTeam } from "./teams.ts";

export function putAgent(database: Database, spec: AgentSpec, context: PublicContext): Promise<void> {
  return inTurn(database, context, settingsKey(spec.name), (sql) => saveAgent(sql, spec, context));
}

export function updateAgent(database: Database, { name, patch }: AgentPatch, context: PublicContext): Promise<void> {
  return inTurn(database, context, settingsKey(name), async (sql) => {
    const { settings } = await findAgent(sql, context.caller.org, name);
    const spec = applyPatch(AgentSpecSchema, fromSettings(name, settings ?? {}), patch);
    if (spec.name !== name) throw new InterlockError("invalid", "name: an agent cannot be renamed");
    await saveAgent(sql, spec, context);
  });
}

/** Returns what is left of the agent. */
export function deleteAgent(database: Database, name: string, context: PublicContext): Promise<StoredAgent> {
  const { org } = context.caller;
  const key = settingsKey(name);
  return inTurn(database, context, key, async (sql) => {
    const agent = await findAgent(sql, org, name);
    if (agent.settings === null) return agent;
    await sql.query("delete from registry.agents where org = $1 and name = $2", [org, name]);
    const change = { type: "agent.removed", agent: { name }, data: {} } as const;
    await journalChange(sql, org, change, context, [{ key, value: undefined }]);
    return { ...agent, settings: null };
  });
}

async function saveAgent(sql: Sql, spec: AgentSpec, context: PublicContext): Promise<void> {
  const { org } = context.caller;
  const { name, team } = spec;
  refuseSensitive("name", name);
  const settings = toSettings(spec);
  if (team !== undefined) await ensureTeam(sql, team, context);
  await sql.query(
    `insert into registry.agents values ($1, $2, $3, $4)
     on conflict (org, name) do update set (team, settings) = (excluded.team, excluded.settings)`,
    [org, name, team, JSON.stringify(settings)],
  );
  const data = asData(AgentSpecSchema, fromSettings(name, settings));
  const write = { key: settingsKey(name), value: settings };
  await journalChange(sql, org, { type: "agent.saved", agent: { name }, data }, context, [write]);
}

export async function getDefaults(sql: Sql, org: string): Promise<Defaults> {
  const [row] = await sql.query<{ defaults: AgentDefaults }>(
    "select defaults from registry.agent_defaults where org = $1",
    [org],
  );
  return fromDefaults(row?.defaults ?? {});
}

export function changeDefaults(
  database: Database,
  context: PublicContext,
  change: (current: Defaults) => Defaults,
): Promise<Defaults> {
  const { org } = context.caller;
  return inTurn(database, context, AGENT_DEFAULTS, async (sql) => {
    const value = toDefaults(change(await getDefaults(sql, org)));
    await sql.query(
      "insert into registry.agent_defaults values ($1, $2) on conflict (org) do update set defaults = excluded.defaults",
      [org, JSON.stringify(value)],
    );
    const saved = fromDefaults(value);
    const data = asData(AgentDefaultsSchema, saved);
    await journalChange(sql, org, { type: "agent_defaults.saved", data }, context, [{ key: AGENT_DEFAULTS, value }]);
    return saved;
  });
}

/** A transaction that takes turns with others on one key of state, so the table and the journal end on the same value. */
function inTurn<Result>(
  database: Database,
  { caller }: PublicContext,
  { key }: { key: string },
  work: (sql: Sql) => Promise<Result>,
): Promise<Result> {
  return database.transaction(async (sql) => {
    await sql.query("select pg_advisory_xact_lock(hashtextextended($1, 0))", [`${caller.org} ${key}`]);
    return work(sql);
  });
}

/** Records hold settings in the shape that their readers know from the API. */
function asData<Desc extends DescMessage>(schema: Desc, message: MessageShape<Desc>): JsonObject {
  return JSON.parse(writeJson(schema, message)) as JsonObject;
}
