import pRetry from "p-retry";
import { InterlockError } from "#core/errors";
import { Database } from "#db/database";
import { migrate } from "#db/migrate";
import type { Service } from "./service.ts";
import { requiredSetting } from "./settings.ts";

/** Opens DATABASE_URL for a service: waits for PostgreSQL, brings the schema up to date, and closes it on stop. */
export async function openDatabase(service: Service, connections: number = 4, timeoutMs?: number): Promise<Database> {
  const url = requiredSetting("DATABASE_URL");
  // A migration of a large journal may take any time, and so may the wait for another replica that is applying one.
  const patient = new Database(url, service.name, 1, 0);
  await pRetry(() => migrate(patient), {
    retries: Infinity,
    minTimeout: 50,
    maxTimeout: 1000,
    signal: service.stopping,
    shouldRetry: ({ error }) => error instanceof InterlockError && error.retryable,
    onFailedAttempt: ({ error, attemptNumber }) => {
      if (attemptNumber % 10 === 0) service.log.warn({ err: error }, "waiting for PostgreSQL");
    },
  }).finally(() => patient.close());
  const database = new Database(url, service.name, connections, timeoutMs);
  service.onStop(() => database.close());
  return database;
}
