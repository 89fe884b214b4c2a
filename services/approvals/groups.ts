import { create } from "@bufbuild/protobuf";
import { newId } from "#core/id";
import { page, type Page, withinBytes } from "#api/page";
import { applyPatch } from "#api/patch";
import { checkQuorum, distinctPeople, rosterKey } from "#approvals/roster";
import type { PublicContext } from "#bus/server";
import { InterlockError } from "#core/errors";
import { type Database, isUniqueViolation, type Sql } from "#db/database";
import { DEFAULT_EXPIRY_SECONDS, groupKey } from "#engine/approval";
import { journalChange } from "#journal/outbox";
import { storedText } from "#journal/stored";
import { type ApprovalGroupPatch, type ApprovalGroupSpec, ApprovalGroupSpecSchema } from "#proto/approvals";
import type { ListRequest } from "#proto/common";
import type { ApprovalGroup } from "#proto/plain";

const COLUMNS = `id, name, members, managers, quorum, expires_in as "expiresIn", created_at as "createdAt"`;

export function createGroup(
  database: Database,
  spec: ApprovalGroupSpec,
  context: PublicContext,
): Promise<ApprovalGroup> {
  return database.transaction((sql) => saveGroup(sql, "approval_group.created", newId(), spec, context));
}

export async function getGroup(sql: Sql, org: string, id: string): Promise<ApprovalGroup> {
  return found(await sql.query(`select ${COLUMNS} from approvals.groups where org = $1 and id = $2`, [org, id]));
}

export async function listGroups(sql: Sql, org: string, request: ListRequest): Promise<Page<ApprovalGroup>> {
  const query = `select ${COLUMNS} from approvals.groups where org = $1 and id > $2 order by id limit $3`;
  return withinBytes(
    await page(request.limit, (count) => sql.query<ApprovalGroup>(query, [org, request.after ?? "", count])),
  );
}

export function updateGroup(
  database: Database,
  { id, patch }: ApprovalGroupPatch,
  context: PublicContext,
): Promise<ApprovalGroup> {
  return database.transaction(async (sql) => {
    await lockGroups(sql, context.caller.org);
    const current = create(ApprovalGroupSpecSchema, await getGroup(sql, context.caller.org, id));
    return saveGroup(sql, "approval_group.updated", id, applyPatch(ApprovalGroupSpecSchema, current, patch), context);
  });
}

/** Approvals that still wait for the group go to the admins. */
export function deleteGroup(database: Database, id: string, context: PublicContext): Promise<ApprovalGroup> {
  const { org } = context.caller;
  return database.transaction(async (sql) => {
    await lockGroups(sql, org);
    const [naming] = await sql.query<{ policy_id: string }>(
      "select policy_id from policy.named_groups where org = $1 and group_id = $2 order by policy_id limit 1",
      [org, id],
    );
    if (naming !== undefined) {
      throw new InterlockError("conflict", `the rule or policy ${naming.policy_id} names this group; change it first`);
    }
    const group = found(
      await sql.query(`delete from approvals.groups where org = $1 and id = $2 returning ${COLUMNS}`, [org, id]),
    );
    await journalChange(sql, org, { type: "approval_group.deleted", data: { id, name: group.name } }, context, [
      { key: groupKey(id), value: undefined },
      { key: rosterKey(id), value: undefined },
    ]);
    return group;
  });
}

async function saveGroup(
  sql: Sql,
  type: `approval_group.${string}`,
  id: string,
  spec: ApprovalGroupSpec,
  context: PublicContext,
): Promise<ApprovalGroup> {
  const { org } = context.caller;
  const { quorum = 1, expiresIn = DEFAULT_EXPIRY_SECONDS } = spec;
  const people = (emails: string[]): string[] => distinctPeople(emails.map((email) => storedText(email)));
  const roster = { name: storedText(spec.name), members: people(spec.members), managers: people(spec.managers) };
  checkQuorum(roster, quorum);

  const rows = await sql
    .query<ApprovalGroup>(
      `insert into approvals.groups (org, id, name, members, managers, quorum, expires_in)
       values ($1, $2, $3, $4, $5, $6, $7)
       on conflict (org, id) do update set (name, members, managers, quorum, expires_in) = ($3, $4, $5, $6, $7)
       returning ${COLUMNS}`,
      [org, id, roster.name, roster.members, roster.managers, quorum, expiresIn],
    )
    .catch((error: unknown) => {
      throw isUniqueViolation(error) ? new InterlockError("conflict", "name: another group has that name") : error;
    });
  await journalChange(sql, org, { type, data: { id, ...roster, quorum, expires_in: expiresIn } }, context, [
    { key: groupKey(id), value: { quorum, expiresInSeconds: expiresIn } },
    { key: rosterKey(id), value: roster },
  ]);
  return found(rows);
}

/** The policy service takes the same lock to save a rule, so no rule comes to name a group that is being deleted. */
async function lockGroups(sql: Sql, org: string): Promise<void> {
  await sql.query("select pg_advisory_xact_lock(2, hashtext($1))", [org]);
}

function found([group]: ApprovalGroup[]): ApprovalGroup {
  if (group === undefined) throw new InterlockError("not_found", "there is no approval group with that id");
  return group;
}
