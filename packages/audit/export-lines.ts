import type { Checkpoint, PublicKey } from "./checkpoint.ts";
import type { Stored } from "./verifier.ts";

export const EXPORT_FORMAT = "interlock-journal/1";

/** Any line of an export but a record's. */
export type Note =
  { format: string; org: string; keys: PublicKey[] } | { checkpoint: Checkpoint } | { seal: Checkpoint };

export function noteLine(note: Note): string {
  return `${JSON.stringify(note)}\n`;
}

/** The record comes last and as it was hashed, so that it is both plain JSON and exact. */
export function recordLine({ sequence, hash, record, salt, params, erasedBy }: Stored): string {
  const kept = params === undefined ? "" : `,"salt":${JSON.stringify(salt ?? "")},"params":${JSON.stringify(params)}`;
  const erased = erasedBy === undefined ? "" : `,"erased_by":${erasedBy}`;
  return `{"sequence":${sequence},"hash":"${hash}"${kept}${erased},"record":${record}}\n`;
}

/** Inside a JSON string its quotes would be escaped, so the first of these is the member itself. */
const RECORD = ',"record":';
const START = /^\{"sequence":(\d+),"hash":"(\w+)"(?:,"salt":"([\w-]*)","params":|,"erased_by":(\d+))?/;

/** Undefined for anything but what `recordLine` writes: a member that was slipped in would be shown and not checked. */
export function readRecordLine(line: string): Stored | undefined {
  const [start, sequence, hash = "", salt, erasedBy] = START.exec(line) ?? [];
  if (start === undefined || !line.endsWith("}")) return undefined;
  const recordAt = line.indexOf(RECORD, start.length);
  if (recordAt < 0 || (salt === undefined && recordAt !== start.length)) return undefined;
  const params = salt === undefined ? undefined : parseOrNull(line.slice(start.length, recordAt));
  if (params !== undefined && typeof params !== "string") return undefined;
  const record = line.slice(recordAt + RECORD.length, -1);
  return { sequence: Number(sequence), hash, record, salt, params, erasedBy: erasedBy ? Number(erasedBy) : undefined };
}

export function parseOrNull(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** A record as `GET /v1/journal` shows it. */
export function shownRecord({ sequence, hash, record, params, erasedBy }: Stored): string {
  const beside = params ? `,"params":${params}` : erasedBy === undefined ? "" : `,"erased_by":${erasedBy}`;
  return `{"sequence":${sequence},"hash":"${hash}",${record.slice(1, -1)}${beside}}`;
}
