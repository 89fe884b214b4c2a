import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { InterlockError } from "#core/errors";
import { PACKAGE_ROOT } from "#core/package-root";
import type { Database } from "./database.ts";

const MIGRATIONS = join(PACKAGE_ROOT, "packages/db/migrations");

/** Applies the migrations that the database lacks, in order and in one transaction. Safe beside other starters. */
export async function migrate(database: Database, folder: string = MIGRATIONS): Promise<void> {
  const names = (await readdir(folder)).filter((name) => name.endsWith(".sql")).sort();
  const scripts = await Promise.all(names.map((name) => readFile(join(folder, name), "utf8")));
  await database.transaction(async (sql) => {
    await sql.query("select pg_advisory_xact_lock(hashtext('interlock migrations'))");
    const [server] = await sql.query<{ encoding: string }>("select current_setting('server_encoding') as encoding");
    if (server?.encoding !== "UTF8") throw new InterlockError("invalid", "the database's encoding must be UTF8");

    await sql.query("create schema if not exists interlock");
    await sql.query("create table if not exists interlock.migrations (name text primary key)");
    const applied = (await sql.query<{ name: string }>("select name from interlock.migrations")).map((row) => row.name);
    const unknown = applied.find((name) => !names.includes(name));
    if (unknown !== undefined) {
      throw new InterlockError(
        "invalid",
        `the database was written by a newer Interlock (it has migration ${unknown})`,
      );
    }
    for (const [index, name] of names.entries()) {
      if (applied.includes(name)) continue;
      await sql.query(scripts[index] ?? "");
      await sql.query("insert into interlock.migrations values ($1)", [name]);
    }
  });
}
