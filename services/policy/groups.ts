import { InterlockError } from "#core/errors";
import { suggest } from "#core/suggest";
import type { Sql } from "#db/database";
import { ADMINS } from "#engine/approval";
import type { PolicyDefinition } from "#engine/policy";

export interface Resolved {
  definition: PolicyDefinition;
  groupIds: string[];
}

/** Turns each group that a rule names, by id or by name, into its id. */
export async function resolveGroups(sql: Sql, org: string, definition: PolicyDefinition): Promise<Resolved> {
  if (definition.rules.every((rule) => rule.approvalGroupId === undefined)) return { definition, groupIds: [] };
  const groups = await sql.query<{ id: string; name: string }>(
    "select id, name from approvals.group_names where org = $1",
    [org],
  );
  const ids = new Map([
    ...groups.map(({ id, name }) => [name, id] as const),
    ...groups.map(({ id }) => [id, id] as const),
  ]);

  const rules = definition.rules.map((rule) => {
    const named = rule.approvalGroupId;
    const id = named === undefined ? undefined : ids.get(named);
    if (named !== undefined && id === undefined && named !== ADMINS) {
      const where = definition.lone ? "approval_group_id" : `rule ${rule.id}: approval_group`;
      const hint =
        suggest(
          named,
          groups.map(({ name }) => name),
        ) ?? "make it first";
      throw new InterlockError("invalid", `${where}: there is no such approval group (${hint})`);
    }
    return { ...rule, approvalGroupId: id };
  });
  return {
    definition: { ...definition, rules },
    groupIds: [...new Set(rules.flatMap((rule) => rule.approvalGroupId ?? []))],
  };
}
