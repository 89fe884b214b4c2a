import { createPrivateKey, sign } from "node:crypto";
import type { AuthorizationRequest } from "@nats-io/jwt";
import { fromSeed } from "@nats-io/nkeys";
import { Codec } from "@nats-io/nkeys/lib/codec.js";
import type { Msg, NatsConnection } from "@nats-io/transport-node";
import { keyGrant } from "#bus/access";
import { ACCOUNT, AUTHORIZE } from "#bus/callout";
import type { Caller } from "#proto/common";
import type { Log } from "#telemetry/log";

/** What precedes a raw Ed25519 seed in PKCS #8 (RFC 8410). */
const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");
/** Each costs the server memory that every organisation shares. */
const MAX_SUBSCRIPTIONS = 10_000;

/** Tells NATS, for each client that connects with a key as its token, which subjects it may use. */
export function answerCallouts(
  system: NatsConnection,
  seed: string,
  findCaller: (key: string) => Promise<Caller | undefined>,
  log: Log,
): void {
  const issue = issuerFor(seed);

  const judge = async ({ user_nkey, connect_opts }: AuthorizationRequest): Promise<object> => {
    const caller = await findCaller(connect_opts.auth_token ?? "");
    if (caller === undefined) return { error: "the token is not a valid Interlock key" };
    const grant = keyGrant(caller);
    if (grant === undefined) return { error: `a key of role ${caller.role} is for HTTP only` };
    const permissions = { pub: { allow: grant.publish }, sub: { allow: grant.subscribe } };
    const limits = { subs: MAX_SUBSCRIPTIONS, data: -1, payload: -1 };
    // The name becomes the connection's user: it finds the connection on revocation, and keeps the key out of logs.
    return { jwt: issue("user", { sub: user_nkey, aud: ACCOUNT, name: caller.keyId }, { ...permissions, ...limits }) };
  };

  const answer = async (message: Msg): Promise<void> => {
    // Only a server can publish on this subject, so its signature has nothing to add.
    const claims = Buffer.from(message.string().split(".")[1] ?? "", "base64url").toString();
    const request = (JSON.parse(claims) as { nats: AuthorizationRequest }).nats;
    const address = { sub: request.user_nkey, aud: request.server_id.id };
    message.respond(issue("authorization_response", address, await judge(request)));
  };

  system.subscribe(AUTHORIZE, {
    queue: "registry",
    callback: (error, message) => {
      // Without an answer the server turns the client away.
      (error === null ? answer(message) : Promise.reject(error)).catch((cause: unknown) =>
        log.warn({ err: cause }, "could not judge a NATS connection"),
      );
    },
  });
}

/** Signs NATS JWTs with OpenSSL. @nats-io/jwt does it in JavaScript, which stalls the process for each connection. */
function issuerFor(seed: string): (type: string, claims: object, nats: object) => string {
  const encoded = new TextEncoder().encode(seed);
  const iss = fromSeed(encoded).getPublicKey();
  const der = Buffer.concat([PKCS8_PREFIX, Codec.decodeSeed(encoded).buf]);
  const key = createPrivateKey({ key: der, format: "der", type: "pkcs8" });
  const part = (value: object): string => Buffer.from(JSON.stringify(value)).toString("base64url");

  return (type, claims, nats) => {
    const body = { ...claims, iss, iat: Math.floor(Date.now() / 1000), nats: { ...nats, type, version: 2 } };
    const signed = `${part({ typ: "JWT", alg: "ed25519-nkey" })}.${part(body)}`;
    return `${signed}.${sign(null, Buffer.from(signed), key).toString("base64url")}`;
  };
}
