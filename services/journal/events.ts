import { create } from "@bufbuild/protobuf";
import type { Sql } from "#db/database";
import { type Events, EventsSchema } from "#proto/journal";

export const STRETCH_BYTES: number = 2 * 1024 * 1024;
/** How far one read looks. It is cut until it fits, so usual records need one try and the largest a few. */
const MAX_RECORDS = 2048;

interface Row {
  through: number | null;
  offsets: number[] | null;
  topics: number[] | null;
  records: string | null;
  bytes: number | null;
}

const READ = `
  select
    (select least(sequence, $3) from journal.heads where org = $1) as through,
    json_agg(sequence - $2) as offsets, json_agg(topics) as topics, sum(octet_length(record)) as bytes,
    case when count(*) = 1 or sum(octet_length(record)) <= ${STRETCH_BYTES} then string_agg(record, E'\\x1e') end as records
  from (
    select * from journal.records
    where org = $1 and sequence > $2 and sequence <= $3 and ($4 = 0 or topics & $4 <> 0) order by sequence
  ) stretch`;

/** The next stretch of a chain. With `topics`, only the records that have one of them; with 0, all. */
export async function readEvents(sql: Sql, org: string, after: number, topics: number): Promise<Events> {
  for (let span = MAX_RECORDS; ; span = Math.ceil(span / 8)) {
    const [row] = await sql.query<Row>(READ, [org, after, after + span, topics]);
    if (row?.bytes && row.records === null) continue;
    return create(EventsSchema, {
      org,
      after: BigInt(after),
      through: BigInt(row?.through ?? 0),
      offsets: row?.offsets ?? [],
      topics: row?.topics ?? [],
      records: Buffer.from(row?.records ?? ""),
    });
  }
}

export async function readHeads(sql: Sql): Promise<Record<string, bigint>> {
  const rows = await sql.query<{ org: string; sequence: number }>("select org, sequence from journal.heads");
  return Object.fromEntries(rows.map(({ org, sequence }) => [org, BigInt(sequence)]));
}
