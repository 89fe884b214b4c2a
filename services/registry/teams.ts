import { refuseSensitive } from "#agents/settings";
import { page, type Page } from "#api/page";
import type { PublicContext } from "#bus/server";
import { InterlockError } from "#core/errors";
import type { Database, Sql } from "#db/database";
import { journalChange } from "#journal/outbox";
import { storedText } from "#journal/stored";
import type { ListRequest } from "#proto/common";

interface Team {
  handle: string;
  name: string;
}

export function listTeams(sql: Sql, org: string, { limit, after = "" }: ListRequest): Promise<Page<Team>> {
  return page(limit, (count) =>
    sql.query<Team>("select handle, name from registry.teams where org = $1 and handle > $2 order by handle limit $3", [
      org,
      after,
      count,
    ]),
  );
}

export async function getTeam(sql: Sql, org: string, handle: string, lock: "" | "for update" = ""): Promise<Team> {
  const [team] = await sql.query<Team>(
    `select handle, name from registry.teams where org = $1 and handle = $2 ${lock}`,
    [org, handle],
  );
  if (team === undefined) throw new InterlockError("not_found", "there is no team with that handle");
  return team;
}

export function putTeam(database: Database, { handle, name }: Team, context: PublicContext): Promise<Team> {
  const { org } = context.caller;
  refuseSensitive("handle", handle);
  const team = { handle, name: storedText(name) };
  return database.transaction(async (sql) => {
    await sql.query(
      "insert into registry.teams values ($1, $2, $3) on conflict (org, handle) do update set name = excluded.name",
      [org, handle, team.name],
    );
    await journalChange(sql, org, { type: "team.saved", data: team }, context);
    return team;
  });
}

/** Makes the team if it is new, named after its handle. Either way it cannot be deleted until the transaction ends. */
export async function ensureTeam(sql: Sql, handle: string, context: PublicContext): Promise<void> {
  const { org } = context.caller;
  // An update that matches nothing still locks the row.
  const made = await sql.query(
    "insert into registry.teams values ($1, $2, $2) on conflict (org, handle) do update set name = '' where false returning 1",
    [org, handle],
  );
  if (made.length > 0) await journalChange(sql, org, { type: "team.saved", data: { handle, name: handle } }, context);
}

export function deleteTeam(database: Database, handle: string, context: PublicContext): Promise<Team> {
  const { org } = context.caller;
  return database.transaction(async (sql) => {
    const team = await getTeam(sql, org, handle, "for update");
    const members = await sql.query("select from registry.agents where org = $1 and team = $2 limit 1", [org, handle]);
    if (members.length > 0) throw new InterlockError("conflict", "the team still has agents; move them first");
    await sql.query("delete from registry.teams where org = $1 and handle = $2", [org, handle]);
    await journalChange(sql, org, { type: "team.removed", data: { handle } }, context);
    return team;
  });
}
