import { bucketOf, type Field, FIELDS, intersect, SEGMENT } from "#audit/postings";
import type { Sql } from "#db/database";
import type { Range } from "#journal/columns";
import { TOPICS } from "#journal/record";

/** Everything that is given must hold. Times are in milliseconds; `until` is excluded. */
export interface Filter extends Partial<Record<Field | "actionId", string>> {
  since?: number;
  until?: number;
  /** Decisions that opened or used this approval. Not indexed: give it with filters that are. */
  approvalId?: string;
  hasParams?: true;
}

export interface Search extends Range {
  descending?: boolean;
  count: number;
}

export interface Found {
  sequence: number;
  recordBytes: number;
  paramsBytes: number;
}

const SEGMENTS_AT_ONCE = 64;
/** Nearly every candidate is a match, so this many seldom leave a page short. */
const LEAST_CANDIDATES = 256;

const CONDITIONS: Record<keyof Filter, (value: string) => string> = {
  type: (value) => `type = ${value}`,
  actor: (value) => `actor = ${value}`,
  agent: (value) => `agent = ${value}`,
  tool: (value) => `tool = ${value}`,
  verdict: (value) => `verdict = ${value}`,
  ruleId: (value) => `${value} = any (rule_ids)`,
  sessionId: (value) => `session_id = ${value}`,
  actionId: (value) => `action_id = ${value}`,
  since: (value) => `at >= ${timeOf(value)}`,
  until: (value) => `at < ${timeOf(value)}`,
  approvalId: (value) => `topics & ${TOPICS.approval} <> 0 and strpos(record, 'id":"' || ${value} || '"') > 0`,
  hasParams: (value) => `(params is not null) = ${value}`,
};

export function timeOf(milliseconds: string): string {
  return `(timestamptz 'epoch' + ${milliseconds}::float8 * interval '1 millisecond')`;
}

export async function headOf(sql: Sql, org: string): Promise<number> {
  const [head] = await sql.query<{ sequence: number }>("select sequence from journal.heads where org = $1", [org]);
  return head?.sequence ?? 0;
}

/** The last sequence that segments cover. */
export async function indexedThrough(sql: Sql, org: string): Promise<number> {
  const [last] = await sql.query<{ number: number }>(
    "select number from journal.segments where org = $1 order by number desc limit 1",
    [org],
  );
  return ((last?.number ?? -1) + 1) * SEGMENT;
}

/** The first matches in the order asked for. Postings only say where to look: each record is tested itself. */
export async function find(sql: Sql, org: string, filter: Filter, search: Search): Promise<Found[]> {
  const found: Found[] = [];
  const given = (Object.keys(CONDITIONS) as (keyof Filter)[]).filter((name) => filter[name] !== undefined);
  const tests = given.map((name, index) => ` and ${CONDITIONS[name](`$${index + 5}`)}`).join("");
  const take = async (source: string, extra: unknown, range: Range = search): Promise<boolean> => {
    const rows = await sql.query<Found>(
      `select sequence, octet_length(record) as "recordBytes", coalesce(octet_length(params), 0) as "paramsBytes"
       from ${source} where org = $1 and sequence > $2 and sequence <= $3 ${tests}
       order by sequence ${search.descending ? "desc" : ""} limit ${search.count - found.length}`,
      [org, range.above, range.through, extra, ...given.map((name) => filter[name])],
    );
    return found.push(...rows) === search.count;
  };

  // `offset 0` keeps the planner to the index that is meant, whatever the statistics say.
  if (filter.actionId !== undefined) {
    const byAction = "org || ' ' || action_id = $4 and action_id is not null";
    await take(`(select * from journal.records where ${byAction} offset 0) r`, `${org} ${filter.actionId}`);
    return found;
  }
  const listed = `unnest($4::bigint[]) s(wanted) cross join lateral
    (select * from journal.records where org = $1 and sequence = wanted offset 0) r`;
  for await (const place of placesToLook(sql, org, filter, search)) {
    if (await (Array.isArray(place) ? take(listed, place) : take("journal.records, int4($4::int)", 0, place))) break;
  }
  return found;
}

async function* placesToLook(sql: Sql, org: string, filter: Filter, search: Search): AsyncGenerator<Range | number[]> {
  const { above, through, descending = false, count } = search;
  const indexed = await indexedThrough(sql, org);
  const tail = { above: Math.max(above, indexed), through };
  if (descending && tail.above < through) yield tail;

  const terms = (Object.keys(FIELDS) as Field[]).flatMap((field) =>
    filter[field] === undefined ? [] : [FIELDS[field] + filter[field]],
  );
  const batch = Math.max(count, LEAST_CANDIDATES);
  let candidates: number[] = [];
  let low = Math.floor(above / SEGMENT);
  let high = Math.ceil(Math.min(through, indexed) / SEGMENT) - 1;
  while (low <= high) {
    const segments = await segmentsWith(sql, org, terms, filter, low, high, descending);
    for (const { number, lists } of segments) {
      const start = number * SEGMENT;
      if (descending) high = number - 1;
      else low = number + 1;
      if (terms.length === 0) {
        yield { above: Math.max(above, start), through: Math.min(through, start + SEGMENT) };
        continue;
      }
      const sequences = intersect(lists)
        .map((offset) => start + offset + 1)
        .filter((sequence) => sequence > above && sequence <= through);
      candidates = candidates.concat(descending ? sequences.reverse() : sequences);
      while (candidates.length >= batch) yield candidates.splice(0, batch);
    }
    if (segments.length < SEGMENTS_AT_ONCE) break;
  }
  if (candidates.length > 0) yield candidates;
  if (!descending && tail.above < through) yield tail;
}

/** The next segments that touch the period and have every term, with each term's offsets. */
function segmentsWith(
  sql: Sql,
  org: string,
  terms: readonly string[],
  { since, until }: Filter,
  low: number,
  high: number,
  descending: boolean,
): Promise<{ number: number; lists: string[] }[]> {
  const joins = terms.map(
    (term, index) => `cross join lateral (
      select terms ->> $${index + 6} as list from journal.postings
      where org = $1 and bucket = ${bucketOf(term)} and segment = s.number and terms ? $${index + 6} offset 0) p${index}`,
  );
  return sql.query(
    `select number, array[${terms.map((_, index) => `p${index}.list`).join()}]::text[] as lists
     from (
       select number from journal.segments
       where org = $1 and number between $2 and $3 and (latest < $4) is not true and (earliest >= $5) is not true
       order by number ${descending ? "desc" : ""} offset 0
     ) s ${joins.join(" ")} order by number ${descending ? "desc" : ""} limit ${SEGMENTS_AT_ONCE}`,
    [org, low, high, since, until, ...terms],
  );
}
