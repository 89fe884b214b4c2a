import { setTimeout as sleep } from "node:timers/promises";
import { toBinary } from "@bufbuild/protobuf";
import { jetstream, type JetStreamClient, JetStreamApiError, jetstreamManager, StorageType } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import { EVENT_STREAM, eventSubject } from "#bus/subjects";
import type { Database } from "#db/database";
import { notableOf } from "#journal/events";
import { type CommitRequest, EventsSchema } from "#proto/journal";
import type { Service } from "#runtime/service";
import { takeInEveryOutbox } from "./commit.ts";
import { readEvents } from "./events.ts";
import { Unpublished } from "./unpublished.ts";

/** The stream only carries: a consumer that misses something reads it from the journal. So it is small, and in memory. */
const STREAM_BYTES = 16 * 1024 * 1024;
const STREAM_AGE_MS = 3_600_000;
const STREAM_NOT_FOUND = 10059;
const JETSTREAM_TIMEOUT_MS = 2000;
/** The rest between rounds under load, which makes for fewer and fuller messages. */
const GATHER_MS = 50;
/** How often to look for what no commit of this replica announced: outbox rows, and what a dead replica left. */
const POLL_MS = 200;

/**
 * Publishes committed records to JetStream, at least once and in order. Replicas need no lock: each starts from a
 * place that is known to be published, so they can repeat a stretch but never skip one.
 */
export class Relay {
  readonly #service: Service;
  readonly #database: Database;
  readonly #jetstream: JetStreamClient;
  readonly #unpublished = new Unpublished();
  #hasStream = false;
  #polledAt = 0;
  #woken = new AbortController();

  constructor(service: Service, database: Database) {
    this.#service = service;
    this.#database = database;
    this.#jetstream = jetstream(service.nats, { timeout: JETSTREAM_TIMEOUT_MS });
    service.every(GATHER_MS, "publish events", () => this.#round());
  }

  committed(request: CommitRequest, firstSequence: number): void {
    this.#unpublished.add(request, firstSequence);
    this.#wake();
  }

  #wake(): void {
    if (!this.#woken.signal.aborted) this.#woken.abort("woken");
  }

  async #round(): Promise<void> {
    if (!this.#woken.signal.aborted) await sleep(POLL_MS, undefined, { signal: this.#woken.signal }).catch(() => {});
    this.#woken = new AbortController();
    if (Date.now() - this.#polledAt >= POLL_MS) {
      this.#polledAt = Date.now();
      await takeInEveryOutbox(this.#database);
    }
    if (!this.#hasStream) await this.#makeStream();
    const behind = await this.#database.query<{ org: string; published: number; head: number }>(
      `select h.org, coalesce(p.sequence, 0) as published, h.sequence as head
       from journal.heads h left join journal.published p using (org) where h.sequence > coalesce(p.sequence, 0)`,
      [],
      "behind",
    );
    // One stretch for each organisation in a round, so that none waits on another's backlog.
    for (const { org, published, head } of behind) if ((await this.#publish(org, published)) < head) this.#wake();
  }

  async #publish(org: string, after: number): Promise<number> {
    const events = this.#unpublished.take(org, after) ?? (await readEvents(this.#database, org, after, 0));
    try {
      await Promise.all([
        this.#jetstream.publish(eventSubject(org, "notable"), toBinary(EventsSchema, notableOf(events))),
        this.#jetstream.publish(eventSubject(org, "all"), toBinary(EventsSchema, events)),
      ]);
    } catch (error) {
      this.#hasStream = false;
      throw error;
    }
    // Losing this write only repeats a stretch, so it need not wait for the disk.
    await this.#database.query(
      `insert into journal.published as p select $1, $2 where set_config('synchronous_commit', 'off', true) = 'off'
       on conflict (org) do update set sequence = greatest(p.sequence, excluded.sequence)`,
      [org, events.through],
      "published",
    );
    return Number(events.through);
  }

  /** A stream that exists is left as its operator has set it. */
  async #makeStream(): Promise<void> {
    const { streams } = await jetstreamManager(this.#service.nats, { checkAPI: false, timeout: JETSTREAM_TIMEOUT_MS });
    await streams.info(EVENT_STREAM).catch((error: unknown) => {
      if (!(error instanceof JetStreamApiError && error.code === STREAM_NOT_FOUND)) throw error;
      const copies = Number(process.env["INTERLOCK_STREAM_REPLICAS"] ?? 1);
      const limits = { max_bytes: STREAM_BYTES, max_age: nanos(STREAM_AGE_MS), num_replicas: copies };
      return streams.add({
        name: EVENT_STREAM,
        subjects: [eventSubject("*", "*")],
        storage: StorageType.Memory,
        ...limits,
      });
    });
    this.#hasStream = true;
  }
}
