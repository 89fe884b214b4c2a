import pg from "pg";
import { InterlockError } from "#core/errors";

/** What a pool and a transaction have in common. `bigint` columns arrive as numbers, `timestamptz` as RFC 3339 text. */
export interface Sql {
  /** With a `name`, the statement is prepared once per connection. */
  query<Row extends object = object>(text: string, values?: readonly unknown[], name?: string): Promise<Row[]>;
}

/** SQLSTATE classes that say nothing about the request: connection, rollback, resources, operator, system. */
const PASSING_FAULT = /^(08|25P03|25006|40|53|55P03|57|58)/;
const CONNECT_TIMEOUT_MS = 3000;
/** A frozen process must not keep its locks. */
const IDLE_IN_TRANSACTION_MS = 3000;

const types = new pg.TypeOverrides();
const parseTime = pg.types.getTypeParser(pg.types.builtins.TIMESTAMPTZ) as (text: string) => Date;
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.TIMESTAMPTZ, (text: string) => parseTime(text).toISOString());

/** A pool of connections whose failures are `unavailable` errors and never end the process. */
export class Database implements Sql {
  readonly #pool: pg.Pool;

  constructor(url: string, applicationName: string, connections: number) {
    this.#pool = new pg.Pool({
      connectionString: url,
      application_name: `interlock-${applicationName}`,
      max: connections,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      idle_in_transaction_session_timeout: IDLE_IN_TRANSACTION_MS,
      keepAlive: true,
      types,
    });
    // A broken connection fails its own query or its next one. Unheard, these events would end the process.
    this.#pool.on("error", () => {});
    this.#pool.on("connect", (client) => client.on("error", () => {}));
  }

  query<Row extends object = object>(text: string, values?: readonly unknown[], name?: string): Promise<Row[]> {
    return run<Row>(this.#pool, text, values, name);
  }

  async transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    const client = await this.#pool.connect().catch(translate);
    let broken = false;
    try {
      await run(client, "begin");
      const result = await work({ query: (text, values, name) => run(client, text, values, name) });
      await run(client, "commit");
      return result;
    } catch (error) {
      await client.query("rollback").catch(() => (broken = true));
      throw error;
    } finally {
      client.release(broken);
    }
  }

  close(): Promise<void> {
    return this.#pool.end();
  }
}

async function run<Row extends object>(
  on: pg.Pool | pg.PoolClient,
  text: string,
  values: readonly unknown[] = [],
  name?: string,
): Promise<Row[]> {
  return (await on.query<Row>({ text, values: values as unknown[], name }).catch(translate)).rows;
}

function translate(cause: unknown): never {
  if (cause instanceof pg.DatabaseError && !PASSING_FAULT.test(cause.code ?? "")) throw cause;
  throw new InterlockError("unavailable", "PostgreSQL is not available", { cause });
}

export function isUniqueViolation(error: unknown): boolean {
  return error instanceof pg.DatabaseError && error.code === "23505";
}
