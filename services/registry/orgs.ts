import type { MessageInitShape } from "@bufbuild/protobuf";
import { page, type Page } from "#api/page";
import type { PublicContext } from "#bus/server";
import { InterlockError } from "#core/errors";
import { FIRST_ORG, keyId, makeKey } from "#core/keys";
import type { Database, Sql } from "#db/database";
import type { Author } from "#journal/entry";
import { journalChange } from "#journal/outbox";
import { storedText } from "#journal/stored";
import type { OrgSchema } from "#proto/access";
import type { Caller, ListRequest } from "#proto/common";
import { insertKey } from "./keys.ts";

type Org = MessageInitShape<typeof OrgSchema>;

const COLUMNS = `name, created_at as "createdAt"`;

/**
 * Makes the first organisation, and gives it `secret` as a key that creates organisations. A key that was seen before
 * is left as it is, so a revoked one stays revoked; a new one is the operator's way to replace it.
 */
export async function bootstrap(database: Database, secret: string): Promise<void> {
  const id = keyId(secret);
  if (id === undefined) {
    throw new InterlockError(
      "invalid",
      "INTERLOCK_BOOTSTRAP_KEY is not an Interlock key; `interlock configure` makes one",
    );
  }
  await database.transaction(async (sql) => {
    await sql.query("select pg_advisory_xact_lock(hashtext('interlock bootstrap'))");
    await insertOrg(sql, FIRST_ORG, {});
    const seen = await sql.query("select from registry.keys where id = $1", [id]);
    if (seen.length === 0)
      await insertKey(sql, FIRST_ORG, { secret, role: "admin", name: "bootstrap", root: true }, {});
  });
}

export async function createOrg(database: Database, name: string, context: PublicContext): Promise<Org> {
  if (!context.caller.root) {
    throw new InterlockError("forbidden", "only the installation's first admin key creates organisations");
  }
  // The name is in every subject and record, where it could not be masked.
  if (storedText(name) !== name) throw new InterlockError("invalid", "name: looks like a secret or a personal number");
  return database.transaction(async (sql) => {
    const org = await insertOrg(sql, name, context);
    if (org === undefined) throw new InterlockError("conflict", "an organisation of that name exists");
    const secret = makeKey();
    await insertKey(sql, name, { secret, role: "admin", name: "first admin" }, context);
    return { ...org, adminKey: secret };
  });
}

export function listOrgs(sql: Sql, { org, root }: Caller, { limit, after = "" }: ListRequest): Promise<Page<Org>> {
  return page(limit, (count) =>
    sql.query<Org>(
      `select ${COLUMNS} from registry.orgs where ($1 or name = $2) and name > $3 order by name limit $4`,
      [root, org, after, count],
    ),
  );
}

/** Another's organisation looks the same as one that does not exist. */
export async function getOrg(sql: Sql, { org, root }: Caller, name: string): Promise<Org> {
  const [row] =
    root || name === org ? await sql.query<Org>(`select ${COLUMNS} from registry.orgs where name = $1`, [name]) : [];
  if (row === undefined) throw new InterlockError("not_found", "there is no organisation of that name");
  return row;
}

/** Undefined when it exists already. */
async function insertOrg(sql: Sql, name: string, author: Author): Promise<Org | undefined> {
  const [org] = await sql.query<Org>(
    `insert into registry.orgs (name) values ($1) on conflict do nothing returning ${COLUMNS}`,
    [name],
  );
  if (org !== undefined) await journalChange(sql, name, { type: "org.created", data: { name } }, author);
  return org;
}
