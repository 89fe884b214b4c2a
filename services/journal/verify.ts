import { isSigned, type Keyring, keyringOf } from "#audit/checkpoint";
import { LIST_SEPARATOR } from "#audit/postings";
import { type Outcome, parseRecord, type Stored, Verifier } from "#audit/verifier";
import type { Sql } from "#db/database";
import { type Columns, readPieces } from "#journal/columns";
import { queryColumnsOf } from "#journal/entry";
import type { JournalRecord } from "#journal/record";
import { hashesAt, type Place, readHead, storedCheckpoints } from "./chain.ts";
import { indexedThrough } from "./find.ts";
import { Folder } from "./folder.ts";
import { readStored } from "./list.ts";
import { segmentChecker } from "./segments.ts";
import { listedKeys } from "./signing-keys.ts";

/** A step ends after about this long, which lets progress show and other organisations have their turn. */
const STEP_MS = 1000;

export const STORED = ["sequence", "hash", "record", "salt", "params", "erasedBy"] as const;
const SHOWN = [
  "at",
  "topics",
  "type",
  "actor",
  "agent",
  "tool",
  "verdict",
  "ruleId",
  "ruleCount",
  "sessionId",
  "actionId",
  "ruling",
] as const;
const ALL = [...STORED, ...SHOWN];
type Piece = Columns<(typeof ALL)[number]>;

export function storedAt(columns: Columns<(typeof STORED)[number]>, index: number): Stored {
  return {
    sequence: Number(columns.sequence[index]),
    hash: columns.hash[index] ?? "",
    record: columns.record[index] ?? "",
    salt: columns.salt[index] || undefined,
    params: columns.params[index] || undefined,
    erasedBy: columns.erasedBy[index] ? Number(columns.erasedBy[index]) : undefined,
  };
}

/** Verifies the records past `after`, whose own hash the step before has verified. */
export async function verifyStep(sql: Sql, org: string, folderPath: string, after: number): Promise<Outcome> {
  const folder = new Folder(folderPath);
  // Whatever vouches for records is read before the head, which therefore cannot be short of it.
  const outside = await folder.latest(org);
  const indexed = await indexedThrough(sql, org);
  const [inside] = await sql.query<{ last: number | null; passed: number | null }>(
    `select (select max(sequence) from journal.checkpoints where org = $1) as last,
       (select max(sequence) from journal.checkpoints where org = $1 and sequence <= $2) as passed`,
    [org, after],
  );
  const head = await readHead(sql, org);
  const reach = Math.max(outside?.sequence ?? 0, inside?.last ?? 0);
  const start = Math.min(after, head.sequence);
  const [hash = ""] = await hashesAt(sql, org, [{ sequence: start }]);
  const verifier = new Verifier(start, hash, inside?.passed ?? 0);

  await checkRecords(sql, org, verifier, head.sequence, indexed);
  const awaited = verifier.awaitedErasures;
  const erasures = await readStored(
    sql,
    org,
    awaited.map((sequence) => ({ sequence })),
    false,
  );
  for (const { sequence, record } of erasures) verifier.settle(sequence, parseRecord(record));
  for (const missing of verifier.awaitedErasures) verifier.settle(missing, undefined);

  const done = verifier.sequence === head.sequence;
  if (done && verifier.fault === undefined) await checkEnd(sql, org, verifier, head, Math.max(reach, indexed));
  if (done || verifier.fault !== undefined) await checkOutsideCopy(sql, org, folder, verifier);
  return verifier.outcome(head.sequence, reach, done);
}

