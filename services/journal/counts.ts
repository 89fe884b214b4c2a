import type { MessageInitShape } from "@bufbuild/protobuf";
import { SEGMENT } from "#audit/postings";
import { reportOf, type Steps, timelineOf } from "#audit/report";
import { Counts, secondsOf, Tally } from "#audit/tally";
import type { Sql } from "#db/database";
import { type Range, readColumns } from "#journal/columns";
import type { ReportSchema, TimelineSchema } from "#proto/audit";
import { type Filter, indexedThrough } from "./find.ts";
import { millisecondsOf, rangeOf } from "./segments.ts";

const SEGMENTS_AT_ONCE = 32;

export async function countReport(
  sql: Sql,
  org: string,
  head: number,
  { since = Number.MIN_SAFE_INTEGER, until = Number.MAX_SAFE_INTEGER }: Filter,
): Promise<MessageInitShape<typeof ReportSchema>> {
  const tally = new Tally();
  for await (const part of partsOf(sql, org, head, since, until, "tally")) {
    if (typeof part === "string") {
      tally.addStored(part);
      continue;
    }
    const columns = await readColumns(sql, org, part, ["at", "agent", "verdict", "ruling"]);
    const at = millisecondsOf(columns);
    const verdict = at.map((time, index) => (time >= since && time < until ? (columns.verdict[index] ?? "") : ""));
    tally.addRecords({ ...columns, at, verdict });
  }
  return reportOf(tally);
}

export async function countTimeline(
  sql: Sql,
  org: string,
  head: number,
  steps: Steps,
): Promise<MessageInitShape<typeof TimelineSchema>> {
  const counts = new Counts<number>();
  const startOf = (second: number): number => Math.floor(second / steps.step) * steps.step;
  for await (const part of partsOf(sql, org, head, steps.from * 1000, steps.to * 1000, "seconds")) {
    if (typeof part === "string") {
      counts.addAll(JSON.parse(part) as number[], startOf);
      continue;
    }
    const columns = await readColumns(sql, org, part, ["at", "verdict"]);
    counts.addAll(secondsOf({ ...columns, at: millisecondsOf(columns) }).toJSON(), startOf);
  }
  return timelineOf(counts, steps);
}

/** The stored counts of each segment inside a period, and the ranges at its edges that must be counted afresh. */
async function* partsOf(
  sql: Sql,
  org: string,
  head: number,
  since: number,
  until: number,
  column: "tally" | "seconds",
): AsyncGenerator<string | Range> {
  const indexed = await indexedThrough(sql, org);
  for (let low = 0; ;) {
    const segments = await sql.query<{ number: number; counts: string | null }>(
      `select number, case when earliest >= $4 and latest < $5 then ${column} end as counts from journal.segments
       where org = $1 and number >= $2 and number < $3 and latest >= $4 and earliest < $5
       order by number limit ${SEGMENTS_AT_ONCE}`,
      [org, low, indexed / SEGMENT, since, until],
    );
    for (const { number, counts } of segments) {
      yield counts ?? rangeOf(number);
      low = number + 1;
    }
    if (segments.length < SEGMENTS_AT_ONCE) break;
  }
  for (let above = indexed; above < head; above += SEGMENT) yield { above, through: Math.min(head, above + SEGMENT) };
}
