import { page, type Page, withinBytes } from "#api/page";
import { InterlockError } from "#core/errors";
import type { Sql } from "#db/database";
import type { InForceRequest, VersionsRequest } from "#proto/rules";
import type { Kind, Summary } from "./draft.ts";

/** A row of `policy.versions`. */
export interface Version extends Listed {
  definition: string;
  group_ids: string[];
  counter_keys: string[];
}

/** A version as lists read it, in which a policy's source is left empty. */
export interface Listed {
  id: string;
  revision: number;
  kind: Kind;
  removed: boolean;
  saved_at: string;
  saved_by: string;
  source: string;
  summary: Summary;
  rule_count: number;
}

const BRIEF_COLUMNS = ["id", "revision", "kind", "removed", "saved_at", "saved_by", "summary", "rule_count"] as const;
export const VERSION_COLUMNS = [...BRIEF_COLUMNS, "source", "definition", "group_ids", "counter_keys"] as const;
const LISTED = `${BRIEF_COLUMNS.join()}, case kind when 'rule' then source else '' end as source`;

export async function findLatest(sql: Sql, org: string, id: string): Promise<Version | undefined> {
  const [version] = await sql.query<Version>(
    `select ${VERSION_COLUMNS.join()} from policy.versions
     where org = $1 and kind in ('rule', 'policy') and id = $2 and latest`,
    [org, id],
  );
  return version;
}

/** That revision of a policy; or without one, the last before the latest that put a text in force. */
export async function findEarlier(sql: Sql, org: string, id: string, revision: number | undefined): Promise<Version> {
  const [version] = await sql.query<Version>(
    `select ${VERSION_COLUMNS.join()} from policy.versions
     where org = $1 and id = $2 and kind = 'policy' and coalesce(revision = $3, not latest and not removed)
     order by revision desc limit 1`,
    [org, id, revision],
  );
  if (version !== undefined) return version;
  throw new InterlockError(
    "not_found",
    `no policy with that id has ${revision === undefined ? "an earlier" : "that"} revision`,
  );
}

export function listInForce(
  sql: Sql,
  org: string,
  kind: Kind,
  request: Partial<Omit<InForceRequest, "$typeName">>,
): Promise<Page<Listed>> {
  const { limit, after, at, mode, search } = request;
  const [beyond, order] = request.order === "desc" ? ["<", "desc"] : [">", "asc"];
  const range = `from policy.versions where org = $1 and kind = $2 and ($3::text is null or id ${beyond} $3)`;
  const inForce =
    at === undefined
      ? `select ${LISTED} ${range} and latest`
      : `select distinct on (id) ${LISTED} ${range} and saved_at <= $7 order by id ${order}, revision desc`;
  // A rule's source is JSON, where quotes are escaped. It is searched as text: PostgreSQL's JSON refuses some strings.
  const query = `select * from (${inForce}) listed
    where not removed and ($5::text is null or summary ->> 'mode' = $5)
      and ($6::text is null or strpos(lower(concat_ws(' ', id, summary ->> 'name', replace(source, '\\"', '"'))), lower($6)) > 0)
    order by id ${order} limit $4`;
  const time = at === undefined ? [] : [new Date(at)];
  return boundedPage(limit, (count) => sql.query<Listed>(query, [org, kind, after, count, mode, search, ...time]));
}

export async function listVersions(
  sql: Sql,
  org: string,
  kind: Kind,
  { id, limit, after }: VersionsRequest,
): Promise<Page<Listed>> {
  if (after !== undefined && !/^\d{1,9}$/.test(after)) throw new InterlockError("invalid", "after: must be a revision");
  const versions = await boundedPage(limit, (count) =>
    sql.query<Listed>(
      `select ${LISTED} from policy.versions
       where org = $1 and kind = $2 and id = $3 and revision > $4 order by revision limit $5`,
      [org, kind, id, after ?? 0, count],
    ),
  );
  if (versions.data.length === 0 && after === undefined)
    throw new InterlockError("not_found", `there is no ${kind} with that id`);
  return versions;
}

async function boundedPage(
  limit: number | undefined,
  fetch: (count: number) => Promise<Listed[]>,
): Promise<Page<Listed>> {
  return withinBytes(await page(limit, fetch));
}
