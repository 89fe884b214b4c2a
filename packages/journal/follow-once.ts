import type { Database, Sql } from "#db/database";
import type { Service } from "#runtime/service";
import { type Event, Follower } from "./follower.ts";

/** Bounds the memory of one transaction, and what is done twice after a crash. */
const BATCH = 250;
/** With nothing to do, the place is saved only this often. It bounds what a restart reads again. */
const SAVE_EVERY_RECORDS = 20_000;

export interface Job<Task extends { sequence: number }> {
  /** The service's own table of `(org, sequence)`. */
  table: `${string}.${string}`;
  /** Bits of `TOPICS`. */
  topics: number;
  /** What an event calls for, if anything. Runs on every replica. */
  taskOf(event: Event): Task | undefined;
  /** Runs on one replica, in order, in the transaction that moves the place. It may publish on NATS. */
  perform(sql: Sql, org: string, tasks: readonly Task[]): Promise<void>;
}

/**
 * Follows the journal for work that only one replica should do. The replicas take turns on the row that holds the place,
 * which moves only once NATS has what was published: a crash repeats an announcement rather than losing it.
 */
export async function followOnce<Task extends { sequence: number }>(
  service: Service,
  database: Database,
  job: Job<Task>,
): Promise<Follower> {
  const { table, topics } = job;
  const rows = await database.query<{ org: string; sequence: number }>(`select org, sequence from ${table}`);
  const places = new Map(rows.map(({ org, sequence }) => [org, sequence]));

  const advance = async (org: string, tasks: readonly Task[], through: number): Promise<void> => {
    await database.transaction(async (sql) => {
      const [place] = await sql.query<{ sequence: number }>(
        `insert into ${table} as p values ($1, 0) on conflict (org) do update set sequence = p.sequence returning sequence`,
        [org],
      );
      const done = place?.sequence ?? 0;
      if (done >= through) return;
      const left = tasks.filter(({ sequence }) => sequence > done);
      if (left.length > 0) {
        await job.perform(sql, org, left);
        await service.nats.flush();
      }
      await sql.query(`update ${table} set sequence = $2 where org = $1`, [org, through]);
    });
    places.set(org, through);
  };

  return new Follower(service, {
    topics,
    places,
    handle: async (org, events, through) => {
      const tasks = events.flatMap((event) => job.taskOf(event) ?? []);
      for (let start = 0; start < tasks.length; start += BATCH) {
        const batch = tasks.slice(start, start + BATCH);
        await advance(org, batch, batch.at(-1)?.sequence ?? through);
      }
      if (through - (places.get(org) ?? 0) > SAVE_EVERY_RECORDS) await advance(org, [], through);
    },
  });
}
