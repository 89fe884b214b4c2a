import { setImmediate as nextTurn } from "node:timers/promises";
import { unpack } from "#core/packed";
import type { Sql } from "#db/database";
import type { DecisionRecord } from "#journal/record";

const MAX_SPAN = 2048;
const MAX_BYTES = 8 * 1024 * 1024;

export interface StoredDecision {
  sequence: number;
  record: DecisionRecord;
  /** Undefined when they were erased, or not asked for. */
  params: string | undefined;
}

export interface Stretch {
  after: number;
  through: number;
}

/** From the place that no record since the time comes before, to the chain's head. */
export async function stretchSince(sql: Sql, org: string, since: number | undefined): Promise<Stretch> {
  const [stretch] = await sql.query<Stretch>(
    `select journal.first_sequence_since($1, $2) - 1 as after,
       coalesce((select max(sequence) from journal.decisions where org = $1), 0) as through`,
    [org, new Date(since ?? 0)],
  );
  return stretch ?? { after: 0, through: 0 };
}

/** Visits the decisions of a stretch in order. The next few thousand are read while the last are being visited. */
export async function eachDecision(
  sql: Sql,
  org: string,
  { after, through }: Stretch,
  withParams: boolean,
  visit: (decision: StoredDecision) => void,
): Promise<void> {
  const read = async (from: number, span: number): Promise<{ end: number; packed: string }> => {
    const end = Math.min(from + span, through);
    // One text for all of them, because reading it costs a fraction of reading a row for each.
    const [row] = await sql.query<{ packed: string | null }>(
      `with wanted as not materialized (
         select sequence, record, case when $4 then params end as params from journal.decisions
         where org = $1 and sequence > $2 and sequence <= $3 order by sequence
       )
       select case when $3 - $2 = 1 or (select coalesce(sum(octet_length(record) + coalesce(octet_length(params), 0)), 0) from wanted) <= $5
         then (select coalesce(string_agg(concat(sequence, E'\\x1e', record, E'\\x1e', params), E'\\x1e'), '') from wanted)
       end as packed`,
      [org, from, end, withParams, MAX_BYTES],
    );
    return typeof row?.packed === "string" ? { end, packed: row.packed } : read(from, Math.ceil((end - from) / 4));
  };

  for (let next = after < through ? read(after, MAX_SPAN) : undefined; next !== undefined;) {
    const { end, packed } = await next;
    next = end < through ? read(end, MAX_SPAN) : undefined;
    // Should the visit throw, nobody will wait for this one.
    next?.catch(() => {});
    // A turn, in which that query is sent.
    await nextTurn();
    const texts = unpack(packed);
    for (let at = 0; at < texts.length; at += 3) {
      visit({
        sequence: Number(texts[at]),
        record: JSON.parse(texts[at + 1] ?? "") as DecisionRecord,
        params: texts[at + 2] || undefined,
      });
    }
  }
}
