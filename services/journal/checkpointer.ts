import { create, toBinary } from "@bufbuild/protobuf";
import { type Checkpoint, signCheckpoint } from "#audit/checkpoint";
import { publicSubject } from "#bus/subjects";
import { InterlockError } from "#core/errors";
import type { Database } from "#db/database";
import { type Checkpoint as CheckpointMessage, CheckpointSchema } from "#proto/audit";
import type { Service } from "#runtime/service";
import { hashesAt, type Place, readHead } from "./chain.ts";
import type { Folder } from "./folder.ts";
import { carryOutRestore } from "./restore.ts";
import { currentSigner, type Signer } from "./signing-keys.ts";

const ROUND_MS = 2000;

const RESTORE_ADVICE = "If it was restored from a backup on purpose, run `interlock audit restore`";

/** Signs each chain as it grows, and notices a database that has gone back. */
export class Checkpointer {
  readonly #service: Service;
  readonly #database: Database;
  readonly #folder: Folder;
  /** The head's hash at the last checkpoint, for each organisation whose chain is sound. */
  readonly #signed = new Map<string, string>();
  /** Why an organisation's chain is behind its last checkpoint. */
  readonly #behind = new Map<string, string>();
  readonly #reported = new Set<string>();
  readonly #turns = new Map<string, Promise<unknown>>();

  constructor(service: Service, database: Database, folder: Folder) {
    this.#service = service;
    this.#database = database;
    this.#folder = folder;
  }

  /** Throws if the database is behind a checkpoint. */
  async start(): Promise<void> {
    await this.signer();
    await carryOutRestore(this.#database, this.#folder, this.#service.log);
    for (const org of await this.#folder.orgs()) await this.#look(org);
    const [why] = this.#behind.values();
    if (why !== undefined) throw new InterlockError("conflict", why);
    this.#service.onStop(() => this.#round());
    this.#service.every(ROUND_MS, "sign checkpoints", () => this.#round());
  }

  /** On a database that has gone back, used approvals and spent budgets would be good again. */
  refuseIfBehind(org: string): void {
    const why = this.#behind.get(org);
    if (why !== undefined) throw new InterlockError("unavailable", why);
  }

  signer(): Promise<Signer> {
    return currentSigner(this.#database, this.#folder);
  }

  /** The checkpoint of the chain as it stands; none if the last one's record is gone or has another hash. */
  sign(org: string, signer: Signer): Promise<Checkpoint | undefined> {
    const turn = (this.#turns.get(org) ?? Promise.resolve()).then(() => this.#sign(org, signer));
    this.#turns.set(
      org,
      turn.catch(() => {}),
    );
    return turn;
  }

  async #round(): Promise<void> {
    await carryOutRestore(this.#database, this.#folder, this.#service.log);
    const rows = await this.#database.query<{ org: string; hash: string }>(
      "select org, encode(hash, 'hex') as hash from journal.heads",
    );
    const heads = new Map(rows.map(({ org, hash }) => [org, hash]));
    const orgs = new Set([...heads.keys(), ...this.#signed.keys(), ...this.#behind.keys()]);
    const moved = [...orgs].filter((org) => !heads.has(org) || heads.get(org) !== this.#signed.get(org));
    if (moved.length === 0) return;
    const signer = await this.signer();
    for (const org of moved) await this.sign(org, signer);
  }

  async #sign(org: string, { privateKey }: Signer): Promise<Checkpoint | undefined> {
    const { last, head } = await this.#look(org);
    // New records are not hashed again: a break among them stays in the chain, where verification finds it.
    const why = this.#behind.get(org);
    if (why !== undefined) {
      if (!this.#reported.has(org)) this.#service.log.error({ org }, `not signing this chain: ${why}`);
      this.#reported.add(org);
      this.#signed.delete(org);
      return undefined;
    }
    this.#reported.delete(org);

    const grown = last?.sequence !== head.sequence;
    const at = new Date().toISOString();
    const checkpoint = last && !grown ? last : signCheckpoint("checkpoint", { org, ...head, at }, privateKey);
    if (grown) {
      await this.#folder.append(checkpoint);
      const message = toBinary(CheckpointSchema, checkpointMessage(checkpoint));
      this.#service.nats.publish(publicSubject(org, "journal.checkpoints"), message);
    }
    if (this.#signed.get(org) !== head.hash) {
      const { sequence, key_id, hash, signature } = checkpoint;
      await this.#database.query(
        "insert into journal.checkpoints values ($1, $2, $3, $4, $5, $6) on conflict do nothing",
        [org, sequence, key_id, hash, checkpoint.at, signature],
      );
    }
    this.#signed.set(org, head.hash);
    return checkpoint;
  }

  /** The checkpoint is read first: another replica may sign at any time, but never past a head that is read later. */
  async #look(org: string): Promise<{ last: Checkpoint | undefined; head: Place }> {
    const last = await this.#folder.latest(org);
    const head = await readHead(this.#database, org);
    const [hash] = last === undefined ? [] : await hashesAt(this.#database, org, [last]);
    if (last === undefined || (head.sequence >= last.sequence && hash === last.hash)) {
      this.#behind.delete(org);
    } else {
      const found = head.sequence < last.sequence ? `ends at record ${head.sequence}` : "has another record there";
      const facts = `the chain of ${org} was signed at record ${last.sequence}, and the database ${found}`;
      this.#behind.set(org, `the database is behind its own checkpoints: ${facts}. ${RESTORE_ADVICE}`);
    }
    return { last, head };
  }
}

export function checkpointMessage({ org, sequence, hash, at, key_id, signature }: Checkpoint): CheckpointMessage {
  return create(CheckpointSchema, { org, sequence: BigInt(sequence), hash, at, keyId: key_id, signature });
}
