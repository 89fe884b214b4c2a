import { create, toBinary } from "@bufbuild/protobuf";
import { headers } from "@nats-io/transport-node";
import { type Turn, turnOf } from "#agents/quarantine";
import { page, type Page, withinBytes } from "#api/page";
import { publicSubject } from "#bus/subjects";
import { TRACEPARENT } from "#bus/wire";
import { InterlockError } from "#core/errors";
import type { Database, Sql } from "#db/database";
import { type Event, Follower } from "#journal/follower";
import { TOPICS } from "#journal/record";
import { type Incident, type IncidentQuery, IncidentSchema } from "#proto/incident";
import type { Service } from "#runtime/service";
import { startMessageSpans, tracesOfRecord } from "#telemetry/tracing";

/** With no incident to write, the place is saved only this often. It bounds what a restart reads again. */
const SAVE_EVERY_RECORDS = 50_000;
const ID = /^[1-9]\d{0,14}$/;

const COLUMNS = `sequence::text as id, agent, case when released_at is null then 'open' else 'closed' end as state,
  reason, actor, opened_at as "openedAt", rule_id as "ruleId", policy_id as "policyId", action_id as "actionId", tool,
  trace_id as "traceId", released_at as "releasedAt", released_by as "releasedBy", release_reason as "releaseReason"`;

/** Turns the journal's quarantine events into incidents, and announces each. */
export class Incidents {
  readonly #service: Service;
  readonly #database: Database;
  readonly #saved: Map<string, number>;
  readonly #follower: Follower;

  static async start(service: Service, database: Database): Promise<Incidents> {
    const rows = await database.query<{ org: string; sequence: number }>("select org, sequence from registry.places");
    return new Incidents(service, database, new Map(rows.map(({ org, sequence }) => [org, sequence])));
  }

  private constructor(service: Service, database: Database, places: Map<string, number>) {
    this.#service = service;
    this.#database = database;
    this.#saved = places;
    this.#follower = new Follower(service, {
      topics: TOPICS.quarantine | TOPICS.change,
      places,
      handle: (org, events, through) => this.#handle(org, events, through),
    });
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

  /**
   * Every replica is given every event, and the lock on the place lets one of them act. It announces before it commits,
   * so a crash between the two repeats an announcement rather than losing it.
   */
  async #handle(org: string, events: readonly Event[], through: number): Promise<void> {
    const turns = events.flatMap((event) => {
      const turn = turnOf(event.record);
      return turn === undefined ? [] : [{ event, turn }];
    });
    if (turns.length === 0 && through < (this.#saved.get(org) ?? 0) + SAVE_EVERY_RECORDS) return;
    await this.#database.transaction(async (sql) => {
      const [place] = await sql.query<{ sequence: number }>(
        "insert into registry.places as p values ($1, 0) on conflict (org) do update set sequence = p.sequence returning sequence",
        [org],
      );
      const handled = place?.sequence ?? 0;
      if (handled >= through) return;
      for (const { event, turn } of turns) if (event.sequence > handled) await this.#take(sql, org, event, turn);
      await sql.query("update registry.places set sequence = $2 where org = $1", [org, through]);
      if (turns.length > 0) await this.#service.nats.flush();
    });
    this.#saved.set(org, through);
  }

  async #take(sql: Sql, org: string, event: Event, turn: Turn): Promise<void> {
    const subject = publicSubject(org, `agents.${turn.kind}`);
    const spans = startMessageSpans(subject, tracesOfRecord(event.record));
    try {
      const announced = headers();
      for (const trace of spans.traces) announced.set(TRACEPARENT, trace);
      for (const incident of await (turn.kind === "quarantined" ? open : close)(sql, org, event, turn)) {
        // nats.js would drop it in silence. Failing brings the event again.
        if (!this.#service.connected()) throw new InterlockError("unavailable", "NATS is not connected");
        this.#service.nats.publish(subject, toBinary(IncidentSchema, incident), { headers: announced });
      }
    } finally {
      spans.end();
    }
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
