import type { Checkpoint } from "#audit/checkpoint";
import { firstHash } from "#audit/link";
import type { Sql } from "#db/database";
import type { Range } from "#journal/columns";

/** A place in a chain. */
export type Place = Pick<Checkpoint, "sequence" | "hash">;

export async function readHead(sql: Sql, org: string): Promise<Place> {
  const [head] = await sql.query<Place>(
    "select sequence, encode(hash, 'hex') as hash from journal.heads where org = $1",
    [org],
  );
  return head ?? { sequence: 0, hash: firstHash(org) };
}

/** The hash that the database has at each place; empty where it has no record. */
export async function hashesAt(sql: Sql, org: string, places: readonly { sequence: number }[]): Promise<string[]> {
  const rows = await sql.query<{ hash: string | null }>(
    `select case when wanted = 0 then $3 else
       (select encode(hash, 'hex') from journal.records where org = $1 and sequence = wanted) end as hash
     from unnest($2::bigint[]) with ordinality w(wanted, place) order by place`,
    [org, places.map(({ sequence }) => sequence), firstHash(org)],
  );
  return rows.map(({ hash }) => hash ?? "");
}

/** The database's copy. */
export function storedCheckpoints(sql: Sql, org: string, { above, through }: Range): Promise<Checkpoint[]> {
  return sql.query(
    `select org, sequence, hash, at, key_id, signature from journal.checkpoints
     where org = $1 and sequence > $2 and sequence <= $3 order by sequence`,
    [org, above, through],
  );
}
