import type { Checkpoint } from "#audit/checkpoint";
import { SEGMENT } from "#audit/postings";
import { RESTORE_FILE, type RestoreOrder } from "#audit/restore-order";
import type { Database, Sql } from "#db/database";
import { type Approval, approvalKey } from "#engine/approval";
import { journalChange } from "#journal/outbox";
import { storedText } from "#journal/stored";
import type { Log } from "#telemetry/log";
import { hashesAt } from "./chain.ts";
import { takeInOutbox } from "./commit.ts";
import { headOf } from "./find.ts";
import type { Folder } from "./folder.ts";

/**
 * Accepts a database that was restored from a backup, if `audit restore` has asked for that. Every organisation is
 * treated, since one whose checkpoints all match may still have lost its last seconds. Each step can be repeated.
 */
export async function carryOutRestore(database: Database, folder: Folder, log: Log): Promise<void> {
  const text = await folder.read(RESTORE_FILE);
  if (text === undefined) return;
  const order = JSON.parse(text) as RestoreOrder;
  const stored = await database.query<{ org: string }>("select org from journal.heads");
  for (const org of new Set([...stored.map((row) => row.org), ...(await folder.orgs())])) {
    const last = await folder.latest(org);
    await database.transaction((sql) => restoreOrg(sql, org, order, last));
    await takeInOutbox(database, org);
    if (last === undefined) continue;
    await folder.retire(org, order.id, async (batch) => {
      const hashes = await hashesAt(database, org, batch);
      return batch.filter(({ hash }, index) => hash === hashes[index]);
    });
  }
  await folder.remove(RESTORE_FILE);
  log.warn({ id: order.id }, "accepted a restored database: the gap is journaled and open approvals have expired");
}

async function restoreOrg(sql: Sql, org: string, order: RestoreOrder, last: Checkpoint | undefined): Promise<void> {
  const first = await sql.query("insert into journal.restores values ($1, $2) on conflict do nothing returning 1", [
    order.id,
    org,
  ]);
  if (first.length === 0) return;
  // The commits' lock, held to the end of the transaction.
  await takeInOutbox(sql, org);
  const head = await headOf(sql, org);
  await sql.query(
    `with head as (update journal.heads set mark = journal.new_mark() where org = $1 returning mark),
       state as (update journal.state set version = (select mark from head) where org = $1),
       segments as (delete from journal.segments where org = $1 and number >= $2::bigint / ${SEGMENT}),
       published as (update journal.published set sequence = least(sequence, $2) where org = $1)
     delete from journal.checkpoints c where org = $1 and sequence > 0 and hash is distinct from
       (select encode(r.hash, 'hex') from journal.records r where r.org = $1 and r.sequence = c.sequence)`,
    [org, head],
  );

  // Only open approvals fall due. Any of them may have been used, denied or withdrawn in what was lost.
  const open = await sql.query<{ value: string }>(
    "select value from approvals.holds where org = $1 and due_at is not null order by key",
    [org],
  );
  const data = {
    restored_through: head,
    lost_at_least: Math.max(0, (last?.sequence ?? 0) - head),
    last_checkpoint: last === undefined ? null : { ...last },
    approvals_expired: open.length,
    ordered_at: order.at,
    reason: order.reason === undefined ? null : storedText(order.reason),
  };
  await journalChange(sql, org, { type: "journal.restored", data }, {});
  for (const { value } of open) {
    const approval: Approval = { ...(JSON.parse(value) as Approval), state: "expired", escalatesAt: undefined };
    const about = { agent: { name: approval.agent }, action_id: approval.actionId };
    const told = { id: approval.id, state: approval.state, reason: "restored" };
    await journalChange(sql, org, { type: "approval.expired", ...about, data: told }, {}, [
      { key: approvalKey(approval.id), value: approval },
    ]);
  }
  await takeInOutbox(sql, org);
}
