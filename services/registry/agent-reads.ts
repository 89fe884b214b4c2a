import { type AgentInit, describeAgent, describeSession, type StoredAgent } from "#agents/describe";
import type { Surroundings } from "#agents/describe";
import { page, type Page, withinBytes } from "#api/page";
import type { BusClient } from "#bus/client";
import type { PublicContext } from "#bus/server";
import { InterlockError } from "#core/errors";
import { pack } from "#core/packed";
import type { Sql } from "#db/database";
import { QUARANTINED } from "#engine/agent";
import type { Session } from "#engine/session";
import type { AgentQuery } from "#proto/agent";
import type { ListRequest } from "#proto/common";
import { RiskService } from "#proto/risk";

/** An agent is shown without its risk rather than late: this may be the answer to a quarantine. */
const RISK_TIMEOUT_MS = 1000;
/** Sorts after every character of any name. */
const LAST_CHARACTER = "\u{10ffff}";

/** Completes a query `named` of names, for the organisation $1. Each part is one index lookup for each name. */
function withDetails(named: string): string {
  return `
    select name,
      (select settings from registry.agents a where a.org = $1 and a.name = named.name) as settings,
      (select status from journal.agent_statuses where org = $1 and key = 'status/' || name) as status,
      (select spend from journal.agent_spend where org = $1 and key = 'spend/' || name) as spend
    from (${named}) named order by name`;
}

// Each takes the first $5 names that are after $2, from $3 and before $4.
const SEEN = `
  select agent as name from journal.agent_statuses
  where org = $1 and key > 'status/' || $2 and key >= 'status/' || $3 and key < 'status/' || $4
    and ($6::text is null or $6 = 'quarantined' and label = '${QUARANTINED}' or $6 = 'active' and label is null)
    and $7::text is null
  order by key limit $5`;
const REGISTERED = `
  select name from registry.agents
  where org = $1 and name > $2 and name >= $3 and name < $4 and ($7 is null or team = $7)
    and ($6 is null or ($6 = 'active' or $7 is not null) and ($6 = 'quarantined') = exists (
      select from journal.agent_statuses s where s.org = $1 and key = 'status/' || name and label is not null offset 0
    ))
  order by name limit $5`;

const LIST = withDetails(`(${SEEN}) union (${REGISTERED}) order by name limit $5`);
const ONE = withDetails("select $2::text as name");

/** Puts an agent together from the registry's table, the journal's views and the risk service. */
export class AgentReads {
  readonly #sql: Sql;
  readonly #bus: BusClient;

  constructor(sql: Sql, bus: BusClient) {
    this.#sql = sql;
    this.#bus = bus;
  }

  async get(name: string, context: PublicContext): Promise<AgentInit> {
    return this.describe(await findAgent(this.#sql, context.caller.org, name), context);
  }

  async describe(agent: StoredAgent, context: PublicContext): Promise<AgentInit> {
    const [described = {}] = await this.#describeAll([agent], context);
    return described;
  }

  async list(query: AgentQuery, context: PublicContext): Promise<Page<AgentInit>> {
    const { limit, after = "", prefix = "", status, team } = query;
    const range = [after, prefix, prefix + LAST_CHARACTER.repeat(2)];
    const { data, hasMore } = withinBytes(
      await page(limit, (count) =>
        this.#sql.query<StoredAgent>(LIST, [context.caller.org, ...range, count, status, team]),
      ),
    );
    return { data: await this.#describeAll(data, context), hasMore };
  }

  async #describeAll(agents: StoredAgent[], { caller: { org }, traces }: PublicContext): Promise<AgentInit[]> {
    const question = { org, agents: pack(agents.map(({ name }) => name)) };
    const [[shared], conduct] = await Promise.all([
      this.#sql.query<Omit<Surroundings, "now">>(
        `select (select defaults from registry.agent_defaults where org = $1),
           exists (select from journal.org_stops where org = $1) as stopped`,
        [org],
      ),
      this.#bus
        .call(RiskService.method.explainConduct, question, { traces, timeoutMs: RISK_TIMEOUT_MS })
        .catch(() => undefined),
    ]);
    const surroundings = { defaults: null, stopped: false, ...shared, now: Date.now() };
    return agents.map((agent, index) => describeAgent(agent, conduct?.agents[index], surroundings));
  }
}

/** An agent exists once an admin has registered it or it has acted. */
export async function findAgent(sql: Sql, org: string, name: string): Promise<StoredAgent> {
  const [agent] = await sql.query<StoredAgent>(ONE, [org, name]);
  if (!agent?.settings && !agent?.status) throw new InterlockError("not_found", "there is no agent of that name");
  return agent;
}

export async function listSessions(
  sql: Sql,
  org: string,
  { limit, after = "" }: ListRequest,
): Promise<Page<ReturnType<typeof describeSession>>> {
  const sessions = await page(limit, async (count) => {
    const rows = await sql.query<{ id: string; session: Session }>(
      "select id, session from journal.live_sessions where org = $1 and key > 'session/' || $2 order by key limit $3",
      [org, after, count],
    );
    return rows.map(({ id, session }) => describeSession(id, session));
  });
  return withinBytes(sessions);
}
