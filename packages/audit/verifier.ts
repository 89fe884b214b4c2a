import { hashParams, SALT_LENGTH } from "#journal/entry";
import { type JournalRecord, RECORD_VERSION } from "#journal/record";
import type { Checkpoint } from "./checkpoint.ts";
import { Claims } from "./erasure.ts";
import { parseOrNull } from "./export-lines.ts";
import { nextHash } from "./link.ts";

/** A record with what is kept beside it, as the database and an export both hold it. */
export interface Stored {
  sequence: number;
  hash: string;
  record: string;
  salt?: string | undefined;
  params?: string | undefined;
  erasedBy?: number | undefined;
}

export interface Fault {
  /** The first record that cannot be trusted. */
  sequence: number;
  problem: string;
}

/** See `Verification` in audit.proto. */
export interface Outcome {
  ok: boolean;
  done: boolean;
  through: number;
  head: number;
  signedThrough: number;
  checkpointsReach: number;
  fault: Fault | undefined;
}

const UNACCOUNTED = "its parameters are missing, and no erasure accounts for that";

/** Follows one chain from a given place. It keeps the earliest fault; what it is told after that means little. */
export class Verifier {
  sequence: number;
  hash: string;
  signedThrough: number;
  fault: Fault | undefined;
  readonly #claims = new Claims();

  constructor(sequence: number, hash: string, signedThrough: number = 0) {
    this.sequence = sequence;
    this.hash = hash;
    this.signedThrough = signedThrough;
  }

  /** The erasures that records have named and that have not been read yet. */
  get awaitedErasures(): number[] {
    return this.#claims.erasures;
  }

  fail(sequence: number, problem: string): undefined {
    if (this.fault === undefined || sequence < this.fault.sequence) this.fault = { sequence, problem };
  }

  /** Takes the next record, and returns it parsed if it is sound. */
  add(stored: Stored): JournalRecord | undefined {
    const sequence = this.sequence + 1;
    if (stored.sequence !== sequence) return this.fail(sequence, "it is missing or out of place");
    const hash = nextHash(this.hash, stored.record);
    if (hash !== stored.hash) return this.fail(sequence, "it does not match its hash");
    const record = parseRecord(stored.record);
    if (record === undefined) return this.fail(sequence, `it is not a record of format ${RECORD_VERSION}`);

    const { salt, params, erasedBy } = stored;
    if (erasedBy !== undefined || record.params_hash === undefined) {
      if (params !== undefined || salt !== undefined)
        return this.fail(sequence, "it has parameters that it should not");
      if (erasedBy !== undefined && (erasedBy <= sequence || record.params_hash === undefined)) {
        return this.fail(sequence, "it names an erasure that cannot apply to it");
      }
      if (erasedBy !== undefined) this.#claims.add(erasedBy, sequence, record);
    } else if (params === undefined) {
      return this.fail(sequence, UNACCOUNTED);
    } else if (salt?.length !== SALT_LENGTH || hashParams(salt, params) !== record.params_hash) {
      return this.fail(sequence, "its parameters do not match their hash");
    }
    this.sequence = sequence;
    this.hash = hash;
    this.settle(sequence, record);
    return record;
  }

  /** Takes the record at a place that others named as their erasure, or the news that there is none. */
  settle(erasure: number, record: JournalRecord | undefined): void {
    const uncovered = this.#claims.settle(erasure, record);
    if (uncovered !== undefined) this.fail(uncovered, UNACCOUNTED);
  }

  /** Compares a checkpoint, whose signature the caller has checked, with the hash at its place. */
  match({ sequence, hash }: Pick<Checkpoint, "sequence" | "hash">, found: string = this.hash): boolean {
    if (hash === found) return true;
    const from = Math.min(this.signedThrough + 1, sequence);
    this.fail(from, `records ${from} to ${sequence} do not match their checkpoint: the chain was rewritten there`);
    return false;
  }

  outcome(head: number, checkpointsReach: number, done: boolean): Outcome {
    const { fault } = this;
    const through = Math.max(0, Math.min(this.sequence, (fault?.sequence ?? Infinity) - 1));
    const signedThrough = Math.min(this.signedThrough, through);
    const ok = fault === undefined;
    return { ok, done: done || !ok, through, head, signedThrough, checkpointsReach, fault };
  }
}

export function parseRecord(text: string): JournalRecord | undefined {
  const record = parseOrNull(text) as JournalRecord | null;
  return record?.v === RECORD_VERSION && typeof record.type === "string" ? record : undefined;
}
