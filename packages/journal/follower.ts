import { fromBinary } from "@bufbuild/protobuf";
import { type ConsumerMessages, DeliverPolicy, jetstream } from "@nats-io/jetstream";
import { EVENT_STREAM, serviceInbox } from "#bus/subjects";
import { asBuffer, SEPARATOR } from "#core/packed";
import { type Events, EventsSchema, JournalService } from "#proto/journal";
import type { Service } from "#runtime/service";
import type { JournalRecord } from "./record.ts";

/** How often the journal is asked how far each chain reaches, which finds whatever the stream did not bring. */
const RECONCILE_MS = 1000;
const RESUBSCRIBE_MS = 250;
const BUFFER_BYTES = 16 * 1024 * 1024;
const SEPARATOR_BYTE = SEPARATOR.charCodeAt(0);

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
    service.every(RESUBSCRIBE_MS, "read the event stream", () => this.#listen());
    service.every(RECONCILE_MS, "catch up with the journal", () => this.reconcile());
  }

  /** How long ago this consumer was last known to have all of the organisation's events. */
  lagMs(org: string): number {
    return Date.now() - (this.#chains.get(org)?.currentAt ?? this.#reconciledAt);
  }

  /** Asks the journal how far each chain reaches, and resolves once all of that is handled. */
  async reconcile(): Promise<void> {
    const askedAt = Date.now();
    const { sequences } = await this.#service.bus.call(JournalService.method.getHeads, {}, { timeoutMs: 2000 });
    const work = Object.entries(sequences).map(async ([org, head]) => {
      const chain = this.#chain(org);
      while (chain.place < head && !this.#service.stopping.aborted) await this.#advance(org, chain);
      chain.currentAt = Math.max(chain.currentAt, askedAt);
    });
    this.#reconciledAt = askedAt;
    await Promise.all(work);
  }

  #chain(org: string): Chain {
    let chain = this.#chains.get(org);
    if (chain === undefined) {
      const place = this.#consumer.places.get(org) ?? 0;
      // A chain that was not there at the last look has nothing older than that look.
      this.#chains.set(org, (chain = { place, currentAt: this.#reconciledAt, work: undefined }));
    }
    return chain;
  }

  async #listen(): Promise<void> {
    const { nats, name, stopping } = this.#service;
    const consumer = await jetstream(nats, { timeout: 2000 }).consumers.get(EVENT_STREAM, {
      deliver_policy: DeliverPolicy.New,
      name_prefix: serviceInbox(name).replace(".", "_"),
    });
    const messages = await consumer.consume({ max_bytes: BUFFER_BYTES, idle_heartbeat: 1000, expires: 30_000 });
    const close = (): void => void messages.close();
    stopping.addEventListener("abort", close);
    void closeWhenLost(messages);
    try {
      if (stopping.aborted) return;
      for await (const message of messages) await this.#receive(message.data, message.seq);
    } finally {
      stopping.removeEventListener("abort", close);
      close();
    }
  }

  async #receive(body: Uint8Array, streamSequence: number): Promise<void> {
    try {
      const events = fromBinary(EventsSchema, body);
      if (events.org === "" || events.through <= events.after) throw new Error("not a stretch of a chain");
      const chain = this.#chain(events.org);
      // What does not join on, or finds the chain busy, is read from the journal instead.
      if (events.after <= chain.place && chain.work === undefined) await this.#advance(events.org, chain, events);
      else void this.#catchUp(events.org, chain, Number(events.through));
    } catch (error) {
      this.#service.log.error(
        { err: error, streamSequence },
        "set an event message aside; the journal will supply its records",
      );
    }
  }

  async #catchUp(org: string, chain: Chain, through: number): Promise<void> {
    try {
      await chain.work;
      if (chain.place < through) await this.#advance(org, chain);
    } catch {
      // `reconcile` tries again, and reports a fault that lasts.
    }
  }

  /** Handles one stretch, the given one or the next from the journal; or waits for the one in hand. */
  #advance(org: string, chain: Chain, given?: Events): Promise<void> {
    const run = async (): Promise<void> => {
      const { topics } = this.#consumer;
      const events =
        given ??
        (await this.#service.bus.call(JournalService.method.readEvents, { org, after: BigInt(chain.place), topics }));
      const through = Number(events.through);
      if (through <= chain.place) return;
      await this.#consumer.handle(org, select(events, chain.place, topics), through);
      chain.place = through;
    };
    return (chain.work ??= run().finally(() => (chain.work = undefined)));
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

function select(events: Events, after: number, topics: number): Event[] {
  const selected: Event[] = [];
  if (!events.topics.some((bits) => bits & topics)) return selected;
  const records = asBuffer(events.records);
  const base = Number(events.after);
  let start = 0;
  for (const [index, offset] of events.offsets.entries()) {
    const found = records.indexOf(SEPARATOR_BYTE, start);
    const end = found === -1 ? records.length : found;
    if (base + offset > after && (events.topics[index] ?? 0) & topics) {
      selected.push({
        sequence: base + offset,
        record: JSON.parse(records.toString("utf8", start, end)) as JournalRecord,
      });
    }
    start = end + 1;
  }
  return selected;
}
