import { createPrivateKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { endorse, keyIdOf, type PublicKey } from "#audit/checkpoint";
import type { Sql } from "#db/database";
import type { Folder } from "./folder.ts";

interface KeyFile extends PublicKey {
  /** Removed once the key has been replaced. */
  private_key?: string;
}

export interface Signer {
  listed: PublicKey;
  privateKey: KeyObject;
}

const KEY_FILE = /^key-\d+\.json$/;

/**
 * The key to sign with. A rotation reaches replicas with folders of their own as a higher generation in the database,
 * and each then replaces its own key. Replicas that share a folder race to create one file, and all use the winner's.
 */
export async function currentSigner(sql: Sql, folder: Folder, { rotate = false } = {}): Promise<Signer> {
  const listed = await listedKeys(sql);
  let held = await heldKeys(folder);
  const last = held.at(-1);
  const generation = Math.max(1, listed.at(-1)?.generation ?? 0, last?.generation ?? 0) + Number(rotate);
  if (last === undefined || last.generation < generation) {
    await folder.write(fileOf(generation), JSON.stringify(newKey(generation, last)), { replace: false });
    held = await heldKeys(folder);
  }
  for (const key of held.filter(({ id }) => !listed.some((other) => other.id === id))) {
    await sql.query("insert into journal.signing_keys values ($1, $2, $3, $4, $5) on conflict do nothing", [
      key.id,
      key.public_key,
      key.generation,
      key.endorsed_by,
      key.endorsement,
    ]);
  }
  const current = held.pop();
  if (current?.private_key === undefined) throw new Error(`the newest key in ${folder.path} has no private half`);
  for (const old of held.filter((key) => key.private_key !== undefined)) {
    await folder.write(fileOf(old.generation), JSON.stringify(publicHalf(old)), { replace: true });
  }
  return { listed: publicHalf(current), privateKey: createPrivateKey(current.private_key) };
}

/** Of every replica, oldest first, so that each key follows the one that endorsed it. */
export async function listedKeys(sql: Sql): Promise<PublicKey[]> {
  const rows = await sql.query<{ key: PublicKey }>(
    "select json_strip_nulls(to_json(k)) as key from journal.signing_keys k order by generation, id",
  );
  return rows.map(({ key }) => key);
}

async function heldKeys(folder: Folder): Promise<KeyFile[]> {
  const names = (await folder.names()).filter((name) => KEY_FILE.test(name));
  const keys = await Promise.all(names.map(async (name) => JSON.parse((await folder.read(name)) ?? "") as KeyFile));
  return keys.sort((a, b) => a.generation - b.generation);
}

function newKey(generation: number, last: KeyFile | undefined): KeyFile {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  return {
    id: keyIdOf(publicKey),
    public_key: publicKey.export({ format: "pem", type: "spki" }).toString(),
    generation,
    ...(last?.private_key && {
      endorsed_by: last.id,
      endorsement: endorse(publicKey, createPrivateKey(last.private_key)),
    }),
    private_key: privateKey.export({ format: "pem", type: "pkcs8" }).toString(),
  };
}

function publicHalf({ id, public_key, generation, endorsed_by, endorsement }: KeyFile): PublicKey {
  return { id, public_key, generation, endorsed_by, endorsement };
}

function fileOf(generation: number): string {
  return `key-${generation}.json`;
}
