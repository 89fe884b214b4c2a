import { randomUUID } from "node:crypto";
import { InterlockError, tooLarge } from "#core/errors";
import { LIMITS } from "#core/limits";
import type { Counter } from "#core/variables";
import type { Sql } from "#db/database";
import { amountOf, COUNTERS, type KeptCounter, type Point, type Series, seriesKey, withPoints } from "#engine/history";
import type { Ledger } from "#journal/ledger";
import { parseJson } from "#json/parse";
import type { JsonObject } from "#json/value";

/** A counter that no rule reads is kept this long after it was last asked for, which outlasts any save in progress. */
const GRACE_MS = 10 * 60_000;
const AGENTS_PER_COMMIT = 200;
const ROWS_PER_READ = 5000;
const BYTES_PER_READ = 8 * 1024 * 1024;

interface Row {
  sequence: number;
  at: number;
  agent: string;
  params: string | null;
}

/**
 * Makes sure that decisions keep these counters up, and that the actions already in their windows are counted in.
 * Decisions count from the commit that starts a counter, and the journal supplies exactly what came before it.
 */
export async function startCounters(
  sql: Sql,
  ledger: Ledger,
  org: string,
  counters: readonly Counter[],
): Promise<void> {
  if (counters.length === 0) return;
  const { result: started, sequence } = await ledger.transactAt({}, (state) => {
    const kept = { ...state.get(COUNTERS) };
    const fresh: KeptCounter[] = [];
    for (const counter of new Map(counters.map((each) => [each.key, each])).values()) {
      const known = kept[counter.key];
      // One that was left half counted cannot be resumed, so it starts again under a new id.
      const next = {
        ...(known?.complete ? known : { counter, id: randomUUID(), complete: false }),
        neededAt: state.now,
      };
      kept[counter.key] = next;
      if (!next.complete) fresh.push(next);
    }
    const count = Object.keys(kept).length;
    if (count > LIMITS.countersPerOrg)
      throw tooLarge("the organisation", count, LIMITS.countersPerOrg, "history counters");
    state.set(COUNTERS, kept);
    return fresh;
  });

  for (const kept of started) {
    await addEarlier(ledger, kept, await readEarlier(sql, org, kept.counter, sequence));
    await ledger.transact({}, (state) => {
      const all = state.get(COUNTERS);
      if (all?.[kept.counter.key]?.id !== kept.id) {
        throw new InterlockError("unavailable", "another save began counting the same history; try again");
      }
      state.set(COUNTERS, { ...all, [kept.counter.key]: { ...kept, complete: true, neededAt: state.now } });
    });
  }
}

async function readEarlier(sql: Sql, org: string, counter: Counter, before: number): Promise<Map<string, Series>> {
  const now = Date.now();
  const since = new Date(now - counter.windowMs);
  const tools = counter.tool.replace(/[\\%_]/g, "\\$&").replaceAll("*", "%");
  const [start] = await sql.query<{ first: number }>("select journal.first_sequence_since($1, $2) as first", [
    org,
    since,
  ]);
  const series = new Map<string, Series>();
  for (let from = start?.first ?? 1; ;) {
    const rows = await sql.query<Row>(
      `select sequence, at, agent, params from (
         select *, sum(octet_length(params)) over (order by sequence) - octet_length(params) as before from (
           select sequence, (extract(epoch from at) * 1000)::bigint as at, agent, case when $6 then params end as params
           from journal.let_through
           where org = $1 and sequence >= $2 and sequence < $3 and at > $4 and tool like $5 order by sequence limit $7
         ) found
       ) sized where coalesce(before, 0) < $8 order by sequence`,
      [org, from, before, since, tools, counter.field !== undefined, ROWS_PER_READ, BYTES_PER_READ],
    );
    const last = rows.at(-1);
    if (last === undefined) return series;
    from = last.sequence + 1;

    const points = new Map<string, Point[]>();
    for (const { agent, at, params } of rows) {
      const amount = amountOf(counter, () =>
        params === null ? undefined : (parseJson(params, "params") as JsonObject),
      );
      if (amount !== 0) (points.get(agent) ?? points.set(agent, []).get(agent))?.push([at, amount]);
    }
    for (const [agent, more] of points) series.set(agent, withPoints(series.get(agent) ?? [], more, counter, now));
  }
}

async function addEarlier(ledger: Ledger, kept: KeptCounter, earlier: Map<string, Series>): Promise<void> {
  const agents = [...earlier];
  for (let at = 0; at < agents.length; at += AGENTS_PER_COMMIT) {
    await ledger.transact({}, (state) => {
      for (const [agent, points] of agents.slice(at, at + AGENTS_PER_COMMIT)) {
        const key = seriesKey(kept, agent);
        state.set(key, withPoints(state.get(key) ?? [], points, kept.counter, state.now));
      }
    });
  }
}

/** Stops the counters that no rule reads any more. Their series expire by themselves. */
export async function stopUnusedCounters(sql: Sql, ledgerOf: (org: string) => Ledger): Promise<void> {
  const orgs = await sql.query<{ org: string; used: string[] }>(
    `select org, coalesce(array_agg(distinct key) filter (where latest and not removed), '{}') as used
     from policy.versions, unnest(counter_keys) key where counter_keys <> '{}' group by org`,
  );
  for (const { org, used } of orgs) {
    await ledgerOf(org).transact({}, (state) => {
      const all = Object.entries(state.get(COUNTERS) ?? {});
      const needed = all.filter(([key, { neededAt }]) => used.includes(key) || neededAt > state.now - GRACE_MS);
      if (needed.length < all.length) state.set(COUNTERS, needed.length === 0 ? undefined : Object.fromEntries(needed));
    });
  }
}
