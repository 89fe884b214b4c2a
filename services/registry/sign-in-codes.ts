import { hkdfSync, randomBytes } from "node:crypto";
import { InterlockError } from "#core/errors";
import { hashKey } from "#core/keys";
import type { Sql } from "#db/database";
import type { Caller } from "#proto/common";
import { findCaller } from "./keys.ts";

/** A key's oldest codes make way for new ones, so nobody can fill the table. */
const CODES_PER_KEY = 20;

export async function createSignInCode(
  sql: Sql,
  key: string,
  caller: Caller,
): Promise<{ code: string; expiresAt: string }> {
  if ((await findCaller(sql, key))?.keyId !== caller.keyId) {
    throw new InterlockError("invalid", "key: must be the key that makes this call");
  }
  const code = randomBytes(32).toString("base64url");
  const [made] = await sql.query<{ expires_at: string }>(
    `with dropped as (
       delete from registry.sign_in_codes where expires_at < now() or hash in (
         select hash from registry.sign_in_codes where key_id = $2 order by expires_at desc offset ${CODES_PER_KEY - 1}
       )
     )
     insert into registry.sign_in_codes values ($1, $2, $3, now() + interval '1 hour') returning expires_at`,
    [hashKey(code), caller.keyId, padded(Buffer.from(key), code)],
  );
  return { code, expiresAt: made?.expires_at ?? "" };
}

/** Deleting the row is what uses the code, so of any number of tries at once only one gets the key. */
export async function redeemSignInCode(sql: Sql, code: string): Promise<{ key: string }> {
  const [row] = await sql.query<{ sealed_key: Buffer }>(
    "delete from registry.sign_in_codes where hash = $1 and expires_at > now() returning sealed_key",
    [hashKey(code)],
  );
  if (row === undefined) throw new InterlockError("unauthenticated", "code: it is unknown, used or expired");
  return { key: padded(row.sealed_key, code).toString() };
}

/** A one-time pad made from the code, which is stored only hashed: the database alone gives no key. It undoes itself. */
function padded(bytes: Buffer, code: string): Buffer {
  const pad = new Uint8Array(hkdfSync("sha256", code, "", "interlock sign-in code", bytes.length));
  return Buffer.from(bytes.map((byte, at) => byte ^ (pad[at] ?? 0)));
}
