import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { page, type Page } from "#api/page";
import type { PublicContext } from "#bus/server";
import { clientInbox } from "#bus/subjects";
import { InterlockError } from "#core/errors";
import { hashKey, keyId, makeKey } from "#core/keys";
import type { Database, Sql } from "#db/database";
import { ADMINS } from "#engine/approval";
import type { Author } from "#journal/entry";
import { journalChange } from "#journal/outbox";
import { storedText } from "#journal/stored";
import type { KeySchema, KeySpec } from "#proto/access";
import { type Caller, CallerSchema, type ListRequest } from "#proto/common";

type Key = MessageInitShape<typeof KeySchema>;

interface KeyRow {
  id: string;
  org: string;
  role: string;
  name: string | null;
  agent: string | null;
  email: string | null;
  groups: string[];
  root: boolean;
  created_at: string;
  revoked_at: string | null;
}

export interface NewKey extends Partial<Pick<KeySpec, "name" | "agent" | "email" | "groups">> {
  secret: string;
  role: string;
  root?: boolean;
}

/** Undefined for a key that is unknown or revoked. */
export async function findCaller(sql: Sql, key: string): Promise<Caller | undefined> {
  const id = keyId(key);
  if (id === undefined) return undefined;
  const [row] = await sql.query<KeyRow>(
    `select id, org, role, name, agent, email, groups, root from registry.keys
     where id = $1 and hash = $2 and revoked_at is null`,
    [id, hashKey(key)],
    "find-caller",
  );
  return row && create(CallerSchema, { ...holderOf(row), org: row.org, keyId: row.id, root: row.root });
}

export async function createKey(database: Database, spec: KeySpec, context: PublicContext): Promise<Key> {
  const { role, name, email, groups } = spec;
  const secret = makeKey();
  const agent = spec.agent ?? (role === "agent" ? (name ?? `agent-${keyId(secret)}`) : undefined);
  const refuse = (fault: string): never => {
    throw new InterlockError("invalid", fault);
  };
  // A limit that would be ignored is refused: whoever set it believes that the key is narrower than it is.
  if (role !== "agent" && agent !== undefined) refuse("agent: only a key of role agent is held to one agent");
  if (role !== "approver" && groups.length > 0) refuse("groups: only a key of role approver is held to groups");

  const { org } = context.caller;
  const key = await database.transaction(async (sql) =>
    insertKey(sql, org, { secret, role, name, agent, email, groups: await groupIds(sql, org, groups) }, context),
  );
  return { ...key, key: secret };
}

/** A key for a group that does not exist would wait for approvals for ever, and never say why. */
async function groupIds(sql: Sql, org: string, given: string[]): Promise<string[]> {
  if (given.length === 0) return given;
  const groups = await sql.query<{ id: string; name: string }>(
    "select id, name from approvals.group_names where org = $1",
    [org],
  );
  return given.map((named) => {
    if (named === ADMINS || groups.some(({ id }) => id === named)) return named;
    const id = groups.find(({ name }) => name.toLowerCase() === named)?.id;
    if (id === undefined) throw new InterlockError("invalid", "groups: an entry is no approval group's id or name");
    return id;
  });
}

export async function insertKey(sql: Sql, org: string, key: NewKey, author: Author): Promise<Key> {
  const [name, agent, email] = [key.name, key.agent, key.email].map((text) => text && storedText(text));
  const groups = [...new Set(key.groups)].map((group) => storedText(group));
  const row = found(
    await sql.query<KeyRow>(
      `insert into registry.keys (id, org, hash, role, name, agent, email, groups, root)
       values ($1, $2, $3, $4, $5, $6, $7, $8, $9) returning *`,
      [keyId(key.secret), org, hashKey(key.secret), key.role, name, agent, email, groups, key.root ?? false],
    ),
  );
  await journalKey(sql, "key.created", row, author);
  return toKey(row);
}

export async function getKey(sql: Sql, org: string, id: string): Promise<Key> {
  return toKey(await readKey(sql, org, id));
}

export function listKeys(sql: Sql, org: string, { limit, after }: ListRequest): Promise<Page<Key>> {
  return page(limit, async (count) => {
    const rows = await sql.query<KeyRow>(
      `select * from registry.keys
       where org = $1 and revoked_at is null
         and ($2::text is null or position > (select position from registry.keys where org = $1 and id = $2))
       order by position limit $3`,
      [org, after, count],
    );
    return rows.map(toKey);
  });
}

/** Revoking a key again changes nothing. An organisation's last admin key stays, since nothing could replace it. */
export function revokeKey(database: Database, id: string, context: PublicContext): Promise<Key> {
  const { org } = context.caller;
  return database.transaction(async (sql) => {
    // Two admins who revoke each other take turns.
    await sql.query("select from registry.orgs where name = $1 for no key update", [org]);
    const key = await readKey(sql, org, id);
    if (key.revoked_at !== null) return toKey(key);

    const otherAdmins = await sql.query(
      "select from registry.keys where org = $1 and id <> $2 and role = 'admin' and revoked_at is null limit 1",
      [org, id],
    );
    if (otherAdmins.length === 0) {
      throw new InterlockError("conflict", "this is the organisation's last admin key; make another first");
    }
    const revoked = found(
      await sql.query<KeyRow>("update registry.keys set revoked_at = now() where id = $1 returning *", [id]),
    );
    await journalKey(sql, "key.revoked", revoked, context);
    return toKey(revoked);
  });
}

async function readKey(sql: Sql, org: string, id: string): Promise<KeyRow> {
  return found(await sql.query<KeyRow>("select * from registry.keys where org = $1 and id = $2", [org, id]));
}

function found([row]: KeyRow[]): KeyRow {
  if (row === undefined) throw new InterlockError("not_found", "there is no key with that id");
  return row;
}

function journalKey(sql: Sql, type: `key.${string}`, row: KeyRow, author: Author): Promise<void> {
  const { id, role, name, agent, email, groups } = row;
  const about = agent === null ? {} : { agent: { name: agent } };
  return journalChange(sql, row.org, { type, ...about, data: { id, role, name, email, groups } }, author);
}

function holderOf(row: KeyRow): Pick<Caller, "role" | "name" | "agent" | "email" | "groups"> {
  const { role, name, agent, email, groups } = row;
  return { role, name: name ?? undefined, agent: agent ?? undefined, email: email ?? undefined, groups };
}

function toKey(row: KeyRow): Key {
  return {
    id: row.id,
    inboxPrefix: clientInbox(row.org, row.id),
    ...holderOf(row),
    createdAt: row.created_at,
    revokedAt: row.revoked_at ?? undefined,
  };
}
