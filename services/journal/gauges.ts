import type { Sql } from "#db/database";
import { gauge } from "#telemetry/metrics";

/** The age of the oldest record past a place, which `table` gives for each chain. An idle chain has none, so is at 0. */
async function oldestPast(sql: Sql, table: "published" | "checkpoints"): Promise<number> {
  const [row] = await sql.query<{ seconds: number }>(`
    select greatest(extract(epoch from now() - min(next.at)), 0)::float8 as seconds from journal.heads h, lateral (
      select at from journal.records r where r.org = h.org
        and r.sequence > (select coalesce(max(sequence), 0) from journal.${table} t where t.org = h.org)
      order by r.sequence limit 1
    ) next`);
  return row?.seconds ?? 0;
}

export function watchJournal(sql: Sql): void {
  gauge("interlock.event.lag.seconds", () => oldestPast(sql, "published"), { consumer: "stream" });
  gauge("interlock.checkpoint.age.seconds", () => oldestPast(sql, "checkpoints"));
}
