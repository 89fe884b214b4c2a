import { isUtf8 } from "node:buffer";
import { InterlockError } from "#core/errors";
import { type Checkpoint, isEndorsed, isSigned, type Keyring, keyringOf, type PublicKey } from "./checkpoint.ts";
import { EXPORT_FORMAT, parseOrNull, readRecordLine } from "./export-lines.ts";
import { firstHash } from "./link.ts";
import { type Outcome, Verifier } from "./verifier.ts";

const NEWLINE = 10;
/** Several times the longest line that the journal writes. */
const MAX_LINE_BYTES = 32 * 1024 * 1024;

/** Verifies an export with nothing but the given public keys, holding one piece of it at a time. */
export async function verifyExport(chunks: AsyncIterable<Buffer> | Iterable<Buffer>, keys: Keyring): Promise<Outcome> {
  const reader = new ExportReader(keys);
  let pending: Buffer[] = [];
  let pendingBytes = 0;
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      reader.read(Buffer.concat([...pending, chunk.subarray(0, end)]));
      pending = [];
      pendingBytes = 0;
    }
    pending.push(chunk.subarray(end));
    if ((pendingBytes += chunk.length - end) > MAX_LINE_BYTES) throw notAnExport("it has a line of over 32 MiB");
  }
  reader.read(Buffer.concat(pending));
  return reader.finish();
}

class ExportReader {
  readonly #trusted: Keyring;
  readonly #known: Keyring;
  #verifier: Verifier | undefined;
  #org = "";
  #line = 0;
  #head = 0;
  #reach = 0;
  #sealed = false;

  constructor(keys: Keyring) {
    this.#trusted = new Map(keys);
    this.#known = new Map(keys);
  }

  read(bytes: Buffer): void {
    if (!isUtf8(bytes)) throw notAnExport("it is not UTF-8 text; save it as UTF-8, or export it again with --output");
    for (let start = 0; start < bytes.length;) {
      const end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
      // Trimming also takes a byte order mark and a carriage return, which are no part of what was signed.
      const line = bytes.toString("utf8", start, end).trim();
      start = end;
      this.#line++;
      if (line === "") continue;
      if (this.#verifier === undefined) this.#readHeader(line);
      else this.#readLine(line, this.#verifier);
    }
  }

  finish(): Outcome {
    const verifier = this.#verifier;
    if (verifier === undefined) throw notAnExport("it is empty");
    if (verifier.fault === undefined) {
      if (this.#sealed) for (const erasure of verifier.awaitedErasures) verifier.settle(erasure, undefined);
      else verifier.fail(verifier.sequence + 1, "the export ends before it, with no seal: it was cut short");
    }
    return verifier.outcome(Math.max(this.#head, verifier.sequence), this.#reach, true);
  }

  #readHeader(line: string): void {
    const { format, org, keys } = (parseOrNull(line) ?? {}) as { format?: unknown; org?: unknown; keys?: unknown };
    if (format !== EXPORT_FORMAT || typeof org !== "string" || !Array.isArray(keys)) {
      this.#verifier = new Verifier(0, "");
      return this.#verifier.fail(1, `line ${this.#line} is not the header of an export in format ${EXPORT_FORMAT}`);
    }
    for (const listed of keys as (PublicKey | null)[]) {
      for (const [id, key] of keyringOf(String(listed?.public_key))) {
        this.#known.set(id, key);
        if (typeof listed?.endorsement === "string" && isEndorsed(key, listed, this.#trusted)) {
          this.#trusted.set(id, key);
        }
      }
    }
    this.#org = org;
    this.#verifier = new Verifier(0, firstHash(org));
  }

  /** Past a fault it reads on, only to learn how far the records and the checkpoints reach. */
  #readLine(line: string, verifier: Verifier): void {
    const fail = (problem: string): void => {
      if (verifier.fault === undefined) verifier.fail(verifier.sequence + 1, `line ${this.#line} ${problem}`);
    };
    if (this.#sealed) return fail("follows the seal");
    const stored = readRecordLine(line);
    if (stored !== undefined) {
      this.#head = Math.max(this.#head, stored.sequence);
      if (verifier.fault === undefined) verifier.add(stored);
      return;
    }

    const note = (parseOrNull(line) ?? {}) as { checkpoint?: Checkpoint; seal?: Checkpoint };
    const purpose = note.seal === undefined ? "checkpoint" : "seal";
    const signed = note[purpose];
    if (typeof signed?.signature !== "string" || typeof signed.sequence !== "number" || Object.keys(note).length > 1) {
      return fail("is not as the journal wrote it: it was cut, edited or reformatted");
    }
    if (signed.org !== this.#org || !isSigned(purpose, signed, this.#known)) {
      return fail(`holds a ${purpose} whose signature is not valid`);
    }
    const trusted = this.#trusted.has(signed.key_id);
    if (trusted) this.#reach = Math.max(this.#reach, signed.sequence);
    if (verifier.fault !== undefined) return;
    if (signed.sequence !== verifier.sequence) {
      return fail(`holds the ${purpose} of record ${signed.sequence}: records are missing or out of place`);
    }
    if (verifier.match(signed) && trusted) verifier.signedThrough = signed.sequence;
    if (purpose !== "seal") return;
    this.#sealed = true;
    if (trusted) return;
    const problem = `the export is sealed by key ${signed.key_id}, which is neither a given key nor a successor of one`;
    verifier.fail(verifier.signedThrough + 1, problem);
  }
}

function notAnExport(why: string): InterlockError {
  return new InterlockError("invalid", `cannot verify the export: ${why}`);
}
