import pRetry from "p-retry";
import { InterlockError } from "#core/errors";
import { Database } from "#db/database";
import { migrate } from "#db/migrate";
import type { Service } from "./service.ts";
import { requiredSetting } from "./settings.ts";

/** Opens DATABASE_URL for a service: waits for PostgreSQL, brings the schema up to date, and closes it on stop. */
export async function openDatabase(service: Service, connections: number = 4): Promise<Database> {
  const database = new Database(requiredSetting("DATABASE_URL"), service.name, connections);
  service.onStop(() => database.close());
  await pRetry(() => migrate(database), {
    retries: Infinity,
    minTimeout: 50,
    maxTimeout: 1000,
    signal: service.stopping,
    shouldRetry: ({ error }) => error instanceof InterlockError && error.retryable,
    onFailedAttempt: ({ error, attemptNumber }) => {
      if (attemptNumber % 10 === 0) service.log.warn({ err: error }, "waiting for PostgreSQL");
    },
  });
  return database;
}
