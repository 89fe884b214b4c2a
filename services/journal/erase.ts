import { setTimeout as sleep } from "node:timers/promises";
import { create } from "@bufbuild/protobuf";
import { ERASED, erasureChange, type Scope, scopeOf } from "#audit/erasure";
import { parseRecord } from "#audit/verifier";
import { InterlockError } from "#core/errors";
import type { Sql } from "#db/database";
import { type Author, changeEntry, packEntries } from "#journal/entry";
import { storedText } from "#journal/stored";
import { CommitRequestSchema } from "#proto/journal";
import { commit } from "./commit.ts";
import { type Filter, find, headOf } from "./find.ts";
import { readStored } from "./list.ts";

const RECORDS_AT_ONCE = 1000;
const COMMIT_MS = 3000;
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

export interface Progress {
  erased: number;
  done: boolean;
}

/** The record comes first, so that no parameters are ever missing unaccounted for. Returns its sequence. */
export async function recordErasure(sql: Sql, org: string, scope: Scope, author: Author): Promise<number> {
  const names = [scope.agent, scope.actionId].filter((name) => name !== undefined);
  if (names.length === 0 && scope.before === undefined) {
    throw new InterlockError("invalid", "say what to erase: give before, agent or action_id");
  }
  if (names.some((name) => storedText(name) !== name)) {
    throw new InterlockError(
      "invalid",
      "a name that holds sensitive data is stored masked: give it as the journal shows it",
    );
  }
  const at = Date.now();
  const before = scope.before && new Date(Math.min(at + 1, Date.parse(scope.before))).toISOString();
  const entry = changeEntry(erasureChange({ ...scope, before }), author, at);
  const columns = packEntries([entry]).map((column) => Buffer.from(column));
  const request = create(CommitRequestSchema, { org, columns, at, deadline: at + COMMIT_MS });
  const { outcome, firstSequence } = await commit(sql, request);
  if (outcome !== "committed") throw new InterlockError("unavailable", "the erasure could not be recorded in time");
  return Number(firstSequence);
}

/** Erases what the record at `sequence` covers, in small steps, until that is done or `stop` says so. */
export async function carryOutErasure(sql: Sql, org: string, sequence: number, stop: () => boolean): Promise<Progress> {
  const [stored] = await readStored(sql, org, [{ sequence }], false);
  const record = parseRecord(stored?.record ?? "");
  const scope = scopeOf(record);
  if (record === undefined || scope === undefined) throw new Error(`record ${sequence} of ${org} is not an erasure`);
  const filter = await filterOf(sql, org, scope);
  let erased = 0;
  for (let above = 0; !stop();) {
    const began = performance.now();
    const found = await find(sql, org, filter, { above, through: sequence - 1, count: RECORDS_AT_ONCE });
    if (found.length === 0) {
      // A record can be chained a little after its time, so the last hour does not count as clean.
      const clean = Math.min(filter.until ?? 0, Date.parse(record.at) - HOUR_MS);
      const everyone = scope.agent === undefined && scope.actionId === undefined;
      await sql.query("insert into journal.erasures values ($1, $2, $3) on conflict do nothing", [
        org,
        sequence,
        everyone ? new Date(Math.max(0, clean)) : null,
      ]);
      return { erased, done: true };
    }
    const [changed] = await sql.query<{ count: number }>(
      `with changed as (
         update journal.records set salt = null, params = null, erased_by = $3
         where org = $1 and sequence = any ($2) and params is not null returning 1
       ) select count(*) from changed`,
      [org, found.map((each) => each.sequence), sequence],
    );
    erased += changed?.count ?? 0;
    above = found.at(-1)?.sequence ?? sequence;
    // Leaves PostgreSQL to the commits half of the time.
    if (found.length === RECORDS_AT_ONCE) await sleep(performance.now() - began);
  }
  return { erased, done: false };
}

/** Finishes the erasures that a request or a replica left unfinished. */
export class Eraser {
  readonly #sql: Sql;
  readonly #stop: () => boolean;
  /** How far each chain has been searched for them. */
  readonly #searched = new Map<string, number>();

  constructor(sql: Sql, stop: () => boolean) {
    this.#sql = sql;
    this.#stop = stop;
  }

  async finish(org: string, head: number): Promise<void> {
    for (let above = this.#searched.get(org) ?? 0; above < head && !this.#stop();) {
      const found = await find(this.#sql, org, { type: ERASED }, { above, through: head, count: RECORDS_AT_ONCE });
      const open = await this.#sql.query<{ sequence: number }>(
        "select unnest($2::bigint[]) as sequence except select sequence from journal.erasures where org = $1 order by 1",
        [org, found.map(({ sequence }) => sequence)],
      );
      for (const { sequence } of open) await carryOutErasure(this.#sql, org, sequence, this.#stop);
      this.#searched.set(org, (above = found.at(-1)?.sequence ?? head));
    }
  }

  /** Writes no record when there is nothing to erase. */
  async retain(org: string, days: number): Promise<void> {
    const scope = { before: new Date(Math.max(0, Date.now() - days * DAY_MS)).toISOString() };
    const search = { above: 0, through: await headOf(this.#sql, org), count: 1 };
    if ((await find(this.#sql, org, await filterOf(this.#sql, org, scope), search)).length === 0) return;
    await carryOutErasure(this.#sql, org, await recordErasure(this.#sql, org, scope, {}), this.#stop);
  }
}

/** INTERLOCK_RETENTION_DAYS. A value that cannot be read must not pass for "keep for ever", nor for "keep nothing". */
export function retentionDays(text: string | undefined): number | undefined {
  if (!text) return undefined;
  if (/^\d+(\.\d+)?$/.test(text) && Number(text) > 0) return Number(text);
  throw new InterlockError("invalid", "INTERLOCK_RETENTION_DAYS must be a number of days above 0, such as 90");
}

async function filterOf(sql: Sql, org: string, { before, agent, actionId }: Scope): Promise<Filter> {
  const [clean] = await sql.query<{ before: string | null }>(
    "select max(clean_before) as before from journal.erasures where org = $1",
    [org],
  );
  const since = clean?.before ? Date.parse(clean.before) : undefined;
  return { agent, actionId, since, until: before === undefined ? undefined : Date.parse(before), hasParams: true };
}
