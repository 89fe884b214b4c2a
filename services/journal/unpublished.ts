import { create } from "@bufbuild/protobuf";
import { asBuffer, unpack } from "#core/packed";
import { joinPacked } from "#journal/events";
import { type CommitRequest, type Events, EventsSchema } from "#proto/journal";
import { STRETCH_BYTES } from "./events.ts";

/** Past this, as while NATS has no stream, everything is dropped and later read from the database. */
const MAX_BYTES = 16 * 1024 * 1024;

interface Batch {
  records: Uint8Array;
  topics: Uint8Array;
}

/** The records that this replica has committed and not yet published, which spares reading them back. */
export class Unpublished {
  /** By organisation, and then by the sequence just before the batch. */
  readonly #batches = new Map<string, Map<number, Batch>>();
  #bytes = 0;

  add({ org, columns: [records, topics] }: CommitRequest, firstSequence: number): void {
    if (!records?.length || topics === undefined) return;
    if ((this.#bytes += records.length) > MAX_BYTES) {
      this.#batches.clear();
      this.#bytes = records.length;
    }
    const batches = this.#batches.get(org) ?? new Map<number, Batch>();
    this.#batches.set(org, batches.set(firstSequence - 1, { records, topics }));
  }

  /** The unbroken stretch that starts at `after`, if this replica has its beginning. Older batches are forgotten. */
  take(org: string, after: number): Events | undefined {
    const batches = this.#batches.get(org);
    const records: Uint8Array[] = [];
    const topics: number[] = [];
    for (let bytes = 0, batch; bytes < STRETCH_BYTES && (batch = batches?.get(after + topics.length));) {
      records.push(batch.records);
      for (const bits of unpack(asBuffer(batch.topics).toString())) topics.push(Number(bits));
      bytes += batch.records.length;
    }
    const through = after + topics.length;
    for (const [start, batch] of batches ?? []) {
      if (start < through && batches?.delete(start)) this.#bytes -= batch.records.length;
    }
    if (batches?.size === 0) this.#batches.delete(org);
    if (through === after) return undefined;
    const offsets = topics.map((_, index) => index + 1);
    return create(EventsSchema, {
      org,
      after: BigInt(after),
      through: BigInt(through),
      offsets,
      topics,
      records: joinPacked(records),
    });
  }
}
