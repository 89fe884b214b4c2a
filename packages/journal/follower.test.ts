import { setTimeout as sleep } from "node:timers/promises";
import { create, toBinary } from "@bufbuild/protobuf";
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { BusClient } from "#bus/client";
import { EVENT_STREAM, eventSubject } from "#bus/subjects";
import { EventsSchema, JournalService } from "#proto/journal";
import type { Service } from "#runtime/service";
import { startInterlock } from "#test/support/interlock";
import { until } from "#test/support/wait";
import { Follower } from "./follower.ts";
import { Ledger } from "./ledger.ts";
import { TOPICS } from "./record.ts";

const interlock = await startInterlock({ services: ["journal"] });
const [asJournal, asRisk] = await Promise.all([interlock.natsAs("journal"), interlock.natsAs("risk")]);
const writer = new BusClient(asJournal, "journal");
const reader = new BusClient(asRisk, "risk");
const { streams } = await jetstreamManager(asJournal, { checkAPI: false });
let stop = new AbortController();

afterEach(() => {
  stop.abort();
  stop = new AbortController();
});

afterAll(async () => {
  await Promise.all([asJournal.close(), asRisk.close()]);
  await interlock.stop();
});

function write(org: string, count = 1) {
  return new Ledger(writer, org).transact({}, (transaction) => {
    for (let made = 0; made < count; made++) transaction.record({ type: "thing.changed", data: {} });
  });
}

/** Follows one organisation. With `streamOnly` it never asks the journal for heads, so only the stream can prompt it. */
function follow(
  org: string,
  {
    place = 0,
    streamOnly = false,
    topics = TOPICS.change as number,
    before = (() => {}) as (from: string) => void,
  } = {},
) {
  const stopping = stop.signal;
  const seen: number[] = [];
  const log = { warn: vi.fn(), error: vi.fn() };
  const every = async (_ms: number, what: string, task: () => Promise<void>) => {
    while (!stopping.aborted && (what.includes("stream") || !streamOnly))
      await task().then(
        () => sleep(20),
        () => sleep(20),
      );
  };
  const service = { name: "risk", nats: asRisk, bus: reader, log, stopping, every } as unknown as Service;
  const follower = new Follower(service, {
    topics,
    places: new Map([[org, place]]),
    handle: (from, events) => {
      before(from);
      if (from === org) seen.push(...events.map(({ sequence }) => sequence));
    },
  });
  return { follower, seen, log };
}

const upTo = (last: number) => Array.from({ length: last }, (_, index) => index + 1);

/** Writes until the stream has brought something, and returns how many records that took. */
async function untilListening(org: string, seen: number[]) {
  let written = seen.length;
  const before = written;
  await until(async () => seen.length > before || (written++, await write(org), false));
  await until(() => seen.length === written);
  return written;
}

test("reads a backlog from its place, in order, and only its topics", async () => {
  await write("backlog", 5000);
  const [all, none] = [follow("backlog", { place: 10 }), follow("backlog", { topics: TOPICS.quarantine })];
  expect(all.follower.lagMs("backlog")).toBeGreaterThan(60_000);
  await Promise.all([all.follower.catchUp("backlog"), none.follower.reconcile()]);
  expect(all.seen).toEqual(upTo(5000).slice(10));
  expect(none.seen).toEqual([]);
  expect(all.follower.lagMs("backlog")).toBeLessThan(60_000);
});

test("handles a redelivered event once, and sets aside and reports what it cannot decode", async () => {
  const org = "faults";
  const { seen, log } = follow(org, { streamOnly: true });
  const written = await untilListening(org, seen);

  const again = await reader.call(JournalService.method.readEvents, { org });
  const next = { org, after: BigInt(written), through: BigInt(written + 1), offsets: [1], topics: [TOPICS.change] };
  for (const body of [
    toBinary(EventsSchema, again),
    Buffer.from("not protobuf"),
    new Uint8Array(),
    toBinary(EventsSchema, create(EventsSchema, { ...next, records: Buffer.from("{private") })),
  ]) {
    await jetstream(asJournal).publish(eventSubject(org, "notable"), body);
  }
  await write(org);
  await until(() => seen.length > written);
  expect(seen).toEqual(upTo(written + 1));
  expect(log.error).toHaveBeenCalledTimes(3);
  expect(JSON.stringify(log.error.mock.calls)).not.toContain("private");
});

test("gives every replica every message of the stream", async () => {
  const org = "replicas";
  const replicas = [1, 2].map(() => follow(org, { streamOnly: true }).seen);
  let written = 0;
  await until(async () => replicas.every((seen) => seen.length > 0) || (written++, await write(org), false));
  await write(org);
  await until(() => replicas.every((seen) => seen.length > written));
  expect(replicas).toEqual([upTo(written + 1), upTo(written + 1)]);
});

test("loses nothing when the stream is deleted, and listens to the new one", async () => {
  const org = "deleted";
  const { seen } = follow(org, { streamOnly: true });
  await untilListening(org, seen);
  await streams.delete(EVENT_STREAM);
  const written = await untilListening(org, seen);
  expect(seen).toEqual(upTo(written));
});

test("gives the same events again after a failure, which holds up no other organisation", async () => {
  let broken = true;
  const before = (from: string) => {
    if (broken && from === "broken") throw new Error("no");
  };
  const [failing, healthy] = [follow("broken", { before }), follow("healthy", { before })];
  await write("broken", 3);
  await write("healthy", 2);
  await until(() => healthy.seen.length === 2 && failing.log.warn.mock.calls.length > 0);
  await expect(failing.follower.catchUp("broken")).rejects.toThrow("no");
  broken = false;
  await until(() => failing.seen.length > 0);
  expect(failing.seen).toEqual([1, 2, 3]);
  expect(failing.log.warn).toHaveBeenCalledOnce();
});

test("follows a chain that a restore has made shorter", async () => {
  await write("restored", 2);
  const { follower, seen, log } = follow("restored", { place: 9 });
  await until(() => follower.catchUp("restored").then(() => log.warn.mock.calls.length > 0));
  await write("restored");
  await until(() => seen.length > 0);
  expect(seen).toEqual([3]);
});
