import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { fromBinary } from "@bufbuild/protobuf";
import { type ConsumerMessages, DeliverPolicy, jetstream } from "@nats-io/jetstream";
import { EVENT_STREAM, eventSubject } from "#bus/subjects";
import { InterlockError } from "#core/errors";
import { type Events, EventsSchema, JournalService } from "#proto/journal";
import type { Service } from "#runtime/service";
import { gauge } from "#telemetry/metrics";
import { recordsWith } from "./events.ts";
import type { JournalRecord } from "./record.ts";

/** How often the journal is asked how far each chain reaches, which finds whatever the stream did not bring. */
const RECONCILE_MS = 1000;
const RESUBSCRIBE_MS = 250;
/** Services start side by side, so for this long a missing journal or stream is not worth a warning. */
const STARTING_MS = 10_000;
/** After this, NATS deletes the consumer of a replica that is gone. */
const ABANDONED_MS = 60_000;
const BUFFER_BYTES = 16 * 1024 * 1024;

export interface Event {
  sequence: number;
  record: JournalRecord;
}

export interface Consumer {
  /** Bits of `TOPICS`. Other records are skipped unparsed. */
  topics: number;
  /** The last sequence already handled, by organisation. One that is not listed starts from its beginning. */
  places: ReadonlyMap<string, number>;
  /**
   * Takes the next events of one chain, in order and never two calls at once for one organisation; there may be none.
   * If it throws, the same events come again. Every replica is given every event.
   */
  handle(org: string, events: readonly Event[], through: number): void | Promise<void>;
}

interface Chain {
  place: number;
  /** When everything known was last handled. */
  currentAt: number;
  work: Promise<void> | undefined;
  /** The periodic look is still bringing it up to a head. */
  pursued: boolean;
  /** Its consumer threw, and that has been reported. */
  failing: boolean;
}

interface Stretch {
  org: string;
  after: number;
  through: number;
  events: Event[];
}

interface Heads {
  askedAt: number;
  sequences: Map<string, number>;
}

/** Follows every organisation's chain. PostgreSQL is the record and JetStream only carries, so gaps are read from the journal. */
export class Follower {
  readonly #service: Service;
  readonly #consumer: Consumer;
  readonly #chains = new Map<string, Chain>();
  #reconciledAt = 0;

