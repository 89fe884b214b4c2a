import type { MessageInitShape } from "@bufbuild/protobuf";
import { ruleKey } from "#engine/answer";
import type { JournalRecord } from "#journal/record";
import { AuditService, type RecordQuerySchema } from "#proto/audit";
import { type JsonOption, printLine } from "../output.ts";
import { call, show } from "../remote.ts";
import { type Columns, table } from "../table.ts";
import { visible, visibleJson } from "../terminal.ts";

const { listRecords, getStory } = AuditService.method;

type Shown = JournalRecord & { sequence: number };
type Query = Omit<MessageInitShape<typeof RecordQuerySchema>, "$typeName">;

export interface LogOptions extends JsonOption, Omit<Query, "after" | "limit"> {
  limit?: number;
  after?: number;
  follow?: boolean;
}

const PAGE_SIZE = 1000;
/** What a person sees when they ask for no particular stretch. */
const RECENT = 100;
const WAIT_SECONDS = 30;
const MAX_DETAIL = 160;

const COLUMNS: Columns<Shown> = {
  sequence: (record) => record.sequence,
  at: (record) => record.at,
  what: (record) => (record.type === "decision" ? record.verdict : record.type),
  actor: (record) => record.actor,
  agent: (record) => record.agent?.name,
  tool: (record) => record.tool?.name,
  action: (record) => record.action_id,
  detail: (record) => {
    const detail = detailOf(record);
    return detail.length > MAX_DETAIL ? `${detail.slice(0, MAX_DETAIL)}…` : detail;
  },
};

/** Prints page by page, so that a journal of any length takes the memory of one. */
export async function log({ json, follow, limit, after, ...filters }: LogOptions): Promise<void> {
  const query = { ...filters, params: json === true };
  let cursor = after === undefined ? undefined : BigInt(after);
  let skipped = false;
  if (cursor === undefined && query.since === undefined && query.order === undefined && (follow || !json)) {
    cursor = await placeBeforeLatest(query, limit ?? RECENT);
    skipped = cursor !== undefined;
    limit ??= RECENT;
  }

  let left = follow ? Infinity : (limit ?? Infinity);
  let hasMore = true;
  let printed = 0;
  while (left > 0 && (hasMore || follow)) {
    const wait = follow ? WAIT_SECONDS : undefined;
    const page = await call(
      listRecords,
      { ...query, after: cursor, limit: Math.min(left, PAGE_SIZE), wait },
      follow ? { retries: Infinity } : {},
    );
    const last = page.data.at(-1);
    hasMore = page.hasMore;
    if (hasMore && last !== undefined) cursor = BigInt(parse(last).sequence);
    else if (page.head > (cursor ?? 0n)) cursor = page.head;
    if (last === undefined) continue;
    if (json && !follow) await write(`${printed === 0 ? '{"data":[' : ","}${page.data.map(visibleJson).join()}`);
    else await write(`${json ? page.data.map(visibleJson).join("\n") : rowsOf(page.data, printed === 0)}\n`);
    printed += page.data.length;
    left -= page.data.length;
  }
  if (json) printLine(`${printed === 0 ? '{"data":[' : ""}],"has_more":${hasMore}}`);
  else if (printed === 0) printLine("None.");
  else if (skipped) printLine("These are the latest. For earlier ones give --since, --order asc or a higher --limit.");
  else if (hasMore) printLine("There are more: raise --limit.");
}

/** The sequence that the latest `count` matches follow; none if there are no earlier ones. */
async function placeBeforeLatest(query: Query, count: number): Promise<bigint | undefined> {
  let after: bigint | undefined;
  for (let left = count; left > 0;) {
    const limit = Math.min(left, PAGE_SIZE);
    const { data, hasMore } = await call(listRecords, { ...query, params: false, order: "desc", after, limit });
    const oldest = data.at(-1);
    if (!hasMore || oldest === undefined) return undefined;
    after = BigInt(parse(oldest).sequence);
    left -= data.length;
  }
  return after && after - 1n;
}

export async function story(id: string, options: JsonOption): Promise<void> {
  await show(options, getStory, { id }, ({ data, hasMore }) => {
    const { params } = JSON.parse(data[0] ?? "{}") as { params?: unknown };
    const shown = params === undefined ? "" : `\n\nParameters: ${visible(JSON.stringify(params))}`;
    return rowsOf(data, true) + shown + (hasMore ? "\nThere are more: see `audit log --action-id`." : "");
  });
}

function rowsOf(items: readonly string[], withHeadings: boolean): string {
  const text = table(items.map(parse), COLUMNS);
  return withHeadings ? text : text.slice(text.indexOf("\n") + 1);
}

function parse(item: string): Shown {
  return JSON.parse(item) as Shown;
}

function detailOf(record: Shown): string {
  if (record.type !== "decision") return JSON.stringify(record.data);
  return [
    record.reason,
    record.matched && `rules: ${record.matched.map(ruleKey).join(", ")}`,
    record.observed && `observed: ${record.observed.map(ruleKey).join(", ")}`,
    record.approval && `opened approval ${record.approval.id}`,
    record.passed && `presented approval ${record.approval_id}`,
  ]
    .filter(Boolean)
    .join("; ");
}

function write(text: string): Promise<unknown> {
  return new Promise((resolve) => process.stdout.write(text, resolve));
}
