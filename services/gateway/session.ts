import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { parse, serialize } from "cookie";
import type { FastifyReply, FastifyRequest } from "fastify";
import { InterlockError } from "#core/errors";

export const SESSION_COOKIE = "interlock_session";
const LIFETIME_SECONDS = 12 * 3600;
const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/**
 * The console's sign-in, with nothing stored: the cookie is the key and an expiry, encrypted. Browsers send a cookie to
 * every port of its host, so it must not be the key in clear. Revoking the key ends its sessions.
 */
export class Sessions {
  readonly #secret: Buffer;

  constructor(password: string) {
    this.#secret = Buffer.from(hkdfSync("sha256", password, "", "interlock console session", 32));
  }

  begin(reply: FastifyReply, key: string): void {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#secret, nonce);
    const sealed = Buffer.concat([cipher.update(`${Date.now() + LIFETIME_SECONDS * 1000} ${key}`), cipher.final()]);
    setCookie(reply, Buffer.concat([nonce, cipher.getAuthTag(), sealed]).toString("base64url"), LIFETIME_SECONDS);
  }

  end(reply: FastifyReply): void {
    setCookie(reply, "", 0);
  }

  /** The key in the request's cookie, if it has one. A request that changes anything must come from our own pages. */
  keyOf(request: FastifyRequest): string | undefined {
    const cookie = parse(request.headers.cookie ?? "")[SESSION_COOKIE];
    if (!cookie) return undefined;
    if (request.method !== "GET" && request.method !== "HEAD" && senderOf(request) !== "our page") throw foreign();
    const [expiry, key] = this.#open(Buffer.from(cookie, "base64url")).split(" ");
    if (Number(expiry) > Date.now()) return key;
    throw new InterlockError("unauthenticated", "the session has ended; sign in again");
  }

  /** Empty for a cookie that we did not make. */
  #open(cookie: Buffer): string {
    try {
      const nonce = cookie.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv(CIPHER, this.#secret, nonce, { authTagLength: TAG_BYTES });
      decipher.setAuthTag(cookie.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      return Buffer.concat([decipher.update(cookie.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
    } catch {
      return "";
    }
  }
}

/** Keeps another page from signing its visitor in or out. */
export function refuseOtherPages(request: FastifyRequest): void {
  if (senderOf(request) === "another page") throw foreign();
}

/** SameSite alone would trust every other port and subdomain of our host. No page can forge these two headers. */
function senderOf({ headers }: FastifyRequest): "our page" | "another page" | "unknown" {
  const site = headers["sec-fetch-site"];
  if (site !== undefined) return site === "same-origin" ? "our page" : "another page";
  if (headers.origin === undefined) return "unknown";
  return URL.canParse(headers.origin) && new URL(headers.origin).host === headers.host ? "our page" : "another page";
}

function foreign(): InterlockError {
  return new InterlockError("forbidden", "a session works only from the console's own pages; send a key instead");
}

function setCookie(reply: FastifyReply, value: string, maxAge: number): void {
  // TLS ends at a proxy, so the page's origin is what tells that the browser uses it.
  const secure = reply.request.headers.origin?.startsWith("https:") ?? false;
  const options = { httpOnly: true, sameSite: "strict", path: "/v1", secure, maxAge } as const;
  reply.header("set-cookie", serialize(SESSION_COOKIE, value, options)).header("cache-control", "no-store");
}
