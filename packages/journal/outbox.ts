import type { Sql } from "#db/database";
import { type Author, type Change, changeEntry, packEntries } from "./entry.ts";
import { toStateWrite, type Write } from "./state.ts";

/**
 * Journals a change from inside the transaction that makes it. Once that commits, the next commit of the organisation
 * chains the record and sees the writes. They are written blindly, so each key must have this service as its only
 * writer, and the transaction must hold a lock that orders it against others that write the same key.
 */
export async function journalChange(
  sql: Sql,
  org: string,
  change: Change,
  author: Author,
  writes: readonly Write[] = [],
): Promise<void> {
  const at = Date.now();
  await sql.query(
    "insert into journal.outbox (org, at, columns, writes) values ($1, $2, $3, $4)",
    [
      org,
      new Date(at),
      packEntries([changeEntry(change, author, at)]),
      writes.length === 0 ? null : JSON.stringify(writes.map(toStateWrite)),
    ],
    "journal-change",
  );
}
