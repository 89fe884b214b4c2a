// Follows docs/journal-format.md, and imports nothing of Interlock's.
import { createHash, verify } from "node:crypto";

interface Signed {
  org: string;
  sequence: number;
  hash: string;
  at: string;
  signature: string;
}

interface Fields {
  type: string;
  at: string;
  params_hash?: string;
  action_id?: string;
  agent?: { name: string };
  data?: { before?: string };
}

interface Line extends Partial<Signed> {
  record?: Fields;
  salt?: string;
  params?: string;
  erased_by?: number;
  checkpoint?: Signed;
  seal?: Signed;
}

const sha256 = (...parts: (string | Buffer)[]): Buffer =>
  parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest();

/** The number of records in a sound export that one key signed. Anything else throws. */
export function verifyIndependently(text: string, publicKey: string): number {
  const [header = "", ...lines] = text.trim().split("\n");
  const { org } = JSON.parse(header) as { org: string };
  const records: Line[] = [];
  let hash = sha256(`interlock/v1/${org}`);
  let sealed = false;
  const need = (holds: unknown, what: string): void => {
    if (!holds) throw new Error(`${what} at ${records.length}`);
  };
  for (const raw of lines) {
    const line = JSON.parse(raw) as Line;
    const signed = line.seal ?? line.checkpoint;
    sealed = line.seal !== undefined;
    if (signed !== undefined) {
      const statement = `interlock/v1/${sealed ? "seal" : "checkpoint"}\n${org}\n${records.length}\n${hash.toString("hex")}\n${signed.at}\n`;
      need(verify(null, Buffer.from(statement), publicKey, Buffer.from(signed.signature, "base64")), "signature");
      continue;
    }
    hash = sha256(hash, raw.slice(raw.indexOf(',"record":') + 10, -1));
    need(line.sequence === records.push(line) && line.hash === hash.toString("hex"), "hash");
    if (line.params === undefined) continue;
    need(sha256(line.salt ?? "", line.params).toString("hex") === line.record?.params_hash, "parameters");
  }
  need(sealed, "no seal");
  for (const { record, params, sequence = 0, erased_by = 0 } of records) {
    if (record?.params_hash === undefined || params !== undefined) continue;
    const erasure = records[erased_by - 1]?.record;
    need(erased_by > sequence && erasure?.type === "params.erased", "erasure");
    need(erasure?.data?.before === undefined || record.at < erasure.data.before, "erasure's time");
    need(erasure?.agent === undefined || erasure.agent.name === record.agent?.name, "erasure's agent");
    need(erasure?.action_id === undefined || erasure.action_id === record.action_id, "erasure's action");
  }
  return records.length;
}
