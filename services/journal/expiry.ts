import type { Sql } from "#db/database";

const ROWS_AT_ONCE = 5000;

/**
 * Deletes state that has expired, such as idle sessions. Such a row already means the same as an absent one, so this
 * needs no commit; the hour's grace keeps that true for a replica whose clock is behind.
 */
export async function deleteExpiredState(sql: Sql): Promise<void> {
  let deleted: object[];
  do {
    deleted = await sql.query(
      `delete from journal.state where (org, key) in (
         select org, key from journal.state where expires_at < now() - interval '1 hour' limit $1 for update skip locked
       ) returning 1`,
      [ROWS_AT_ONCE],
    );
  } while (deleted.length === ROWS_AT_ONCE);
}
