import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createAccount } from "@nats-io/nkeys";
import { SERVICE_NAMES } from "#bus/subjects";
import { InterlockError } from "#core/errors";
import { makeKey } from "#core/keys";
import { writePrivateFile } from "./private-file.ts";

/** Besides the services: the registry's login to the system account, and the nodes of a cluster to each other. */
const NATS_USERS = [...SERVICE_NAMES, "callout", "route"] as const;

export interface Secrets {
  admin_key: string;
  digest_key: string;
  /** Signs the registry's answers to the NATS auth callout. */
  callout_seed: string;
  postgres_password: string;
  nats_passwords: Record<(typeof NATS_USERS)[number], string>;
}

export function makeSecrets(): Secrets {
  // The letter keeps NATS from reading a password that comes from a variable as a number.
  const password = (): string => `p${randomBytes(24).toString("hex")}`;
  return {
    admin_key: makeKey(),
    digest_key: randomBytes(32).toString("hex"),
    callout_seed: new TextDecoder().decode(createAccount().getSeed()),
    postgres_password: password(),
    nats_passwords: Object.fromEntries(NATS_USERS.map((user) => [user, password()])) as Secrets["nats_passwords"],
  };
}

/** The secrets of an installation. They are made on first use and never replaced. */
export function secretsIn(folder: string): Secrets {
  const path = join(folder, "secrets.json");
  if (!existsSync(path)) writePrivateFile(path, makeSecrets());
  const damaged = (what: string): InterlockError =>
    new InterlockError("invalid", `${path} ${what}; restore it from a backup`);

  let secrets: Secrets;
  try {
    secrets = JSON.parse(readFileSync(path, "utf8").trim()) as Secrets;
  } catch {
    // The parser's own message would quote the file.
    throw damaged("cannot be read as JSON");
  }
  const missing = Object.keys(makeSecrets()).find((name) => !Object.hasOwn(secrets, name));
  if (missing !== undefined) throw damaged(`has no ${missing}`);
  return secrets;
}
