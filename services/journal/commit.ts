import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { asBuffer } from "#core/packed";
import type { Sql } from "#db/database";
import { packEntries } from "#journal/entry";
import { type CommitRequest, CommitRequestSchema, type CommitResponseSchema } from "#proto/journal";

interface Row {
  outcome: string;
  first_sequence: number | null;
  mark_before: string;
  mark_after: string;
  moved: { key: string; version: string; value: string | null }[] | null;
  earlier: { sequence: number; record: string }[] | null;
}

const NO_COLUMNS = packEntries([]).map((column) => Buffer.from(column));
const COLUMN_PARAMETERS = NO_COLUMNS.map((_, index) => `$${index + 12}::text`).join();
const COMMIT = `select * from journal.commit($1, $2, $3, $4, $5, $6, to_timestamp($7::float8 / 1000), $8, $9,
  timestamptz 'epoch' + $10::float8 * interval '1 millisecond', $11, ${COLUMN_PARAMETERS})`;

/** The packed lists go from the wire to PostgreSQL as they are: this process does no work per record. */
export async function commit(sql: Sql, request: CommitRequest): Promise<MessageInitShape<typeof CommitResponseSchema>> {
  const [row] = await sql.query<Row>(
    COMMIT,
    [
      request.org,
      asBuffer(request.keys),
      asBuffer(request.versions),
      request.verifiedAt,
      request.writes.length === 0 ? null : JSON.stringify(request.writes),
      request.superseded,
      request.deadline,
      request.writer,
      request.claimTurn,
      request.at,
      request.keepsMark,
      ...request.columns.map(asBuffer),
    ],
    "commit",
  );
  if (row === undefined) throw new Error("journal.commit returned no row");
  return {
    outcome: row.outcome,
    firstSequence: BigInt(row.first_sequence ?? 0),
    markBefore: row.mark_before,
    markAfter: row.mark_after,
    moved: row.moved?.map(({ key, version, value }) => ({ key, version, value: value ?? undefined })),
    earlier: row.earlier?.map(({ sequence, record }) => ({ sequence: BigInt(sequence), record })),
  };
}

/** Chains whatever waits in the organisation's outbox. A query calls this first, to show every acknowledged change. */
export async function takeInOutbox(sql: Sql, org: string): Promise<void> {
  await commit(sql, create(CommitRequestSchema, { org, columns: NO_COLUMNS }));
}

export async function takeInEveryOutbox(sql: Sql): Promise<void> {
  for (const { org } of await sql.query<{ org: string }>("select distinct org from journal.outbox")) {
    await takeInOutbox(sql, org);
  }
}
