import type { BusClient } from "#bus/client";
import { InterlockError, toInterlockError } from "#core/errors";
import { RULES } from "#engine/rulebook";
import { packEntries } from "#journal/entry";
import { Ledger } from "#journal/ledger";
import { attempt, deliver, learnEarlier } from "./attempt.ts";
import { Conduct } from "./conduct.ts";
import { type AdmittedJob, gatherEvidence } from "./evidence.ts";
import { type Job, PATIENCE_MS, type ReadyJob, type Result, sampledTraces, waitedTooLong } from "./job.ts";
import { timeRules } from "./observe.ts";
import { RulesCopy } from "./rules.ts";

const KIB = 1024;
const BATCH_JOBS = 256;
const BATCH_BYTES = 512 * KIB;
/** An action this large is scanned on its own, so that small ones do not wait for it. */
const LARGE_BYTES = 32 * KIB;
/** While this many scans, or commits, are out, arrivals gather into a fuller batch. */
const AT_ONCE = 2;
/** A batch costs as much as a dozen actions, so a second one goes out only when it is at least this full. */
const WORTHWHILE_JOBS = 16;
/** The actions in hand go in this many batches, not one, so that every stage has work at the same time. */
const SHARES = 3;
/** Scanning stays only this far ahead of committing, as a scanned action takes much more memory than a waiting one. */
const READY_JOBS = 4 * BATCH_JOBS;
const QUEUE_BYTES = 32 * KIB * KIB;
/** What a waiting action costs besides its body. It also keeps the queue short enough to clear within the patience. */
const JOB_BYTES = 4 * KIB;
/** In UTF-16 units, each at most three bytes: with the writes, it still fits a NATS message. */
const COMMIT_LENGTH = 2 * KIB * KIB;

interface Commit {
  /** It changes nothing that the next batch could read, so that one need not wait for it. */
  allowsNext: boolean;
}

interface Intake {
  waiting: Job[];
  scans: number;
  bytes: number;
}

/**
 * One organisation's actions on this replica. They wait, are scanned in batches, and then are decided and committed one
 * batch after another. There is no timer: a batch is whatever gathered while the one before was out.
 */
export class Lane {
  readonly ledger: Ledger;
  readonly rules: RulesCopy;
  readonly #bus: BusClient;
  readonly #conduct: Conduct;
  readonly #small: Intake = { waiting: [], scans: 0, bytes: 0 };
  readonly #large: Intake = { waiting: [], scans: 0, bytes: 0 };
  #ready: ReadyJob[] = [];
  readonly #commits = new Set<Commit>();
  #inHand = 0;
  #scheduled = false;

  constructor(bus: BusClient, org: string) {
    this.ledger = new Ledger(bus, org);
    this.rules = new RulesCopy(bus, org);
    this.#bus = bus;
    this.#conduct = new Conduct(bus, org, () => this.rules.rulebook.readsRisk);
  }

  get idle(): boolean {
    return this.#inHand === 0;
  }

