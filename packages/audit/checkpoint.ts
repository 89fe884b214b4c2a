import { createPublicKey, hash, type KeyObject, sign, verify } from "node:crypto";

/** A signed statement of how long a chain was and how it ended, as files and exports hold it. */
export interface Checkpoint {
  org: string;
  sequence: number;
  hash: string;
  at: string;
  key_id: string;
  signature: string;
}

/** A seal ends an export. It is signed apart, so that an export cut at an earlier checkpoint cannot pass for whole. */
export type Purpose = "checkpoint" | "seal";

export interface PublicKey {
  id: string;
  public_key: string;
  generation: number;
  endorsed_by?: string;
  endorsement?: string;
}

/** Public keys by their ids. */
export type Keyring = Map<string, KeyObject>;

export function keyIdOf(key: KeyObject): string {
  return hash("sha256", derOf(key)).slice(0, 16);
}

export function signCheckpoint(
  purpose: Purpose,
  { org, sequence, hash: last, at }: Omit<Checkpoint, "key_id" | "signature">,
  privateKey: KeyObject,
): Checkpoint {
  const stated = { org, sequence, hash: last, at };
  const signature = sign(null, statementOf(purpose, stated), privateKey).toString("base64");
  return { ...stated, key_id: keyIdOf(createPublicKey(privateKey)), signature };
}

export function isSigned(purpose: Purpose, checkpoint: Checkpoint, keys: Keyring): boolean {
  return holds(statementOf(purpose, checkpoint), checkpoint.signature, keys.get(checkpoint.key_id));
}

export function endorse(successor: KeyObject, privateKey: KeyObject): string {
  return sign(null, endorsementOf(successor), privateKey).toString("base64");
}

export function isEndorsed(successor: KeyObject, { endorsed_by, endorsement }: PublicKey, keys: Keyring): boolean {
  return holds(endorsementOf(successor), endorsement ?? "", keys.get(endorsed_by ?? ""));
}

/** Every Ed25519 key in a text of PEM blocks. Ids are worked out, so that no key can pass under another's. */
export function keyringOf(pem: string): Keyring {
  const keys: Keyring = new Map();
  for (const [, body = ""] of pem.matchAll(/-----BEGIN PUBLIC KEY-----([^-]*)-----END PUBLIC KEY-----/g)) {
    try {
      const key = createPublicKey({ key: Buffer.from(body, "base64"), format: "der", type: "spki" });
      if (key.asymmetricKeyType === "ed25519") keys.set(keyIdOf(key), key);
    } catch {
      // What is not a key verifies nothing, and whatever names it is reported as unsigned.
    }
  }
  return keys;
}

function holds(statement: Buffer, signature: string, key: KeyObject | undefined): boolean {
  const bytes = Buffer.from(signature, "base64");
  return key !== undefined && bytes.toString("base64") === signature && verify(null, statement, key, bytes);
}

function statementOf(purpose: Purpose, stated: Omit<Checkpoint, "key_id" | "signature">): Buffer {
  return Buffer.from(`interlock/v1/${purpose}\n${stated.org}\n${stated.sequence}\n${stated.hash}\n${stated.at}\n`);
}

function endorsementOf(key: KeyObject): Buffer {
  return Buffer.from(`interlock/v1/key\n${derOf(key).toString("base64")}\n`);
}

function derOf(key: KeyObject): Buffer {
  return key.export({ format: "der", type: "spki" });
}
