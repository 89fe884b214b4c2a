import { fromSeed } from "@nats-io/nkeys";
import { type Grant, serviceGrant } from "#bus/access";
import { ACCOUNT, CALLOUT_GRANT, CALLOUT_USER } from "#bus/callout";
import { SERVICE_NAMES } from "#bus/subjects";
import type { Secrets } from "./secrets.ts";

const MIB = 1024 * 1024;
const SYSTEM_ACCOUNT = "SYS";

export interface NatsSettings {
  name: string;
  /** `host:port` */
  listen: string;
  storeFolder: string;
  tls?: { certificate: string; key: string } | undefined;
  /** Where this node hears its peers, and every node of the cluster, each as `host:port`. */
  cluster?: { listen: string; nodes: string[] } | undefined;
}

/** The whole configuration of a nats-server for Interlock. The server reads it as JSON. */
export function natsConfiguration(secrets: Secrets, { name, listen, storeFolder, tls, cluster }: NatsSettings): object {
  const passwords = secrets.nats_passwords;
  const user = (user: keyof typeof passwords, { publish, subscribe }: Grant): object => ({
    user,
    password: passwords[user],
    permissions: { publish: { allow: publish }, subscribe: { allow: subscribe } },
  });
  const certificate = tls && { cert_file: tls.certificate, key_file: tls.key };
  return {
    server_name: name,
    listen,
    max_payload: 16 * MIB,
    max_pending: 128 * MIB,
    // A frozen subscriber holds back its senders for this long before it is cut off.
    write_deadline: "2s",
    jetstream: { store_dir: storeFolder },
    tls: certificate,
    cluster: cluster && {
      name: "interlock",
      listen: cluster.listen,
      authorization: { user: "route", password: passwords.route },
      routes: cluster.nodes.map((node) => `nats://route:${passwords.route}@${node}`),
    },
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
