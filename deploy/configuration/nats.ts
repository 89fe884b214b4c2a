import { fromSeed } from "@nats-io/nkeys";
import { type Grant, serviceGrant } from "#bus/access";
import { ACCOUNT, CALLOUT_GRANT, CALLOUT_USER } from "#bus/callout";
import { SERVICE_NAMES, serviceInbox } from "#bus/subjects";
import type { Secrets } from "./secrets.ts";

const MIB = 1024 * 1024;
const SYSTEM_ACCOUNT = "SYS";
/** What only the services may send or hear. */
const INTERNAL = [
  "interlock.internal.>",
  "interlock.events.>",
  "interlock.changed.>",
  `${serviceInbox("*")}.>`,
  "$JS.>",
];

export interface NatsSettings {
  name?: string | undefined;
  /** `host:port` */
  listen: string;
  storeFolder: string;
  tls?: { certificate: string; key: string; authority?: string | undefined } | undefined;
  /** Where this node hears its peers, and every node of the cluster, each as `host:port`. */
  cluster?: { listen: string; nodes: string[] } | undefined;
  /** Leaf node URLs of an existing cluster, separated by commas, whose login there belongs to an account for Interlock. */
  leaf?: string | undefined;
}

/** The whole configuration of a nats-server for Interlock. The server reads it as JSON. */
export function natsConfiguration(secrets: Secrets, settings: NatsSettings): object {
  const { name, listen, storeFolder, tls, cluster, leaf } = settings;
  const passwords = secrets.nats_passwords;
  const user = (user: keyof typeof passwords, { publish, subscribe }: Grant): object => ({
    user,
    password: passwords[user],
    permissions: { publish: { allow: publish }, subscribe: { allow: subscribe } },
  });
  const certificate = tls && { cert_file: tls.certificate, key_file: tls.key, ca_file: tls.authority };
  return {
    server_name: name,
    listen,
    max_payload: 16 * MIB,
    max_pending: 128 * MIB,
    // A frozen subscriber holds back its senders for this long before it is cut off.
    write_deadline: "2s",
    // A replica that is frozen, or whose machine is gone, gets its share of the requests until two pings go unanswered.
    ping_interval: "5s",
    jetstream: { store_dir: storeFolder },
    tls: certificate,
    cluster: cluster && {
      name: "interlock",
      listen: cluster.listen,
      tls: certificate,
      authorization: { user: "route", password: passwords.route },
      routes: cluster.nodes.map((node) => `nats://route:${passwords.route}@${node}`),
    },
    // The auth callout takes over every login of the server that has it, so Interlock joins others as a leaf node.
    leafnodes: leaf
      ? {
          remotes: [{ urls: leaf.split(","), account: ACCOUNT, deny_imports: INTERNAL, deny_exports: INTERNAL }],
        }
      : undefined,
    accounts: {
      [ACCOUNT]: { jetstream: "enabled", users: SERVICE_NAMES.map((service) => user(service, serviceGrant(service))) },
      [SYSTEM_ACCOUNT]: { users: [user(CALLOUT_USER, CALLOUT_GRANT)] },
    },
    system_account: SYSTEM_ACCOUNT,
    authorization: {
      // A client whose callout is lost, as when a registry dies, waits this many seconds before it can try again.
      timeout: 2,
      auth_callout: {
        issuer: fromSeed(new TextEncoder().encode(secrets.callout_seed)).getPublicKey(),
        account: SYSTEM_ACCOUNT,
        auth_users: [...SERVICE_NAMES, CALLOUT_USER],
      },
    },
  };
}
