import { create, toBinary } from "@bufbuild/protobuf";
import { headers } from "@nats-io/transport-node";
import { type Turn, turnOf } from "#agents/quarantine";
import { page, type Page, withinBytes } from "#api/page";
import { publicSubject } from "#bus/subjects";
import { TRACEPARENT } from "#bus/wire";
import { InterlockError } from "#core/errors";
import type { Database, Sql } from "#db/database";
import { followOnce } from "#journal/follow-once";
import type { Event, Follower } from "#journal/follower";
import { TOPICS } from "#journal/record";
import { type Incident, type IncidentQuery, IncidentSchema } from "#proto/incident";
import type { Service } from "#runtime/service";
import { startSendSpans, tracesOfRecord } from "#telemetry/tracing";

const ID = /^[1-9]\d{0,14}$/;

const COLUMNS = `sequence::text as id, agent, case when released_at is null then 'open' else 'closed' end as state,
  reason, actor, opened_at as "openedAt", rule_id as "ruleId", policy_id as "policyId", action_id as "actionId", tool,
  trace_id as "traceId", released_at as "releasedAt", released_by as "releasedBy", release_reason as "releaseReason"`;

/** Turns the journal's quarantine events into incidents, and announces each. */
export class Incidents {
  readonly #database: Database;
  readonly #follower: Follower;

  static async start(service: Service, database: Database): Promise<Incidents> {
    const follower = await followOnce(service, database, {
      table: "registry.places",
      topics: TOPICS.quarantine | TOPICS.change,
      taskOf: (event) => {
        const turn = turnOf(event.record);
        return turn && { ...event, turn };
      },
      perform: async (sql, org, events) => {
        for (const event of events) await take(service, sql, org, event, event.turn);
      },
    });
    return new Incidents(database, follower);
  }

  private constructor(database: Database, follower: Follower) {
    this.#database = database;
    this.#follower = follower;
  }

  async list(org: string, { limit, after, agent, state }: IncidentQuery): Promise<Page<Incident>> {
    if (after !== undefined && !ID.test(after)) throw new InterlockError("invalid", "after: is not an incident's id");
    await this.#follower.catchUp(org);
    const incidents = await page(limit, (count) =>
      queryIncidents(
        this.#database,
        `select ${COLUMNS} from registry.incidents
         where org = $1 and ($2::bigint is null or sequence < $2) and ($3::text is null or agent = $3)
           and ($4::text is null or $4 = 'open' and released_at is null or $4 = 'closed' and released_at is not null)
         order by sequence desc limit $5`,
        [org, after, agent, state, count],
      ),
    );
    return withinBytes(incidents);
  }

  async get(org: string, id: string): Promise<Incident> {
    await this.#follower.catchUp(org);
    const [incident] = await queryIncidents(
      this.#database,
      `select ${COLUMNS} from registry.incidents where org = $1 and sequence = $2`,
      [org, ID.test(id) ? id : 0],
    );
    if (incident === undefined) throw new InterlockError("not_found", "there is no incident with that id");
    return incident;
  }
}

async function take(service: Service, sql: Sql, org: string, event: Event, turn: Turn): Promise<void> {
  const subject = publicSubject(org, `agents.${turn.kind}`);
  const spans = startSendSpans(subject, tracesOfRecord(event.record));
  try {
    const announced = headers();
    for (const trace of spans.traces) announced.set(TRACEPARENT, trace);
    for (const incident of await (turn.kind === "quarantined" ? open : close)(sql, org, event, turn)) {
      // nats.js would drop it in silence. Failing brings the event again.
      if (!service.connected()) throw new InterlockError("unavailable", "NATS is not connected");
      service.nats.publish(subject, toBinary(IncidentSchema, incident), { headers: announced });
    }
  } finally {
    spans.end();
  }
}

function open(sql: Sql, org: string, { sequence, record }: Event, turn: Turn): Promise<Incident[]> {
  const { agent, reason, actor, ruleId, policyId } = turn;
  const { at, action_id, tool, trace_id } = record;
  return queryIncidents(
    sql,
    `insert into registry.incidents values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) returning ${COLUMNS}`,
    [org, sequence, agent, reason, actor, at, ruleId, policyId, action_id, tool?.name, trace_id],
  );
}

function close(sql: Sql, org: string, { record }: Event, { agent, reason, actor }: Turn): Promise<Incident[]> {
  return queryIncidents(
    sql,
    `update registry.incidents set (released_at, released_by, release_reason) = ($3, $4, $5)
     where org = $1 and (agent = $2 or $2 is null and agent is null) and released_at is null returning ${COLUMNS}`,
    [org, agent, record.at, actor, reason],
  );
}

async function queryIncidents(sql: Sql, text: string, values: unknown[]): Promise<Incident[]> {
  // `create` takes a null for a field that was left out.
  return (await sql.query<Partial<Omit<Incident, "$typeName">>>(text, values)).map((row) =>
    create(IncidentSchema, row),
  );
}
