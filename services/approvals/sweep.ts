import { stepOfClock } from "#approvals/circuit";
import type { Sql } from "#db/database";
import { type Approval, approvalKey } from "#engine/approval";
import type { Ledger } from "#journal/ledger";
import { takeStep } from "./steps.ts";
import { PARAMS, parseApproval, readActions } from "./store.ts";

/** The organisation's decisions wait while one batch commits. */
const BATCH = 200;

/**
 * Writes down and journals the expiries and escalations that are due. Nothing else depends on it, since every read and
 * answer goes by the clock. Where two replicas take the same approval, the second finds nothing left to do.
 */
export async function sweep(sql: Sql, ledgerOf: (org: string) => Ledger, stopping: AbortSignal): Promise<void> {
  for (let more = true; more && !stopping.aborted;) {
    const rows = await sql.query<{ org: string; value: string }>(
      "select org, value from approvals.holds where due_at <= $1 order by due_at limit $2",
      [new Date(), BATCH],
    );
    const orgs = [...new Set(rows.map(({ org }) => org))];
    const dueIn = (org: string): Approval[] => rows.filter((row) => row.org === org).map(parseApproval);
    await Promise.all(orgs.map((org) => advance(sql, org, ledgerOf(org), dueIn(org))));
    more = rows.length === BATCH;
  }
}

async function advance(sql: Sql, org: string, ledger: Ledger, due: readonly Approval[]): Promise<void> {
  const actions = await readActions(sql, org, due, PARAMS.none);
  await ledger.transact({}, (transaction) => {
    for (const { id } of due) {
      const written = transaction.get(approvalKey(id));
      const step = written && stepOfClock(written, transaction.now);
      if (step !== undefined) takeStep(transaction, step, actions.get(id));
    }
  });
}
