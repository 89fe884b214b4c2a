import { CALLOUT_INBOX, CALLOUT_USER } from "#bus/callout";
import { InterlockError } from "#core/errors";
import type { Database } from "#db/database";
import { AccessService } from "#proto/access";
import { connectToNats } from "#runtime/nats";
import type { Service } from "#runtime/service";
import { requiredSetting } from "#runtime/settings";
import { answerCallouts } from "./callout.ts";
import { Evictor } from "./evictor.ts";
import { createKey, findCaller, getKey, listKeys, revokeKey } from "./keys.ts";
import { bootstrap, createOrg, getOrg, listOrgs } from "./orgs.ts";
import { createSignInCode, redeemSignInCode } from "./sign-in-codes.ts";

/** Serves organisations and keys, and decides who may connect to NATS. */
export async function startAccess(service: Service, database: Database): Promise<void> {
  const { serve, log } = service;
  const { method } = AccessService;
  await bootstrap(database, requiredSetting("INTERLOCK_BOOTSTRAP_KEY"));

  const system = await connectToNats(log, {
    name: CALLOUT_USER,
    user: CALLOUT_USER,
    pass: requiredSetting("INTERLOCK_CALLOUT_PASSWORD"),
    inboxPrefix: CALLOUT_INBOX,
    // No client can come back to a restarted server before this connection has.
    reconnectTimeWait: 25,
    reconnectJitter: 10,
    reconnectJitterTLS: 10,
    // Nothing would notice if this connection gave up.
    ignoreAuthErrorAbort: true,
  });
  service.onStop(() => system.drain());
  answerCallouts(system, requiredSetting("INTERLOCK_CALLOUT_SEED"), (key) => findCaller(database, key), log);
  await system.flush();

  const evictor = new Evictor(system, database);
  service.every(500, "end the connections of revoked keys", () => evictor.sweepIfDue());

  serve.internal(method.authenticate, async ({ key }) => {
    const caller = await findCaller(database, key);
    if (caller === undefined) throw new InterlockError("unauthenticated", "the key is unknown or revoked");
    return caller;
  });
  serve.public(method.getCaller, (_, { caller }) => caller);
  serve.public(method.createSignInCode, ({ key }, { caller }) => createSignInCode(database, key, caller));
  serve.internal(method.redeemSignInCode, ({ code }) => redeemSignInCode(database, code));
  serve.public(method.createKey, (spec, context) => createKey(database, spec, context));
  serve.public(method.listKeys, (request, { caller }) => listKeys(database, caller.org, request));
  serve.public(method.getKey, ({ id }, { caller }) => getKey(database, caller.org, id));
  serve.public(method.revokeKey, async ({ id }, context) => {
    const key = await revokeKey(database, id, context);
    // The key is revoked whatever happens here, and the next sweep makes up for a failure.
    await evictor.sweep().catch((error: unknown) => log.warn({ err: error }, "could not end a key's connections yet"));
    return key;
  });
  serve.public(method.createOrg, ({ name }, context) => createOrg(database, name, context));
  serve.public(method.listOrgs, (request, { caller }) => listOrgs(database, caller, request));
  serve.public(method.getOrg, ({ name }, { caller }) => getOrg(database, caller, name));
}
