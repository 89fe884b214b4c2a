import { SEPARATOR } from "#core/packed";
import type { Sql } from "#db/database";
import type { Range } from "./find.ts";

/** A text for each record; null reads as the empty text. */
export const COLUMNS = {
  sequence: "sequence::text",
  /** In microseconds, which is all that the column can hold. */
  at: "(date_part('epoch', at) * 1e6)::bigint::text",
  hash: "encode(hash, 'hex')",
  record: "record",
  salt: "salt",
  params: "params",
  erasedBy: "erased_by::text",
  topics: "topics::text",
  type: "type",
  actor: "actor",
  agent: "agent",
  tool: "tool",
  verdict: "verdict",
  ruleId: "array_to_string(rule_ids, E'\\x1f')",
  ruleCount: "cardinality(rule_ids)::text",
  sessionId: "session_id",
  actionId: "action_id",
  /** Only a decision's own `digest` can be the last: after it, no key is a caller's. See `Counted`. */
  ruling: `case when verdict is not null then split_part(record, ',"digest":"', -1) end`,
} as const;
export type Column = keyof typeof COLUMNS;

export type Columns<Name extends Column> = Record<Name, string[]> & { count: number };

/**
 * Reads a range of records column by column, which costs a fraction of reading rows. A column is longer than `count`
 * if a value in it holds the separator, which none that the journal wrote does.
 */
export async function readColumns<Name extends Column>(
  sql: Sql,
  org: string,
  { above, through }: Range,
  names: readonly Name[],
): Promise<Columns<Name>> {
  const packed = names.map((name) => `string_agg(coalesce(${COLUMNS[name]}, ''), E'\\x1e') as "${name}"`);
  const [row] = await sql.query<Record<Name, string | null> & { count: number }>(
    `select count(*), ${packed.join()} from journal.stretch($1, $2, $3)`,
    [org, above, through],
  );
  const columns = names.map((name) => [name, row?.[name]?.split(SEPARATOR) ?? []]);
  return { ...Object.fromEntries(columns), count: row?.count ?? 0 } as Columns<Name>;
}

/** How far one read can go: until it holds `bytes`, so at least one record. */
export async function fit(sql: Sql, org: string, { above, through }: Range, bytes: number): Promise<number> {
  const [over] = await sql.query<{ sequence: number }>(
    `select sequence from (
       select sequence, sum(octet_length(record) + coalesce(octet_length(params), 0)) over (rows unbounded preceding)
       from journal.stretch($1, $2, $3)
     ) sizes where sum >= $4 limit 1`,
    [org, above, through, bytes],
  );
  return over?.sequence ?? through;
}

/** Small enough to stay in the processor's cache and among short-lived objects. */
const READ_BYTES = 1024 * 1024;

/** Reads a range of any size in pieces, each while the one before is being worked on. */
export async function* readPieces<Name extends Column>(
  sql: Sql,
  org: string,
  range: Range,
  names: readonly Name[],
): AsyncGenerator<Columns<Name> & Range> {
  const ahead = <Value>(promise: Promise<Value>): Promise<Value> => {
    // A caller that stops early never awaits it.
    promise.catch(() => {});
    return promise;
  };
  const endAfter = async (above: number): Promise<number> =>
    above < range.through ? fit(sql, org, { above, through: range.through }, READ_BYTES) : above;
  const read = async (piece: Range): Promise<Columns<Name> & Range> =>
    Object.assign(await readColumns(sql, org, piece, names), piece);

  let above = range.above;
  let end = ahead(endAfter(above));
  let reading: Promise<Columns<Name> & Range> | undefined;
  while (above < range.through) {
    const through = await end;
    const next = ahead(read({ above, through }));
    end = ahead(endAfter((above = through)));
    if (reading !== undefined) yield await reading;
    reading = next;
  }
  if (reading !== undefined) yield await reading;
}
