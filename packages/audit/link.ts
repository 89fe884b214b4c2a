import { hash } from "node:crypto";

const HASH_BYTES = 32;
const MAX_BYTES_PER_UNIT = 3;
let scratch = Buffer.allocUnsafeSlow(64 * 1024);

/** What comes before an organisation's first record. Hashes are in hex. */
export function firstHash(org: string): string {
  return hash("sha256", `interlock/v1/${org}`);
}

export function nextHash(previous: string, record: string): string {
  const room = HASH_BYTES + record.length * MAX_BYTES_PER_UNIT;
  if (room > scratch.length) scratch = Buffer.allocUnsafeSlow(room);
  scratch.write(previous, "hex");
  return hash("sha256", scratch.subarray(0, HASH_BYTES + scratch.write(record, HASH_BYTES)));
}
