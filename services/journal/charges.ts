import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Sql } from "#db/database";
import type { ChargesRequest, ChargesSchema } from "#proto/cost";

interface Row {
  index: number;
  sequence: number;
  at: string;
  ran: boolean;
  estimated_usd: number | null;
  reported_usd: number | null;
}

/** The fenced subquery can use no index but the one on action ids, whatever the statistics. */
const FIND = `
  select asked.index - 1 as index, found.*
  from unnest($2::text[], $3::text[]) with ordinality asked(agent, action_id, index)
  cross join lateral (
    with same as materialized (
      select sequence, at, type, verdict, record::json from (
        select r.sequence, r.at, r.type, r.verdict, r.record, r.agent from journal.records r
        where r.org || ' ' || r.action_id = $1 || ' ' || asked.action_id and r.action_id is not null offset 0
      ) r where r.agent = asked.agent
    ), decision as (
      select *, verdict in ('allow', 'redact') and record ->> 'action_type' <> 'tool_result' as ran
      from same where type = 'decision' order by ran desc, sequence desc limit 1
    )
    select sequence, at, ran, (record #>> '{cost,estimated_usd}')::float8 as estimated_usd, (
      select (report.record #>> '{data,usd}')::float8 from same report
      where report.type = 'cost.reported' and report.record #>> '{data,decision}' = decision.sequence::text
    ) as reported_usd
    from decision
  ) found`;

export async function findCharges(
  sql: Sql,
  { org, agents, actionIds }: ChargesRequest,
): Promise<MessageInitShape<typeof ChargesSchema>> {
  const rows = await sql.query<Row>(FIND, [org, agents, actionIds]);
  const charges = rows.map(({ index, sequence, at, ran, estimated_usd, reported_usd }) => {
    const amounts = { estimatedUsd: estimated_usd ?? 0, reportedUsd: reported_usd ?? undefined };
    return [index, { sequence: BigInt(sequence), decidedAt: Date.parse(at), ran, ...amounts }] as const;
  });
  return { charges: Object.fromEntries(charges) };
}
