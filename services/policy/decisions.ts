import type { Sql } from "#db/database";
import { readPieces } from "#journal/columns";
import type { DecisionRecord } from "#journal/record";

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

/** Visits the decisions of a stretch in order. */
export async function eachDecision(
  sql: Sql,
  org: string,
  { after, through }: Stretch,
  withParams: boolean,
  visit: (decision: StoredDecision) => void,
): Promise<void> {
  const names = ["sequence", "type", "record", ...(withParams ? (["params"] as const) : [])] as const;
  for await (const piece of readPieces(sql, org, { above: after, through }, names)) {
    for (let index = 0; index < piece.count; index++) {
      if (piece.type[index] !== "decision") continue;
      visit({
        sequence: Number(piece.sequence[index]),
        record: JSON.parse(piece.record[index] ?? "") as DecisionRecord,
        params: (withParams && piece.params[index]) || undefined,
      });
    }
  }
}
