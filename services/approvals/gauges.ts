import type { Sql } from "#db/database";
import { labelPrefix } from "#engine/approval";
import { gauge } from "#telemetry/metrics";

/** Organisation by organisation, so that it reads a range of the index of labels and no settled approval. */
const PENDING = `
  select coalesce(sum(waiting), 0)::float8 as pending from journal.heads, lateral (
    select count(*) as waiting from approvals.holds
    where holds.org = heads.org and label >= $1 and label < $1 || '~'
  ) each`;

export function watchApprovals(sql: Sql): void {
  gauge("interlock.approvals.pending", async () => {
    const [row] = await sql.query<{ pending: number }>(PENDING, [labelPrefix("pending")]);
    return row?.pending ?? 0;
  });
}
