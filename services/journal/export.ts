import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Checkpoint } from "#audit/checkpoint";
import { EXPORT_FORMAT, noteLine, parseOrNull, recordLine } from "#audit/export-lines";
import { InterlockError } from "#core/errors";
import type { Sql } from "#db/database";
import { type Range, readPiece } from "#journal/columns";
import type { ExportPartSchema } from "#proto/audit";
import { storedCheckpoints } from "./chain.ts";
import { listedKeys } from "./signing-keys.ts";
import { STORED, storedAt } from "./verify.ts";

/** Of the usual size, this many make one piece. */
const PART_RECORDS = 1024;

export interface Lines {
  text: string;
  through: number;
  /** The latest erasure that these records name. */
  erasedBy: number;
}

/** Where an export ends. */
export interface End {
  sequence: number;
  seal?: Checkpoint | undefined;
}

interface Cursor extends End {
  above: number;
}

export async function readLines(sql: Sql, org: string, range: Range): Promise<Lines> {
  const { piece: columns } = await readPiece(sql, org, range, STORED, PART_RECORDS);
  const checkpoints = await storedCheckpoints(sql, org, columns);
  const lines = { text: "", through: columns.through, erasedBy: 0 };
  checkpoints.reverse();
  for (let index = 0; index < columns.count; index++) {
    const stored = storedAt(columns, index);
    lines.text += recordLine(stored);
    lines.erasedBy = Math.max(lines.erasedBy, stored.erasedBy ?? 0);
    for (let due = checkpoints.at(-1); due && due.sequence <= stored.sequence; due = checkpoints.at(-1)) {
      lines.text += noteLine({ checkpoint: due });
      checkpoints.pop();
    }
  }
  return lines;
}

export interface ExportSource {
  end(): Promise<End>;
  lines(range: Range): Promise<Lines>;
}

/** The cursor carries the export's end and seal, so any replica can go on with it. A forged one verifies nowhere. */
export async function exportPart(
  sql: Sql,
  org: string,
  given: string | undefined,
  source: ExportSource,
): Promise<MessageInitShape<typeof ExportPartSchema>> {
  const { above, ...planned } = given === undefined ? { above: 0, ...(await source.end()) } : readCursor(given);
  const header = given === undefined ? noteLine({ format: EXPORT_FORMAT, org, keys: await listedKeys(sql) }) : "";
  const { text, through, erasedBy } = await source.lines({ above, through: planned.sequence });
  // An erasure made since the export began must be in it, or the missing parameters would be unaccounted for.
  const end = erasedBy > planned.sequence ? await source.end() : planned;
  const last = through >= end.sequence;
  return {
    text: header + text + (last && end.seal ? noteLine({ seal: end.seal }) : ""),
    cursor: last ? undefined : Buffer.from(JSON.stringify({ ...end, above: through })).toString("base64url"),
    through: BigInt(through),
    head: BigInt(end.sequence),
    sealed: end.seal !== undefined,
  };
}

function readCursor(text: string): Cursor {
  const cursor = parseOrNull(Buffer.from(text, "base64url").toString()) as Cursor | null;
  if (cursor !== null && Number.isSafeInteger(cursor.above) && Number.isSafeInteger(cursor.sequence)) return cursor;
  throw new InterlockError("invalid", "cursor: must be the one that the part before gave");
}
