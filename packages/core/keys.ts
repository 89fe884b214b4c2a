import { hash, randomBytes } from "node:crypto";

const KEY = /^ilk_([0-9a-f]{16})_[\w-]{43}$/;

/** A key carries its own id, so that a client can work out its inbox prefix from the key alone. */
export function makeKey(): string {
  return `ilk_${randomBytes(8).toString("hex")}_${randomBytes(32).toString("base64url")}`;
}

/** Undefined for a text that is not shaped like a key. */
export function keyId(key: string): string | undefined {
  return KEY.exec(key)?.[1];
}

/** Keys hold 256 random bits, so a plain hash is enough to store them. */
export function hashKey(key: string): string {
  return hash("sha256", key);
}

/** The key in an `Authorization` header. */
export function bearerKey(header: string | undefined): string | undefined {
  return /^Bearer +(\S+) *$/i.exec(header ?? "")?.[1];
}

export function isKeyId(text: string): boolean {
  return /^[0-9a-f]{16}$/.test(text);
}

/** The organisation of an installation's first admin key. */
export const FIRST_ORG = "default";