async function checkRecords(sql: Sql, org: string, verifier: Verifier, head: number, indexed: number): Promise<void> {
  const checkSegments = await segmentChecker(sql, org, { above: verifier.sequence, through: indexed });
  const endAt = Date.now() + STEP_MS;
  let keys: Keyring = new Map();
  for await (const piece of readPieces(sql, org, { above: verifier.sequence, through: head }, ALL)) {
    const before = verifier.sequence;
    checkPiece(verifier, piece);
    for (const checkpoint of await storedCheckpoints(sql, org, { above: before, through: verifier.sequence })) {
      if (!keys.has(checkpoint.key_id)) keys = keyringOf((await listedKeys(sql)).map((key) => key.public_key).join(""));
      if (!isSigned("checkpoint", checkpoint, keys)) {
        verifier.fail(checkpoint.sequence, "the signature of its checkpoint is not valid");
      } else if (verifier.match(checkpoint, piece.hash[checkpoint.sequence - before - 1])) {
        verifier.signedThrough = checkpoint.sequence;
        continue;
      }
      return;
    }
    if (verifier.fault !== undefined) return;
    const wrong = await checkSegments(piece);
    if (wrong !== undefined) {
      const first = wrong.above + 1;
      return verifier.fail(first, `the index or the counts of records ${first} to ${wrong.through} do not match them`);
    }
    if (Date.now() > endAt) return;
  }
}

function checkPiece(verifier: Verifier, piece: Piece): void {
  for (let index = 0; index < piece.count && verifier.fault === undefined; index++) {
    const record = verifier.add(storedAt(piece, index));
    const column = record && differingColumn(record, piece, index);
    if (column !== undefined) verifier.fail(verifier.sequence, `the ${column} that queries use is not the record's`);
  }
  if (verifier.fault !== undefined) return;
  if (verifier.sequence < piece.through) verifier.fail(verifier.sequence + 1, "it is missing");
  else if (ALL.some((name) => piece[name].length !== piece.count)) {
    verifier.fail(piece.above + 1, `a column of a record from it to ${piece.through} holds a control character`);
  }
}

let lastTime = { text: "", micros: "" };

function differingColumn(record: JournalRecord, piece: Piece, index: number): string | undefined {
  const due = queryColumnsOf(record);
  if (record.at !== lastTime.text) lastTime = { text: record.at, micros: String(Date.parse(record.at) * 1000) };
  if (piece.at[index] !== lastTime.micros) return "time";
  if (Number(piece.topics[index]) !== due.topics) return "topics";
  if (piece.type[index] !== due.type) return "type";
  if (piece.actor[index] !== due.actor) return "actor";
  if (piece.agent[index] !== (due.agent ?? "")) return "agent";
  if (piece.tool[index] !== (due.tool ?? "")) return "tool";
  if (piece.verdict[index] !== (due.verdict ?? "")) return "verdict";
  if (piece.sessionId[index] !== (due.sessionId ?? "")) return "session id";
  if (piece.actionId[index] !== (due.actionId ?? "")) return "action id";
  const sameRules =
    piece.ruleId[index] === due.ruleIds.join(LIST_SEPARATOR) && Number(piece.ruleCount[index]) === due.ruleIds.length;
  return sameRules ? undefined : "list of rules";
}

async function checkEnd(sql: Sql, org: string, verifier: Verifier, head: Place, vouched: number): Promise<void> {
  const next = head.sequence + 1;
  if (vouched > head.sequence) return verifier.fail(next, `it is missing: the chain once reached record ${vouched}`);
  if (verifier.hash !== head.hash) return verifier.fail(head.sequence, "the chain's head does not have its hash");
  const [stray] = await sql.query<{ sequence: number }>(
    `(select sequence from journal.records where org = $1 and sequence < 1 limit 1) union all
     (select sequence from journal.records where org = $1
      and sequence > coalesce((select sequence from journal.heads where org = $1), 0) order by sequence limit 1)`,
    [org],
  );
  if (stray !== undefined) verifier.fail(Math.max(0, stray.sequence), "it is stored, but is no part of the chain");
}

/** Whoever can rewrite the records can replace the database's checkpoints and keys too. These alone count as signed. */
async function checkOutsideCopy(sql: Sql, org: string, folder: Folder, verifier: Verifier): Promise<void> {
  const sound = Math.min(verifier.sequence, verifier.fault?.sequence ?? Infinity);
  verifier.signedThrough = 0;
  for await (const batch of folder.checkpoints(org)) {
    const passed = batch.filter(({ sequence }) => sequence <= sound);
    const hashes = await hashesAt(sql, org, passed);
    for (const [index, checkpoint] of passed.entries()) {
      if (!verifier.match(checkpoint, hashes[index])) return;
      verifier.signedThrough = Math.max(verifier.signedThrough, checkpoint.sequence);
    }
  }
}
