import { randomUUID } from "node:crypto";
import type { PublicContext } from "#bus/server";
import { InterlockError, tooLarge } from "#core/errors";
import { LIMITS } from "#core/limits";
import type { Sql } from "#db/database";
import type { PolicyDefinition } from "#engine/policy";
import { RULES } from "#engine/rulebook";
import { journalChange } from "#journal/outbox";
import { actorOf } from "#journal/record";
import { changeOf } from "./change.ts";
import type { Draft, Kind } from "./draft.ts";
import { resolveGroups } from "./groups.ts";
import { findLatest, type Version, VERSION_COLUMNS } from "./versions.ts";

/** A definition travels to decision replicas in one NATS message. */
const MAX_DEFINITION_BYTES = 3 * LIMITS.policyBytes;

interface Book {
  revision: number;
  rule_count: number;
  bytes: number;
}

export interface Saved {
  version: Version;
  unchanged: boolean;
}

/**
 * Saves the next version, within a transaction. `basedOn` is the revision that the draft was made from, if it matters:
 * when another has come since, nothing is saved and the result is undefined.
 */
export async function saveVersion(
  sql: Sql,
  draft: Draft,
  context: PublicContext,
  basedOn?: number,
): Promise<Saved | undefined> {
  const { org } = context.caller;
  const book = await lockBook(sql, org);
  const { id } = draft.definition;
  const last = await findLatest(sql, org, id);
  if (last !== undefined && last.kind !== draft.kind)
    throw new InterlockError("conflict", `id: a ${last.kind} has that id`);
  if (basedOn !== undefined && basedOn !== last?.revision) return undefined;

  const { definition, groupIds } = await resolveGroups(sql, org, draft.definition);
  const textOf = (revision: number): string => JSON.stringify({ ...definition, revision } satisfies PolicyDefinition);
  if (
    last !== undefined &&
    !last.removed &&
    last.source === draft.source &&
    last.definition === textOf(last.revision)
  ) {
    return { version: last, unchanged: true };
  }
  const revision = (last?.revision ?? 0) + 1;
  const next = {
    id,
    revision,
    kind: draft.kind,
    removed: false,
    source: draft.source,
    summary: draft.summary,
    definition: textOf(revision),
    rule_count: definition.rules.length,
    group_ids: groupIds,
    counter_keys: [...new Set(draft.counters.map((counter) => counter.key))],
  };
  const bytes = Buffer.byteLength(next.definition);
  if (bytes > MAX_DEFINITION_BYTES) throw tooLarge("the compiled policy", bytes, MAX_DEFINITION_BYTES);
  return { version: await append(sql, book, last, next, context), unchanged: false };
}

/** Takes a rule or policy out of force, within a transaction. */
export async function removeVersion(sql: Sql, kind: Kind, id: string, context: PublicContext): Promise<Version> {
  const book = await lockBook(sql, context.caller.org);
  const last = inForce(await findLatest(sql, context.caller.org, id), kind);
  return append(sql, book, last, { ...last, revision: last.revision + 1, removed: true }, context);
}

export function inForce(version: Version | undefined, kind: Kind): Version {
  if (version?.kind !== kind || version.removed)
    throw new InterlockError("not_found", `there is no ${kind} with that id`);
  return version;
}

/** The advisory lock is the one that deleting an approval group takes. */
async function lockBook(sql: Sql, org: string): Promise<Book> {
  const [book] = await sql.query<Book>(
    `insert into policy.books as b (org) select $1 from pg_advisory_xact_lock(2, hashtext($1))
     on conflict (org) do update set revision = b.revision returning revision, rule_count, bytes`,
    [org],
    "lock-book",
  );
  if (book === undefined) throw new Error("the upsert returned no row");
  return book;
}

async function append(
  sql: Sql,
  book: Book,
  last: Version | undefined,
  next: Omit<Version, "saved_at" | "saved_by">,
  context: PublicContext,
): Promise<Version> {
  const { org } = context.caller;
  const [before, after] = [weightOf(last), weightOf(next)];
  const rules = book.rule_count - before.rules + after.rules;
  const bytes = book.bytes - before.bytes + after.bytes;
  if (rules > LIMITS.rulesPerOrg) throw tooLarge("the organisation", rules, LIMITS.rulesPerOrg, "rules");
  if (bytes > LIMITS.ruleBytesPerOrg) throw tooLarge("the organisation's rules", bytes, LIMITS.ruleBytesPerOrg);

  const head = { revision: book.revision + 1, token: randomUUID() };
  const version = { ...next, saved_at: new Date().toISOString(), saved_by: actorOf(context.caller) };
  if (last !== undefined) {
    await sql.query("update policy.versions set latest = false where org = $1 and id = $2 and revision = $3", [
      org,
      last.id,
      last.revision,
    ]);
  }
  await sql.query(
    `with book as (update policy.books set (revision, rule_count, bytes) = ($2, $4, $5) where org = $1)
     insert into policy.versions (org, org_revision, token, latest, ${VERSION_COLUMNS.join()})
     values ($1, $2, $3, true, ${VERSION_COLUMNS.map((_, index) => `$${index + 6}`).join()})`,
    [org, head.revision, head.token, rules, bytes, ...VERSION_COLUMNS.map((column) => version[column])],
    "append-version",
  );
  await journalChange(sql, org, changeOf(version, head.revision), context, [{ key: RULES, value: head }]);
  return version;
}

function weightOf(version: Pick<Version, "removed" | "rule_count" | "source"> | undefined): {
  rules: number;
  bytes: number;
} {
  const counts = version !== undefined && !version.removed;
  return counts ? { rules: version.rule_count, bytes: Buffer.byteLength(version.source) } : { rules: 0, bytes: 0 };
}
