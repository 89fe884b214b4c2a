import { setImmediate as nextTurn } from "node:timers/promises";
import { SEPARATOR } from "#core/packed";
import type { Sql } from "#db/database";

/** Sequences past `above`, up to and with `through`. */
export interface Range {
  above: number;
  through: number;
}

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

/** A column is longer than `count` if a value in it holds the separator, which none that the journal wrote does. */
export type Columns<Name extends Column> = Record<Name, string[]> & Range & { count: number };

/** Small enough to stay in the processor's cache. Only a piece of one record can be over twice this. */
const PIECE_BYTES = 1024 * 1024;
const FIRST_SPAN = 512;

/** Reads a range column by column, which costs a fraction of reading rows. For columns whose values are short. */
export async function readColumns<Name extends Column>(
  sql: Sql,
  org: string,
  range: Range,
  names: readonly Name[],
): Promise<Columns<Name>> {
  const [row] = await sql.query<Packed<Name>>(packing(names), [org, range.above, range.through]);
  return unpacked(row, range, names);
}

/** Reads as much from the start of a range as makes a piece, trying `span` records first. It says what to try next. */
export async function readPiece<Name extends Column>(
  sql: Sql,
  org: string,
  range: Range,
  names: readonly Name[],
  span: number = FIRST_SPAN,
): Promise<{ piece: Columns<Name>; nextSpan: number }> {
  const { above } = range;
  const through = Math.min(range.through, above + span);
  const sizes = names.some((name) => name === "params") ? "coalesce(octet_length(params), 0)" : "0";
  const [row] = await sql.query<Packed<Name> & { bytes: number; fits: boolean }>(
    `select * from (
       select bytes, bytes <= ${2 * PIECE_BYTES} or $3::bigint - $2::bigint = 1 as fits
       from (select coalesce(sum(octet_length(record) + ${sizes}), 0) as bytes from journal.stretch($1, $2, $3)) sizes
     ) size cross join lateral (${packing(names)} where fits) packed`,
    [org, above, through],
  );
  const nextSpan = Math.max(1, Math.min(8 * span, Math.floor(((through - above) * PIECE_BYTES) / (row?.bytes || 1))));
  if (row?.fits === false) return readPiece(sql, org, range, names, nextSpan);
  return { piece: unpacked(row, { above, through }, names), nextSpan };
}

/** Reads a range of any size in pieces, each while the one before is being worked on. */
export async function* readPieces<Name extends Column>(
  sql: Sql,
  org: string,
  { above, through }: Range,
  names: readonly Name[],
): AsyncGenerator<Columns<Name>> {
  for (let next = above < through ? readPiece(sql, org, { above, through }, names) : undefined; next !== undefined;) {
    const { piece, nextSpan } = await next;
    const rest = { above: piece.through, through };
    next = rest.above < through ? readPiece(sql, org, rest, names, nextSpan) : undefined;
    // A caller that stops early never awaits it.
    next?.catch(() => {});
    // A turn, in which that query is sent.
    await nextTurn();
    yield piece;
  }
}

type Packed<Name extends Column> = Record<Name, string | null> & { count: number };

function packing(names: readonly Column[]): string {
  const packed = names.map((name) => `string_agg(coalesce(${COLUMNS[name]}, ''), E'\\x1e') as "${name}"`);
  return `select count(*), ${packed.join()} from journal.stretch($1, $2, $3)`;
}

function unpacked<Name extends Column>(
  row: Packed<Name> | undefined,
  range: Range,
  names: readonly Name[],
): Columns<Name> {
  const columns = names.map((name) => [name, row?.[name]?.split(SEPARATOR) ?? []]);
  return { ...Object.fromEntries(columns), ...range, count: row?.count ?? 0 } as Columns<Name>;
}
