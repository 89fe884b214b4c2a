import { randomBytes } from "node:crypto";
import { Database } from "#db/database";
import { migrate } from "#db/migrate";
import { needRun } from "./run.ts";

export interface TestDatabase {
  url: string;
  database: Database;
  close: () => Promise<void>;
}

/** A new database in the run's shared PostgreSQL, with every migration applied unless `migrated` is false. */
export async function createDatabase({ migrated = true } = {}): Promise<TestDatabase> {
  const url = await createDatabaseIn(await needRun("postgres"));
  const database = new Database(url, "test", 8);
  if (migrated) await migrate(database);
  return { url, database, close: () => database.close() };
}

export async function createDatabaseIn(serverUrl: string): Promise<string> {
  const name = `test_${randomBytes(6).toString("hex")}`;
  await queryOnce(serverUrl, `create database ${name}`);
  return Object.assign(new URL(serverUrl), { pathname: name }).href;
}

export async function queryOnce<Row extends object>(url: string, text: string, values?: unknown[]): Promise<Row[]> {
  const database = new Database(url, "test", 1);
  try {
    return await database.query<Row>(text, values);
  } finally {
    await database.close();
  }
}
