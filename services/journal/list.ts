import { setTimeout as sleep } from "node:timers/promises";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { page } from "#api/page";
import { shownRecord } from "#audit/export-lines";
import { parseRecord, type Stored } from "#audit/verifier";
import { InterlockError } from "#core/errors";
import type { Sql } from "#db/database";
import { GRANT_MS } from "#engine/approval";
import type { RecordListSchema, RecordQuery } from "#proto/audit";
import { takeInOutbox } from "./commit.ts";
import { type Filter, find, type Found, headOf } from "./find.ts";

type RecordList = MessageInitShape<typeof RecordListSchema>;

/** With one more record of the largest size, still far under what NATS carries. */
const PAGE_BYTES = 4 * 1024 * 1024;
const POLL_MS = 150;
const STORY_RECORDS = 1000;

export function periodOf({ since, until }: { since?: string; until?: string }): Pick<Filter, "since" | "until"> {
  return { since: since ? Date.parse(since) : undefined, until: until ? Date.parse(until) : undefined };
}

/** How long the chain is with every acknowledged change in it. It takes the commits' lock only if one is waiting. */
export async function currentHead(sql: Sql, org: string): Promise<number> {
  const waiting = await sql.query("select from journal.outbox where org = $1 limit 1", [org]);
  if (waiting.length > 0) await takeInOutbox(sql, org);
  return headOf(sql, org);
}

export async function listRecords(sql: Sql, org: string, query: RecordQuery, stop: AbortSignal): Promise<RecordList> {
  const { type, actor, agent, tool, verdict, ruleId, sessionId, actionId } = query;
  const filter = { type, actor, agent, tool, verdict, ruleId, sessionId, actionId, ...periodOf(query) };
  const descending = query.order === "desc";
  const giveUpAt = Date.now() + (query.wait ?? 0) * 1000;
  const below = descending ? Number(query.after ?? Infinity) : Infinity;
  let above = Math.max(Number(query.above ?? 0), descending ? 0 : Number(query.after ?? 0));
  for (;;) {
    const head = await currentHead(sql, org);
    const search = { above, through: Math.min(head, below - 1), descending };
    const { data, hasMore } = await page(query.limit, async (count) =>
      search.above < search.through ? find(sql, org, filter, { ...search, count }) : [],
    );
    if (data.length > 0 || Date.now() >= giveUpAt || stop.aborted) {
      return listOf(sql, org, data, { hasMore, head, params: query.params ?? true });
    }
    above = Math.max(above, head);
    await sleep(Math.min(POLL_MS, giveUpAt - Date.now()));
  }
}

/** An approval is used under a new action id, so the story follows approvals from each decision, both ways. */
export async function readStory(sql: Sql, org: string, actionId: string): Promise<RecordList> {
  const head = await currentHead(sql, org);
  const story = new Map<number, Found>();
  const actions = new Set([actionId]);
  const followed = new Set<string>();
  for (const action of actions) {
    if (story.size > STORY_RECORDS) break;
    const found = await find(sql, org, { actionId: action }, { above: 0, through: head, count: STORY_RECORDS + 1 });
    for (const each of found) story.set(each.sequence, each);
    for (const stored of await readStored(sql, org, found, false)) {
      const record = parseRecord(stored.record);
      if (record?.type !== "decision") continue;
      const links = [
        { id: record.approval?.id, above: stored.sequence, through: head, descending: false },
        { id: record.passed && record.approval_id, above: 0, through: stored.sequence - 1, descending: true },
      ];
      for (const { id, ...range } of links) {
        if (id === undefined || followed.has(id)) continue;
        followed.add(id);
        const until =
          record.approval && !range.descending ? Date.parse(record.approval.expires_at) + GRANT_MS : undefined;
        const filter = { type: "decision", agent: record.agent.name, tool: record.tool.name, approvalId: id, until };
        const linked = await find(sql, org, filter, { ...range, count: 1 });
        for (const other of await readStored(sql, org, linked, false)) {
          actions.add(parseRecord(other.record)?.action_id ?? action);
        }
      }
    }
  }
  if (story.size === 0) throw new InterlockError("not_found", "the journal has no action with this id");
  const ordered = [...story.values()].sort((a, b) => a.sequence - b.sequence);
  return listOf(sql, org, ordered.slice(0, STORY_RECORDS), { hasMore: story.size > STORY_RECORDS, head, params: true });
}

export async function readStored(
  sql: Sql,
  org: string,
  wanted: readonly { sequence: number }[],
  withParams: boolean,
): Promise<Stored[]> {
  if (wanted.length === 0) return [];
  const rows = await sql.query<Stored & { erased: number | null; kept: string | null }>(
    `select r.* from unnest($2::bigint[]) with ordinality w(wanted, place) cross join lateral (
       select sequence, encode(hash, 'hex') as hash, record, case when $3 then params end as kept, erased_by as erased
       from journal.records where org = $1 and sequence = wanted offset 0
     ) r order by place`,
    [org, wanted.map(({ sequence }) => sequence), withParams],
  );
  return rows.map(({ kept, erased, ...row }) => ({ ...row, params: kept ?? undefined, erasedBy: erased ?? undefined }));
}

async function listOf(
  sql: Sql,
  org: string,
  found: readonly Found[],
  { hasMore, head, params }: { hasMore: boolean; head: number; params: boolean },
): Promise<RecordList> {
  let bytes = 0;
  const fitting = found.filter(({ recordBytes, paramsBytes }) => {
    const fits = bytes < PAGE_BYTES;
    bytes += recordBytes + (params ? paramsBytes : 0);
    return fits;
  });
  const data = (await readStored(sql, org, fitting, params)).map(shownRecord);
  return { data, hasMore: hasMore || fitting.length < found.length, head: BigInt(head) };
}
