import type { Sql } from "#db/database";
import { type Conduct, fadedAt } from "#risk/conduct";
import { Scoreboard } from "#risk/scoreboard";

/** One statement, so that the places and the conduct are of one moment. */
export async function loadSnapshots(sql: Sql): Promise<Map<string, Scoreboard>> {
  const rows = await sql.query<{ org: string; sequence: number; agents: [string, Conduct][] | null }>(
    `select org, sequence,
       (select json_agg(json_build_array(agent, conduct)) from risk.conduct c where c.org = p.org) as agents
     from risk.places p`,
  );
  return new Map(rows.map(({ org, sequence, agents }) => [org, new Scoreboard(sequence, agents ?? [])]));
}

/**
 * Saves what changed since this replica last saved, unless another has saved a later place. Replicas fold alike, so
 * whatever earlier place is stored, these changes bring it to this one.
 */
export async function saveSnapshot(sql: Sql, org: string, board: Scoreboard): Promise<void> {
  const { place } = board;
  if (place === board.savedPlace) return;
  const changed = [...board.unsaved.keys()].map((agent) => {
    const conduct = board.agents.get(agent) ?? {};
    return { agent, conduct, faded_at: new Date(fadedAt(conduct)) };
  });
  await sql.query(
    `with moved as (
       insert into risk.places as p values ($1, $2)
       on conflict (org) do update set sequence = excluded.sequence where p.sequence < excluded.sequence
       returning org
     )
     insert into risk.conduct
     select org, c.* from moved, json_to_recordset($3) c(agent text, conduct json, faded_at timestamptz)
     on conflict (org, agent) do update set (conduct, faded_at) = (excluded.conduct, excluded.faded_at)`,
    [org, place, JSON.stringify(changed)],
  );
  board.markSaved(place);
}

export async function deleteFaded(sql: Sql, before: number): Promise<void> {
  await sql.query("delete from risk.conduct where faded_at < $1", [new Date(before)]);
}
