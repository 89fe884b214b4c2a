import type { DecisionRecord } from "#journal/record";
import type { Client, Interlock } from "#test/support/client";
import { AFFORDABLE } from "./activities.ts";
import type { Load } from "./load.ts";

interface Recorded {
  sequence: number;
  record: DecisionRecord;
}

/** Compares what the callers were told with what Interlock now holds. Each line that it returns is a broken promise. */
export async function brokenPromises(interlock: Interlock, admin: Client, load: Load): Promise<string[]> {
  const recorded = await interlock.sql<Recorded>(
    "select sequence, record::json from journal.records where org = $1 and type = 'decision' order by sequence",
    [load.org],
  );
  const records = recorded.map(({ record }) => record);
  return [
    ...load.wrong,
    ...onlyRetryableFailures(load),
    ...recordedOnce(load, recorded),
    ...budgetsKept(records),
    ...(await approvalsKept(load, records)),
    ...(await incidentsOpened(load)),
    ...(await chainVerifies(admin)),
  ];
}

/** Any other error would tell a caller not to try again. */
function onlyRetryableFailures({ runs }: Load): Set<string> {
  const failed = runs.filter(({ failure }) => failure !== undefined && !/^(unavailable|overloaded):/.test(failure));
  return new Set(failed.map(({ activity, failure }) => `${activity} failed with ${failure}`));
}

function* recordedOnce({ answered }: Load, recorded: readonly Recorded[]): Generator<string> {
  const byId = groupBy(recorded, ({ record }) => record.action_id);
  for (const [id, same] of byId) {
    // A retry that arrives once its agent is in quarantine is the one that is decided again.
    const [first, second] = same.map(({ record }) => record.verdict === "quarantine");
    if (same.length > (!first && second ? 2 : 1)) yield `${id} is in the journal ${same.length} times`;
  }
  for (const { actionId, verdict, sequence } of answered) {
    const found = byId.get(actionId)?.find((each) => each.sequence === sequence)?.record.verdict ?? "nothing";
    if (found !== verdict) yield `${actionId} was answered ${verdict} at ${sequence}, where the journal has ${found}`;
  }
}

/** Fewer than the budget pays for would mean that something was charged twice. */
function* budgetsKept(records: readonly DecisionRecord[]): Generator<string> {
  const purchases = records.filter(({ tool }) => tool.name === "buy");
  for (const [budget, tried] of groupBy(purchases, ({ agent, at }) => `${agent.name} on ${at.slice(0, 10)}`)) {
    const allowed = countAllowed(tried);
    if (allowed !== Math.min(AFFORDABLE, tried.length)) yield `${budget} was allowed ${allowed} of ${tried.length}`;
  }
}

async function approvalsKept(load: Load, records: readonly DecisionRecord[]): Promise<string[]> {
  const uses = groupBy(records, (record) => record.approval_id);
  const listed = await readAll((after) => load.http(({ api }) => api.listApprovals({ after })));
  const states = new Map(listed.map(({ id, state }) => [id, state]));
  return [...load.approvals].flatMap(([id, { approved }]) => {
    const tried = uses.get(id) ?? [];
    const expected = tried.length > 0 ? ["used"] : approved ? ["approved"] : ["pending", "approved"];
    const state = states.get(id) ?? "lost";
    const kept = expected.includes(state) && countAllowed(tried) === Math.min(1, tried.length);
    return kept ? [] : [`approval ${id} is ${state}, and let ${countAllowed(tried)} of ${tried.length} through`];
  });
}

/** Incidents are opened from events, so this shows an event that was lost or handled twice. */
async function incidentsOpened(load: Load): Promise<string[]> {
  const listed = await readAll((after) => load.http(({ api }) => api.listIncidents({ after })));
  const byAgent = groupBy(listed, ({ agent }) => agent);
  return load.quarantined.flatMap((name) => {
    const count = byAgent.get(name)?.length ?? 0;
    return count === 1 ? [] : [`the quarantine of ${name} has ${count} incidents`];
  });
}

export async function chainVerifies(admin: Client): Promise<string[]> {
  const { status, stdout, stderr } = await admin.cli(["audit", "verify"]);
  return status === 0 ? [] : [`audit verify exited with ${status}: ${stdout}${stderr}`];
}

function countAllowed(records: readonly DecisionRecord[]): number {
  return records.filter(({ verdict }) => verdict === "allow").length;
}

async function readAll<Item extends { id: string }>(
  read: (after: string | undefined) => Promise<{ data: Item[]; hasMore: boolean }>,
): Promise<Item[]> {
  const all: Item[] = [];
  for (let more = true; more;) {
    const { data, hasMore } = await read(all.at(-1)?.id);
    all.push(...data);
    more = hasMore;
  }
  return all;
}

/** `Map.groupBy` came after Node 20. */
export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.get(key)?.push(item) === undefined) groups.set(key, [item]);
  }
  return groups;
}
