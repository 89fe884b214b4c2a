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
  const damaged = (what: string): InterlockError =>
    new InterlockError("invalid", `${path} ${what}; restore it from a backup`);
  if (!existsSync(path)) {
    if (existsSync(join(folder, "postgres"))) throw damaged("is missing, and the database needs its password");
    writePrivateFile(path, makeSecrets());
  }

  const text = new TextDecoder().decode(readFileSync(path));
  let secrets: Secrets;
  try {
    secrets = JSON.parse(text) as Secrets;
  } catch {
    // The parser's own message would quote the file.
    throw damaged("is not JSON in UTF-8");
  }
  const missing = firstMissing(makeSecrets(), secrets);
  if (missing !== undefined) throw damaged(`has no ${missing}`);
  return secrets;
}

/** The path of a text that `model` has and `given` lacks. An empty password would open the server to anyone. */
function firstMissing(model: object, given: unknown): string | undefined {
  for (const [name, expected] of Object.entries(model) as [string, string | object][]) {
    const value = (given as Record<string, unknown> | null | undefined)?.[name];
    if (typeof expected === "object") {
      const inner = firstMissing(expected, value);
      if (inner !== undefined) return `${name}.${inner}`;
    } else if (typeof value !== "string" || value === "") return name;
  }
  return undefined;
}
