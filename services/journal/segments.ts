import { postingsOf, SEGMENT } from "#audit/postings";
import { secondsOf, Tally } from "#audit/tally";
import type { Sql } from "#db/database";
import { type Range, readColumns } from "#journal/columns";

const INDEXED = ["at", "type", "actor", "agent", "tool", "verdict", "ruleId", "sessionId", "ruling"] as const;
type Indexed = Record<(typeof INDEXED)[number], string[]>;

const GIVEN_POSTINGS =
  "(select n - 1 as bucket, terms from jsonb_array_elements($7) with ordinality p(terms, n)) given";

export function rangeOf(segment: number): Range {
  return { above: segment * SEGMENT, through: (segment + 1) * SEGMENT };
}

export function millisecondsOf({ at }: { at: string[] }): number[] {
  let last = "";
  let value = 0;
  return at.map((micros) => (micros === last ? value : (value = Math.floor(Number((last = micros)) / 1000))));
}

/** The next segment of each organisation that has a full one waiting. */
export function segmentsDue(sql: Sql): Promise<{ org: string; number: number }[]> {
  return sql.query(
    `select org, number from journal.heads h cross join lateral (
       select coalesce(max(number) + 1, 0) as number from journal.segments s where s.org = h.org
     ) next where sequence >= (number + 1)::bigint * ${SEGMENT}`,
    [],
    "segments-due",
  );
}

/** Writes a segment's counts and postings in one statement. Replicas that both do so write the same. */
export async function indexSegment(sql: Sql, org: string, number: number): Promise<void> {
  const columns = await readColumns(sql, org, rangeOf(number), INDEXED);
  if (columns.count !== SEGMENT) throw new Error(`records are missing from segment ${number} of ${org}`);
  await sql.query(
    `with segment as (
       insert into journal.segments values ($1, $2, $3, $4, $5, $6) on conflict do nothing returning org, number
     ) insert into journal.postings select org, bucket, number, terms from segment, ${GIVEN_POSTINGS}`,
    valuesOf(org, number, columns),
  );
}

/**
 * Checks each stored segment against the records that a verification reads anyway. Give the function that it returns
 * every piece past `above`, in order; it answers with the range of a segment that does not match them.
 */
export async function segmentChecker(
  sql: Sql,
  org: string,
  { above, through: indexed }: Range,
): Promise<(piece: Indexed) => Promise<Range | undefined>> {
  let number = Math.floor(above / SEGMENT);
  const held: Indexed = await readColumns(sql, org, { above: number * SEGMENT, through: above }, INDEXED);
  return async (piece) => {
    if (rangeOf(number).through > indexed) return undefined;
    for (const name of INDEXED) held[name].push(...piece[name]);
    for (; held.at.length >= SEGMENT && rangeOf(number).through <= indexed; number++) {
      const columns = Object.fromEntries(INDEXED.map((name) => [name, held[name].splice(0, SEGMENT)])) as Indexed;
      if (!(await segmentIsTrue(sql, valuesOf(org, number, columns)))) return rangeOf(number);
    }
    return undefined;
  };
}

async function segmentIsTrue(sql: Sql, values: unknown[]): Promise<boolean> {
  const same = await sql.query(
    `select from journal.segments where (org, number, earliest, latest, seconds, tally) = ($1, $2, $3, $4, $5, $6)
     and not exists (
       select from ${GIVEN_POSTINGS} where terms is distinct from
         (select p.terms from journal.postings p where p.org = $1 and p.bucket = given.bucket and p.segment = $2)
     )`,
    values,
  );
  return same.length === 1;
}

function valuesOf(org: string, number: number, columns: Indexed): unknown[] {
  const counted = { ...columns, at: millisecondsOf(columns) };
  return [
    org,
    number,
    Math.min(...counted.at),
    Math.max(...counted.at),
    JSON.stringify(secondsOf(counted)),
    JSON.stringify(new Tally().addRecords(counted)),
    `[${postingsOf(columns).join()}]`,
  ];
}
