import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { BusClient } from "#bus/client";
import { InterlockError } from "#core/errors";
import { packBytes } from "#core/packed";
import { type CommitResponse, JournalService } from "#proto/journal";
import type { Traces } from "#telemetry/tracing";
import { type Author, type Change, changeEntry, type Entry, packEntries } from "./entry.ts";
import { type State, type StateKey, toStateWrite, type Write } from "./state.ts";

/** A commit that reaches the database later than this is dropped, so a caller who gave up is never charged long after. */
const COMMIT_WINDOW_MS = 3000;
/** On top of that, for the answer to come back. */
const ANSWER_MS = 1000;
const TRANSACT_MS = 5000;
const CACHE_BYTES = 16 * 1024 * 1024;
/** Roughly what a cached row costs besides its text. */
const ROW_BYTES = 300;

interface Row {
  version: string;
  value: unknown;
  bytes: number;
  /** The era in which this version was last known to be current. */
  era: number;
}

/** One attempt's view of the state: it remembers what was read, and keeps its writes to itself. */
export class Draft implements State {
  readonly reads = new Map<string, Row>();
  readonly writes = new Map<string, Write>();
  readonly #load: (key: string) => Row;

  constructor(load: (key: string) => Row) {
    this.#load = load;
  }

  /** Whether committing it leaves every row that anyone has read as it was. */
  get disturbsNobody(): boolean {
    return [...this.writes.values()].every(({ key }) => key.unguessable && !this.reads.has(key.key));
  }

  get<Value>({ key }: StateKey<Value>): Value | undefined {
    let row = this.writes.get(key) ?? this.reads.get(key);
    if (row === undefined) this.reads.set(key, (row = this.#load(key)));
    return row.value as Value | undefined;
  }

  set<Value>(key: StateKey<Value>, value: Value | undefined): void {
    this.writes.set(key.key, { key, value });
  }
}

export interface Commit {
  /** From `packEntries`. */
  columns: readonly string[];
  at: number;
  /** Counts from 0. A writer that has lost before asks for the next turn. */
  attempt: number;
  traces?: Traces;
  superseded?: bigint[];
  /** A second copy would commit nothing, so it may be sent again when a replica of the journal does not answer. */
  repeatable?: boolean;
}

export interface Transaction extends State {
  now: number;
  /** `by` is for a transaction that makes the changes of several callers. */
  record(change: Change, by?: Author): void;
}

/**
 * One organisation's state as this process last saw it, and the way to commit to it. The cache is never trusted: a
 * key that is not in it is taken for absent, the commit says what has moved, and the caller tries again.
 */
export class Ledger {
  readonly #bus: BusClient;
  readonly #org: string;
  readonly #writer = randomUUID();
  readonly #rows = new LRUCache<string, Row>({ maxSize: CACHE_BYTES, sizeCalculation: (row) => row.bytes + ROW_BYTES });
  /** An era lasts while nobody else writes. The rows checked in it are all current at `#mark`. */
  #era = 0;
  #mark = "";

  constructor(bus: BusClient, org: string) {
    this.#bus = bus;
    this.#org = org;
  }

  begin(): Draft {
    return new Draft(
      (key) => this.#rows.get(key) ?? this.#keep(key, { version: "", value: undefined, bytes: 0, era: -1 }),
    );
  }

  /** When the outcome is not `committed`, the cache has learned what moved and a new draft can be tried at once. */
  async commit(
    draft: Draft,
    { columns, at, attempt, traces, superseded, repeatable }: Commit,
  ): Promise<CommitResponse> {
    const read = [...draft.reads.values()];
    const writes = [...draft.writes.values()].map(toStateWrite);
    const response = await this.#bus.call(
      JournalService.method.commit,
      {
        org: this.#org,
        keys: packBytes([...draft.reads.keys()]),
        versions: packBytes(read.map((row) => row.version)),
        verifiedAt: this.#isVerified(draft) ? this.#mark : "",
        writes,
        columns: columns.map((column) => Buffer.from(column)),
        superseded,
        at,
        deadline: Date.now() + COMMIT_WINDOW_MS,
        keepsMark: draft.disturbsNobody,
        writer: this.#writer,
        claimTurn: attempt > 0 && writes.length > 0,
      },
      { traces, timeoutMs: COMMIT_WINDOW_MS + ANSWER_MS, repeatable },
    );

    if (response.markBefore !== this.#mark) this.#era++;
    this.#mark = response.markAfter;
    for (const row of read) row.era = this.#era;
    for (const { key, version, value } of response.moved) {
      this.#replace(key, version, value, value === undefined ? undefined : JSON.parse(value));
    }
    // A new approval is next read after someone else has changed it, so keeping it would only crowd out other rows.
    for (const { key = "", value } of response.outcome === "committed" && !draft.disturbsNobody ? writes : []) {
      this.#replace(key, value === undefined ? "" : response.markAfter, value, draft.writes.get(key)?.value);
    }

    if (response.outcome === "late") {
      throw new InterlockError(
        "unavailable",
        "the commit missed its deadline: PostgreSQL is slow, or the clocks differ",
      );
    }
    if (response.outcome === "busy") await sleep(1);
    return response;
  }

  /**
   * Runs `work` as if nothing else ran at the same time, and commits what it wrote and recorded. It may run several
   * times, so it must have no other effect. What it throws counts only once the state that it read proves current.
   */
  async transact<Result>(author: Author, work: (transaction: Transaction) => Result): Promise<Result> {
    return (await this.transactAt(author, work)).result;
  }

  /** `transact`, which also gives the place in the chain from which on its writes hold. */
  async transactAt<Result>(
    author: Author,
    work: (transaction: Transaction) => Result,
  ): Promise<{ result: Result; sequence: number }> {
    const giveUpAt = Date.now() + TRANSACT_MS;
    for (let attempt = 0; Date.now() < giveUpAt; attempt++) {
      const draft = this.begin();
      const now = Date.now();
      const entries: Entry[] = [];
      const record = (change: Change, by: Author = author): void => void entries.push(changeEntry(change, by, now));
      let finish: () => Result;
      try {
        const result = work(Object.assign(draft, { now, record }));
        finish = () => result;
      } catch (error) {
        draft.writes.clear();
        entries.length = 0;
        finish = () => {
          throw error;
        };
      }
      const columns = packEntries(entries);
      const repeatable = entries.length === 0 && draft.writes.size === 0;
      const commit = { columns, at: now, attempt, traces: author.traces, repeatable };
      const { outcome, firstSequence } = await this.commit(draft, commit);
      if (outcome === "committed") return { result: finish(), sequence: Number(firstSequence) };
    }
    throw new InterlockError("unavailable", "the state kept changing under this request");
  }

  /** A row that the cache has since replaced or dropped may be stale, whatever its era. */
  #isVerified({ reads }: Draft): boolean {
    for (const [key, row] of reads) if (row.era !== this.#era || this.#rows.peek(key) !== row) return false;
    return true;
  }

  #replace(key: string, version: string, text: string | undefined, value: unknown): void {
    this.#keep(key, { version, value, bytes: text?.length ?? 0, era: this.#era });
  }

  #keep(key: string, row: Row): Row {
    this.#rows.set(key, row);
    return row;
  }
}

/** The ledgers of the organisations that this process has dealt with lately. */
export function ledgers(bus: BusClient): (org: string) => Ledger {
  const recent = new LRUCache<string, Ledger>({ max: 100, memoMethod: (org) => new Ledger(bus, org) });
  return (org) => recent.memo(org);
}