  constructor(service: Service, consumer: Consumer) {
    this.#service = service;
    this.#consumer = consumer;
    const quietUntil = Date.now() + STARTING_MS;
    const unlessStarting = (error: unknown): void => {
      if (Date.now() > quietUntil) throw error;
    };
    service.every(RESUBSCRIBE_MS, "read the event stream", () => this.#listen().catch(unlessStarting));
    service.every(RECONCILE_MS, "catch up with the journal", () => this.#look().catch(unlessStarting));
    gauge("interlock.event.lag.seconds", () => this.#worstLagSeconds(), { consumer: service.name });
  }

  #worstLagSeconds(): number {
    let currentAt = this.#reconciledAt;
    for (const chain of this.#chains.values()) currentAt = Math.min(currentAt, chain.currentAt);
    return Math.min((Date.now() - currentAt) / 1000, process.uptime());
  }

  /** How long ago this consumer was last known to have all of the organisation's events. */
  lagMs(org: string): number {
    return Date.now() - (this.#chains.get(org)?.currentAt ?? this.#reconciledAt);
  }

  /** Asks the journal how far each chain reaches, and resolves once all of that is handled. */
  async reconcile(): Promise<void> {
    const heads = await this.#askHeads();
    await Promise.all([...heads.sequences.keys()].map((org) => this.#reach(org, heads)));
  }

  /** Resolves once every record that the organisation's chain had at this call is handled. */
  async catchUp(org: string): Promise<void> {
    await this.#reach(org, await this.#askHeads());
  }

  /** Does not wait for the chains, so that one organisation's backlog or fault holds up no other. */
  async #look(): Promise<void> {
    const heads = await this.#askHeads();
    for (const org of heads.sequences.keys()) {
      const chain = this.#chain(org);
      if (chain.pursued) continue;
      chain.pursued = true;
      void this.#reach(org, heads)
        .catch((error: unknown) => this.#report(org, error))
        .finally(() => (chain.pursued = false));
    }
  }

  async #askHeads(): Promise<Heads> {
    const askedAt = Date.now();
    const placesBefore = new Map([...this.#chains].map(([org, { place }]) => [org, place]));
    const heads = await this.#service.bus.call(JournalService.method.getHeads, {}, { timeoutMs: 2000 });
    const sequences = new Map(Object.entries(heads.sequences).map(([org, head]) => [org, Number(head)]));
    for (const [org, head] of sequences) {
      const chain = this.#chain(org);
      if (head >= (placesBefore.get(org) ?? 0)) continue;
      // Left where it was, this consumer would take the records that come to fill those places for ones it has seen.
      this.#service.log.warn({ org }, "a chain is shorter than it was, as after a restore; following it from its end");
      chain.place = head;
    }
    this.#reconciledAt = Math.max(this.#reconciledAt, askedAt);
    return { askedAt, sequences };
  }

  async #reach(org: string, { askedAt, sequences }: Heads): Promise<void> {
    const chain = this.#chain(org);
    await this.#readThrough(org, sequences.get(org) ?? 0);
    chain.currentAt = Math.max(chain.currentAt, askedAt);
  }

  async #readThrough(org: string, sequence: number): Promise<void> {
    const chain = this.#chain(org);
    while (chain.place < sequence) {
      if (this.#service.stopping.aborted) throw new InterlockError("unavailable", "the service is stopping");
      const { place, work } = chain;
      await this.#advance(org, chain);
      if (work === undefined && chain.place === place) {
        throw new InterlockError("unavailable", "the journal does not have the records that were announced");
      }
    }
  }

  /** Once for each outage. The next look at the journal tries again. */
  #report(org: string, error: unknown): void {
    const chain = this.#chain(org);
    if (chain.failing || this.#service.stopping.aborted) return;
    chain.failing = true;
    this.#service.log.warn({ err: error, org }, "cannot handle an organisation's events");
  }

  #chain(org: string): Chain {
    let chain = this.#chains.get(org);
    if (chain === undefined) {
      const place = this.#consumer.places.get(org) ?? 0;
      // A chain that was not there at the last look has nothing older than that look.
      chain = { place, currentAt: this.#reconciledAt, work: undefined, pursued: false, failing: false };
      this.#chains.set(org, chain);
    }
    return chain;
  }

  async #listen(): Promise<void> {
    const { nats, name, stopping } = this.#service;
    const consumer = await jetstream(nats, { timeout: 2000 }).consumers.get(EVENT_STREAM, {
      filter_subjects: eventSubject("*", "notable"),
      deliver_policy: DeliverPolicy.New,
      // Replicas that shared a name would share one consumer, and each would get only some of the messages.
      name_prefix: `${name}-${randomUUID()}`,
      inactive_threshold: ABANDONED_MS,
    });
    const messages = await consumer.consume({ max_bytes: BUFFER_BYTES, idle_heartbeat: 1000, expires: 30_000 });
    const close = (): void => void messages.close();
    stopping.addEventListener("abort", close);
    void closeWhenLost(messages);
    try {
      if (stopping.aborted) return;
      for await (const message of messages) {
        this.#receive(message.data, message.seq);
        // Lets a consumer that needs no I/O finish, so that the next message does not find its chain busy.
        await nextTurn();
      }
    } finally {
      stopping.removeEventListener("abort", close);
      close();
    }
  }

  #receive(body: Uint8Array, streamSequence: number): void {
    let given: Stretch;
    try {
      const events = fromBinary(EventsSchema, body);
      if (events.org === "" || events.through <= events.after) throw new Error("not a stretch of a chain");
      if (events.through <= this.#chain(events.org).place) return;
      given = stretchOf(events, this.#consumer.topics);
    } catch (error) {
      // The parser's message could quote a record.
      const fault = (error as Error).name;
      this.#service.log.error(
        { fault, streamSequence },
        "set an event message aside; the journal will supply its records",
      );
      return;
    }
    const { org, after, through } = given;
    const chain = this.#chain(org);
    // What does not join on, or finds the chain busy, is read from the journal instead.
    const joins = after <= chain.place && chain.work === undefined;
    const work = joins ? this.#advance(org, chain, given) : this.#readThrough(org, through);
    work.catch((error: unknown) => this.#report(org, error));
  }

  /** Handles one stretch, the given one or the next from the journal; or waits for the one in hand. */
  #advance(org: string, chain: Chain, given?: Stretch): Promise<void> {
    const run = async (): Promise<void> => {
      const { events, through } = given ?? (await this.#read(org, chain.place));
      if (through <= chain.place) return;
      const unseen = events.filter(({ sequence }) => sequence > chain.place);
      await this.#consumer.handle(org, unseen, through);
      chain.place = through;
      chain.failing = false;
    };
    return (chain.work ??= run().finally(() => (chain.work = undefined)));
  }

  async #read(org: string, after: number): Promise<Stretch> {
    const { topics } = this.#consumer;
    const request = { org, after: BigInt(after), topics };
    return stretchOf(await this.#service.bus.call(JournalService.method.readEvents, request), topics);
  }
}

/** Starting afresh is simpler than any repair, and loses nothing. */
async function closeWhenLost(messages: ConsumerMessages): Promise<void> {
  for await (const { type } of messages.status()) {
    if (
      ["heartbeats_missed", "consumer_deleted", "consumer_not_found", "stream_not_found", "no_responders"].includes(
        type,
      )
    ) {
      messages.stop();
    }
  }
}

function stretchOf(events: Events, topics: number): Stretch {
  return {
    org: events.org,
    after: Number(events.after),
    through: Number(events.through),
    events: recordsWith(events, topics).map(({ offset, bytes }) => ({
      sequence: Number(events.after) + offset,
      record: JSON.parse(bytes.toString()) as JournalRecord,
    })),
  };
}
