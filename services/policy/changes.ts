import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Sql } from "#db/database";
import type { ChangesRequest, ChangesSchema } from "#proto/snapshot";

const PAGE_BYTES = 2 * 1024 * 1024;
const PAGE_ROWS = 5000;

interface Row {
  id: string;
  org_revision: number;
  token: string;
  definition: string | null;
  head: number;
}

/** The latest version of everything that changed after a revision. A page has at least one, however large. */
export async function changesSince(
  sql: Sql,
  asked: Pick<ChangesRequest, "org" | "revision" | "token">,
): Promise<MessageInitShape<typeof ChangesSchema>> {
  const { org } = asked;
  const known =
    asked.revision === 0 ||
    (
      await sql.query("select from policy.versions where org = $1 and org_revision = $2 and token = $3", [
        org,
        asked.revision,
        asked.token,
      ])
    ).length > 0;
  const from = known ? asked : { revision: 0, token: "" };
  const rows = await sql.query<Row>(
    `select id, org_revision, token, definition, (select revision from policy.books where org = $1) as head from (
       select *, sum(octet_length(definition)) over (order by org_revision rows between unbounded preceding and 1 preceding) as before
       from (
         select id, org_revision, token, case when not removed then definition end as definition from policy.versions
         where org = $1 and org_revision > $2 and latest order by org_revision limit $3
       ) changed
     ) sized where coalesce(before, 0) < $4 order by org_revision`,
    [org, from.revision, PAGE_ROWS, PAGE_BYTES],
  );
  const last = rows.at(-1);
  return {
    reset: !known,
    saved: rows.flatMap((row) => row.definition ?? []),
    removedIds: rows.flatMap((row) => (row.definition === null ? row.id : [])),
    revision: last?.org_revision ?? from.revision,
    token: last?.token ?? from.token,
    hasMore: last !== undefined && last.org_revision < last.head,
  };
}
