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
const KEEP_ALIVE_MS = 10_000;
/** A frozen process must not keep its locks. */
const IDLE_IN_TRANSACTION_MS = 3000;
/** Far longer than any statement takes: what reads or changes many rows works in pieces. */
const STATEMENT_MS = 30_000;
/** pg has no code for this error. */
const TIMED_OUT = "Query read timeout";

const types = new pg.TypeOverrides();
const parseTime = pg.types.getTypeParser(pg.types.builtins.TIMESTAMPTZ) as (text: string) => Date;
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.TIMESTAMPTZ, (text: string) => parseTime(text).toISOString());

/** A pool of connections whose failures are `unavailable` errors and never end the process. */
export class Database implements Sql {
  readonly #settings: pg.PoolConfig;
  #pool: pg.Pool;

  /** A statement that is not answered within `timeoutMs` fails, with its outcome unknown. 0 waits for ever. */
  constructor(url: string, applicationName: string, connections: number, timeoutMs: number = STATEMENT_MS) {
    this.#settings = {
      connectionString: url,
      application_name: `interlock-${applicationName}`,
      max: connections,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      idle_in_transaction_session_timeout: IDLE_IN_TRANSACTION_MS,
      query_timeout: timeoutMs,
      // Without it, each statement that was given up would keep a backend waiting behind the same lock.
      lock_timeout: timeoutMs,
      keepAlive: true,
      keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
      types,
    };
    this.#pool = openPool(this.#settings);
  }

  query<Row extends object = object>(text: string, values?: readonly unknown[], name?: string): Promise<Row[]> {
    return this.#run<Row>(this.#pool, this.#pool, { text, values: values as unknown[], name });
  }

  async transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    const pool = this.#pool;
    const client = await pool.connect().catch(translate);
    const query: Sql["query"] = (text, values, name) =>
      this.#run(pool, client, { text, values: values as unknown[], name });
    let broken = false;
    try {
      await query("begin");
      const result = await work({ query });
      await query("commit");
      return result;
    } catch (error) {
      // A rollback would wait behind a statement that hangs. Closing the connection rolls back too.
      broken = error instanceof InterlockError && timedOut(error.cause);
      if (!broken) await query("rollback").catch(() => (broken = true));
      throw error;
    } finally {
      client.release(broken);
    }
  }

  close(): Promise<void> {
    return this.#pool.end();
  }

  async #run<Row extends object>(pool: pg.Pool, on: pg.Pool | pg.PoolClient, query: pg.QueryConfig): Promise<Row[]> {
    try {
      return (await on.query<Row>(query)).rows;
    } catch (cause) {
      // After a failover every open connection leads nowhere, and each would take a whole timeout to show it.
      if (timedOut(cause) && pool === this.#pool && !pool.ending) {
        this.#pool = openPool(this.#settings);
        void pool.end();
      }
      return translate(cause);
    }
  }
}

function openPool(settings: pg.PoolConfig): pg.Pool {
  // A broken connection fails its own query or its next one. Unheard, these events would end the process.
  return new pg.Pool(settings).on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
}

function timedOut(cause: unknown): boolean {
  return cause instanceof Error && cause.message === TIMED_OUT;
}

/** On a full disk, PostgreSQL turns new connections away with the code of an internal error. */
function isPassing({ code = "", severity }: pg.DatabaseError): boolean {
  return PASSING_FAULT.test(code) || (code === "XX000" && severity !== "ERROR");
}

function translate(cause: unknown): never {
  if (cause instanceof pg.DatabaseError && !isPassing(cause)) throw cause;
  throw new InterlockError("unavailable", "PostgreSQL is not available", { cause });
}

export function isUniqueViolation(error: unknown): boolean {
  return error instanceof pg.DatabaseError && error.code === "23505";
}