  add(job: Job): void {
    const intake = job.bytes > LARGE_BYTES ? this.#large : this.#small;
    const bytes = job.bytes + JOB_BYTES;
    if (intake.bytes + bytes > QUEUE_BYTES) {
      job.finish(new InterlockError("overloaded", "too many of this organisation's actions are waiting"));
      return;
    }
    intake.bytes += bytes;
    this.#inHand++;
    const { finish } = job;
    job.finish = (result: Result) => {
      intake.bytes -= bytes;
      this.#inHand--;
      finish(result);
    };
    intake.waiting.push(job);
    this.#schedule();
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      if (this.#mayCommit()) void this.#commitNext();
    });
    // On its own, so that the commit is on the wire before the next batch is parsed.
    setImmediate(() => {
      this.#scanNext(this.#small, this.#batchJobs);
      this.#scanNext(this.#large, 1);
    });
  }

  get #batchJobs(): number {
    return Math.min(BATCH_JOBS, Math.max(2 * WORTHWHILE_JOBS, Math.ceil(this.#inHand / SHARES)));
  }

  #scanNext(intake: Intake, most: number): void {
    const enough = intake.scans === 0 ? 1 : Math.min(most, WORTHWHILE_JOBS);
    if (intake.waiting.length < enough || intake.scans >= AT_ONCE || this.#ready.length >= READY_JOBS) return;
    const admitted: AdmittedJob[] = [];
    const oldest = Date.now() - PATIENCE_MS;
    for (const job of take(intake.waiting, most, (waiting) => waiting.bytes)) {
      try {
        if (job.arrivedAt < oldest) throw waitedTooLong();
        admitted.push({ job, request: job.admit() });
      } catch (error) {
        job.finish(toInterlockError(error));
      }
    }
    if (intake.waiting.length > 0) this.#schedule();
    if (admitted.length === 0) return;
    intake.scans++;
    void apart(admitted, async (jobs) => {
      const scanned = await gatherEvidence(this.#bus, this.#conduct, jobs);
      this.#ready.push(...scanned);
    }).then(() => {
      intake.scans--;
      this.#schedule();
    });
  }

  #mayCommit(): boolean {
    const [out] = this.#commits;
    if (out === undefined) return this.#ready.length > 0;
    return this.#commits.size < AT_ONCE && out.allowsNext && this.#ready.length >= WORTHWHILE_JOBS;
  }

  async #commitNext(): Promise<void> {
    const out: Commit = { allowsNext: false };
    this.#commits.add(out);
    await apart(
      take(this.#ready, this.#batchJobs, ({ job }) => job.bytes),
      (batch) => this.#commit(batch, out),
    );
    this.#commits.delete(out);
    this.#schedule();
  }

  /** Decides and commits, again for as long as something that was read has moved. `batch` keeps only what is still owed. */
  async #commit(batch: ReadyJob[], out: Commit): Promise<void> {
    let rulesAreFresh = false;
    for (let tries = 0; ; tries++) {
      const now = Date.now();
      keepOnly(batch, ({ job }) => job.arrivedAt >= now - PATIENCE_MS || (job.finish(waitedTooLong()), false));
      if (batch.length === 0) return;

      const state = this.ledger.begin();
      // Rules fetched after these actions arrived hold every change that their callers can know of. Checking them
      // again would only let a stream of saves starve the batch.
      if (!rulesAreFresh && (state.get(RULES)?.token ?? "") !== this.rules.token) {
        rulesAreFresh = await this.#catchUpOnRules();
        continue;
      }

      const made = timeRules(() => attempt(batch, { rulebook: this.rules.rulebook, state, now }));
      const columns = packEntries(made.entries);
      const tooLong = made.jobs.length > 1 && columns.reduce((sum, column) => sum + column.length, 0) > COMMIT_LENGTH;
      const deferred = tooLong ? batch.slice(made.jobs.length >> 1) : made.deferred;
      if (deferred.length > 0) {
        const later = new Set(deferred);
        keepOnly(batch, (ready) => !later.has(ready));
        this.#ready = deferred.concat(this.#ready);
      }
      if (tooLong) continue;

      const commit = { columns, at: now, attempt: tries, superseded: made.superseded, traces: sampledTraces(batch) };
      out.allowsNext = tries === 0 && state.disturbsNobody;
      if (this.#mayCommit()) this.#schedule();
      // A second copy of this commit finds the decisions of the first under their action ids.
      const response = await this.ledger.commit(state, { ...commit, repeatable: true });
      if (response.outcome === "committed") {
        batch.length = 0;
        return deliver(made, response.firstSequence);
      }
      learnEarlier(batch, response.earlier);
    }
  }

  /** Returns whether the rules were fetched. They are not when it was only the cached revision that was behind. */
  async #catchUpOnRules(): Promise<boolean> {
    const current = await this.ledger.transact({}, (state) => state.get(RULES));
    if ((current?.token ?? "") === this.rules.token) return false;
    await this.rules.refresh();
    return true;
  }
}

/** Takes a batch off the front of a queue: at least one, and otherwise within both bounds. */
function take<Item>(queue: Item[], most: number, bytesOf: (item: Item) => number): Item[] {
  let bytes = 0;
  const over = queue.findIndex((item, index) => index >= most || ((bytes += bytesOf(item)) > BATCH_BYTES && index > 0));
  return queue.splice(0, over === -1 ? queue.length : over);
}

function keepOnly<Item>(items: Item[], wanted: (item: Item) => boolean): void {
  items.splice(0, items.length, ...items.filter(wanted));
}

/** Does a batch's work. If that fails unexpectedly, each action gets a try of its own, so that one cannot harm the rest. */
async function apart<Item extends { job: Job }>(batch: Item[], work: (batch: Item[]) => Promise<void>): Promise<void> {
  try {
    await work(batch);
  } catch (thrown) {
    const error = toInterlockError(thrown);
    if (error.code === "internal" && batch.length > 1) for (const item of batch) await apart([item], work);
    else for (const { job } of batch) job.finish(error);
  }
}
