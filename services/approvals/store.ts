import type { Directory } from "#approvals/panel";
import type { Roster } from "#approvals/roster";
import type { HeldAction } from "#approvals/view";
import type { Sql } from "#db/database";
import { type Approval, approvalKey, type HeldGroup } from "#engine/approval";
import type { DecisionRecord } from "#journal/record";

/** How many bytes of parameters to read with an action. Larger ones are left out whole: a part could mislead. */
export const PARAMS = { none: 0, brief: 32 * 1024, whole: 2 ** 31 - 1 } as const;

export function parseApproval({ value }: { value: string }): Approval {
  return JSON.parse(value) as Approval;
}

/** As last written, in no order. An id that names nothing gives nothing. */
export async function readApprovals(sql: Sql, org: string, ids: readonly string[]): Promise<Approval[]> {
  const rows = await sql.query<{ value: string }>(
    `select value from unnest($2::text[]) wanted
     cross join lateral (select value from approvals.holds where org = $1 and key = wanted offset 0) hold`,
    [org, ids.map((id) => approvalKey(id).key)],
  );
  return rows.map(parseApproval);
}

/** The decision that opened each approval, by the approval's id. */
export async function readActions(
  sql: Sql,
  org: string,
  approvals: readonly Approval[],
  paramsBytes: number,
): Promise<Map<string, HeldAction>> {
  const rows = await sql.query<{ record: string; params: string | null; bytes: number | null }>(
    `select record, case when octet_length(params) <= $3 then params end as params, octet_length(params) as bytes
     from unnest($1::text[], $2::timestamptz[]) held(action, at)
     cross join lateral (select * from approvals.decisions d where d.action = held.action and d.at = held.at offset 0) d`,
    [
      approvals.map(({ actionId }) => `${org} ${actionId}`),
      approvals.map(({ createdAt }) => new Date(createdAt)),
      paramsBytes,
    ],
  );
  return new Map(
    rows.map((row) => {
      const record = JSON.parse(row.record) as DecisionRecord;
      return [record.approval?.id ?? "", { record, params: row.params ?? undefined, paramsBytes: row.bytes ?? 0 }];
    }),
  );
}

/** The admins, and the people of these groups. */
export async function readDirectory(sql: Sql, org: string, groups: readonly HeldGroup[]): Promise<Directory> {
  const [row] = await sql.query<{ admins: string[]; rosters: (Roster & { id: string })[] | null }>(
    `select array(select person from approvals.admins where org = $1 order by person) as admins,
       (select json_agg(g) from (select id, name, members, managers from approvals.groups where org = $1 and id = any ($2)) g) as rosters`,
    [org, [...new Set(groups.map(({ id }) => id))]],
    "read-directory",
  );
  const rosters = new Map(row?.rosters?.map((roster) => [roster.id, roster]));
  return { admins: row?.admins ?? [], rosterOf: (id) => rosters.get(id) };
}

export function groupsOf(approvals: readonly Approval[]): HeldGroup[] {
  return approvals.flatMap(({ groups }) => groups);
}
